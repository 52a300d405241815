//! For a test that fails whenever it runs: is it the change, and which hunks?

use anyhow::Result;

use super::base::{AtBase, OldBuilds};
use super::case::{Oracle, Revision};
use super::edit::Edit;
use super::experiment::Fidelity;
use super::finding::{Note, Tally, Verdict};
use super::neighbours;
use super::pairs::Claim;
use super::run::{Failure, Run};
use super::search::Search;
use super::stability;
use super::strategy::{self, Found};
use super::study::{Study, tests_of};
use super::subject::{Seen, Subject, Why};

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

/// Sets the finding's verdict, if one can be reached.
pub async fn examine<O: Oracle>(study: &mut Study<'_, O>, old_builds: &mut OldBuilds) -> Result<()> {
    let Some(mut base) = study.case.base.clone() else {
        study.finding.note(Note::NoChange);
        return rule_out_chance(study).await;
    };
    let subject = study.subject.clone();
    match old_builds.consult(study, &base, &subject).await? {
        AtBase::DoesNotFail => {}
        AtBase::RowIsNew => {
            study.subject.row_is_new = true;
            study.finding.note(Note::RowIsNew);
        }
        AtBase::Fails { edits, test_is_new: false } => {
            return already_failing(study, old_builds, &base, &edits, false).await;
        }
        AtBase::Fails { edits, test_is_new: true } => match later_base(study, old_builds).await? {
            Some(later) => base = later,
            None => return already_failing(study, old_builds, &base, &edits, true).await,
        },
        AtBase::Unclear(note) => match later_base(study, old_builds).await? {
            Some(later) => base = later,
            None => {
                study.finding.note(note);
                return rule_out_chance(study).await;
            }
        },
    }
    search_and_confirm(study, old_builds, &base).await
}

/// A commit after the base at which the test passes in the real build.
async fn later_base<O: Oracle>(study: &mut Study<'_, O>, old_builds: &mut OldBuilds) -> Result<Option<Revision>> {
    let (fidelity, commits) = (quickest_faithful(study).await?, &study.case.commits);
    let Some(good) = strategy::last_good(&mut Search::new(study, fidelity, Vec::new()), commits).await? else {
        return Ok(None);
    };
    let subject = study.subject.clone();
    if old_builds.consult(study, &commits[good], &subject).await? != AtBase::DoesNotFail {
        return Ok(None);
    }
    study.finding.note(Note::LastPassedAt(commits[good].clone()));
    Ok(Some(commits[good].clone()))
}

/// The fidelity for a search: the warm JVM, if the test fails there as it does in the build, and again on its second run.
async fn quickest_faithful<O: Oracle>(study: &mut Study<'_, O>) -> Result<Fidelity> {
    if study.faithful == Fidelity::Build || study.oracle.lowest_fidelity(&[]) != Fidelity::Warm {
        return Ok(Fidelity::Build);
    }
    // Each of these ends its JVM, so nothing would stay warm.
    if matches!(study.subject.failure, Some(Failure::Hung | Failure::Died)) {
        return Ok(study.faithful);
    }
    for _ in 0..2 {
        if study.control(Fidelity::Warm).await?.0 != Seen::SameFailure {
            return Ok(study.faithful);
        }
    }
    Ok(Fidelity::Warm)
}

/// A search that finds nothing, or nothing that holds, is made again at the next fidelity.
async fn search_and_confirm<O: Oracle>(
    study: &mut Study<'_, O>,
    old_builds: &mut OldBuilds,
    base: &Revision,
) -> Result<()> {
    let (mut fidelity, mut guards, mut objections) = (quickest_faithful(study).await?, Vec::new(), 0);
    loop {
        let found = strategy::find(&mut Search::new(study, fidelity, guards.clone()), base).await?;
        let confirmation = match found {
            Some(found) => confirm(study, old_builds, base, found, &guards).await?,
            None => Confirmation::Refuted,
        };
        if matches!(confirmation, Confirmation::Decided) {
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
                return rule_out_chance(study).await;
            }
        }
    }
}

async fn confirm<O: Oracle>(
    study: &mut Study<'_, O>,
    old_builds: &mut OldBuilds,
    base: &Revision,
    mut found: Found,
    guards: &[Subject],
) -> Result<Confirmation> {
    let places = found.candidates().into_iter().map(|it| format!("{}:{}", it.edit.path, it.edit.named_lines().0));
    study.oracle.announce(&format!("Likely: {}. Confirming it with the real build", autofl::text::some_of(places)));
    study.finding.verdict = Verdict::Likely(found.candidates(), Tally { passes: 1, fails: 0 });
    let nearby = neighbours::build(study, &mut found).await?;
    let undo = found.pool.edits(&found.set);
    let mut real = nearby.run;
    // The nearby tests may have got in its way.
    if study.subject.judge(&real) != Seen::Passed {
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

/// It has failed once with these edits, which take the code back to the base.
async fn already_failing<O: Oracle>(
    study: &mut Study<'_, O>,
    old_builds: &mut OldBuilds,
    base: &Revision,
    edits: &[Edit],
    test_is_new: bool,
) -> Result<()> {
    let missing = study.oracle.changes_since(base)?.missing.clone();
    if !missing.is_empty() {
        study.finding.note(Note::BaseIsInexact(missing));
        return rule_out_chance(study).await;
    }
    if study.subject.failure == Some(Failure::Hung) {
        study.finding.note(Note::NotRunAtBase(Why::TimedOut));
        return Ok(());
    }
    study.oracle.announce("It fails at the base too; ruling out chance");
    let mut alike = Vec::new();
    for other in study.others.clone().into_iter().filter(|it| !matches!(it.failure, None | Some(Failure::Hung))) {
        if matches!(old_builds.consult(study, base, &other).await?, AtBase::Fails { edits: own, .. } if own == edits) {
            alike.push(other);
        }
    }
    let claim = Claim::test(study, edits, Seen::SameFailure, alike).await?;
    if !claim.arms.is_refuted {
        study.finding.verdict = Verdict::AlreadyFailing { test_is_new };
        claim.share_verdict(study).await
    } else if claim.arms.treatment.passes > 0 && !stability::repeat(study).await? {
        // It failed at the base only by chance, or in the other tests' company.
        search_and_confirm(study, old_builds, base).await
    } else {
        rule_out_chance(study).await
    }
}

/// For a test of which nothing else can be shown.
async fn rule_out_chance<O: Oracle>(study: &mut Study<'_, O>) -> Result<()> {
    if stability::repeat(study).await? {
        study.finding.verdict = Verdict::Flaky;
    }
    Ok(())
}
