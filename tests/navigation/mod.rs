//! Names and tools, on a small project with overloads, inheritance and twin classes.

mod names;
mod tools;

use autofl::v1::autofl_service_client::AutoflServiceClient;
use autofl::v1::{self, Scope, input, scope};
use tonic::transport::Channel;

use crate::support::{Sandbox, fixture};

const FAILURE: &str = "--- com.acme.bank.AccountTest::chargesFee
java.lang.IllegalStateException: overdrawn
\tat com.acme.bank.Account.withdraw(Account.java:27)
\tat com.acme.bank.AccountTest.chargesFee(AccountTest.java:10)
";
const SPECTRUM: &str = "path,line,failing,passing
core/src/main/java/com/acme/bank/Account.java,17,1,9
core/src/main/java/com/acme/bank/Account.java,25,1,4
core/src/main/java/com/acme/bank/Account.java,26,1,4
core/src/main/java/com/acme/bank/Account.java,29,0,4
core/src/main/java/com/acme/bank/FlatFee.java,5,1,0
";

struct Bank {
    sandbox: Sandbox,
    client: AutoflServiceClient<Channel>,
}

impl Bank {
    async fn serve() -> Self {
        let mut sandbox = Sandbox::copy_of(&fixture("bank"));
        Self { client: sandbox.serve(&[]).await, sandbox }
    }

    fn repository(&self) -> Option<Scope> {
        Some(Scope { of: Some(scope::Of::Repo(self.sandbox.repo_name())) })
    }

    async fn session_id(&mut self, coverage: &[&str]) -> String {
        let input = |text: &str| v1::Input { name: "input".into(), source: Some(input::Source::Content(text.into())) };
        let request = v1::OpenSessionRequest {
            repo: self.sandbox.repo_name(),
            failures: vec![input(FAILURE)],
            coverage: coverage.iter().copied().map(input).collect(),
            ..Default::default()
        };
        self.client.open_session(request).await.unwrap().into_inner().session_id
    }

    async fn session(&mut self, coverage: &[&str]) -> Option<Scope> {
        Some(Scope { of: Some(scope::Of::SessionId(self.session_id(coverage).await)) })
    }
}
