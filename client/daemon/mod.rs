//! The way to the daemon: finding or starting it, and calls that outlive its restart.

mod groups;
mod inputs;
pub mod local;
mod remote;
mod session;
mod workspace;

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use autofl::home::Home;
use autofl::v1::autofl_service_client::AutoflServiceClient;
use autofl::v1::{GetStatusRequest, GetStatusResponse};
use backon::{BackoffBuilder, ExponentialBuilder};
use tonic::service::interceptor::InterceptedService;
use tonic::transport::Channel;
use tonic::{Code, Response, Status};

pub use groups::one_of_each_first;
pub use inputs::{JobInputs, Source};
use remote::Headers;
pub use session::{RankOptions, Session};
pub use workspace::Workspace;

type Client = AutoflServiceClient<InterceptedService<Channel, Headers>>;

/// A page of a thousand failures with long messages passes gRPC's usual 4 MiB.
const LARGEST_RESPONSE: usize = 64 << 20;
/// The most that the daemon sends in one page.
const LARGEST_PAGE: usize = 1000;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Team daemon")]
pub struct Args {
    /// Use a team daemon, such as https://autofl.example.com:7411; its token is read from AUTOFL_TOKEN
    #[arg(long = "daemon", env = "AUTOFL_DAEMON", value_name = "URL", global = true)]
    url: Option<String>,
    /// The PEM certificate that signed the team daemon's [default: the system's]
    #[arg(long, env = "AUTOFL_DAEMON_CA", value_name = "FILE", global = true)]
    daemon_ca: Option<PathBuf>,
    /// The repository's path on the team daemon's machine [default: its path here]
    #[arg(long, env = "AUTOFL_REMOTE_REPO", value_name = "PATH", global = true)]
    remote_repo: Option<String>,
}

impl Args {
    pub fn url(&self) -> Option<&str> {
        self.url.as_deref()
    }
}

#[derive(Clone)]
pub struct Daemon {
    client: Client,
    /// `None` for a team daemon, which is not ours to start.
    home: Option<Home>,
}

impl Daemon {
    /// Calls with the same `affinity` reach the same replica of a team daemon.
    pub async fn connect(args: &Args, affinity: &str) -> Result<Self> {
        match args.url() {
            Some(url) => {
                Ok(Self { client: remote::connect(url, args.daemon_ca.as_deref(), affinity).await?, home: None })
            }
            None => {
                let home = Home::from_env()?;
                Ok(Self { client: local::ensure_running(&home).await?, home: Some(home) })
            }
        }
    }

    pub async fn status(&self) -> Result<GetStatusResponse> {
        self.call(GetStatusRequest {}, async |mut client, request| client.get_status(request).await).await
    }

    async fn call<Q: Clone, A, F>(&self, request: Q, rpc: impl Fn(Client, Q) -> F) -> Result<A>
    where
        F: Future<Output = Result<Response<A>, Status>>,
    {
        self.persist(|client| rpc(client, request.clone())).await.map(Response::into_inner).map_err(explain)
    }

    /// Repeats `attempt` for some seconds while the daemon is away, starting a local one again.
    async fn persist<A, F>(&self, attempt: impl Fn(Client) -> F) -> Result<A, Status>
    where
        F: Future<Output = Result<A, Status>>,
    {
        // A local daemon is restarted at once; if it dies again and again, the request itself is the cause.
        let retries = if self.home.is_some() { 3 } else { 9 };
        let mut pauses = backoff(retries);
        loop {
            match (attempt(self.client.clone()).await, pauses.next()) {
                (Err(status), Some(pause)) if is_connection_lost(&status) => tokio::time::sleep(pause).await,
                (outcome, _) => return outcome,
            }
            if let Some(home) = &self.home {
                local::ensure_running(home).await.map_err(|error| Status::aborted(format!("{error:#}")))?;
            }
        }
    }
}

fn client(channel: Channel, headers: Headers) -> Client {
    AutoflServiceClient::with_interceptor(channel, headers).max_decoding_message_size(LARGEST_RESPONSE)
}

async fn handshake(client: &Client) -> Result<GetStatusResponse, Status> {
    let answer = tokio::time::timeout(HANDSHAKE_TIMEOUT, client.clone().get_status(GetStatusRequest {})).await;
    answer.map_err(|_| Status::deadline_exceeded("it does not answer"))?.map(Response::into_inner)
}

fn backoff(retries: usize) -> impl Iterator<Item = Duration> + Send {
    ExponentialBuilder::new().with_min_delay(Duration::from_millis(50)).with_max_times(retries).build()
}

/// A status that the daemon itself sent has no source; one made from a transport error has.
fn is_connection_lost(status: &Status) -> bool {
    status.code() == Code::Unavailable || status.source().is_some()
}

fn explain(status: Status) -> anyhow::Error {
    if is_connection_lost(&status) {
        let cause = anyhow::Chain::new(&status).skip(1).last().map_or(status.message().into(), ToString::to_string);
        return anyhow!("no connection to the daemon: {cause}");
    }
    match status.code() {
        Code::Unauthenticated => anyhow!("the daemon refused the token ({}); set AUTOFL_TOKEN", status.message()),
        Code::Unimplemented => anyhow!("the team daemon is older than this client; upgrade it"),
        code if status.message().is_empty() => anyhow!("the daemon answered: {}", code.description()),
        _ => anyhow!("{}", status.message()),
    }
}

/// The page that fetches the rest of `wanted` items, where 0 wants all; `None` once there are enough.
fn next_page(wanted: usize, have: usize, token: String) -> Option<autofl::v1::Page> {
    let missing = if wanted == 0 { LARGEST_PAGE } else { wanted.saturating_sub(have).min(LARGEST_PAGE) };
    (missing > 0 && (have == 0 || !token.is_empty())).then_some(autofl::v1::Page { size: missing as u32, token })
}

/// Gathers a list from `fetch`, which answers a page with its items and the next page's token.
async fn collect_pages<T, F>(wanted: usize, fetch: impl Fn(autofl::v1::Page) -> F) -> Result<Vec<T>>
where
    F: Future<Output = Result<(Vec<T>, String)>>,
{
    let (mut items, mut token) = (Vec::new(), String::new());
    while let Some(page) = next_page(wanted, items.len(), token) {
        let (more, next_token) = fetch(page).await?;
        if more.is_empty() {
            break;
        }
        items.extend(more);
        token = next_token;
    }
    Ok(items)
}
