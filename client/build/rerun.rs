//! `--run-tests`: from the failures known so far to fresh reports and per-test coverage.

use std::collections::BTreeSet;
use std::slice;

use anyhow::Result;
use autofl::v1::Failure;

use super::plan::Plan;
use super::process::Ending;
use super::project::Project;
use super::recording::{Outcome, Recording, test_name};
use super::reports::{self, Report};
use super::runner::{Job, Reporting, Run, Runner};
use super::selection::Selection;
use super::sources::Sources;
use super::{Args, LastRun, diagnosis, nearby};
use crate::daemon::{Session, Source, Workspace};
use crate::evidence::Evidence;
use crate::terminal::some_of;

/// Runs the tests, adds what they showed to the evidence, and has the daemon keep their coverage.
pub async fn run_tests(args: &Args, workspace: &Workspace, mut evidence: Evidence) -> Result<Evidence> {
    let earlier = earlier_failures(workspace, &mut evidence).await?;
    let sources = Sources::list(workspace.root());
    let reports = reports::scan(workspace.root());
    let mut rerun = Rerun { args, sources: &sources, reports: &reports, warnings: Vec::new() };
    let run = rerun.run(&earlier).await?;
    evidence.warnings.extend(rerun.warnings);
    evidence.warnings.extend(diagnosis::not_reproduced(&earlier, &run.recording));

    // Failures that the user gave stay unless the run supersedes them: a bare trace names no test to rerun.
    let failed = run.recording.has_failure();
    if failed && earlier.iter().all(|failure| failure.class_name.is_some()) {
        evidence.failures.clear();
    }
    evidence.failures.extend(results_of(&run)?);
    if failed {
        evidence.coverage = run.recording.coverage;
        if let Err(error) = workspace.import_coverage(&evidence.coverage).await {
            evidence.warnings.push(format!("the coverage was not stored: {error:#}"));
        }
    }
    Ok(evidence)
}

/// The failures that the user gave, or else those of the last run.
async fn earlier_failures(workspace: &Workspace, evidence: &mut Evidence) -> Result<Vec<Failure>> {
    if !evidence.failures.is_empty() {
        return read_failures(workspace, &mut evidence.failures).await;
    }
    let last_run = LastRun::find(workspace.root());
    evidence.warnings.extend(last_run.stale_warning());
    let mut reports = Source::open_all(&last_run.reports)?;
    if reports.is_empty() {
        return Ok(Vec::new());
    }
    // If a crashed build left only broken reports, the suite runs and replaces them.
    Ok(read_failures(workspace, &mut reports).await.unwrap_or_default())
}

async fn read_failures(workspace: &Workspace, inputs: &mut Vec<Source>) -> Result<Vec<Failure>> {
    let evidence = Evidence { failures: std::mem::take(inputs), ..Evidence::default() };
    let session = Session::open(workspace.clone(), evidence).await?;
    let failures = session.failures().await;
    session.close().await;
    *inputs = session.evidence.failures;
    failures
}

/// A command of the user's own may write no report, and then its output has the traces.
fn results_of(run: &Run) -> Result<Vec<Source>> {
    if run.reports.is_empty() {
        return Source::open_all(slice::from_ref(&run.log));
    }
    Source::open_all(&Vec::from_iter(run.reports.iter().map(|report| report.path.clone())))
}

struct Rerun<'a> {
    args: &'a Args,
    sources: &'a Sources,
    /// As they were before the run.
    reports: &'a [Report],
    warnings: Vec<String>,
}

impl Rerun<'_> {
    async fn run(&mut self, earlier: &[Failure]) -> Result<Run> {
        if let Some(line) = &self.args.test_command {
            let mut runner = Runner::new(self.sources, &[])?;
            let run = self.checked(runner.run("the test command", &Job::Shell(line), self.args.test_timeout).await?)?;
            runner.finish();
            return Ok(run);
        }
        let Plan { project, selection, description, is_rerun } =
            Plan::new(self.args, earlier, self.sources, self.reports)?;
        let mut runner = Runner::new(self.sources, &self.args.build_args)?;
        let job = Job::Build { project: &project, selection, reporting: Reporting::On };
        let mut run = self.checked(runner.run(&description, &job, self.args.test_timeout).await?)?;
        if is_rerun && matches!(run.ending, Ending::Exited(_)) {
            self.add_nearby(&mut runner, &project, &mut run.recording).await?;
        }
        runner.finish();
        Ok(run)
    }

    fn checked(&mut self, run: Run) -> Result<Run> {
        self.warnings.extend(diagnosis::check(&run)?);
        Ok(run)
    }

    /// A second build, so that it can be cut off at the budget with nothing of the failures lost.
    async fn add_nearby(
        &mut self,
        runner: &mut Runner<'_>,
        project: &Project,
        recording: &mut Recording,
    ) -> Result<()> {
        let budget = self.args.test_budget;
        let classes = nearby::choose(recording, project, self.sources, self.reports, budget);
        if classes.is_empty() || budget.is_zero() {
            return Ok(());
        }
        let selection = Selection::of_classes(&classes, project, &self.sources.repo, self.reports);
        let budget_text = humantime::format_duration(budget);
        let what = format!(
            "{} nearby test class{} for up to {budget_text}",
            classes.len(),
            if classes.len() == 1 { "" } else { "es" }
        );
        let run = runner.run(&what, &Job::Build { project, selection, reporting: Reporting::Off }, budget).await?;
        if matches!(run.ending, Ending::TimedOut) {
            self.warnings.push(format!("the nearby tests were cut off after {budget_text}; --test-budget allows more"));
        } else if run.recording.tests.is_empty() {
            self.warnings.push(format!("none of the nearby tests ran; see {}", run.log.display()));
        }
        let red =
            run.recording.with_outcome(Outcome::Failed).map(|test| test_name(&test.class, test.method.as_deref()));
        let red = Vec::from_iter(red.collect::<BTreeSet<_>>());
        if !red.is_empty() {
            self.warnings.push(format!("nearby tests also fail, and are left out of the ranking: {}", some_of(&red)));
        }
        recording.coverage.extend(run.recording.coverage);
        Ok(())
    }
}
