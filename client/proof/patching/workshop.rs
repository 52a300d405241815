//! Tries one patch: quickly on a few failing tests, and if those pass, by the real build on all and their neighbours.

use std::collections::{BTreeSet, HashMap};
use std::time::Duration;

use anyhow::{Result, bail};
use autofl::coverage;
use autofl::text::{count, first_chars, some_of};
use autofl::v1::Failure;

use super::edits::Patch;
use crate::daemon::Session;
use crate::proof::lab::{Engine, Lab};
use crate::proof::outcome::{Outcome, Test, Trial};
use crate::proof::setup::distinct_tests;
use crate::proof::undo::Undo;
use crate::terminal;
use crate::test_runner::recording::{test_name, top_level};

const MOST_QUICK_TESTS: usize = 5;
const MOST_LISTED: usize = 10;
const LONGEST_ERRORS: usize = 4000;

pub struct Workshop<'a> {
    lab: Lab<'a>,
    /// The real build's run with nothing changed, and the tests that failed in it.
    first: Trial,
    failing: Vec<Test>,
    /// Their places among the session's failures.
    failures: Vec<u32>,
    /// Those of them that fail in the worker too.
    quick: Vec<Test>,
    /// The failing tests, their whole classes, and the nearby classes.
    suite: Vec<Test>,
    /// The suite with nothing changed, once a patch has needed that.
    unpatched: Option<Trial>,
    answers: HashMap<Undo, String>,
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

impl<'a> Workshop<'a> {
    pub async fn open(mut lab: Lab<'a>, session: &Session, all: &[Failure], budget: Duration) -> Result<Self> {
        terminal::note("Building a scratch copy for the model's patches");
        let (tests, nothing) = (distinct_tests(all.iter()), Undo::default());
        let first = lab.run(Engine::Build, &tests, &nothing).await?;
        let failing = Vec::from_iter(tests.iter().filter(|test| first.outcome(test, 1).is_failure()).cloned());
        let Some(studied) = failing.first() else {
            match first.outcome(&tests[0], 1) {
                Outcome::Broken(problem) => bail!("{problem}"),
                _ => bail!("no test fails in the scratch copy, so a pass would show nothing"),
            }
        };
        let jvm = first.jvm_of(studied);
        lab.set_up_worker(jvm.map(|at| &first.recording.jvms[at]), &first.recording.compilations);
        lab.study(studied.clone(), &first);
        let mut quick = Vec::new();
        for test in failing.iter().filter(|test| first.jvm_of(test) == jvm).take(MOST_QUICK_TESTS) {
            if lab.engine == Engine::Warm {
                let trial = lab.run(Engine::Warm, std::slice::from_ref(test), &nothing).await?;
                quick.extend(trial.outcome(test, 1).is_failure().then(|| test.clone()));
            }
        }

        let nearby = lab.nearby_classes(&session.workspace, &first, budget).await?;
        let classes = BTreeSet::from_iter(failing.iter().map(|test| top_level(&test.class).into()).chain(nearby));
        let suite =
            failing.iter().cloned().chain(classes.into_iter().map(|class| Test { class, method: None })).collect();
        let failures = all
            .iter()
            .filter(|it| Test::of(it).is_some_and(|test| failing.contains(&test)))
            .map(|it| it.index)
            .collect();
        Ok(Self { lab, first, failing, failures, quick, suite, unpatched: None, answers: HashMap::new() })
    }

    pub fn today(&self, path: &str) -> Option<Vec<u8>> {
        self.lab.scratch.today(path)
    }

    /// What to tell the model. A patch that was tried before is not tried again.
    pub async fn try_patch(&mut self, patch: Patch) -> Result<(String, Option<Accepted>)> {
        if let Some(answer) = self.answers.get(&patch.files) {
            return Ok((answer.clone(), None));
        }
        let mut lines = Vec::new();
        let passes = self.try_quickly(&patch.files, &mut lines).await?;
        let summary = if passes { self.try_suite(&patch.files, &mut lines).await? } else { None };
        lines.extend(summary.clone());
        let answer = lines.join("\n").replace(&format!("{}/", self.lab.scratch.root.display()), "");
        self.answers.insert(patch.files.clone(), answer.clone());
        Ok((answer, summary.map(|summary| Accepted { patch, failures: self.failures.clone(), summary })))
    }

    /// False if the patch is no good. Each test runs alone, so that one that hangs is soon ended.
    async fn try_quickly(&mut self, files: &Undo, lines: &mut Vec<String>) -> Result<bool> {
        let mut passes = true;
        for test in &self.quick {
            if self.lab.is_slow(files) {
                break;
            }
            let trial = self.lab.run(Engine::Warm, std::slice::from_ref(test), files).await?;
            let outcome = trial.outcome(test, test.invocations(&self.first.recording));
            lines.push(describe(test, &outcome));
            if matches!(outcome, Outcome::Broken(_)) {
                return Ok(false);
            }
            lines.extend(printed(&trial));
            passes &= outcome == Outcome::Passed;
        }
        Ok(passes)
    }

    /// Sums up a patch that passes.
    async fn try_suite(&mut self, files: &Undo, lines: &mut Vec<String>) -> Result<Option<String>> {
        let trial = self.lab.run(Engine::Build, &self.suite, files).await?;
        let outcomes = self.failing.iter().map(|it| (it, trial.outcome(it, it.invocations(&self.first.recording))));
        let mut unfixed = Vec::from_iter(outcomes.filter(|(_, outcome)| *outcome != Outcome::Passed));
        if lines.is_empty() || !unfixed.is_empty() {
            unfixed.dedup_by(|a, b| matches!(a.1, Outcome::Broken(_)) && a.1 == b.1);
            lines.push("In the real build:".into());
            lines.extend(unfixed.iter().take(MOST_LISTED).map(|(test, outcome)| describe(test, outcome)));
            lines.extend(printed(&trial));
        }
        if !unfixed.is_empty() {
            return Ok(None);
        }
        if let Some(Outcome::Failed(trouble) | Outcome::Broken(trouble)) = &trial.trouble {
            lines.push(format!("The failing tests pass, but the nearby ones did not get to their end: {trouble}"));
            return Ok(None);
        }
        let mut broken = not_passed(&trial);
        if !broken.is_empty() {
            if self.unpatched.is_none() {
                self.unpatched = Some(self.lab.run(Engine::Build, &self.suite, &Undo::default()).await?);
            }
            let already = self.unpatched.iter().flat_map(not_passed).collect::<HashMap<_, _>>();
            broken.retain(|(name, _)| !already.contains_key(name));
        }
        if !broken.is_empty() {
            lines.push(format!("The failing tests pass, but it breaks {}:", count(broken.len(), "nearby test")));
            lines.extend(broken.iter().take(MOST_LISTED).map(|(name, thrown)| format!("{name}: {thrown}")));
            return Ok(None);
        }
        let passed = trial.recording.with_outcome(coverage::Outcome::Passed);
        let nearby = match passed.filter(|ran| !self.failing.iter().any(|test| test.is(ran))).count() {
            0 => "No other test was run".into(),
            others => format!("It breaks none of {} nearby", count(others, "passing test")),
        };
        let (tests, verb) = (some_of(&self.failing), if self.failing.len() == 1 { "passes" } else { "pass" });
        Ok(Some(format!("With the model's patch, {tests} {verb} in the real build. {nearby}.")))
    }
}

fn describe(test: &Test, outcome: &Outcome) -> String {
    match outcome {
        Outcome::Passed => format!("{test} passes."),
        Outcome::Failed(thrown) => format!("{test} fails: {thrown}"),
        Outcome::Absent => format!("{test} did not run, or was skipped."),
        Outcome::Broken(errors) => format!("It does not build:\n{}", first_chars(errors.trim_end(), LONGEST_ERRORS)),
    }
}

fn printed(trial: &Trial) -> Option<String> {
    (!trial.output.trim().is_empty()).then(|| format!("It printed:\n{}", trial.output.trim_end()))
}

/// Each test's name, with what it threw.
fn not_passed(trial: &Trial) -> Vec<(String, &str)> {
    let tests = trial.recording.tests.iter().filter(|ran| ran.outcome != coverage::Outcome::Passed);
    tests
        .map(|ran| {
            (test_name(&ran.class, ran.method.as_deref()), if ran.thrown.is_empty() { "skipped" } else { &ran.thrown })
        })
        .collect()
}
