//! Trials start clean, and the user's next build does not. Files that the test left there may keep it failing.

use anyhow::Result;

use super::case::Oracle;
use super::edit::Edit;
use super::finding::Note;
use super::minimal::{Question, minimal_if_all_hold};
use super::study::Study;

/// Notes those with which the test fails in spite of the undo.
pub async fn examine<O: Oracle>(study: &mut Study<'_, O>, undo: &[Edit]) -> Result<()> {
    let files = study.oracle.leftovers();
    let mut question = FailsWith { study, undo, files: &files };
    if let Some(stale) = minimal_if_all_hold(files.len(), &mut question).await? {
        study.finding.note(Note::StaleFiles(stale.into_iter().map(|at| files[at].clone()).collect()));
    }
    Ok(())
}

struct FailsWith<'s, 'a, O> {
    study: &'s mut Study<'a, O>,
    undo: &'s [Edit],
    files: &'s [Edit],
}

impl<O: Oracle> Question for FailsWith<'_, '_, O> {
    async fn holds(&mut self, set: &[usize]) -> Result<bool> {
        let edits: Vec<_> = self.undo.iter().chain(set.iter().map(|&at| &self.files[at])).cloned().collect();
        let run = self.study.run(&self.study.alone(&edits, self.study.faithful)).await?;
        Ok(self.study.subject.judge(&run).is_failure())
    }
}
