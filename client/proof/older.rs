//! For a test that fails at the base too, or has no base: back through history, to a commit where it passes.

use anyhow::Result;

use super::base::{AtBase, OldBuilds};
use super::case::{Oracle, Revision};
use super::commits::{self, Tests};
use super::experiment::Fidelity;
use super::finding::Note;
use super::search::{Search, quickest_fidelity};
use super::study::Study;
use super::subject::{Seen, Why};
use super::{confirmation, strategy};

/// Takes all that came after that commit for the change, and proves from there.
pub async fn examine<O: Oracle>(study: &mut Study<'_, O>, old_builds: &mut OldBuilds) -> Result<()> {
    if study.case.older.is_empty() {
        return Ok(());
    }
    study.oracle.announce("Going back through history for a commit where it passes");
    let mut fidelities = vec![quickest_fidelity(study).await?, Fidelity::Build];
    fidelities.dedup();
    for fidelity in fidelities {
        let Some(good) = passing_commit(&mut Search::new(study, fidelity, Vec::new()), old_builds).await? else {
            continue;
        };
        let (subject, span) = (study.subject.clone(), study.oracle.span_since(&good).await?);
        let guessed = strategy::guess_while_warm(study, &span).await?;
        match old_builds.consult(study, &good, &subject).await? {
            AtBase::DoesNotFail => {
                study.finding.note(Note::LastPassedAt(good));
                return confirmation::find_cause(study, old_builds, &span, guessed).await;
            }
            // An old commit may not build with today's tools, and then no older one will. What was found stays likely.
            AtBase::Unclear(note @ Note::NotRunAtBase(Why::Trouble(_))) if guessed.is_some() => {
                study.finding.note(note);
                return Ok(());
            }
            _ => {}
        }
        study.finding.withdraw();
    }
    study.finding.note(Note::NeverPassed);
    study.include(&Vec::from_iter(study.others.iter().filter(|it| old_builds.has_only_failed(it)).cloned()));
    Ok(())
}

/// Whether the test passes at the commit before this one, as far as a warm JVM can tell.
pub async fn passes_lately<O: Oracle>(study: &mut Study<'_, O>) -> Result<bool> {
    let Some(last) = study.case.older.first() else { return Ok(false) };
    let fidelity = quickest_fidelity(study).await?;
    let mut search = Search::new(study, fidelity, Vec::new());
    Ok(fidelity != Fidelity::Warm || !commits::seen_at(&mut search, last, Tests::OfTheCommit).await?.is_failure())
}

/// It goes in doubling steps. Where the test is too young to be there, today's tests go on.
async fn passing_commit<O: Oracle>(
    search: &mut Search<'_, '_, O>,
    old_builds: &mut OldBuilds,
) -> Result<Option<Revision>> {
    let older = &search.study.case.older;
    for tests in [Tests::OfTheCommit, Tests::Todays] {
        let mut failing = 0;
        let (seen, reach) = loop {
            let reach = (2 * failing).clamp(1, older.len());
            let seen = if search.fidelity == Fidelity::Build {
                let (subject, changes) = (search.study.subject.clone(), search.study.changes_since(&older[reach - 1])?);
                let edits = changes.edits(|it| tests == Tests::OfTheCommit || !it.is_test);
                old_builds.seen(search.study, &edits, &subject).await?
            } else {
                commits::seen_at(search, &older[reach - 1], tests).await?
            };
            if !seen.is_failure() {
                break (seen, reach);
            } else if reach == older.len() {
                return Ok(None);
            }
            failing = reach;
        };
        let between: Vec<_> = older[failing..reach - 1].iter().rev().cloned().collect();
        if let Some(good) = commits::last_good(search, &between, tests).await? {
            return Ok(Some(between[good].clone()));
        }
        match seen {
            Seen::Passed => return Ok(Some(older[reach - 1].clone())),
            Seen::NotRun(Why::Absent) => {}
            _ => break,
        }
    }
    Ok(None)
}
