//! Builds requests for the gRPC API.

use std::path::Path;
use std::time::Duration;

use autofl::v1::autofl_service_client::AutoflServiceClient;
use autofl::v1::{Input, OpenSessionRequest, input};
use tonic::transport::Channel;

use super::{Sandbox, fixture};

pub type Api = AutoflServiceClient<Channel>;

pub fn content(name: &str, bytes: impl AsRef<[u8]>) -> Input {
    Input { name: name.into(), source: Some(input::Source::Content(bytes.as_ref().into())) }
}

pub fn path(path: impl AsRef<Path>) -> Input {
    Input { name: String::new(), source: Some(input::Source::Path(path.as_ref().to_str().unwrap().into())) }
}

/// The content of a file in `tests/fixtures/reports`.
pub fn report(name: &str) -> Input {
    content(name, std::fs::read(fixture("reports").join(name)).unwrap())
}

impl Sandbox {
    /// A copy of the project that the sample reports are about.
    pub fn shop() -> Self {
        Self::copy_of(&fixture("shop"))
    }

    pub fn session_of(&self, failures: Vec<Input>, coverage: Vec<Input>) -> OpenSessionRequest {
        OpenSessionRequest { repo: self.repo_name(), failures, coverage, ..Default::default() }
    }
}

/// Waits for something that happens in the background, and fails if a minute passes first.
pub async fn eventually<T>(what: &str, mut check: impl AsyncFnMut() -> Option<T>) -> T {
    for _ in 0..3000 {
        if let Some(found) = check().await {
            return found;
        }
        tokio::time::sleep(Duration::from_millis(20)).await;
    }
    panic!("waited in vain until {what}");
}
