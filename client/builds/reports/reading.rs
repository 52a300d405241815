//! What the daemon makes of some reports.

use std::time::Duration;

use anyhow::Result;
use autofl::v1::{Failure, ReportSummary};

use crate::builds::report::Report;
use crate::daemon::{JobInputs, Session, Source, Workspace};

/// One for each report.
pub async fn summarize(reports: impl Iterator<Item = &Report>, workspace: &Workspace) -> Result<Vec<ReportSummary>> {
    let (paths, has_failed): (Vec<_>, Vec<_>) =
        reports.map(|it| (it.path.clone(), it.failed_target().is_some())).unzip();
    let mut summaries = workspace.summarize(&Source::open_all(&paths)?).await?;
    summaries.iter_mut().zip(has_failed).for_each(|(summary, has_failed)| summary.red |= has_failed);
    Ok(summaries)
}

pub async fn read_failures(workspace: &Workspace, reports: &mut Vec<Source>) -> Result<Vec<Failure>> {
    if reports.is_empty() {
        return Ok(Vec::new());
    }
    let inputs = JobInputs { failures: std::mem::take(reports), ..JobInputs::default() };
    let session = Session::open(workspace.clone(), inputs).await?;
    let failures = session.failures().await;
    session.close().await;
    *reports = session.inputs.failures;
    failures
}

pub fn duration(summary: &ReportSummary) -> Duration {
    Duration::try_from_secs_f64(summary.seconds).unwrap_or_default()
}

/// The longest time that a report gives for a class.
pub fn slowest(summaries: &[ReportSummary]) -> Option<Duration> {
    summaries.iter().map(duration).max()
}
