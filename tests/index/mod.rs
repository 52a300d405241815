//! The index: what it reads, how it follows edits, and what it survives.

mod crashes;
mod damage;
mod following;
mod generated;
mod large;
mod reading;

use autofl::v1::autofl_service_client::AutoflServiceClient;
use autofl::v1::{self, RepositoryStatus, Scope, scope};
use tonic::transport::Channel;

use crate::support::Sandbox;

/// A daemon in the foreground, asked about its sandbox's repository.
struct Served {
    sandbox: Sandbox,
    client: AutoflServiceClient<Channel>,
}

impl Served {
    async fn new(mut sandbox: Sandbox, args: &[&str]) -> Self {
        Self { client: sandbox.serve(args).await, sandbox }
    }

    async fn start(&mut self) {
        self.client = self.sandbox.serve(&[]).await;
    }

    async fn try_index(&mut self) -> tonic::Result<RepositoryStatus> {
        let answer = self.client.index(v1::IndexRequest { repo: self.sandbox.repo_name() }).await?;
        Ok(answer.into_inner().status.unwrap())
    }

    async fn index(&mut self) -> RepositoryStatus {
        self.try_index().await.unwrap()
    }

    fn scope(&self) -> Option<Scope> {
        Some(Scope { of: Some(scope::Of::Repo(self.sandbox.repo_name())) })
    }

    /// What a name means in the latest snapshot, without waiting for edits.
    async fn matches(&mut self, name: &str) -> Vec<v1::Method> {
        let request = v1::ResolveRequest { scope: self.scope(), name: name.into() };
        self.client.resolve(request).await.unwrap().into_inner().resolution.unwrap().matches
    }

    /// Where a name is declared, once earlier edits are indexed, as `path:first-last`.
    async fn places(&mut self, name: &str) -> Vec<String> {
        self.index().await;
        let place = |method: v1::Method| format!("{}:{}-{}", method.path, method.start_line, method.end_line);
        self.matches(name).await.into_iter().map(place).collect()
    }

    async fn observe(&mut self) -> std::collections::BTreeSet<String> {
        generated::observe(&mut self.client, &self.sandbox.repo_name()).await
    }
}

fn class_with(class: &str, method: &str) -> String {
    format!("class {class} {{\n    void {method}() {{}}\n}}\n")
}
