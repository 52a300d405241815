//! `--run-tests`: from the failures known so far to fresh reports and per-test coverage.

use std::slice;

use anyhow::Result;
use autofl::v1::Failure;

use super::plan::Plan;
use super::process::Ending;
use super::runner::{Execution, Job, Runner};
use super::selection::{Reporting, Selection};
use super::sources::Sources;
use super::{Args, diagnosis, nearby};
use crate::daemon::{JobInputs, Session, Source, Workspace};
use crate::test_reports::{self, LastRun};

/// Runs the tests, adds what they showed to the inputs, and has the daemon keep their coverage.
pub async fn run_tests(args: &Args, workspace: &Workspace, mut inputs: JobInputs) -> Result<JobInputs> {
    let earlier = earlier_failures(workspace, &mut inputs).await?;
    let sources = Sources::list(workspace).await?;
    let mut runner = Runner::new(workspace, &sources, &args.build_args)?;
    let run = match &args.test_command {
        Some(line) => {
            let run = runner.run("the test command", &Job::Shell(line), args.test_timeout).await?;
            inputs.warnings.extend(diagnosis::check(&run)?);
            run
        }
        None => run_build(args, &earlier, &sources, &mut runner, &mut inputs.warnings).await?,
    };
    runner.finish();
    let user_chose = args.test_command.is_some() || !args.tests.is_empty() || !args.modules.is_empty();
    inputs.warnings.extend(diagnosis::not_reproduced(&earlier, &run.recording, !user_chose));

    // Failures that the user gave stay unless the run supersedes them: a bare trace names no test to rerun.
    let failed = run.recording.has_failure();
    if failed && earlier.iter().all(|failure| failure.class_name.is_some()) {
        inputs.failures.clear();
    }
    inputs.failures.extend(results_of(&run)?);
    if failed {
        inputs.coverage = run.recording.coverage;
        if let Err(error) = workspace.import_coverage(&inputs.coverage).await {
            inputs.warnings.push(format!("the coverage was not stored: {error:#}"));
        }
    }
    Ok(inputs)
}

/// The failures that the user gave, or else those of the last run.
async fn earlier_failures(workspace: &Workspace, inputs: &mut JobInputs) -> Result<Vec<Failure>> {
    if !inputs.failures.is_empty() {
        return read_failures(workspace, &mut inputs.failures).await;
    }
    let last_run = LastRun::find(workspace).await?;
    inputs.warnings.extend(last_run.stale_warning());
    let mut reports = Source::open_all(&last_run.reports)?;
    if reports.is_empty() {
        return Ok(Vec::new());
    }
    // If a crashed build left only broken reports, the suite runs and replaces them.
    Ok(read_failures(workspace, &mut reports).await.unwrap_or_default())
}

async fn read_failures(workspace: &Workspace, reports: &mut Vec<Source>) -> Result<Vec<Failure>> {
    let inputs = JobInputs { failures: std::mem::take(reports), ..JobInputs::default() };
    let session = Session::open(workspace.clone(), inputs).await?;
    let failures = session.failures().await;
    session.close().await;
    *reports = session.inputs.failures;
    failures
}

/// A command of the user's own may write no report, and then its output has the traces.
fn results_of(run: &Execution) -> Result<Vec<Source>> {
    if run.reports.is_empty() && run.recording.has_failure() {
        return Source::open_all(slice::from_ref(&run.log));
    }
    Source::open_all(&Vec::from_iter(run.reports.iter().map(|report| report.path.clone())))
}

/// The nearby tests are a second build, so that it can be cut off at the budget with nothing of the failures lost.
async fn run_build(
    args: &Args,
    earlier: &[Failure],
    sources: &Sources,
    runner: &mut Runner<'_>,
    warnings: &mut Vec<String>,
) -> Result<Execution> {
    let reports = test_reports::scan(&sources.repo);
    let Plan { project, selection, description, is_rerun } = Plan::new(args, earlier, sources, &reports)?;
    let job = Job::Build { project: &project, selection, reporting: Reporting::On };
    let mut run = runner.run(&description, &job, args.test_timeout).await?;
    warnings.extend(diagnosis::check(&run)?);
    if !is_rerun || args.test_budget.is_zero() || matches!(run.ending, Ending::TimedOut) {
        return Ok(run);
    }

    let classes =
        nearby::choose(runner.workspace, &run.recording, &project, sources, &reports, args.test_budget).await?;
    if !classes.is_empty() {
        let selection = Selection::of_classes(&classes, &project, &sources.repo, &reports);
        let job = Job::Build { project: &project, selection, reporting: Reporting::Off };
        let description = format!("nearby tests for up to {}", humantime::format_duration(args.test_budget));
        let nearby = runner.run(&description, &job, args.test_budget).await?;
        warnings.extend(diagnosis::check_nearby(&nearby));
        run.recording.coverage.extend(nearby.recording.coverage);
    }
    Ok(run)
}
