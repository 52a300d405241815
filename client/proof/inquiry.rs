//! Takes the groups of failures in turn, from the first run of their tests to a verdict on each.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::{Context, Result, bail};
use autofl::text::some_of;
use autofl::v1::{Cause, Failure, FailureGroup, ProofVerdict};

use super::candidates::Evidence;
use super::finding::{Finding, Journal};
use super::lab::{Build, Engine, Lab};
use super::order::{self, Order};
use super::outcome::{Outcome, Test, Trial};
use super::search::{self, Search};
use super::setup;
use super::stability::{self, Alone};
use super::undo::Undo;
use super::wording;
use crate::daemon::Session;
use crate::history::Hunk;
use crate::terminal::excerpt;
use crate::test_runner::Options;
use crate::test_runner::guard::Guard;

pub struct Inquiry<'a> {
    case: Case<'a>,
    /// The failures that have no verdict yet, in the ranking's groups.
    open: Vec<Vec<u32>>,
    findings: Vec<Finding>,
}

/// What the real build has shown with nothing changed.
#[derive(Default)]
struct Built {
    /// The options of each run of javac, in any build.
    compilations: Vec<Vec<String>>,
    /// The last run, and the place of the JVM in it that the worker imitates.
    last: Option<(Rc<Trial>, usize)>,
}

struct Case<'a> {
    session: &'a Session,
    options: &'a Options,
    failures: Vec<Failure>,
    suspects: Vec<Cause>,
    journal: Journal,
}

impl<'a> Inquiry<'a> {
    pub fn new(
        session: &'a Session,
        options: &'a Options,
        failures: Vec<Failure>,
        groups: Vec<FailureGroup>,
        suspects: Vec<Cause>,
    ) -> Self {
        let mut open: Vec<_> = groups.into_iter().map(|group| group.failures).collect();
        open.extend(open.is_empty().then(|| (0..failures.len() as u32).collect()));
        Self {
            case: Case { session, options, failures, suspects, journal: Journal::new() },
            open,
            findings: Vec::new(),
        }
    }

    pub async fn conduct(&mut self, guard: &Guard) -> Result<()> {
        let case = &self.case;
        let (scratch, sources) = setup::copy(case.session, &case.failures, guard).await?;
        let mut lab =
            setup::lab(case.session, case.options, &case.failures, &case.journal, scratch, &sources, guard).await?;
        let mut built = Built::default();
        loop {
            let tests = setup::distinct_tests(self.open.iter().flatten().map(|&at| &case.failures[at as usize]));
            if tests.is_empty() {
                return if self.open.is_empty() { Ok(()) } else { bail!(setup::BARE_TRACE) };
            }
            let explained = case.examine(&mut lab, &tests, &self.open[0], &mut built).await?;
            let is_explained =
                |at: &mut u32| Test::of(&case.failures[*at as usize]).is_some_and(|it| explained.contains(&it));
            let mut failures: Vec<_> =
                self.open.iter_mut().flat_map(|group| Vec::from_iter(group.extract_if(.., is_explained))).collect();
            failures.sort_unstable();
            self.findings.push(case.journal.close(failures));
            self.open.retain(|group| !group.is_empty());
            self.open.sort_by_key(|group| std::cmp::Reverse(group.len()));
        }
    }

    /// `ending` says why, if the experiments were cut short.
    pub fn conclude(mut self, ending: Option<String>) -> Vec<Finding> {
        for failures in self.open {
            ending.iter().for_each(|reason| self.case.journal.note(reason));
            self.findings.push(self.case.journal.close(failures));
        }
        self.findings.sort_by_key(|finding| std::cmp::Reverse(finding.proof.failures.len()));
        self.findings
    }
}

impl Case<'_> {
    /// Reaches a verdict on one of the tests, of the largest group if it can. Gives the tests that it holds for.
    async fn examine(
        &self,
        lab: &mut Lab<'_>,
        tests: &[Test],
        largest: &[u32],
        built: &mut Built,
    ) -> Result<Vec<Test>> {
        let in_largest =
            |test: &Test| largest.iter().any(|&at| Test::of(&self.failures[at as usize]).as_ref() == Some(test));
        // A test that failed beside the last one needs no new build, and no new worker.
        let beside = built.last.take().and_then(|(trial, jvm)| {
            let test = trial.first_failed(tests, in_largest).filter(|test| trial.jvm_of(test) == Some(jvm))?;
            Some((trial, test.clone()))
        });
        let is_beside = beside.is_some();
        let (first, test) = match beside {
            Some(known) => known,
            None => self.first_run(lab, tests, in_largest, &mut built.compilations).await?,
        };
        self.note_if_different(&first, &test);
        self.journal.finding.borrow_mut().test = Some(test.to_string());
        let outcome = first.outcome(&test, 1);
        match &outcome {
            Outcome::Broken(problem) => bail!("The test did not run in the scratch copy: {problem}"),
            Outcome::Absent => {
                self.journal
                    .note("It did not run in the scratch copy: it is skipped or gone, or the build needs --build-arg.");
                return Ok(tests.iter().filter(|it| first.outcome(it, 1) == Outcome::Absent).cloned().collect());
            }
            _ => {}
        }
        let alike = Vec::from_iter(
            tests.iter().filter(|it| in_largest(it) && first.outcome(it, 1) == outcome || **it == test).cloned(),
        );
        let failing = Vec::from_iter(tests.iter().filter(|it| first.outcome(it, 1).is_failure()).cloned());

        if !is_beside {
            lab.set_up_worker(first.jvm_of(&test).map(|at| &first.recording.jvms[at]), &built.compilations);
        }
        built.last = first.jvm_of(&test).map(|jvm| (first.clone(), jvm));
        lab.study(test.clone(), &first);
        self.journal.step(&format!("Running {test} alone"));
        let is_command = matches!(lab.build, Build::Command(_));
        let failures = match stability::examine(lab, outcome, tests.len() == 1 && !is_beside || is_command).await? {
            Alone::Fails(failures) => failures,
            Alone::Flaky => return Ok(self.decide_flaky(test)),
            Alone::Passes => return self.examine_order(lab, test).await,
        };
        if let Some(earlier) = order::behind_bazel(lab).await? {
            self.decide_order(&test, &earlier)?;
            return Ok(vec![test]);
        }
        let change = &self.session.inputs.change;
        let Some(base) = change.base.as_ref().filter(|_| !change.hunks.is_empty() || change.is_given) else {
            self.journal.note(format!(
                "{} Give the last green commit with --since, and its changes will be tried.",
                change.summary
            ));
            return Ok(alike);
        };

        let evidence = Evidence::new(&self.suspects, &change.hunks, &first.recording.run_by_failing);
        loop {
            let repo = self.session.workspace.root();
            match (Search { lab, repo, change, base, evidence: &evidence, failures: &failures }).run().await? {
                search::Cause::Hunks(hunks) => {
                    if let Some(explained) = self.confirm(lab, &hunks, &failing, &first).await? {
                        return Ok(explained);
                    }
                    self.journal.passes_without.take();
                }
                search::Cause::Base { is_test_new } => {
                    self.journal
                        .decide(ProofVerdict::AlreadyFailing, wording::already_failing(&test, base, is_test_new));
                    return Ok(alike);
                }
                search::Cause::Unknown => {}
            }
            if lab.engine == Engine::Build {
                self.journal.note("No hunk that was undone makes it pass, alone or with others.");
                return Ok(alike);
            }
            self.journal.step("The worker found nothing that holds; trying again with the real build");
            self.journal.ruled_out.take();
            lab.use_engine(Engine::Build);
        }
    }

    /// Runs the tests by the real build, and chooses the one to study: the first to fail.
    async fn first_run(
        &self,
        lab: &mut Lab<'_>,
        tests: &[Test],
        is_preferred: impl Fn(&Test) -> bool,
        compilations: &mut Vec<Vec<String>>,
    ) -> Result<(Rc<Trial>, Test)> {
        self.journal.step(&format!("Building, and running {}", some_of(tests)));
        loop {
            let first = lab.run(Engine::Build, tests, &Undo::default()).await?;
            compilations.extend(first.recording.compilations.iter().cloned());
            let test = first.first_failed(tests, &is_preferred).unwrap_or(&tests[0]).clone();
            if self.difference(&first, &test).is_none() || !lab.start_packaging() {
                return Ok((first.into(), test));
            }
        }
    }

    /// How it ended, if that is not what its report says.
    fn difference(&self, trial: &Trial, test: &Test) -> Option<String> {
        let mut reported = self.failures.iter().filter(|it| Test::of(it).as_ref() == Some(test));
        match trial.outcome(test, 1) {
            Outcome::Failed(now) => (now.contains(':')
                && !reported.any(|it| it.message_is_dump || now.starts_with(&it.root_cause)))
            .then_some(now),
            Outcome::Broken(problem) => Some(problem).filter(|problem| !problem.contains("does not compile")),
            _ => None,
        }
    }

    fn note_if_different(&self, trial: &Trial, test: &Test) {
        if let Some(now) = self.difference(trial, test).filter(|_| trial.trouble.is_none()) {
            self.journal.note(format!("It now fails in another way than its report says: {}", excerpt(&now, 300)));
        }
    }

    async fn examine_order(&self, lab: &mut Lab<'_>, test: Test) -> Result<Vec<Test>> {
        self.journal.step("It passes alone; replaying the reported order");
        match order::examine(lab).await? {
            Order::After(earlier) => self.decide_order(&test, &earlier)?,
            Order::Chance => {
                self.journal.finding.borrow_mut().fails += 1;
                return Ok(self.decide_flaky(test));
            }
            Order::Unnarrowed => {
                self.journal.note("It fails when its whole module runs, but no earlier test was found to blame.")
            }
            Order::Passes => {
                let how = if matches!(lab.build, Build::Command(_)) {
                    "by your command"
                } else {
                    "alone and in the reported order"
                };
                let times = autofl::text::count(self.journal.finding.borrow().passes as usize, "run");
                self.journal.decide(ProofVerdict::Passes, format!("{test} passes here, {how}, in all of {times}."));
                self.journal.note("It is fixed, fails rarely, or needs something of the machine where it failed.");
            }
        }
        Ok(vec![test])
    }

    fn decide_order(&self, test: &Test, earlier: &[Test]) -> Result<()> {
        let polluter = earlier.last().context("a polluter is known")?.to_string();
        self.journal.decide(ProofVerdict::Order, format!("{test} passes alone, and fails after {}.", some_of(earlier)));
        self.journal.finding.borrow_mut().proof.polluter = Some(polluter);
        Ok(())
    }

    fn decide_flaky(&self, test: Test) -> Vec<Test> {
        self.journal.decide(
            ProofVerdict::Flaky,
            format!("{test} is flaky: with nothing changed it {}.", self.journal.counts()),
        );
        vec![test]
    }

    /// Has the real build pass the test with the hunks undone, and rules out luck. `None` if it does not hold.
    async fn confirm(
        &self,
        lab: &mut Lab<'_>,
        hunks: &[Hunk],
        failing: &[Test],
        first: &Trial,
    ) -> Result<Option<Vec<Test>>> {
        let (test, undo) = (lab.test.clone(), Undo::of(hunks.iter(), |path| lab.scratch.today(path)));
        let is_slow = lab.is_slow(&undo);
        if lab.engine != Engine::Build && stability::ever_passes(lab, 1).await? {
            return Ok(Some(self.decide_flaky(test)));
        }
        let places = BTreeSet::from_iter(hunks.iter().map(|hunk| format!("{}:{}", hunk.path, hunk.named_lines().0)));
        self.journal.step(&format!("Confirming {} with the real build", some_of(&places)));
        let tests = if failing.contains(&test) { failing } else { std::slice::from_ref(&test) };
        // What took the real build has been seen once, which is enough after many failures in a worker.
        let is_seen = is_slow && lab.engine != Engine::Build && tests.len() == 1;
        let trial = if is_seen { None } else { Some(lab.run(Engine::Build, tests, &undo).await?) };
        let passes = |it: &Test| {
            trial.as_ref().is_none_or(|trial| trial.outcome(it, it.invocations(&first.recording)) == Outcome::Passed)
        };
        if !passes(&test) {
            self.journal.note(format!("With {} undone it passed once, but not in the real build.", some_of(&places)));
            return Ok(stability::ever_passes(lab, 3).await?.then(|| self.decide_flaky(test)));
        }
        if lab.engine == Engine::Build && stability::ever_passes(lab, 1).await? {
            return Ok(Some(self.decide_flaky(test)));
        }
        let test_file =
            self.failures.iter().find(|it| Test::of(it).as_ref() == Some(&test)).and_then(|it| it.test.as_ref());
        wording::record_change(lab, self.session, hunks, test_file);
        self.journal.finding.borrow_mut().undoing = undo;
        Ok(Some(tests.iter().filter(|it| passes(it)).cloned().collect()))
    }
}
