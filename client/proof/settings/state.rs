//! What one test leaves for another: it is listed, and then put back until the outcome turns.

use anyhow::Result;

use super::lab::{self, Ended, least_for};
use super::{blame, pinning};
use crate::proof::case::Oracle;
use crate::proof::condition::{Condition, Kind, Read, Stage};
use crate::proof::experiment::{Fidelity, Test};
use crate::proof::finding::{Setting, Shown, Verdict};
use crate::proof::minimal::{Question, minimal};
use crate::proof::neighbours;
use crate::proof::pairs::{self, Pair};
use crate::proof::run::Run;
use crate::proof::study::Study;
use crate::proof::subject::Seen;

/// Between the names of a condition of state.
const SEPARATOR: &str = "\u{1f}";

/// The test has been shown to fail after these.
pub async fn of_order<O: Oracle>(study: &mut Study<'_, O>, polluters: &[Test]) -> Result<()> {
    let conditions = after(polluters);
    let Some((reproduce, real)) = pinning::reproduce(study, &conditions, least_for(Stage::Reported)).await? else {
        return Ok(());
    };
    study.finding.setting = Some(Setting { conditions: Vec::new(), reproduce, undo: None });
    name_state(study, &conditions, true).await?;
    blame::examine(study, Stage::Reported, &conditions, &real, 1).await
}

/// True if it fails when it runs for the second time.
pub async fn second_run<O: Oracle>(study: &mut Study<'_, O>) -> Result<bool> {
    let own = [study.subject.test.clone()];
    if study.faithful == Fidelity::Build {
        return Ok(false);
    }
    let (control, treatment) = (study.alone(&[], study.faithful).under(&after(&own)), study.alone(&[], study.faithful));
    let run = study.run(&control).await?;
    if lab::ended(study, &run, true) < least_for(Stage::Reported) {
        study.finding.passed_under.extend((study.subject.judge(&run) == Seen::Passed).then(|| after(&own)));
        return Ok(false);
    }
    let subjects = [study.subject.clone()];
    if pairs::compare(study, &Pair { control, treatment, expected: Seen::Passed }, &subjects).await?[0].is_refuted {
        return Ok(false);
    }
    study.finding.verdict = Verdict::Order(own.to_vec());
    of_order(study, &own).await?;
    Ok(true)
}

/// True if a test that fails alone passes after others.
pub async fn depends_on_another<O: Oracle>(study: &mut Study<'_, O>) -> Result<bool> {
    if study.faithful == Fidelity::Build {
        return Ok(false);
    }
    study.oracle.announce("Running it after the tests near it");
    let test = study.subject.test.clone();
    let classes = study.oracle.neighbours(&test, &[], neighbours::time_for(study)).await?;
    let run = run_under(study, &after(&classes)).await?;
    let mut others: Vec<_> = run.earlier.iter().filter(|other| !test.covers(other)).cloned().collect();
    others.dedup();
    let all = after(&others);
    // One of them may undo what another has set up, so each of its own class is tried by itself too.
    let own_class = (0..others.len()).filter(|&at| others[at].class == test.class);
    let mut question = Turns { study, given: &[], items: Items::Tests(&all), to_pass: true };
    let mut needed = None;
    // It has run among its own class too, which may have spoilt what the others set up.
    let has_passed = question.study.subject.judge(&run) == Seen::Passed;
    if !all.is_empty() && (has_passed || question.holds(&Vec::from_iter(0..all.len())).await?) {
        needed = Some(minimal(all.len(), &mut question).await?);
    } else if run.earlier_passes.iter().any(|passed| test.covers(passed)) {
        for at in own_class.rev() {
            if needed.is_none() && question.holds(&[at]).await? {
                needed = Some(vec![at]);
            }
        }
    }
    let Some(needed) = needed else { return Ok(false) };
    let setters: Vec<_> = needed.into_iter().map(|at| others[at].clone()).collect();
    let (control, subjects) = (study.alone(&[], study.faithful), [study.subject.clone()]);
    let pair = Pair { treatment: control.clone().under(&after(&setters)), control, expected: Seen::Passed };
    if pairs::compare(study, &pair, &subjects).await?[0].is_refuted {
        return Ok(false);
    }
    study.finding.verdict = Verdict::Needs(setters.clone());
    study.finding.setting = Some(Setting { conditions: Vec::new(), reproduce: None, undo: None });
    name_state(study, &after(&setters), false).await?;
    let command = pinning::reproduce(study, &[], least_for(Stage::Reported)).await?.and_then(|(command, _)| command);
    study.finding.setting.iter_mut().for_each(|setting| setting.reproduce.clone_from(&command));
    Ok(true)
}

fn after(tests: &[Test]) -> Vec<Condition> {
    tests.iter().map(|test| Condition::new(Kind::After, "", test)).collect()
}

async fn run_under<O: Oracle>(study: &mut Study<'_, O>, conditions: &[Condition]) -> Result<Run> {
    study.run(&study.alone(&[], study.faithful).under(conditions)).await
}

/// `to_pass` says how the test ends once the state is put back.
async fn name_state<O: Oracle>(study: &mut Study<'_, O>, given: &[Condition], to_pass: bool) -> Result<()> {
    study.oracle.announce("Looking for what is left behind");
    let mut left = run_under(study, &[given, &[restoring(&[])]].concat()).await?.reads;
    left.sort_by_key(|it| it.name.starts_with("file "));
    let mut question = Turns { study, given, items: Items::State(&left), to_pass };
    if left.is_empty() || left.len() > 1 && !question.holds(&Vec::from_iter(0..left.len())).await? {
        return Ok(());
    }
    let needed: Vec<_> = minimal(left.len(), &mut question).await?.into_iter().map(|at| &left[at]).collect();
    let run = run_under(study, &[given, &[restoring(&needed)]].concat()).await?;
    if (lab::ended(study, &run, true) == Ended::Passed) == to_pass {
        let shown = |read: &Read| {
            let [fails, passes] = if to_pass { [&read.value, &read.earlier] } else { [&read.earlier, &read.value] };
            Shown {
                condition: Condition::new(Kind::State, &read.name, fails),
                passes: passes.clone(),
                place: read.site(),
            }
        };
        study.finding.setting.iter_mut().for_each(|setting| setting.conditions = run.reads.iter().map(shown).collect());
    }
    Ok(())
}

fn restoring(state: &[&Read]) -> Condition {
    Condition::new(Kind::State, &Vec::from_iter(state.iter().map(|it| &*it.name)).join(SEPARATOR), "")
}

enum Items<'i> {
    Tests(&'i [Condition]),
    State(&'i [Read]),
}

/// Do these tests, or this state put back, turn the outcome?
struct Turns<'s, 'a, O> {
    study: &'s mut Study<'a, O>,
    given: &'s [Condition],
    items: Items<'s>,
    to_pass: bool,
}

impl<O: Oracle> Question for Turns<'_, '_, O> {
    async fn holds(&mut self, set: &[usize]) -> Result<bool> {
        let more = match self.items {
            Items::Tests(all) => set.iter().map(|&at| all[at].clone()).collect(),
            Items::State(all) => vec![restoring(&Vec::from_iter(set.iter().map(|&at| &all[at])))],
        };
        let run = run_under(self.study, &[self.given, &more].concat()).await?;
        let seen = self.study.subject.judge(&run);
        Ok(if self.to_pass { seen == Seen::Passed } else { seen.is_failure() })
    }
}
