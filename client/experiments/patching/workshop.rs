//! Tries one patch: quickly on a few failing tests, and if those pass, by the real build on all and their neighbours.

use std::collections::{BTreeSet, HashMap};
use std::slice;
use std::time::Duration;

use anyhow::{Result, bail};
use autofl::text::{count, first_chars, some_of};
use autofl::v1::Failure;

use super::edits::Patch;
use crate::experiments::bench::test_of;
use crate::experiments::nearby;
use crate::proof::{
    Edit, Experiment, Fidelity, MOST_TESTS_AT_ONCE, Outcome, Run, Seen, Subject, Test, Trouble, Why, top_level,
};
use crate::terminal;
use crate::trials::{Observation, Trials};

const MOST_QUICK_TESTS: usize = 5;
const MOST_LISTED: usize = 10;
const LONGEST_ERRORS: usize = 4000;
const LONGEST_OUTPUT: usize = 3000;

pub struct Workshop {
    pub trials: Trials,
    /// The tests that fail in the real build with nothing changed, each with how many invocations it has.
    failing: Vec<(Test, usize)>,
    /// Their places among the session's failures.
    failures: Vec<u32>,
    /// Those of them that fail in the warm JVM too.
    quick: Vec<(Test, usize)>,
    /// The failing tests, their whole classes, and the nearby classes.
    suite: Vec<Test>,
    /// The suite with nothing changed, once a patch has needed that.
    unpatched: Option<Run>,
    answers: HashMap<Vec<Edit>, String>,
}

pub struct Accepted {
    pub patch: Patch,
    pub failures: Vec<u32>,
    pub summary: String,
}

impl Accepted {
    pub fn size(&self) -> usize {
        self.patch.size
    }
}

impl Workshop {
    pub async fn open(mut trials: Trials, all: &[Failure], budget: Duration) -> Result<Self> {
        terminal::note("Building a scratch copy for the model's patches");
        let tests =
            Vec::from_iter(BTreeSet::from_iter(all.iter().filter_map(test_of)).into_iter().take(MOST_TESTS_AT_ONCE));
        if tests.is_empty() {
            bail!("a bare trace names no test to run");
        }
        let first = trials.run(&Experiment::new(&[], &tests, Fidelity::Build)).await?;
        let with_invocations = |test: &Test| (test.clone(), invocations(test, &first.run));
        let failing =
            Vec::from_iter(tests.iter().map(with_invocations).filter(|it| judge(it, &first.run).is_failure()));
        if failing.is_empty() {
            bail!(first.problem.unwrap_or("no test fails in the scratch copy, so a pass would show nothing".into()));
        }
        let mut quick = Vec::new();
        if trials.lowest_fidelity(&[]) == Fidelity::Warm {
            for test in failing.iter().take(MOST_QUICK_TESTS) {
                let seen = trials.run(&Experiment::new(&[], slice::from_ref(&test.0), Fidelity::Warm)).await?;
                if judge(test, &seen.run).is_failure() {
                    quick.push(test.clone());
                }
            }
        }

        let mut suite: Vec<_> = failing.iter().map(|(test, _)| test.clone()).collect();
        let failures = all.iter().filter(|it| test_of(it).is_some_and(|test| suite.contains(&test)));
        let failures = failures.map(|failure| failure.index).collect();
        let nearby =
            nearby::choose(&trials, first.recording.run_by_failing.into_keys().collect(), &suite, budget).await?;
        let classes = BTreeSet::from_iter(suite.iter().map(|test| Test::class(top_level(&test.class))));
        suite.extend(classes.into_iter().chain(nearby));
        Ok(Self { trials, failing, failures, quick, suite, unpatched: None, answers: HashMap::new() })
    }

    /// What to tell the model. A patch that was tried before is not tried again.
    pub async fn try_patch(&mut self, patch: Patch) -> Result<(String, Option<Accepted>)> {
        if let Some(answer) = self.answers.get(&patch.edits) {
            return Ok((answer.clone(), None));
        }
        let mut lines = Vec::new();
        let passes = self.try_quickly(&patch.edits, &mut lines).await?;
        let summary = if passes { self.try_suite(&patch.edits, &mut lines).await? } else { None };
        lines.extend(summary.clone());
        let answer = lines.join("\n").replace(&format!("{}/", self.trials.real.sources.repo.display()), "");
        self.answers.insert(patch.edits.clone(), answer.clone());
        Ok((answer, summary.map(|summary| Accepted { patch, failures: self.failures.clone(), summary })))
    }

    /// False if the patch is no good. Each test runs alone, so that one that hangs is soon ended.
    async fn try_quickly(&mut self, edits: &[Edit], lines: &mut Vec<String>) -> Result<bool> {
        if self.trials.lowest_fidelity(edits) != Fidelity::Warm {
            return Ok(true);
        }
        let mut passes = true;
        for test in &self.quick {
            let seen = self.trials.run(&Experiment::new(edits, slice::from_ref(&test.0), Fidelity::Warm)).await?;
            let outcome = judge(test, &seen.run);
            lines.push(describe(&test.0, &outcome));
            if matches!(seen.run.trouble, Some(Trouble::DoesNotCompile(_))) {
                return Ok(false);
            }
            lines.extend(printed(&seen));
            passes &= outcome == Seen::Passed;
        }
        Ok(passes)
    }

    /// Sums up a patch that passes.
    async fn try_suite(&mut self, edits: &[Edit], lines: &mut Vec<String>) -> Result<Option<String>> {
        let seen = self.trials.run(&Experiment::new(edits, &self.suite, Fidelity::Build)).await?;
        let outcomes = self.failing.iter().map(|test| (&test.0, judge(test, &seen.run)));
        let mut unfixed = Vec::from_iter(outcomes.filter(|(_, outcome)| *outcome != Seen::Passed));
        if lines.is_empty() || !unfixed.is_empty() {
            unfixed.dedup_by(|a, b| matches!(a.1, Seen::NotRun(Why::Trouble(_))) && a.1 == b.1);
            lines.push("In the real build:".into());
            lines.extend(unfixed.iter().take(MOST_LISTED).map(|(test, outcome)| describe(test, outcome)));
            lines.extend(printed(&seen));
        }
        if !unfixed.is_empty() {
            return Ok(None);
        }
        if let Some(trouble) = &seen.run.trouble {
            lines.push(format!("The failing tests pass, but the nearby ones did not get to their end: {trouble}"));
            return Ok(None);
        }
        let mut broken = not_passed(&seen.run);
        if !broken.is_empty() {
            if self.unpatched.is_none() {
                self.unpatched = Some(self.trials.run(&Experiment::new(&[], &self.suite, Fidelity::Build)).await?.run);
            }
            let already = self.unpatched.iter().flat_map(not_passed).collect::<HashMap<_, _>>();
            broken.retain(|(test, _)| !already.contains_key(test));
        }
        if !broken.is_empty() {
            lines.push(format!("The failing tests pass, but it breaks {}:", count(broken.len(), "nearby test")));
            lines.extend(broken.iter().take(MOST_LISTED).map(|(test, how)| format!("{test}: {how}")));
            return Ok(None);
        }
        let passed = seen.run.ran.iter().filter(|ran| ran.outcome == Outcome::Passed);
        let nearby = match passed.filter(|ran| !self.failing.iter().any(|(test, _)| test.covers(&ran.test))).count() {
            0 => "No other test was run".into(),
            others => format!("It breaks none of {} nearby", count(others, "passing test")),
        };
        let tests = some_of(self.failing.iter().map(|(test, _)| test));
        let verb = if self.failing.len() == 1 { "passes" } else { "pass" };
        Ok(Some(format!("With the model's patch, {tests} {verb} in the real build. {nearby}.")))
    }
}

fn invocations(test: &Test, run: &Run) -> usize {
    run.ran.iter().filter(|ran| test.covers(&ran.test) && ran.outcome != Outcome::Skipped).count()
}

/// A patch that takes a row away from a test has not mended it.
fn judge((test, least): &(Test, usize), run: &Run) -> Seen {
    match Subject::whole(test.clone()).judge(run) {
        Seen::Passed if invocations(test, run) < *least => Seen::NotRun(Why::RowGone),
        seen => seen,
    }
}

fn describe(test: &Test, outcome: &Seen) -> String {
    match outcome {
        Seen::Passed => format!("{test} passes."),
        Seen::SameFailure => format!("{test} fails."),
        Seen::OtherFailure(failure) => format!("{test} fails: {failure}"),
        Seen::NotRun(Why::TimedOut) => format!("{test} fails: it hung"),
        Seen::NotRun(Why::Absent | Why::RowGone) => format!("{test} did not run, or was skipped."),
        Seen::NotRun(Why::Trouble(trouble)) => {
            format!("It did not run: {}", first_chars(&trouble.to_string(), LONGEST_ERRORS))
        }
    }
}

fn printed(seen: &Observation) -> Option<String> {
    let text = seen.printed.trim_end();
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_OUTPUT))..];
    (!end.trim().is_empty()).then(|| format!("It printed:\n{end}"))
}

/// Each test, with how it ended.
fn not_passed(run: &Run) -> Vec<(&Test, String)> {
    let tests = run.ran.iter().filter(|ran| ran.outcome != Outcome::Passed);
    tests.map(|ran| (&ran.test, ran.failure().map_or("skipped".into(), ToString::to_string))).collect()
}
