//! For a test that fails whenever it runs: is it the change?

use anyhow::Result;

use super::base::{AtBase, OldBuilds};
use super::case::{Oracle, Span};
use super::commits::{self, Tests};
use super::confirmation::find_cause;
use super::edit::Edit;
use super::finding::{Note, Verdict};
use super::pairs::Claim;
use super::run::Failure;
use super::search::{Search, quickest_fidelity};
use super::stability::{self, rule_out_chance};
use super::study::Study;
use super::subject::{Seen, Why};
use super::{older, strategy};

/// Sets the finding's verdict, if one can be reached.
pub async fn examine<O: Oracle>(study: &mut Study<'_, O>, old_builds: &mut OldBuilds) -> Result<()> {
    let Some(span) = &study.case.change else {
        older::examine(study, old_builds).await?;
        if matches!(study.finding.verdict, Verdict::Unknown) {
            study.finding.note(Note::NoChange);
            rule_out_chance(study).await?;
        }
        return Ok(());
    };
    let mut guessed = strategy::guess_while_warm(study, span).await?;
    let subject = study.subject.clone();
    let mut at_base = old_builds.consult(study, &span.base, &subject).await?;
    if matches!(at_base, AtBase::Fails { .. }) {
        // It may fail there only for a file that today's code has cached.
        study.ignored = study.oracle.ignored_files();
        match old_builds.consult(study, &span.base, &subject).await? {
            AtBase::DoesNotFail => (at_base, guessed) = (AtBase::DoesNotFail, None),
            _ => study.ignored.clear(),
        }
    }
    if matches!(at_base, AtBase::Fails { .. } | AtBase::Unclear(_)) {
        study.finding.withdraw();
    }
    match at_base {
        AtBase::DoesNotFail => find_cause(study, old_builds, span, guessed).await,
        AtBase::RowIsNew => {
            study.subject.row_is_new = true;
            study.tried.clear();
            study.finding.note(Note::RowIsNew);
            find_cause(study, old_builds, span, guessed).await
        }
        AtBase::Fails { edits, test_is_new: false } => already_failing(study, old_builds, span, &edits, false).await,
        AtBase::Fails { edits, test_is_new: true } => match later_span(study, old_builds, span).await? {
            Some(later) => find_cause(study, old_builds, &later, None).await,
            None => already_failing(study, old_builds, span, &edits, true).await,
        },
        AtBase::Unclear(note) => match later_span(study, old_builds, span).await? {
            Some(later) => find_cause(study, old_builds, &later, None).await,
            None => {
                study.finding.note(note);
                rule_out_chance(study).await
            }
        },
    }
}

/// What came after a commit of the change at which the test passes in the real build.
async fn later_span<O: Oracle>(
    study: &mut Study<'_, O>,
    old_builds: &mut OldBuilds,
    span: &Span,
) -> Result<Option<Span>> {
    let fidelity = quickest_fidelity(study).await?;
    let mut search = Search::new(study, fidelity, Vec::new());
    let Some(good) = commits::last_good(&mut search, &span.commits, Tests::OfTheCommit).await? else { return Ok(None) };
    let (good, subject) = (&span.commits[good], study.subject.clone());
    if old_builds.consult(study, good, &subject).await? != AtBase::DoesNotFail {
        return Ok(None);
    }
    study.finding.note(Note::LastPassedAt(good.clone()));
    study.oracle.span_since(good).await.map(Some)
}

/// It has failed once with these edits, which take the code back to the base.
async fn already_failing<O: Oracle>(
    study: &mut Study<'_, O>,
    old_builds: &mut OldBuilds,
    span: &Span,
    edits: &[Edit],
    test_is_new: bool,
) -> Result<()> {
    let missing = study.changes_since(&span.base)?.missing.clone();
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
        if matches!(old_builds.consult(study, &span.base, &other).await?, AtBase::Fails { edits: own, .. } if own == edits)
        {
            alike.push(other);
        }
    }
    let claim = Claim::test(study, edits, Seen::SameFailure, alike).await?;
    if !claim.arms.is_refuted {
        study.finding.verdict = Verdict::AlreadyFailing { test_is_new, cause: Vec::new() };
        claim.share_verdict(study).await
    } else if claim.arms.treatment.passes > 0 && !stability::repeat(study).await? {
        // It failed at the base only by chance, or in the other tests' company.
        find_cause(study, old_builds, span, None).await
    } else {
        rule_out_chance(study).await
    }
}
