//! Under which conditions does it fail? And then: did the change bring that in?

mod blame;
mod lab;
mod likeness;
mod pinning;
mod state;

use anyhow::Result;

use super::case::Oracle;
use super::condition::{Kind, Stage};
use super::experiment::Test;
use super::finding::{Note, Verdict};
use super::study::Study;
use super::{order, stability};
use lab::Lab;

use state::{depends_on_another, second_run};

/// For a test that passes alone. `earlier` are the tests that it has been seen to fail after, if any.
pub async fn of_passing<O: Oracle>(study: &mut Study<'_, O>, mut earlier: Vec<Test>) -> Result<()> {
    if earlier.is_empty() {
        let mut lab = Lab::open(study, &[]).await?;
        if lab.try_stages(&[Stage::Reported]).await? {
            return Ok(());
        }
        earlier = order::replay(lab.study).await?;
        if earlier.is_empty() && !lab.study.finding.unchanged.is_mixed() {
            let [order, seed, delay] = Kind::OF_CHANCE.map(Stage::Chance);
            if lab.try_stages(&[Stage::Properties]).await?
                || !lab.is_warm() && second_run(lab.study).await?
                || lab.try_stages(&[order, seed, delay, Stage::Usual]).await?
                || lab.is_warm() && second_run(lab.study).await?
            {
                return Ok(());
            }
            lab.study.has_tried_chance = true;
        }
    }
    if earlier.is_empty() && stability::fails_now_and_then(study).await? {
        study.finding.verdict = Verdict::Flaky;
        return Ok(());
    }
    study.finding.verdict = order::examine(study, earlier).await?;
    if let Verdict::Order(polluters) = study.finding.verdict.clone() {
        state::of_order(study, &polluters).await?;
    }
    Ok(())
}

/// For a test that has both passed and failed.
pub async fn of_flaky<O: Oracle>(study: &mut Study<'_, O>) -> Result<()> {
    if !std::mem::replace(&mut study.has_tried_chance, true) {
        let notes = study.finding.notes.clone();
        if Lab::open(study, &[]).await?.try_stages(&Kind::OF_CHANCE.map(Stage::Chance)).await? {
            // They told of a search that chance had misled.
            study.finding.notes.retain(|note| !notes.contains(note) || matches!(note, Note::FailsOtherwise(_)));
        }
    }
    Ok(())
}

/// For a test that fails on older code too. True if it passes after another test, or in other surroundings.
pub async fn of_failing<O: Oracle>(study: &mut Study<'_, O>, fails_at_base: bool) -> Result<bool> {
    if study.subject.ends_its_jvm() || std::mem::replace(&mut study.has_tried_relief, true) {
        return Ok(false);
    }
    let is_found = depends_on_another(study).await? || pinning::relieve(&mut Lab::open(study, &[]).await?).await?;
    if is_found {
        study.finding.notes.retain(|note| matches!(note, Note::FailsOtherwise(_)));
        study.exclude_others();
    }
    if is_found && fails_at_base {
        study.finding.setting.iter_mut().for_each(|setting| setting.undo = Some(Vec::new()));
    }
    Ok(is_found)
}

impl<O: Oracle> Lab<'_, '_, O> {
    /// True if the finding has its verdict.
    async fn try_stages(&mut self, stages: &[Stage]) -> Result<bool> {
        for &stage in stages {
            let swept = self.sweep(stage, 0).await?;
            if let Some(failing) = swept.failing
                && Box::pin(pinning::pin(self, stage, failing, swept.tries)).await?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }
}
