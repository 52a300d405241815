//! `--run-tests`: from the failures known so far to fresh reports and per-test coverage.

use std::path::Path;
use std::slice;

use anyhow::{Context, Result};
use autofl::home::Home;
use autofl::v1::Failure;

use super::guard::Guard;
use super::plan::Plan;
use super::process::{Ending, Limits};
use super::project::Project;
use super::runner::{Execution, Job, Runner};
use super::selection::{Reporting, Selection};
use super::sources::Sources;
use super::{Args, diagnosis, kept_reports, nearby};
use crate::daemon::{JobInputs, Source, Workspace};
use crate::test_reports::{self, LastRun, Report, read_failures};

/// Runs the tests, adds what they showed to the inputs, and has the daemon keep their coverage.
pub async fn run_tests(args: &Args, workspace: &Workspace, mut inputs: JobInputs) -> Result<JobInputs> {
    let (mut earlier_reports, mut failed_targets, mut is_outdated) = (Vec::new(), Vec::new(), false);
    if inputs.failures.is_empty() {
        let last_run = LastRun::find(workspace).await?;
        inputs.warnings.extend(last_run.warnings());
        (earlier_reports, is_outdated) = (Source::open_all(&last_run.reports)?, last_run.edited_since > 0);
        failed_targets = last_run.failed_targets;
    }
    let earlier = match inputs.failures.is_empty() {
        // If a crashed build left only broken reports, the suite runs and replaces them.
        true => read_failures(workspace, &mut earlier_reports).await.unwrap_or_default(),
        false => read_failures(workspace, &mut inputs.failures).await?,
    };
    let (run, mut results) = rerun(args, workspace, &earlier, &failed_targets, &mut inputs.warnings).await?;
    let user_chose = args.options.test_command.is_some() || !args.tests.is_empty() || !args.modules.is_empty();
    inputs.warnings.extend(diagnosis::not_reproduced(&earlier, &run.recording, !user_chose));

    let failed = run.recording.has_failure();
    let now = if failed && !earlier.is_empty() { read_failures(workspace, &mut results).await? } else { Vec::new() };
    if let Some(difference) = diagnosis::failing_differently(&earlier, &now) {
        if !is_outdated {
            let remedy = "if the build needs another goal or profile, give it with --build-arg";
            inputs
                .warnings
                .push(format!("{difference}, so the earlier failures are ranked, without coverage; {remedy}"));
            inputs.failures.extend(earlier_reports);
            return Ok(inputs);
        }
        inputs.warnings.push(format!("{difference}; the source has changed, so the new failure is ranked"));
    }
    // Failures that the user gave stay unless the run supersedes them: a bare trace names no test to rerun.
    if failed && earlier.iter().all(|failure| failure.class_name.is_some()) {
        inputs.failures.clear();
    }
    // A test that passed now may be flaky or depend on others, which is for a proof to tell.
    if !failed && args.prove && !earlier.is_empty() {
        inputs.failures.extend(earlier_reports);
        return Ok(inputs);
    }
    inputs.failures.extend(results);
    if failed {
        inputs.coverage = run.recording.coverage;
        if let Err(error) = workspace.import_coverage(&inputs.coverage).await {
            inputs.warnings.push(format!("the coverage was not stored: {error:#}"));
        }
    }
    Ok(inputs)
}

/// Gives the run and its reports. Once it returns, any red reports from before are back in their place.
async fn rerun(
    args: &Args,
    workspace: &Workspace,
    earlier: &[Failure],
    failed_targets: &[Report],
    warnings: &mut Vec<String>,
) -> Result<(Execution, Vec<Source>)> {
    let (sources, guard) = (Sources::list(workspace).await?, Guard::start(&Home::from_env()?)?);
    let reports = test_reports::scan(&sources.repo);
    let summaries = test_reports::summarize(reports.iter(), workspace).await?;
    if !earlier.is_empty() || summaries.iter().any(|summary| summary.red) {
        kept_reports::set_aside(&sources.repo, &guard.folder).context("cannot keep a copy of the test reports")?;
    }
    let limits = args.options.limits(summaries.iter().map(test_reports::duration).max());
    let runner = Runner::new(workspace, &sources, &args.options.build_args, &guard)?;
    let (mut run, project) = match &args.options.test_command {
        Some(line) => (runner.run("the test command", &Job::Shell(line), limits).await?, None),
        None => {
            let Plan { project, selection, description, is_rerun } =
                Plan::new(args, earlier, failed_targets, &sources, &reports)?;
            let job = Job::Build { project: &project, selection, reporting: Reporting::On };
            (runner.run(&description, &job, limits).await?, is_rerun.then_some(project))
        }
    };
    warnings.extend(diagnosis::check(&run)?);
    // Bazel writes the logs of nearby tests over these.
    let results = results_of(&run, &sources.repo, &runner.log("reports"))?;
    let budget = args.options.test_budget;
    if let Some(project) = project.filter(|_| !budget.is_zero() && !matches!(run.ending, Ending::TimedOut(_))) {
        let limits = Limits { whole: budget, ..limits };
        warnings.extend(run_nearby(&mut run, &project, &sources, &reports, &runner, limits).await?);
    }
    Ok((run, results))
}

/// The run's reports, copied to a folder of their own, and the stack of a test that hung.
fn results_of(run: &Execution, repo: &Path, folder: &Path) -> Result<Vec<Source>> {
    let _ = std::fs::remove_dir_all(folder);
    let mut results = Vec::new();
    for file in run.reports.iter().filter_map(Report::evidence) {
        let in_output_base = || file.iter().skip_while(|folder| *folder != "bazel-out").collect();
        let name = file.strip_prefix(repo).map_or_else(|_| in_output_base(), Path::to_owned);
        kept_reports::copy_with_time(file, &folder.join(&name))?;
        results.push(Source::named(&name, folder.join(&name)));
    }
    if (matches!(run.ending, Ending::TimedOut(_)) || run.recording.has_hung()) && !run.recording.unfinished.is_empty() {
        let as_failure = |line: &str| match line.starts_with('\t') {
            true => format!("{line}\n"),
            false => {
                format!("--- {}\njava.util.concurrent.TimeoutException: the test hung here\n", line.replace('#', "::"))
            }
        };
        results.push(Source::spool(
            "the hung test",
            String::from_iter(run.recording.unfinished.lines().map(as_failure)).as_bytes(),
        )?);
    } else if results.is_empty() && run.recording.has_failure() {
        // A command of the user's own may write no report, and then its output has the traces.
        results = Source::open_all(slice::from_ref(&run.log))?;
    }
    Ok(results)
}

/// The nearby tests are a second build, so that it can be cut off at the budget with nothing of the failures lost.
async fn run_nearby(
    run: &mut Execution,
    project: &Project,
    sources: &Sources,
    reports: &[Report],
    runner: &Runner<'_>,
    limits: Limits,
) -> Result<Vec<String>> {
    let classes = nearby::choose(runner.workspace, &run.recording, project, sources, reports, limits.whole).await?;
    if classes.is_empty() {
        return Ok(Vec::new());
    }
    let selection = Selection::of_classes(&classes, project, &sources.repo, reports);
    let job = Job::Build { project, selection, reporting: Reporting::Off };
    let description = format!("nearby tests for up to {}", humantime::format_duration(limits.whole));
    let nearby = runner.run(&description, &job, limits).await?;
    let warnings = diagnosis::check_nearby(&nearby).into_iter().collect();
    run.recording.coverage.extend(nearby.recording.coverage);
    Ok(warnings)
}
