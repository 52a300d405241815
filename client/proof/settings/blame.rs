//! Under conditions that make the test fail every time: does it fail at the base too, or did the change bring that in?

use anyhow::Result;

use super::lab::{self, Ended, Lab, least_for};
use crate::proof::base::OldBuilds;
use crate::proof::case::{Oracle, edits_of};
use crate::proof::change;
use crate::proof::condition::{Condition, Stage};
use crate::proof::edit::Edit;
use crate::proof::finding::{Note, Verdict};
use crate::proof::run::Run;
use crate::proof::study::Study;

/// A harmless edit may shift which seed or order fails. So other code is cleared only after so many times the tries that
/// the first failure took, and at least so many.
const MORE_TRIES: usize = 10;
const FEWEST_TRIES: usize = 60;

/// `real` is the run of the real build under them, and it took so many `tries` to find them.
pub async fn examine<O: Oracle>(
    study: &mut Study<'_, O>,
    stage: Stage,
    conditions: &[Condition],
    real: &Run,
    tries: usize,
) -> Result<()> {
    let Some(span) = &study.case.change else { return Ok(()) };
    study.oracle.announce("Trying the base under the same conditions");
    let changes = study.changes_since(&span.base)?;
    if can_fail(study, stage, conditions, &changes.edits(|_| true), tries).await? {
        if changes.missing.is_empty() {
            study.finding.setting.iter_mut().for_each(|setting| setting.undo = Some(Vec::new()));
        }
        return Ok(());
    }

    let (mut subject, mut others) = (study.subject.clone(), Vec::new());
    subject.failure = None;
    subject.learn(real);
    subject.message_varies |= matches!(stage, Stage::Chance(_));
    let mut inner = Study::new(&mut *study.oracle, study.case, real, subject, &mut others);
    (inner.faithful, inner.conditions) = (study.faithful, conditions.into());
    let examined = Box::pin(change::examine(&mut inner, &mut OldBuilds::default())).await;
    let inner = inner.finding;
    study.finding.trials += inner.trials;
    examined?;
    match inner.verdict {
        Verdict::Change(undo)
            if !matches!(stage, Stage::Chance(_)) || !can_fail(study, stage, &[], &edits_of(&undo), tries).await? =>
        {
            study.finding.notes.extend(inner.notes);
            study.finding.setting.iter_mut().for_each(|setting| setting.undo = Some(undo.clone()));
        }
        Verdict::AlreadyFailing { test_is_new: true, .. } => study.finding.note(Note::NewTestFailsOnOldCode),
        _ => {}
    }
    Ok(())
}

/// Whether this code fails as reported, under these conditions or under any other of their kind of chance.
async fn can_fail<O: Oracle>(
    study: &mut Study<'_, O>,
    stage: Stage,
    conditions: &[Condition],
    edits: &[Edit],
    tries: usize,
) -> Result<bool> {
    if !conditions.is_empty() {
        let moved: Vec<_> = conditions.iter().map(|condition| condition.after(edits)).collect();
        let run = study.run(&study.alone(edits, study.faithful).under(&moved)).await?;
        match lab::ended(study, &run, false) {
            Ended::NotRun => return Ok(false),
            ended if ended >= least_for(stage) => return Ok(true),
            _ => {}
        }
    }
    if !matches!(stage, Stage::Chance(_)) {
        return Ok(false);
    }
    let swept = Lab::open(study, edits).await?.sweep(stage, FEWEST_TRIES.max(MORE_TRIES * tries)).await?;
    Ok(swept.failing.is_some())
}
