//! What the tools of an MCP session do.

use anyhow::{Context, Result, ensure};
use autofl::v1;
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;
use tokio::sync::RwLock;
use tokio_util::sync::CancellationToken;

use super::arguments::Arguments;
use crate::commands::evidence;
use crate::config::DEFAULT_TOP;
use crate::daemon::{Session, Workspace};
use crate::experiments::{self, Bench};
use crate::investigation::Findings;
use crate::report::{Extent, Format, Ranker, Report, View};

/// About 1,500 tokens of code and paths.
const LONGEST_DEFAULT_ANSWER: usize = 4500;

#[derive(Clone, Copy, PartialEq)]
pub enum Work {
    Locate,
    RunTests,
    Prove,
    Collect,
    Inspect,
    Rerun,
}

pub struct Server {
    pub workspace: Workspace,
    pub options: experiments::Options,
    /// That of the last report.
    pub session: RwLock<Option<Session>>,
}

impl Server {
    pub async fn report(
        &self,
        work: Work,
        arguments: Value,
        bench: &Bench<'_>,
        cancel: &CancellationToken,
    ) -> Result<CallToolResult> {
        let arguments: Arguments = serde_json::from_value(arguments).context("bad arguments")?;
        ensure!(work != Work::RunTests || arguments.coverage.is_empty(), "run_tests records its own coverage");
        let top = arguments.top;
        let extent = Extent { top: top.unwrap_or(DEFAULT_TOP), detailed: Format::Text.detailed(), signals: false };
        let given = arguments.open(&self.workspace)?;
        let inputs = if work == Work::RunTests {
            let args = experiments::Args::rerun(self.options.clone());
            let running = experiments::run_tests(&args, bench, &self.workspace, given);
            cancel.run_until_cancelled(running).await.context("cancelled")??
        } else {
            evidence::or_last_build(given, &self.workspace).await?
        };
        let session = Session::open(self.workspace.clone(), inputs).await?;
        let compile = async {
            let proofs = experiments::verdicts(&session, bench, work == Work::Prove, cancel).await?;
            Report::compile(&session, Findings::default(), proofs, Ranker::Fused, extent).await
        };
        let report = compile.await;
        self.replace_session(Some(session)).await;

        let report = report?;
        let mut text = String::from_utf8(Format::Text.render(&report, &View::default())?)?;
        if top.is_none() && text.len() > LONGEST_DEFAULT_ANSWER {
            text.truncate(text[..text.floor_char_boundary(LONGEST_DEFAULT_ANSWER)].rfind('\n').unwrap_or(0));
            text += "\n… Pass `top` for the whole report.\n";
        }
        let mut result = CallToolResult::success(vec![ContentBlock::text(text)]);
        result.structured_content = Some(report.with_source_lines()?);
        Ok(result)
    }

    /// An agent edits between calls, so code is read from the files as they are now, not from the session's snapshot.
    pub async fn navigate(&self, tool: &v1::Tool, arguments: Value) -> Result<CallToolResult> {
        Ok(answer_of(if tool.needs_session {
            let session = self.session.read().await;
            let session =
                session.as_ref().with_context(|| format!("{} needs a failure; call locate first", tool.name))?;
            session.call_tool(&tool.name, &arguments.to_string(), false).await?
        } else {
            self.workspace.call_tool(&tool.name, &arguments.to_string()).await?
        }))
    }

    pub async fn replace_session(&self, new: Option<Session>) {
        let old = std::mem::replace(&mut *self.session.write().await, new);
        if let Some(old) = old {
            old.close().await;
        }
    }
}

pub fn answer_of(response: v1::CallToolResponse) -> CallToolResult {
    let content = vec![ContentBlock::text(response.text)];
    if response.is_error { CallToolResult::error(content) } else { CallToolResult::success(content) }
}
