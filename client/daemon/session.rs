//! A debugging job on the daemon. If the daemon forgets it, by a restart or by expiry, it is opened again and the
//! call is repeated. The conversations live in the client, so no model turn is lost.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use anyhow::{Context, Result};
use autofl::v1::{
    CallToolRequest, CallToolResponse, CloseSessionRequest, DescribeFailureRequest, DescribeFailureResponse, Failure,
    HoldSessionRequest, HoldSessionResponse, ListFailuresRequest, ListSuspectsRequest, ListSuspectsResponse,
    OpenSessionRequest, OpenSessionResponse, Page, Proof, RankResponse, Ranker, Run, Scope, scope,
};
use futures_util::FutureExt;
use tokio::sync::Mutex;
use tonic::{Code, Response, Status, Streaming};

use super::{Client, JobInputs, Workspace, backoff, collect_pages, explain, next_page};

/// For a session that is lost again at once, or a daemon that is overloaded.
const RETRIES: usize = 5;
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);
const OLDER_DAEMON: &str = "the daemon is older than this client; upgrade it";

pub struct Session {
    pub workspace: Workspace,
    pub inputs: JobInputs,
    /// What the daemon made of the inputs.
    pub opened: OpenSessionResponse,
    id: Mutex<String>,
    /// While this call lasts, so does the session. The daemon thus frees it even if this program is killed.
    hold: Mutex<Option<Streaming<HoldSessionResponse>>>,
    reopened: AtomicBool,
}

#[derive(Clone, Copy)]
pub struct RankOptions {
    pub ranker: Ranker,
    /// 0 is all.
    pub top: usize,
    /// How many of the best suspects come with their source.
    pub with_source: u32,
    pub with_signals: bool,
}

impl RankOptions {
    fn request(self, runs: &[Run], proofs: &[Proof]) -> ListSuspectsRequest {
        let Self { ranker, with_source, with_signals, .. } = self;
        let (ranker, runs, proofs) = (ranker.into(), runs.to_vec(), proofs.to_vec());
        ListSuspectsRequest { ranker, runs, proofs, with_source, with_signals, ..Default::default() }
    }
}

impl Session {
    pub async fn open(workspace: Workspace, inputs: JobInputs) -> Result<Self> {
        let opened = open_on_daemon(&workspace, &inputs).await?;
        let hold = hold(&workspace, &opened.session_id).await.into();
        Ok(Self { workspace, inputs, id: Mutex::new(opened.session_id.clone()), hold, opened, reopened: false.into() })
    }

    /// Another session on the same evidence, whose change is all since this commit.
    pub async fn since(&self, base: &str) -> Result<Self> {
        let copies = |sources: &[super::Source]| sources.iter().map(super::Source::try_clone).collect::<Result<_>>();
        let inputs = JobInputs {
            failures: copies(&self.inputs.failures)?,
            breakages: self.inputs.breakages.clone(),
            tool: self.inputs.tool,
            differences: self.inputs.differences.clone(),
            coverage: copies(&self.inputs.coverage)?,
            change: crate::history::Change::read(self.workspace.root(), Some(base), &[])?,
            line_maps: self.inputs.line_maps.clone(),
            is_outdated: self.inputs.is_outdated,
            warnings: self.inputs.warnings.clone(),
        };
        Self::open(self.workspace.clone(), inputs).await
    }

    /// A session that cannot be closed expires by itself.
    pub async fn close(&self) {
        let request = CloseSessionRequest { session_id: self.id.lock().await.clone() };
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, self.workspace.daemon.client.clone().close_session(request)).await;
    }

    pub fn warnings(&self) -> Vec<String> {
        let reopened = "the daemon lost this job's session, so it was reopened on the source as it then was";
        let reopened = self.reopened.load(Ordering::Relaxed).then(|| reopened.to_owned());
        self.inputs
            .change
            .warnings
            .iter()
            .chain(&self.inputs.warnings)
            .chain(&self.opened.warnings)
            .cloned()
            .chain(reopened)
            .collect()
    }

    pub async fn failures(&self) -> Result<Vec<Failure>> {
        collect_pages(0, |page| async move {
            let request = |session_id| ListFailuresRequest { session_id, page: Some(page.clone()) };
            let response = self.call(request, async |mut client, request| client.list_failures(request).await).await?;
            Ok((response.failures, response.next_page_token))
        })
        .await
    }

    pub async fn describe(&self, index: u32, paper: bool) -> Result<DescribeFailureResponse> {
        let request = |session_id| DescribeFailureRequest { session_id, index, paper };
        self.call(request, async |mut client, request| client.describe_failure(request).await).await
    }

    pub async fn call_tool(&self, name: &str, arguments: &str, paper: bool) -> Result<CallToolResponse> {
        let request = |session_id| CallToolRequest {
            scope: Some(Scope { of: Some(scope::Of::SessionId(session_id)) }),
            name: name.into(),
            arguments_json: arguments.into(),
            paper,
        };
        self.call(request, async |mut client, request| client.call_tool(request).await).await
    }

    /// The suspects that are members of main code: the first page, with those of the later ones appended.
    pub async fn rank(&self, runs: &[Run], options: RankOptions) -> Result<RankResponse> {
        self.rank_under(runs, &[], options).await
    }

    pub async fn rank_under(&self, runs: &[Run], proofs: &[Proof], options: RankOptions) -> Result<RankResponse> {
        let request = ListSuspectsRequest { as_ranking: true, ..options.request(runs, proofs) };
        let fetch = |page| self.list(&request, page).map(|listed| listed?.ranking.context(OLDER_DAEMON));
        let mut all = fetch(next_page(options.top, 0, String::new())).await?;
        while !all.next_page_token.is_empty()
            && let Some(page) = next_page(options.top, all.ranking.len(), std::mem::take(&mut all.next_page_token))
        {
            let more = fetch(Some(page)).await?;
            all.ranking.extend(more.ranking);
            all.next_page_token = more.next_page_token;
        }
        Ok(all)
    }

    /// The same for causes of every kind.
    pub async fn suspects(&self, runs: &[Run], proofs: &[Proof], options: RankOptions) -> Result<ListSuspectsResponse> {
        let (request, mut all) = (options.request(runs, proofs), ListSuspectsResponse::default());
        while let Some(page) = next_page(options.top, all.suspects.len(), std::mem::take(&mut all.next_page_token)) {
            let mut more = self.list(&request, Some(page)).await?;
            all.suspects.append(&mut more.suspects);
            all = ListSuspectsResponse { suspects: all.suspects, ..more };
            if all.next_page_token.is_empty() {
                break;
            }
        }
        Ok(all)
    }

    async fn list(&self, request: &ListSuspectsRequest, page: Option<Page>) -> Result<ListSuspectsResponse> {
        let request = |session_id| ListSuspectsRequest { session_id, page: page.clone(), ..request.clone() };
        self.call(request, async |mut client, request| client.list_suspects(request).await).await
    }

    async fn call<Q, A, F>(&self, request: impl Fn(String) -> Q, rpc: impl Fn(Client, Q) -> F) -> Result<A>
    where
        F: Future<Output = Result<Response<A>, Status>>,
    {
        let mut pauses = backoff(RETRIES);
        loop {
            let id = self.id.lock().await.clone();
            let outcome = self.workspace.daemon.persist(|client| rpc(client, request(id.clone()))).await;
            match (outcome, pauses.next()) {
                (Err(status), Some(_)) if status.code() == Code::NotFound => self.reopen(&id).await?,
                (Err(status), Some(pause)) if status.code() == Code::ResourceExhausted => {
                    tokio::time::sleep(pause).await;
                }
                (outcome, _) => return outcome.map(Response::into_inner).map_err(explain),
            }
        }
    }

    /// Of the runs that find the session gone, only the first opens another.
    async fn reopen(&self, lost: &str) -> Result<()> {
        let mut id = self.id.lock().await;
        if *id == lost {
            let opened = open_on_daemon(&self.workspace, &self.inputs).await;
            *id = opened.context("the daemon lost the session, and it cannot be reopened")?.session_id;
            *self.hold.lock().await = hold(&self.workspace, &id).await;
            self.reopened.store(true, Ordering::Relaxed);
        }
        Ok(())
    }
}

/// Without it, the session only expires later.
async fn hold(workspace: &Workspace, id: &str) -> Option<Streaming<HoldSessionResponse>> {
    let request = HoldSessionRequest { session_id: id.into() };
    workspace.daemon.client.clone().hold_session(request).await.ok().map(Response::into_inner)
}

async fn open_on_daemon(workspace: &Workspace, inputs: &JobInputs) -> Result<OpenSessionResponse> {
    // Uploads die with the daemon, so each attempt sends them anew.
    let opened = workspace.daemon.persist(|mut client| async move {
        let request = OpenSessionRequest {
            repo: workspace.repo.clone(),
            failures: workspace.send_failures(&client, &inputs.failures).await?,
            coverage: workspace.send_coverage(&client, &inputs.coverage).await?,
            use_stored_coverage: inputs.coverage.is_empty(),
            hunks: inputs.change.files(),
            commits: inputs.change.commits.clone(),
            line_maps: inputs.line_maps_to_send(),
            breakages: inputs.breakages.iter().map(|(breakage, _)| breakage.clone()).collect(),
            differences: inputs.differences.clone(),
        };
        client.open_session(request).await
    });
    Ok(opened.await.map_err(explain)?.into_inner())
}
