//! Two branches may each be green, and red together. Then the proven hunks are only one half of the cause.

use anyhow::Result;

use super::case::{Candidate, Oracle, edits_of};
use super::commits::{self, Tests};
use super::experiment::Fidelity;
use super::finding::Note;
use super::pairs::Claim;
use super::search::Search;
use super::strategy;
use super::study::Study;
use super::subject::Seen;

/// Notes the other half, if the test passes on the branch that brought the proven hunks.
pub async fn examine<O: Oracle>(study: &mut Study<'_, O>, undo: &[Candidate], fidelity: Fidelity) -> Result<()> {
    let Some(commit) = &undo[0].commit else { return Ok(()) };
    let Some(tip) = study.oracle.tip_before_merge(commit) else { return Ok(()) };
    let mut search = Search::new(study, fidelity, Vec::new());
    if commits::seen_at(&mut search, &tip, Tests::Todays).await? != Seen::Passed {
        return Ok(());
    }
    let Some(found) = strategy::undo_all_since(&mut search, &tip, None).await? else { return Ok(()) };
    let other_half = found.candidates();
    let is_apart = other_half.iter().all(|it| it.commit.as_ref() != Some(commit) && !it.is_test);
    if is_apart && !Claim::test(study, &edits_of(&other_half), Seen::Passed, Vec::new()).await?.arms.is_refuted {
        study.finding.note(Note::RedOnlyTogether(other_half));
    }
    Ok(())
}
