//! `mcp`: the Model Context Protocol on stdio. A coding agent is the model, so nothing here calls one.

mod arguments;

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use autofl::v1;
use futures_util::future::OptionFuture;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::{Mutex, RwLock};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::{connect, evidence};
use crate::daemon::{self, Session, Workspace};
use crate::experiments::{self, Bench, Verdicts};
use crate::investigation::Findings;
use crate::report::{Extent, Format, Ranker, Report, View};
use crate::repository;
use arguments::Arguments;

#[derive(Clone, Copy, PartialEq)]
enum Work {
    Locate,
    RunTests,
    Prove,
}

/// The tools that give a report, each with its name and description.
const REPORTING: [(Work, &str, &str); 3] = [
    (Work::Locate, "locate", include_str!("locate.txt")),
    (Work::RunTests, "run_tests", include_str!("run_tests.txt")),
    (Work::Prove, "prove", include_str!("prove.txt")),
];

#[derive(clap::Args)]
#[group(skip)]
#[command(group(clap::ArgGroup::new("running").args(["allow_run"])))]
pub struct Args {
    #[command(flatten)]
    repo: repository::Args,
    /// Also offer run_tests and prove, which run the repository's build and tests
    #[arg(long)]
    allow_run: bool,
    #[command(flatten)]
    options: experiments::Options,
}

pub async fn run(args: Args, daemon: &daemon::Args) -> Result<()> {
    let workspace = connect(&args.repo, daemon).await?;
    let (tools, Args { allow_run, options, .. }) = (workspace.tools().await?, args);
    let server = Arc::new(Server {
        tools,
        workspace,
        allow_run,
        options,
        session: RwLock::default(),
        building: Mutex::default(),
    });
    match Handler(server.clone()).serve(rmcp::transport::stdio()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        running => _ = running.context("the MCP client's greeting failed")?.waiting().await?,
    }
    server.replace_session(None).await;
    Ok(())
}

struct Server {
    workspace: Workspace,
    tools: Vec<v1::Tool>,
    allow_run: bool,
    options: experiments::Options,
    /// That of the last report.
    session: RwLock<Option<Session>>,
    /// Two builds at once would share their logs, and the tests' ports and databases.
    building: Mutex<()>,
}

impl Server {
    fn reporting(&self) -> impl Iterator<Item = (Work, &'static str, &'static str)> {
        REPORTING.into_iter().filter(|&(work, ..)| self.allow_run || work == Work::Locate)
    }

    async fn report(&self, work: Work, arguments: Value, cancel: &CancellationToken) -> Result<CallToolResult> {
        let arguments: Arguments = serde_json::from_value(arguments).context("bad arguments")?;
        ensure!(work != Work::RunTests || arguments.coverage.is_empty(), "run_tests records its own coverage");
        let extent = Extent { top: arguments.top, detailed: Format::Text.detailed(), signals: false };
        let _turn = OptionFuture::from((work != Work::Locate).then(|| self.building.lock())).await;
        let given = arguments.open(&self.workspace)?;
        let bench = Bench::new(&self.options, self.workspace.root());
        let inputs = if work == Work::RunTests {
            let args = experiments::Args::rerun(self.options.clone());
            cancel
                .run_until_cancelled(experiments::run_tests(&args, &bench, &self.workspace, given))
                .await
                .context("cancelled")??
        } else {
            evidence::or_last_build(given, &self.workspace).await?
        };
        let session = Session::open(self.workspace.clone(), inputs).await?;
        let compile = async {
            let proves = work == Work::Prove && session.opened.failure_count > 0;
            let proofs = if proves { experiments::prove(&session, &bench, cancel).await? } else { Verdicts::default() };
            Report::compile(&session, Findings::default(), proofs, Ranker::Fused, extent).await
        };
        let report = compile.await;
        self.replace_session(Some(session)).await;

        let report = report?;
        let text = String::from_utf8(Format::Text.render(&report, &View::default())?)?;
        let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
        result.structured_content = Some(report.with_source_lines()?);
        Ok(result)
    }

    /// An agent edits between calls, so code is read from the files as they are now, not from the session's snapshot.
    async fn navigate(&self, tool: &v1::Tool, arguments: Value) -> Result<CallToolResult> {
        let response = if tool.needs_session {
            let session = self.session.read().await;
            let session =
                session.as_ref().with_context(|| format!("{} needs a failure; call locate first", tool.name))?;
            session.call_tool(&tool.name, &arguments.to_string(), false).await?
        } else {
            self.workspace.call_tool(&tool.name, &arguments.to_string()).await?
        };
        let content = vec![ContentBlock::text(response.text)];
        Ok(if response.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) })
    }

    async fn replace_session(&self, new: Option<Session>) {
        let old = std::mem::replace(&mut *self.session.write().await, new);
        if let Some(old) = old {
            old.close().await;
        }
    }
}

struct Handler(Arc<Server>);

impl ServerHandler for Handler {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("autofl", env!("CARGO_PKG_VERSION")))
            .with_instructions(include_str!("instructions.txt").trim())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let read_only = ToolAnnotations::new().read_only(true).open_world(false);
        let reporting = self.0.reporting().map(|(work, name, description)| {
            let hints = if work == Work::Locate { read_only.clone() } else { ToolAnnotations::new().read_only(false) };
            Tool::new(name, description.trim(), serde_json::Map::new()).with_input_schema::<Arguments>().annotate(hints)
        });
        let navigation = self.0.tools.iter().map(|tool| {
            Tool::new(tool.name.clone(), tool.description.clone(), tool.schema()).annotate(read_only.clone())
        });
        Ok(ListToolsResult::with_all_items(reporting.chain(navigation).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let work = self.0.reporting().find(|&(_, name, _)| name == request.name).map(|(work, ..)| work);
        let outcome = match (self.0.tools.iter().find(|tool| tool.name == request.name), work) {
            (Some(tool), _) => self.0.navigate(tool, arguments).await,
            (None, Some(work)) => {
                // Trials must stay on one thread, which a handler may not ask.
                let server = self.0.clone();
                let report = move || Handle::current().block_on(server.report(work, arguments, &context.ct));
                spawn_blocking(report).await.unwrap_or_else(|cause| Err(cause.into()))
            }
            (None, None) => return Err(ErrorData::invalid_params(format!("there is no tool {}", request.name), None)),
        };
        // As a result and not a protocol error, so that the agent reads it and can mend its call.
        Ok(outcome.unwrap_or_else(|error| CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))])).into())
    }
}
