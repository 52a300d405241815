//! From a base that passes to a proven undo: search, try what was found, and search again if it does not hold.

use anyhow::Result;
use autofl::folders::is_build_file;

use super::base::{AtBase, OldBuilds};
use super::case::{Oracle, Revision, Span, edits_of};
use super::edit::Edit;
use super::experiment::Fidelity;
use super::finding::{Note, Tally, Verdict};
use super::pairs::Claim;
use super::run::Run;
use super::search::{Search, quickest_fidelity};
use super::strategy::{self, Found};
use super::study::{Study, tests_of};
use super::subject::{Seen, Subject};
use super::{branches, dependency, divergence, leftovers, neighbours, stability};

/// A search is made again, with more guards, whenever its undo breaks a nearby test.
const MOST_OBJECTIONS: u32 = 3;
const REAL_BUILDS_AGAINST_CHANCE: u32 = 2;

enum Confirmation {
    /// The finding has its verdict.
    Decided,
    /// These tests show that the undo only passes by breaking something.
    Objection(Vec<Subject>),
    /// It does not hold at a higher fidelity.
    Refuted,
}

/// Sets the finding's verdict, if one can be reached. `guessed` has been found already, at the quickest fidelity.
pub async fn find_cause<O: Oracle>(
    study: &mut Study<'_, O>,
    old_builds: &mut OldBuilds,
    span: &Span,
    mut guessed: Option<Found>,
) -> Result<()> {
    let (mut fidelity, mut guards, mut objections) = (quickest_fidelity(study).await?, Vec::new(), 0);
    loop {
        let found = match guessed.take() {
            Some(found) => Some(found),
            None => strategy::find(&mut Search::new(study, fidelity, guards.clone()), span).await?,
        };
        let confirmation = match found {
            Some(found) => confirm(study, old_builds, &span.base, found, &guards).await?,
            None => Confirmation::Refuted,
        };
        if matches!(confirmation, Confirmation::Decided) {
            if let Verdict::Change(undo) = study.finding.verdict.clone() {
                leftovers::examine(study, &edits_of(&undo)).await?;
                branches::examine(study, &undo, fidelity).await?;
                explain(study, &edits_of(&undo)).await?;
            }
            return Ok(());
        }
        study.finding.verdict = Verdict::Unknown;
        study.finding.notes.retain(|note| !matches!(note, Note::EitherPartPasses | Note::NeighboursNotRun(_)));
        match confirmation {
            Confirmation::Objection(more) if objections < MOST_OBJECTIONS => {
                study.oracle.announce(&format!("That undo breaks {}; searching again", more[0].test));
                guards.extend(more);
                objections += 1;
            }
            Confirmation::Refuted if fidelity < Fidelity::Build => {
                if stability::repeat(study).await? {
                    study.finding.verdict = Verdict::Flaky;
                    return Ok(());
                }
                fidelity = if fidelity == Fidelity::Warm { study.faithful } else { Fidelity::Build };
                study.oracle.announce("Nothing held; searching again in a slower and more faithful way");
            }
            _ => {
                study.finding.note(Note::NothingUndoneMakesItPass);
                return stability::rule_out_chance(study).await;
            }
        }
    }
}

/// Goes below the proven lines: to the library that they bring, and to the values that they change.
async fn explain<O: Oracle>(study: &mut Study<'_, O>, undo: &[Edit]) -> Result<()> {
    if !study.conditions.is_empty() || study.subject.ends_its_jvm() || study.faithful == Fidelity::Build {
        return Ok(());
    }
    if undo.iter().any(|edit| is_build_file(&edit.path)) {
        dependency::examine(study, undo).await?;
    }
    if study.subject.step.is_some() {
        return Ok(());
    }
    let fidelity = if study.fails_when_warm == Some(true) { Fidelity::Warm } else { Fidelity::NewJvm };
    let fidelity = fidelity.max(study.oracle.lowest_fidelity(undo));
    divergence::examine(study, study.alone(&[], fidelity), study.alone(undo, fidelity)).await
}

async fn confirm<O: Oracle>(
    study: &mut Study<'_, O>,
    old_builds: &mut OldBuilds,
    base: &Revision,
    mut found: Found,
    guards: &[Subject],
) -> Result<Confirmation> {
    study.oracle.announce("Confirming that with the real build");
    let nearby = neighbours::build(study, &mut found).await?;
    let undo = found.pool.edits(&found.set);
    let mut real = nearby.run;
    // The nearby tests may have got in its way, and they run under no condition.
    if study.subject.judge(&real) != Seen::Passed && study.subject.step.is_none() || !study.conditions.is_empty() {
        real = study.run(&study.alone(&undo, Fidelity::Build)).await?;
    }
    if study.subject.judge(&real) != Seen::Passed {
        study.finding.note(Note::NotInRealBuild);
        return Ok(Confirmation::Refuted);
    }
    study.finding.verdict = Verdict::Likely(found.candidates(), Tally { passes: 2, fails: 0 });

    let unguarded: Vec<_> =
        nearby.broken.iter().filter(|it| guards.iter().all(|guard| guard.test != it.test)).collect();
    let objecting = neighbours::objecting(study, base, &undo, unguarded.into_iter().cloned().collect()).await?;
    if !objecting.is_empty() {
        return Ok(Confirmation::Objection(objecting));
    }

    let mended = mended_too(study, old_builds, base, &real).await?;
    let claim = Claim::test(study, &undo, Seen::Passed, mended).await?;
    if study.finding.unchanged.is_mixed() {
        study.finding.verdict = Verdict::Flaky;
        return Ok(Confirmation::Decided);
    }
    if let Some(tally) = study.contradiction() {
        study.finding.verdict = Verdict::Flaky;
        study.finding.note(Note::FlakyWhenUndone(tally));
        return Ok(Confirmation::Decided);
    }
    if claim.arms.is_refuted {
        return by_chance(study, &undo).await;
    }
    study.finding.verdict = Verdict::Change(found.candidates());
    study.finding.notes.retain(|note| *note != Note::NotInRealBuild);
    if !nearby.broken.is_empty() {
        study.finding.note(Note::UndoBreaks(tests_of(&nearby.broken)));
    }
    claim.share_verdict(study).await?;
    Ok(Confirmation::Decided)
}

/// The other failing subjects that pass in this run, and do not fail at the base.
async fn mended_too<O: Oracle>(
    study: &mut Study<'_, O>,
    old_builds: &mut OldBuilds,
    base: &Revision,
    run: &Run,
) -> Result<Vec<Subject>> {
    let mut mended = Vec::new();
    for mut other in study.others.clone().into_iter().filter(|it| it.failure.is_some() && !it.judge(run).is_failure()) {
        let at_base = old_builds.consult(study, base, &other).await?;
        other.row_is_new = at_base == AtBase::RowIsNew;
        if matches!(at_base, AtBase::DoesNotFail | AtBase::RowIsNew) && other.judge(run) == Seen::Passed {
            mended.push(other);
        }
    }
    Ok(mended)
}

/// The real build has passed the undo, and the first of the pairs has not.
async fn by_chance<O: Oracle>(study: &mut Study<'_, O>, undo: &[Edit]) -> Result<Confirmation> {
    let mut tally = Tally { passes: 1, fails: 0 };
    for _ in 0..REAL_BUILDS_AGAINST_CHANCE {
        let run = study.run(&study.alone(undo, Fidelity::Build)).await?;
        tally.add(&study.subject.judge(&run));
        if tally.is_mixed() {
            study.finding.verdict = Verdict::Flaky;
            study.finding.note(Note::FlakyWhenUndone(tally));
            return Ok(Confirmation::Decided);
        }
    }
    // Only the real build passes it, so a JVM of ours does not imitate that.
    study.faithful = Fidelity::Build;
    Ok(Confirmation::Refuted)
}
