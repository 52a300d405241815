//! Reports, logs and coverage, read by the real daemon against the shop project.

mod coverage;
mod describe;
mod logs;
mod real_builds;
mod reports;
mod samples;

use autofl::v1::{Failure, Input, ListFailuresRequest, OpenSessionResponse};

use crate::support::Sandbox;
use crate::support::api::{Api, content};

/// The usual top of a trace in the shop.
const NPE: &str = "java.lang.NullPointerException: no such code
\tat com.acme.shop.Coupons.percentFor(Coupons.java:10)
\tat com.acme.shop.Cart.total(Cart.java:15)";

struct Shop {
    sandbox: Sandbox,
    api: Api,
}

struct Reading {
    opened: OpenSessionResponse,
    failures: Vec<Failure>,
}

impl Shop {
    async fn start() -> Self {
        let mut sandbox = Sandbox::shop();
        Self { api: sandbox.serve(&[]).await, sandbox }
    }

    async fn open(&mut self, failures: Vec<Input>, coverage: Vec<Input>) -> Result<Reading, tonic::Status> {
        let opened = self.api.open_session(self.sandbox.session_of(failures, coverage)).await?.into_inner();
        let request = ListFailuresRequest { session_id: opened.session_id.clone(), page: None };
        Ok(Reading { opened, failures: self.api.list_failures(request).await?.into_inner().failures })
    }

    async fn read(&mut self, text: &str) -> Reading {
        self.open(vec![content("input", text)], vec![]).await.unwrap()
    }

    async fn refusal(&mut self, text: impl AsRef<[u8]>) -> String {
        let refusal = self.open(vec![content("input", text)], vec![]).await.err().expect("it is refused");
        assert!(
            refusal.code() == tonic::Code::InvalidArgument && refusal.message().starts_with("input: "),
            "{refusal:?}"
        );
        refusal.message().into()
    }
}

impl Reading {
    /// Each failure as `Class#method RootCause at Class.method:line`, without the shop's package.
    fn briefs(&self) -> Vec<String> {
        let brief = |failure: &Failure| {
            let (class, method) = (failure.class_name.as_deref(), failure.method.as_deref());
            let place =
                failure.top_frame.as_ref().map(|top| format!(" at {}.{}:{}", top.class_name, top.method, top.line));
            let cause = failure.root_cause.rsplit('.').next().unwrap();
            format!("{}#{} {cause}{}", class.unwrap_or("-"), method.unwrap_or("-"), place.unwrap_or_default())
        };
        self.failures.iter().map(|failure| brief(failure).replace("com.acme.shop.", "")).collect()
    }

    fn warns(&self, words: &str) -> bool {
        self.opened.warnings.iter().any(|warning| warning.contains(words))
    }
}

/// The brief of a test that failed in the shop's faulty method.
fn at_fault(test: &str) -> String {
    format!("{test} NullPointerException at Coupons.percentFor:10")
}
