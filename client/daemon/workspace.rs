//! The calls that are about one repository and need no session.

use std::io::{Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use autofl::folders::{COVERAGE_EXTENSIONS, FAILURE_EXTENSIONS};
use autofl::v1::{
    CallToolRequest, CallToolResponse, ExportCoverageRequest, FindNearbyTestsRequest, ImportCoverageRequest,
    ImportCoverageResponse, IndexRequest, Input, ListSourcesRequest, ListToolsRequest, ReportSummary, RepositoryStatus,
    Resolution, ResolveRequest, Scope, SearchHit, SearchRequest, SourceFile, SummarizeReportsRequest, Tool, scope,
};
use futures_util::TryStreamExt;
use tonic::Status;

use super::{Args, Client, Daemon, LARGEST_PAGE, Source, collect_pages, explain, inputs};

/// A repository and the daemon that serves it.
#[derive(Clone)]
pub struct Workspace {
    pub(super) daemon: Daemon,
    /// The repository's path on the daemon's machine.
    pub(super) repo: String,
    root: PathBuf,
}

impl Workspace {
    pub async fn connect(args: &Args, root: PathBuf) -> Result<Self> {
        let remote_repo = args.url().and(args.remote_repo.as_deref());
        let repo = remote_repo.or(root.to_str()).context("the repository's path is not UTF-8; rename it")?.to_owned();
        Ok(Self { daemon: Daemon::connect(args, &repo).await?, repo, root })
    }

    /// The repository's path on this machine.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// Returns once every edit saved so far is indexed.
    pub async fn index(&self) -> Result<RepositoryStatus> {
        let request = IndexRequest { repo: self.repo.clone() };
        let response = self.daemon.call(request, async |mut client, request| client.index(request).await).await?;
        Ok(response.status.unwrap_or_default())
    }

    /// The indexed files, in path order.
    pub async fn sources(&self) -> Result<Vec<SourceFile>> {
        let listing = self.daemon.persist(|mut client| async move {
            let parts = client.list_sources(ListSourcesRequest { repo: self.repo.clone() }).await?.into_inner();
            parts.map_ok(|part| part.files).try_concat().await
        });
        listing.await.map_err(explain)
    }

    /// Those of the tests that name any of the covered files, nearest first. All are paths.
    pub async fn nearby_tests(&self, covered: Vec<String>, tests: Vec<String>) -> Result<Vec<String>> {
        let request = FindNearbyTestsRequest { repo: self.repo.clone(), covered, tests };
        Ok(self.daemon.call(request, async |mut client, request| client.find_nearby_tests(request).await).await?.tests)
    }

    pub async fn summarize(&self, reports: &[Source]) -> Result<Vec<ReportSummary>> {
        let mut summaries = Vec::new();
        for some in reports.chunks(LARGEST_PAGE) {
            let answer = self.daemon.persist(|mut client| async move {
                let reports = self.send_failures(&client, some).await?;
                client.summarize_reports(SummarizeReportsRequest { reports }).await
            });
            summaries.extend(answer.await.map_err(explain)?.into_inner().summaries);
        }
        Ok(summaries)
    }

    pub async fn resolve(&self, name: &str) -> Result<Resolution> {
        let request = ResolveRequest { scope: self.fresh_scope().await?, name: name.into() };
        let response = self.daemon.call(request, async |mut client, request| client.resolve(request).await).await?;
        Ok(response.resolution.unwrap_or_default())
    }

    /// The best `top` hits; 0 is all.
    pub async fn search(&self, query: &str, top: usize) -> Result<Vec<SearchHit>> {
        let scope = &self.fresh_scope().await?;
        collect_pages(top, |page| async move {
            let request = SearchRequest { scope: scope.clone(), query: query.into(), page: Some(page) };
            let response = self.daemon.call(request, async |mut client, request| client.search(request).await).await?;
            Ok((response.hits, response.next_page_token))
        })
        .await
    }

    pub async fn tools(&self) -> Result<Vec<Tool>> {
        let list = async |mut client: Client, request: ListToolsRequest| client.list_tools(request).await;
        Ok(self.daemon.call(ListToolsRequest {}, list).await?.tools)
    }

    pub async fn call_tool(&self, name: &str, arguments: &str) -> Result<CallToolResponse> {
        let scope = self.fresh_scope().await?;
        let request = CallToolRequest { scope, name: name.into(), arguments_json: arguments.into(), paper: false };
        self.daemon.call(request, async |mut client, request| client.call_tool(request).await).await
    }

    pub async fn import_coverage(&self, sources: &[Source]) -> Result<ImportCoverageResponse> {
        let imported = self.daemon.persist(|mut client| async move {
            let coverage = self.send_coverage(&client, sources).await?;
            client.import_coverage(ImportCoverageRequest { repo: self.repo.clone(), coverage }).await
        });
        Ok(imported.await.map_err(explain)?.into_inner())
    }

    /// Writes the stored coverage to `file`, which is replaced only once all of it has arrived.
    pub async fn export_coverage(&self, file: &Path) -> Result<()> {
        let request = ExportCoverageRequest { repo: self.repo.clone() };
        let mut chunks =
            self.daemon.call(request, async |mut client, request| client.export_coverage(request).await).await?;
        let cannot_write = || format!("cannot write {}", file.display());
        let mut copy = tempfile::tempfile().context("cannot create a temporary file; set TMPDIR")?;
        while let Some(part) = chunks.message().await.map_err(explain)? {
            copy.write_all(&part.chunk).with_context(cannot_write)?;
        }
        copy.rewind()?;
        autofl::saving::save(file, copy).with_context(cannot_write)
    }

    pub(super) async fn send_failures(&self, client: &Client, sources: &[Source]) -> Result<Vec<Input>, Status> {
        inputs::send(client, sources, FAILURE_EXTENSIONS, self.daemon.home.is_some()).await
    }

    pub(super) async fn send_coverage(&self, client: &Client, sources: &[Source]) -> Result<Vec<Input>, Status> {
        inputs::send(client, sources, COVERAGE_EXTENSIONS, self.daemon.home.is_some()).await
    }

    async fn fresh_scope(&self) -> Result<Option<Scope>> {
        self.index().await?;
        Ok(Some(Scope { of: Some(scope::Of::Repo(self.repo.clone())) }))
    }
}
