//! Runs one version of the code under one set of conditions after another.

use std::time::Duration;

use anyhow::Result;

use super::likeness::{self, Likeness};
use crate::proof::case::Oracle;
use crate::proof::condition::{Condition, Kind, Stage};
use crate::proof::edit::Edit;
use crate::proof::experiment::{Experiment, Fidelity};
use crate::proof::finding::Note;
use crate::proof::run::{Failure, Run};
use crate::proof::study::Study;
use crate::proof::subject::{Seen, Subject};

/// A stage gets so many tries, and then more while it has cost less than half a build.
const FEWEST_WARM_TRIES: usize = 8;
const FEWEST_TRIES: usize = 3;
/// After a failure that is only like the reported one, so many more tries may give its very words.
const TRIES_FOR_THE_WORDS: usize = 8;
/// A test that fails by chance must fail so often under a setting, before that is taken for more than chance.
const REPEATS_OF_A_FLAKE: usize = 4;

pub struct Lab<'s, 'a, O> {
    pub study: &'s mut Study<'a, O>,
    pub edits: Vec<Edit>,
    /// A run that tells what the test reads.
    pub observed: Run,
    pub fidelity: Fidelity,
}

/// The result of a sweep.
#[derive(Default)]
pub struct Swept {
    pub failing: Option<Vec<Condition>>,
    pub tries: usize,
}

/// How a run ended.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Ended {
    NotRun,
    Passed,
    Failed(Likeness),
}

impl<'s, 'a, O: Oracle> Lab<'s, 'a, O> {
    /// It stays in a warm JVM if the test ends there twice as it does in a new one.
    pub async fn open(study: &'s mut Study<'a, O>, edits: &[Edit]) -> Result<Self> {
        study.oracle.announce("Seeing what the test reads");
        let may_be_warm = study.faithful != Fidelity::Build && study.oracle.lowest_fidelity(edits) == Fidelity::Warm;
        let fidelity = if may_be_warm { Fidelity::Warm } else { study.paired_fidelity(edits) };
        let mut lab = Self { study, edits: edits.into(), observed: Run::default(), fidelity };
        lab.observed = lab.run(&[Condition::new(Kind::Reads, "", "")]).await?;
        if may_be_warm {
            let (first, again) = (lab.ended(&lab.observed), lab.run(&[]).await?);
            let second = lab.ended(&again);
            let is_flaky = matches!(lab.study.finding.verdict, crate::proof::Verdict::Flaky);
            let passes = lab.study.finding.unchanged.fails == 0;
            let is_usual =
                |ended| ended != Ended::NotRun && (is_flaky || !edits.is_empty() || (ended == Ended::Passed) == passes);
            if !is_usual(first) || !is_usual(second) {
                lab.fidelity = lab.study.faithful;
            } else {
                // The first run also paid for loading the libraries.
                lab.observed.ran = again.ran;
            }
        }
        Ok(lab)
    }

    pub fn is_warm(&self) -> bool {
        self.fidelity == Fidelity::Warm
    }

    /// The quickest at which a run with these conditions can be compared with one without.
    pub fn fidelity_for(&self, conditions: &[Condition]) -> Fidelity {
        let suit = conditions.iter().all(|it| it.kind.suits_a_warm_jvm());
        if suit { self.fidelity } else { self.study.paired_fidelity(&self.edits) }
    }

    pub fn experiment(&self, conditions: &[Condition]) -> Experiment {
        self.study.alone(&self.edits, self.fidelity_for(conditions)).under(conditions)
    }

    async fn run(&mut self, conditions: &[Condition]) -> Result<Run> {
        self.study.run(&self.experiment(conditions)).await
    }

    pub async fn try_under(&mut self, conditions: &[Condition]) -> Result<Ended> {
        let run = self.run(conditions).await?;
        // An older JDK cannot load these classes, but it can build its own.
        if self.ended(&run) < Ended::Passed && conditions.iter().any(|it| it.kind == Kind::Jdk) {
            let run = self.study.run(&self.study.alone(&self.edits, Fidelity::Build).under(conditions)).await?;
            return Ok(self.ended(&run));
        }
        Ok(self.ended(&run))
    }

    pub fn ended(&self, run: &Run) -> Ended {
        ended(self.study, run, self.edits.is_empty())
    }

    /// Looks for a setting under which it fails as reported. If `tries` is not 0, it makes just so many.
    pub async fn sweep(&mut self, stage: Stage, tries: usize) -> Result<Swept> {
        let settings = self.study.oracle.settings(stage, &self.study.subject.test, &self.observed);
        let fewest = if self.is_warm() { FEWEST_WARM_TRIES } else { FEWEST_TRIES };
        let (mut swept, mut best, mut last) = (Swept::default(), Ended::Passed, usize::MAX);
        let began = self.study.spent;
        for setting in &settings {
            let has_time = self.study.spent - began < (self.study.build_time() / 2).max(Duration::from_secs(1));
            let is_unbounded = matches!(stage, Stage::Chance(_)) || !self.is_warm();
            let is_over =
                if tries > 0 { swept.tries >= tries } else { is_unbounded && swept.tries >= fewest && !has_time };
            if is_over || swept.tries > last {
                break;
            }
            if swept.tries == 0 {
                self.study.oracle.announce(&format!("Trying {}", name_of(stage)));
            }
            swept.tries += 1;
            let ended = self.try_under(setting).await?;
            if ended >= least_for(stage) && ended > best && (tries > 0 || self.keeps_failing(stage, setting).await?) {
                (swept.failing, best, last) =
                    (Some(setting.clone()), ended, last.min(swept.tries + TRIES_FOR_THE_WORDS));
                if ended == Ended::Failed(Likeness::Whole) || tries > 0 || stage == Stage::Chance(Kind::Delay) {
                    break;
                }
            } else if ended == Ended::Passed && self.edits.is_empty() {
                self.study.finding.passed_under.push(setting.clone());
            }
        }
        if let Some(jdk) = self.study.oracle.missing_jdk(&self.study.subject.test).filter(|_| stage == Stage::Reported)
        {
            self.study.finding.note(Note::Untried(format!("JDK {jdk}, on which it failed, is not installed here.")));
        }
        Ok(swept)
    }

    async fn keeps_failing(&mut self, stage: Stage, setting: &[Condition]) -> Result<bool> {
        for _ in 0..if self.study.finding.unchanged.fails > 0 { REPEATS_OF_A_FLAKE } else { 1 } {
            if self.try_under(setting).await? < least_for(stage) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

/// Against the reports, and against how it has failed here.
pub fn ended<O: Oracle>(study: &Study<'_, O>, run: &Run, is_todays_code: bool) -> Ended {
    let failure = match (Subject { failure: None, ..study.subject.clone() }).judge(run) {
        Seen::OtherFailure(failure) => failure,
        Seen::Passed => return Ended::Passed,
        _ => return Ended::NotRun,
    };
    if matches!(&failure, Failure::Threw { cause, .. } if cause.ends_with("UnsupportedClassVersionError")) {
        return Ended::NotRun;
    }
    let has_same_lines = is_todays_code && !study.case.is_outdated;
    let reports = study.subject.failures.iter().map(|&at| &study.case.failures[at as usize]);
    let of_reports = reports.map(|reported| likeness::of(&failure, reported, has_same_lines));
    let as_here = (study.subject.judge(run) == Seen::SameFailure).then_some(Likeness::Whole);
    Ended::Failed(of_reports.chain(as_here).fold(Likeness::None, |best, it| if it > best { it } else { best }))
}

/// An order or a seed decides which wrong value comes out, and the report's own machine needs no further evidence.
pub fn least_for(stage: Stage) -> Ended {
    let is_guess = matches!(stage, Stage::Usual | Stage::Chance(Kind::Delay));
    Ended::Failed(if is_guess { Likeness::Words } else { Likeness::Place })
}

fn name_of(stage: Stage) -> &'static str {
    match stage {
        Stage::Reported => "the settings of the machine where it failed",
        Stage::Properties => "the system properties of the machine where it failed",
        Stage::Chance(Kind::IterationOrder) => "other orders of iteration",
        Stage::Chance(Kind::Seed) => "other random numbers",
        Stage::Chance(_) => "delays between its threads",
        Stage::Usual | Stage::Relief => "other zones, locales, dates and variables",
    }
}
