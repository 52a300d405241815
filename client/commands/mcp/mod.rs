//! `mcp`: the Model Context Protocol on stdio. A coding agent is the model, so nothing here calls one.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use autofl::v1;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation, ListToolsResult,
    PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool, ToolAnnotations,
};
use rmcp::schemars::JsonSchema;
use rmcp::service::{RequestContext, ServerInitializeError};
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::RwLock;

use super::{connect, evidence};
use crate::config::DEFAULT_TOP;
use crate::daemon::{self, JobInputs, Session, Source, Workspace};
use crate::investigation::Findings;
use crate::report::{Extent, Format, Ranker, Report, View};
use crate::repository;

const LOCATE: &str = "locate";

/// The arguments of `locate`. Their comments are what the agent reads.
#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
struct LocateArguments {
    /// Test reports, folders of them, or logs. With neither these nor a trace, the last build's reports are read.
    #[serde(default, deserialize_with = "one_or_many")]
    failures: Vec<PathBuf>,
    /// The text of a stack trace, a build log or a test report.
    #[serde(default)]
    trace: String,
    /// Coverage files.
    #[serde(default, deserialize_with = "one_or_many")]
    coverage: Vec<PathBuf>,
    /// The last Git revision at which the tests passed. Changes since are favoured. By default they are the uncommitted work and
    /// the branch's own commits; "none" turns that off.
    #[serde(default)]
    since: String,
    /// How many suspects to return; 0 is all.
    #[serde(default = "default_top")]
    top: usize,
}

fn default_top() -> usize {
    DEFAULT_TOP
}

/// Models often give one path bare where the schema has a list.
fn one_or_many<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<PathBuf>, D::Error> {
    match Value::deserialize(input)? {
        Value::String(path) => Ok(vec![path.into()]),
        many => serde_json::from_value(many).map_err(serde::de::Error::custom),
    }
}

pub async fn run(repo: repository::Args, daemon: &daemon::Args) -> Result<()> {
    let workspace = connect(&repo, daemon).await?;
    let server = Arc::new(Server { tools: workspace.tools().await?, workspace, session: RwLock::default() });
    match server.clone().serve(rmcp::transport::stdio()).await {
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        running => _ = running.context("the MCP client's greeting failed")?.waiting().await?,
    }
    server.replace_session(None).await;
    Ok(())
}

struct Server {
    workspace: Workspace,
    tools: Vec<v1::Tool>,
    /// That of the last `locate`.
    session: RwLock<Option<Session>>,
}

impl Server {
    async fn locate(&self, arguments: Value) -> Result<CallToolResult> {
        let arguments: LocateArguments = serde_json::from_value(arguments).context("bad arguments")?;
        let extent = Extent { top: arguments.top, detailed: Format::Text.detailed(), signals: false };
        let session = Session::open(self.workspace.clone(), self.gather(arguments).await?).await?;
        let report = Report::compile(&session, Findings::default(), Vec::new(), Ranker::Fused, extent).await;
        self.replace_session(Some(session)).await;

        let report = report?;
        let mut result = CallToolResult::success(vec![ContentBlock::text(String::from_utf8(
            Format::Text.render(&report, &View::default())?,
        )?)]);
        result.structured_content = Some(serde_json::to_value(&report)?);
        Ok(result)
    }

    async fn gather(&self, arguments: LocateArguments) -> Result<JobInputs> {
        let root = self.workspace.root();
        // Only what is on disk: a pipe or a device, such as this program's own stdin, would never end.
        let on_disk = |path: PathBuf| {
            let found = Some(root.join(&path)).filter(|found| found.is_file() || found.is_dir());
            found.with_context(|| format!("{} is not a file or folder in {}", path.display(), root.display()))
        };
        let args = evidence::Args {
            failures: arguments.failures.into_iter().map(on_disk).collect::<Result<_>>()?,
            coverage: arguments.coverage.into_iter().map(on_disk).collect::<Result<_>>()?,
            since: Some(arguments.since).filter(|revision| !revision.is_empty()),
        };
        let mut inputs = args.open(&self.workspace)?;
        if !arguments.trace.is_empty() {
            inputs.failures.push(Source::spool("trace", arguments.trace.as_bytes())?);
        }
        evidence::or_last_build(inputs, &self.workspace).await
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

impl ServerHandler for Server {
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
        let locate = Tool::new(LOCATE, include_str!("locate.txt").trim(), serde_json::Map::new());
        let navigation =
            self.tools.iter().map(|tool| Tool::new(tool.name.clone(), tool.description.clone(), tool.schema()));
        let tools = [locate.with_input_schema::<LocateArguments>()].into_iter().chain(navigation);
        let read_only = ToolAnnotations::new().read_only(true).open_world(false);
        Ok(ListToolsResult::with_all_items(tools.map(|tool| tool.annotate(read_only.clone())).collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        _: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let arguments = Value::Object(request.arguments.unwrap_or_default());
        let outcome = match self.tools.iter().find(|tool| tool.name == request.name) {
            Some(tool) => self.navigate(tool, arguments).await,
            None if request.name == LOCATE => self.locate(arguments).await,
            None => return Err(ErrorData::invalid_params(format!("there is no tool {}", request.name), None)),
        };
        // As a result and not a protocol error, so that the agent reads it and can mend its call.
        Ok(outcome.unwrap_or_else(|error| CallToolResult::error(vec![ContentBlock::text(format!("{error:#}"))])).into())
    }
}
