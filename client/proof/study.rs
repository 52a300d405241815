//! The experiments on one subject, and the record that is kept of them.

use std::collections::HashMap;
use std::rc::Rc;
use std::slice;
use std::time::Duration;

use anyhow::Result;

use super::case::{Candidate, Case, Changes, Oracle, Revision};
use super::condition::Condition;
use super::edit::Edit;
use super::experiment::{Check, Experiment, Fidelity, Test};
use super::finding::{Finding, Tally};
use super::run::Run;
use super::subject::{Seen, Subject};

pub struct Study<'a, O> {
    pub oracle: &'a mut O,
    pub case: &'a Case,
    /// The real build of all the failing tests, with nothing changed.
    pub first: &'a Run,
    pub subject: Subject,
    /// The other subjects that have no verdict yet. Those that get this one's are taken out.
    pub others: &'a mut Vec<Subject>,
    /// It is kept up to date, since any experiment may be the last.
    pub finding: Finding,
    /// The quickest that starts a JVM for each run, and ends as the real build does.
    pub faithful: Fidelity,
    /// How the subject fared in each experiment that had a JVM of its own.
    tallies: HashMap<Experiment, Tally>,
    /// What searches have seen, so that none tries a state twice.
    pub tried: HashMap<Experiment, Seen>,
    /// Whether it fails in a warm JVM as it does in the build, once that is known.
    pub fails_when_warm: Option<bool>,
    /// Files that Git ignores, once they have proved to matter. They then count as part of every change.
    pub ignored: Vec<Candidate>,
    /// The other subjects that have got this one's verdict.
    pub included: Vec<Subject>,
    /// Those that make it fail every time. Every run of its test is then under them.
    pub conditions: Vec<Condition>,
    pub has_tried_chance: bool,
    pub has_tried_relief: bool,
    /// On all its trials.
    pub spent: Duration,
}

impl<'a, O: Oracle> Study<'a, O> {
    pub fn new(
        oracle: &'a mut O,
        case: &'a Case,
        first: &'a Run,
        subject: Subject,
        others: &'a mut Vec<Subject>,
    ) -> Self {
        let (failures, test) = (subject.failures.clone(), Some(subject.test.clone()));
        let finding =
            Finding { failures, test, step: subject.step.clone().map(|(step, _)| step), ..Finding::default() };
        let faithful = oracle.lowest_fidelity(&[]).max(Fidelity::NewJvm);
        let (tallies, tried, fails_when_warm, ignored, included) = Default::default();
        Self {
            oracle,
            case,
            first,
            subject,
            others,
            finding,
            faithful,
            tallies,
            tried,
            fails_when_warm,
            ignored,
            included,
            conditions: Vec::new(),
            has_tried_chance: false,
            has_tried_relief: false,
            spent: Duration::ZERO,
        }
    }

    pub async fn run(&mut self, experiment: &Experiment) -> Result<Run> {
        self.finding.trials += 1;
        let mut experiment = experiment.clone();
        if let Some((step, _)) = &self.subject.step {
            experiment.check = Check::Step(step.clone());
        } else if matches!(&experiment.check, Check::Tests(tests) if tests.contains(&self.subject.test)) {
            experiment.conditions.extend(self.conditions.iter().map(|condition| condition.after(&experiment.edits)));
        }
        let run = self.oracle.run(&experiment).await?;
        self.spent += run.time;
        if experiment.fidelity > Fidelity::Warm {
            self.tallies.entry(experiment).or_default().add(&self.subject.judge(&run));
        }
        Ok(run)
    }

    /// The runs of an experiment in which the subject has both passed and failed, if there is one.
    pub fn contradiction(&self) -> Option<Tally> {
        self.tallies.values().copied().filter(|tally| tally.is_mixed()).max_by_key(|it| (it.passes, it.fails))
    }

    /// For a step: a run that stands for the real build which has passed it with these edits already.
    pub fn passed_build(&self, edits: &[Edit]) -> Option<Run> {
        let is_built =
            |it: &Experiment| it.fidelity == Fidelity::Build || self.oracle.lowest_fidelity(edits) != Fidelity::Warm;
        let has_passed = |(it, seen): (&Experiment, &Seen)| it.edits == edits && is_built(it) && *seen == Seen::Passed;
        self.tried.iter().any(has_passed).then(Run::default)
    }

    pub fn changes_since(&mut self, revision: &Revision) -> Result<Rc<Changes>> {
        let mut changes = self.oracle.changes_since(revision)?;
        if !self.ignored.is_empty() {
            Rc::make_mut(&mut changes).candidates.extend_from_slice(&self.ignored);
        }
        Ok(changes)
    }

    pub fn alone(&self, edits: &[Edit], fidelity: Fidelity) -> Experiment {
        Experiment::new(edits, slice::from_ref(&self.subject.test), fidelity)
    }

    /// Runs the subject alone with nothing changed.
    pub async fn control(&mut self, fidelity: Fidelity) -> Result<(Seen, Run)> {
        let run = self.run(&self.alone(&[], fidelity)).await?;
        self.subject.learn(&run);
        Ok((self.subject.judge(&run), run))
    }

    /// The fidelity at which runs with and without these edits can be compared.
    pub fn paired_fidelity(&self, edits: &[Edit]) -> Fidelity {
        self.faithful.max(self.oracle.lowest_fidelity(edits))
    }

    pub fn build_time(&self) -> Duration {
        self.first.time
    }

    /// The subject's test, and those of the others that failed in the first build.
    pub fn failing_tests(&self) -> Vec<Test> {
        tests_of([&self.subject].into_iter().chain(self.others.iter().filter(|it| it.failure.is_some())))
    }

    /// Takes the verdict back from the others that had got it.
    pub fn exclude_others(&mut self) {
        self.finding.failures.clone_from(&self.subject.failures);
        self.others.append(&mut self.included);
    }

    /// Gives this finding's verdict to other subjects too.
    pub fn include(&mut self, subjects: &[Subject]) {
        self.others.retain(|other| subjects.iter().all(|it| it.failures != other.failures));
        self.finding.failures.extend(subjects.iter().flat_map(|it| &it.failures));
        self.finding.failures.sort_unstable();
        self.included.extend_from_slice(subjects);
    }
}

/// In order, each once.
pub fn tests_of<'a>(subjects: impl IntoIterator<Item = &'a Subject>) -> Vec<Test> {
    let mut tests = Vec::new();
    for subject in subjects {
        if !tests.contains(&subject.test) {
            tests.push(subject.test.clone());
        }
    }
    tests
}
