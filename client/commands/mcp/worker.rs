//! The thread that runs tests for a server. It keeps its last trials warm, and those must stay on one thread.

use std::sync::Arc;

use anyhow::{Context, Result};
use rmcp::model::{CallToolResult, ContentBlock};
use serde_json::Value;
use tokio::runtime::Handle;
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::server::{Server, Work, answer_of};
use crate::experiments::{Bench, Inspector};

pub struct Task {
    pub work: Work,
    pub arguments: Value,
    pub cancel: CancellationToken,
    pub progress: mpsc::UnboundedSender<String>,
    pub reply: oneshot::Sender<Result<CallToolResult>>,
}

/// One task runs at a time: two builds would share their logs, and the tests' ports and databases.
pub async fn serve(server: Arc<Server>, mut tasks: mpsc::UnboundedReceiver<Task>) -> Result<()> {
    let mut serving = async move || {
        let fresh = || Bench::new(&server.options, server.workspace.root());
        let mut bench = fresh();
        while let Some(Task { work, arguments, cancel, progress, reply }) = tasks.recv().await {
            let outcome = if matches!(work, Work::Inspect | Work::Rerun) {
                cancel.run_until_cancelled(look(&server, &bench, work, &arguments)).await.context("cancelled").flatten()
            } else {
                bench = fresh();
                bench.progress = Some(progress);
                let report = server.report(work, arguments, &bench, &cancel).await;
                bench.progress = None;
                report
            };
            // A run that was cut off may have left its JVM in the middle of a request.
            if cancel.is_cancelled() {
                bench = fresh();
            }
            let _ = reply.send(outcome);
        }
    };
    Ok(tokio::task::spawn_blocking(move || Handle::current().block_on(serving())).await?)
}

async fn look(server: &Server, bench: &Bench<'_>, work: Work, arguments: &Value) -> Result<CallToolResult> {
    let session = server.session.read().await;
    let session = session.as_ref().context("it needs a failure; call locate first")?;
    let inspector = Inspector { session, bench, follows_edits: true };
    Ok(match work {
        Work::Inspect => answer_of(inspector.inspect(&arguments.to_string(), 0).await),
        _ => CallToolResult::success(vec![ContentBlock::text(inspector.rerun().await?)]),
    })
}
