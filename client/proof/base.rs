//! How the tests fare on a true checkout of the base, in a clean real build.

use std::collections::HashSet;

use anyhow::Result;

use super::case::{Case, Oracle, Revision};
use super::edit::Edit;
use super::experiment::{Experiment, Fidelity};
use super::finding::Note;
use super::run::Run;
use super::study::{Study, tests_of};
use super::subject::{Seen, Subject, Why};

/// What a revision says of one subject.
#[derive(Debug, PartialEq)]
pub enum AtBase {
    /// It passes there, or is new and has nothing against it.
    DoesNotFail,
    /// The code that gives a parameterized test this row came later.
    RowIsNew,
    /// With these edits it fails in the same way.
    Fails { edits: Vec<Edit>, test_is_new: bool },
    /// It fails in another way, or could not be run.
    Unclear(Note),
}

/// The builds of old revisions. One serves all the failing tests.
#[derive(Default)]
pub struct OldBuilds {
    runs: Vec<(HashSet<Edit>, Run)>,
    /// It ran in another folder, which may be why a test did not pass. So only its passes count.
    beside: Option<(HashSet<Edit>, Run)>,
}

impl OldBuilds {
    /// Runs this on the snapshot, and meanwhile on the base if that costs no time.
    pub async fn run_beside_base(&mut self, case: &Case, oracle: &mut impl Oracle, today: &Experiment) -> Result<Run> {
        let edits = edits_to_base(case, oracle);
        if edits.is_empty() {
            return oracle.run(today).await;
        }
        let (run, beside) = oracle.run_beside(today, &Experiment { edits: edits.clone(), ..today.clone() }).await?;
        self.beside = beside.map(|run| (HashSet::from_iter(edits), run));
        Ok(run)
    }

    /// An old failure may use up the budget, and a new one is more likely the user's. One run tells them apart.
    pub async fn put_old_failures_last(
        &self,
        case: &Case,
        oracle: &mut impl Oracle,
        open: &mut [Subject],
    ) -> Result<()> {
        let failing = open.partition_point(|it| it.failure.is_some());
        let open = &mut open[..failing];
        let run = match &self.beside {
            Some((_, run)) => run,
            None if open.len() < 2 || open.iter().any(Subject::ends_its_jvm) => return Ok(()),
            None => {
                let mut edits = edits_to_base(case, oracle);
                edits.retain(|edit| oracle.lowest_fidelity(std::slice::from_ref(edit)) == Fidelity::Warm);
                if edits.is_empty() {
                    return Ok(());
                }
                &oracle.run(&Experiment::new(&edits, &tests_of(&*open), Fidelity::NewJvm)).await?
            }
        };
        open.sort_by_cached_key(|it| it.judge(run).is_failure());
        Ok(())
    }

    pub fn has_only_failed(&self, subject: &Subject) -> bool {
        !self.runs.is_empty() && self.runs.iter().all(|(_, run)| subject.judge(run).is_failure())
    }

    pub async fn consult<O: Oracle>(
        &mut self,
        study: &mut Study<'_, O>,
        base: &Revision,
        subject: &Subject,
    ) -> Result<AtBase> {
        let changes = study.changes_since(base)?;
        let edits = changes.edits(|_| true);
        match self.seen(study, &edits, subject).await? {
            Seen::Passed => return Ok(AtBase::DoesNotFail),
            Seen::SameFailure => return Ok(AtBase::Fails { edits, test_is_new: false }),
            Seen::NotRun(Why::Absent | Why::RowGone) => {}
            Seen::NotRun(why) => return Ok(AtBase::Unclear(Note::NotRunAtBase(why))),
            Seen::OtherFailure(failure) => return Ok(AtBase::Unclear(Note::FailsOtherwiseAtBase(failure))),
        }
        // A new test may only show an old bug, so today's tests run on the base's code.
        let edits = changes.edits(|it| !it.is_test);
        Ok(match self.seen(study, &edits, subject).await? {
            Seen::SameFailure => AtBase::Fails { edits, test_is_new: true },
            Seen::NotRun(Why::RowGone) => AtBase::RowIsNew,
            _ => AtBase::DoesNotFail,
        })
    }

    pub async fn seen<O: Oracle>(
        &mut self,
        study: &mut Study<'_, O>,
        edits: &[Edit],
        subject: &Subject,
    ) -> Result<Seen> {
        let wanted: HashSet<_> = edits.iter().cloned().collect();
        if self.beside.as_ref().is_some_and(|(known, run)| *known == wanted && subject.judge(run) == Seen::Passed) {
            return Ok(Seen::Passed);
        }
        let at = self.runs.iter().position(|(known, _)| *known == wanted).unwrap_or(self.runs.len());
        if at == self.runs.len() {
            self.runs
                .push((wanted, if edits.is_empty() { study.first.clone() } else { build_base(study, edits).await? }));
        }
        Ok(subject.judge(&self.runs[at].1))
    }
}

/// With no change known, the last commit stands for one.
fn edits_to_base(case: &Case, oracle: &mut impl Oracle) -> Vec<Edit> {
    let base = case.change.as_ref().map(|span| &span.base).or(case.older.first());
    base.and_then(|it| oracle.changes_since(it).ok()).map(|it| it.edits(|_| true)).unwrap_or_default()
}

/// That the base compiles needs no more than the compiler.
async fn build_base<O: Oracle>(study: &mut Study<'_, O>, edits: &[Edit]) -> Result<Run> {
    study.oracle.announce("Building the base");
    if study.subject.step.is_some() && study.fails_when_warm == Some(true) {
        let run = study.run(&study.alone(edits, Fidelity::Warm)).await?;
        if run.trouble.is_none() || study.oracle.lowest_fidelity(edits) != Fidelity::Warm {
            return Ok(run);
        }
    }
    study.run(&Experiment::new(edits, &study.failing_tests(), Fidelity::Build)).await
}
