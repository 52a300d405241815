//! `--run-tests`: from the failures known so far to fresh reports and per-test coverage.

mod plan;
mod results;
mod warnings;

use std::fs::File;

use anyhow::{Result, ensure};
use autofl::v1::Failure;

use super::bench::Bench;
use super::nearby;
use super::options::Args;
use crate::builds::reports::{self, LastRun, read_failures};
use crate::builds::{Purpose, Report, Sources, logs};
use crate::daemon::{JobInputs, Source, Workspace};
use crate::proof::{Check, Experiment, Fidelity, Trouble};
use crate::terminal;
use crate::trials::{Observation, Setup, Trials};
use plan::Plan;

/// Runs the tests, adds what they showed to the inputs, and has the daemon keep their coverage.
pub async fn run_tests(
    args: &Args,
    bench: &Bench<'_>,
    workspace: &Workspace,
    mut inputs: JobInputs,
) -> Result<JobInputs> {
    bench.tool.set(inputs.tool);
    let mut last_run = LastRun::default();
    if inputs.failures.is_empty() {
        last_run = LastRun::find(workspace).await?;
        inputs.warnings.extend(last_run.warnings());
    }
    let (mut earlier_reports, is_outdated) = (last_run.sources(workspace.root())?, last_run.edited_since > 0);
    let earlier = match inputs.failures.is_empty() {
        // If a crashed build left only broken reports, the suite runs.
        true => read_failures(workspace, &mut earlier_reports).await.unwrap_or_default(),
        false => read_failures(workspace, &mut inputs.failures).await?,
    };
    let (run, mut results) = rerun(args, bench, workspace, &earlier, &last_run.reports, &mut inputs.warnings).await?;
    if does_not_compile(&run) {
        inputs.failures.clear();
        let log = Source::spool(&run.log.display().to_string(), File::open(&run.log)?)?;
        logs::add(log, workspace.root(), workspace.root(), &mut inputs)?;
        ensure!(!inputs.breakages.is_empty(), "{}", run.problem.unwrap_or_default());
        return Ok(inputs);
    }
    let user_chose = args.options.test_command.is_some() || !args.tests.is_empty() || !args.modules.is_empty();
    inputs.warnings.extend(warnings::not_reproduced(&earlier, &run.recording, !user_chose));

    let failed = run.recording.has_failure();
    let now = if failed && !earlier.is_empty() { read_failures(workspace, &mut results).await? } else { Vec::new() };
    if let Some(difference) = warnings::failing_differently(&earlier, &now) {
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
        (inputs.coverage, inputs.line_maps) = (run.recording.coverage, run.recording.line_maps);
        if let Err(error) = workspace.import_coverage(&inputs.coverage).await {
            inputs.warnings.push(format!("the coverage was not stored: {error:#}"));
        }
    }
    Ok(inputs)
}

/// Gives the run and its reports. `last_reports` are those that `earlier` was read from.
async fn rerun(
    args: &Args,
    bench: &Bench<'_>,
    workspace: &Workspace,
    earlier: &[Failure],
    last_reports: &[Report],
    warnings: &mut Vec<String>,
) -> Result<(Observation, Vec<Source>)> {
    let (repo, reports) = (workspace.root(), reports::of_user(workspace.root())?);
    let summaries = reports::summarize(reports.iter(), workspace).await?;
    let sources = Sources::new(repo.into(), workspace.sources().await?, earlier);
    let Plan { build, check, description } = Plan::new(args, bench, earlier, last_reports, &sources)?;
    let limits = args.options.limits(reports::slowest(&summaries));
    let setup = Setup { failures: earlier, reports, ..bench.setup(workspace, build, Purpose::Recording, limits) };
    let mut trials = Trials::new(bench.snapshot()?, setup).await?;

    let (is_rerun, budget) = (matches!(check, Check::Rerun { .. }), args.options.test_budget);
    let mut seen = run(&mut trials, check, &description).await?;
    if does_not_compile(&seen) {
        return Ok((seen, Vec::new()));
    }
    warnings.extend(warnings::of_first_run(&seen)?);
    let results = results::collect(&seen, &trials.logs.join("reports"))?;
    // The next `locate` must find the same failures, so a red build's reports stay the last.
    if earlier.is_empty() && !summaries.iter().any(|summary| summary.red) {
        results::keep_as_last_run(&seen, repo)?;
    }

    // The nearby tests are a second build, so that it can be cut off at the budget with nothing of the failures lost.
    if is_rerun && !budget.is_zero() && !matches!(seen.run.trouble, Some(Trouble::TimedOut(_))) {
        let ran: Vec<_> = seen.run.ran.iter().map(|ran| ran.test.clone()).collect();
        let tests =
            nearby::choose(&trials, seen.recording.run_by_failing.keys().cloned().collect(), &ran, budget).await?;
        if !tests.is_empty() {
            let description = format!("nearby tests for up to {}", humantime::format_duration(budget));
            let nearby = run(&mut trials, Check::TestsWithin { tests, time: budget }, &description).await?;
            warnings.extend(warnings::of_nearby(&nearby));
            seen.recording.coverage.extend(nearby.recording.coverage);
        }
    }
    Ok((seen, results))
}

/// That is then the failure to explain.
fn does_not_compile(seen: &Observation) -> bool {
    matches!(seen.run.trouble, Some(Trouble::DoesNotCompile(_))) && !seen.recording.has_failure()
}

async fn run(trials: &mut Trials, check: Check, description: &str) -> Result<Observation> {
    let log = trials.log_for(&check);
    terminal::note(&format!("Running {description}, in a scratch copy; the output goes to {}", log.display()));
    let _spinner = terminal::spinner("Running the tests");
    trials.run(&Experiment::of(check, Fidelity::Build)).await
}
