//! `mcp`: the Model Context Protocol on stdio. A coding agent is the model, so nothing here calls one.

mod arguments;
mod server;
mod worker;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use autofl::v1;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde_json::{Map, Value};
use tokio::runtime::Handle;
use tokio::sync::{Mutex, mpsc, oneshot};
use tokio::task::spawn_blocking;
use tokio_util::sync::CancellationToken;

use super::connect;
use crate::experiments::{self, Bench, Inspector};
use crate::{daemon, repository};
use arguments::Arguments;
use server::{Server, Work};
use worker::Task;

/// The tools that are not the daemon's, each with its name and description.
const OWN_TOOLS: [(Work, &str, &str); 6] = [
    (Work::Locate, "locate", include_str!("locate.txt")),
    (Work::RunTests, "run_tests", include_str!("run_tests.txt")),
    (Work::Prove, "prove", include_str!("prove.txt")),
    (Work::Collect, "collect", include_str!("collect.txt")),
    (Work::Inspect, "inspect", ""),
    (Work::Rerun, "rerun", include_str!("rerun.txt")),
];
/// Common clients give up after a minute with no answer.
const LONGEST_COLLECT: Duration = Duration::from_secs(45);
const LONGEST_SILENCE: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
#[group(skip)]
#[command(group(clap::ArgGroup::new("running").args(["allow_run"])))]
pub struct Args {
    #[command(flatten)]
    repo: repository::Args,
    /// Also offer the tools that run the repository's build and tests
    #[arg(long)]
    allow_run: bool,
    #[command(flatten)]
    options: experiments::Options,
}

pub async fn run(args: Args, daemon: &daemon::Args) -> Result<()> {
    let workspace = connect(&args.repo, daemon).await?;
    let (tools, Args { allow_run, options, .. }) = (workspace.tools().await?, args);
    let server = Arc::new(Server { workspace, options, session: Default::default() });
    let ((tasks, queue), closing) = (mpsc::unbounded_channel(), CancellationToken::new());
    let handler = Handler {
        server: server.clone(),
        tools,
        allow_run,
        tasks,
        closing: closing.clone(),
        started: Mutex::default(),
    };
    let serving = async {
        let _ends_the_work = closing.drop_guard_ref();
        match handler.serve(rmcp::transport::stdio()).await {
            Err(ServerInitializeError::ConnectionClosed(_)) => {}
            running => _ = running.context("the MCP client's greeting failed")?.waiting().await?,
        }
        anyhow::Ok(())
    };
    let (served, worked) = tokio::join!(serving, worker::serve(server.clone(), queue));
    server.replace_session(None).await;
    served.and(worked)
}

struct Handler {
    server: Arc<Server>,
    tools: Vec<v1::Tool>,
    allow_run: bool,
    tasks: mpsc::UnboundedSender<Task>,
    closing: CancellationToken,
    /// The work that goes on in the background.
    started: Mutex<Option<Pending>>,
}

struct Pending {
    steps: mpsc::UnboundedReceiver<String>,
    last_step: String,
    answer: oneshot::Receiver<Result<CallToolResult>>,
}

impl Handler {
    fn offered(&self) -> impl Iterator<Item = (Work, &'static str, &'static str)> {
        OWN_TOOLS.into_iter().filter(|&(work, ..)| self.allow_run || work == Work::Locate)
    }

    async fn work(&self, work: Work, arguments: Value, context: &RequestContext<RoleServer>) -> Result<CallToolResult> {
        match work {
            // It runs nothing, so it need not wait for the worker.
            Work::Locate => {
                let (server, cancel) = (self.server.clone(), context.ct.clone());
                let report = move || {
                    let bench = Bench::new(&server.options, server.workspace.root());
                    Handle::current().block_on(server.report(work, arguments, &bench, &cancel))
                };
                spawn_blocking(report).await?
            }
            Work::Collect => {
                let mut started = self.started.lock().await;
                let pending = started.as_mut().context("nothing runs in the background; call prove with background")?;
                match tokio::time::timeout(LONGEST_COLLECT, pending.wait(context)).await {
                    Ok(answer) => {
                        *started = None;
                        answer
                    }
                    Err(_) => Ok(text(format!("Still running: {}. Call collect again.", pending.last_step))),
                }
            }
            _ if arguments["background"] == true => {
                let mut started = self.started.lock().await;
                ensure!(started.is_none(), "other work was started in the background; call collect first");
                *started = Some(self.start(work, arguments, self.closing.child_token()));
                Ok(text("Started. Call collect for the result.".into()))
            }
            _ => self.start(work, arguments, context.ct.clone()).wait(context).await,
        }
    }

    fn start(&self, work: Work, arguments: Value, cancel: CancellationToken) -> Pending {
        let ((progress, steps), (reply, answer)) = (mpsc::unbounded_channel(), oneshot::channel());
        let _ = self.tasks.send(Task { work, arguments, cancel, progress, reply });
        Pending { steps, last_step: "Running the tests".into(), answer }
    }
}

impl Pending {
    /// Tells a client that asked for progress of each step, and repeats the last one while it lasts.
    async fn wait(&mut self, context: &RequestContext<RoleServer>) -> Result<CallToolResult> {
        let mut told = 0.0;
        loop {
            tokio::select! {
                answer = &mut self.answer => return answer.context("the work ended with no answer")?,
                Some(step) = self.steps.recv() => self.last_step = step,
                () = tokio::time::sleep(LONGEST_SILENCE) => {}
            }
            told += 1.0;
            if let Some(token) = context.meta.get_progress_token() {
                let progress = ProgressNotificationParam::new(token, told).with_message(self.last_step.clone());
                let _ = context.peer.notify_progress(progress).await;
            }
        }
    }
}

fn text(text: String) -> CallToolResult {
    CallToolResult::success(vec![ContentBlock::text(text)])
}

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
        let of_daemon = |tool: &v1::Tool| Tool::new(tool.name.clone(), tool.description.clone(), tool.schema());
        let own = self.offered().map(|(work, name, description)| {
            let bare = Tool::new(name, description.trim(), Map::from_iter([("type".into(), "object".into())]));
            let tool = match work {
                Work::Inspect => of_daemon(&Inspector::tool()),
                Work::Collect | Work::Rerun => bare,
                _ => bare.with_input_schema::<Arguments>(),
            };
            tool.annotate(if work == Work::Locate {
                read_only.clone()
            } else {
                ToolAnnotations::new().read_only(false)
            })
        });
        let navigation = self.tools.iter().map(|tool| of_daemon(tool).annotate(read_only.clone()));
        Ok(ListToolsResult::with_all_items(own.chain(navigation).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let work = self.offered().find(|&(_, name, _)| name == request.name).map(|(work, ..)| work);
        let outcome = match (self.tools.iter().find(|tool| tool.name == request.name), work) {
            (Some(tool), _) => self.server.navigate(tool, arguments).await,
            (None, Some(work)) => self.work(work, arguments, &context).await,
            (None, None) => return Err(ErrorData::invalid_params(format!("there is no tool {}", request.name), None)),
        };
        // As a result and not a protocol error, so that the agent reads it and can mend its call.
        Ok(outcome.unwrap_or_else(|error| CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))])).into())
    }
}
