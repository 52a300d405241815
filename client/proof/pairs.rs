//! Rules out chance, by running two experiments that differ in one thing again and again.

use anyhow::Result;
use autofl::text::some_of;

use super::case::Oracle;
use super::edit::Edit;
use super::experiment::{Experiment, Fidelity};
use super::finding::{Tally, Verdict};
use super::study::{Study, tests_of};
use super::subject::{Seen, Subject};

#[derive(Clone, Copy, PartialEq)]
enum Arm {
    Control,
    Treatment,
}

/// With a failing and a passing real build before them, and a passing base, that makes five failures and six passes.
/// A test that fails by chance gives those less than once in 1,900 times, whatever its rate. The order has no period,
/// so a test that fails every second time cannot follow it.
const ORDER: [Arm; 8] = {
    use Arm::{Control, Treatment};
    [Treatment, Control, Control, Treatment, Control, Treatment, Treatment, Control]
};

/// Whether each run in turn is of the control.
pub fn turns() -> [bool; 8] {
    ORDER.map(|arm| arm == Arm::Control)
}

/// The subjects fail in the control.
pub struct Pair {
    pub control: Experiment,
    pub treatment: Experiment,
    /// What the claim says of the treatment.
    pub expected: Seen,
}

/// How one subject fared.
#[derive(Clone, Copy, Default)]
pub struct Arms {
    pub control: Tally,
    pub treatment: Tally,
    pub is_refuted: bool,
}

/// One for each subject. It ends early once nothing is left to confirm, or the studied subject is refuted.
pub async fn compare<O: Oracle>(study: &mut Study<'_, O>, pair: &Pair, subjects: &[Subject]) -> Result<Vec<Arms>> {
    let mut all = vec![Arms::default(); subjects.len()];
    let is_studied = subjects.first().is_some_and(|first| first.failures == study.subject.failures);
    for arm in ORDER.into_iter().take(if study.subject.is_steady() { 0 } else { ORDER.len() }) {
        if all.iter().all(|arms| arms.is_refuted) || is_studied && all[0].is_refuted {
            break;
        }
        let experiment = if arm == Arm::Control { &pair.control } else { &pair.treatment };
        let run = study.run(experiment).await?;
        for (subject, arms) in subjects.iter().zip(&mut all) {
            let seen = subject.judge(&run);
            let (tally, holds) = match arm {
                Arm::Control => (&mut arms.control, seen.is_failure()),
                Arm::Treatment => (&mut arms.treatment, seen == pair.expected),
            };
            tally.add(&seen);
            arms.is_refuted |= !holds;
        }
        if is_studied {
            record(study, experiment, subjects[0].judge(&run));
        }
    }
    Ok(all)
}

/// Keeps the counts that are reported, should the budget end.
fn record<O: Oracle>(study: &mut Study<'_, O>, experiment: &Experiment, seen: Seen) {
    match &mut study.finding.verdict {
        Verdict::Likely(_, tally) if !experiment.edits.is_empty() => tally.add(&seen),
        _ if experiment.edits.is_empty() && experiment.runs_first(&study.subject.test) => {
            study.finding.unchanged.add(&seen)
        }
        _ => {}
    }
}

/// Pairs of the snapshot and some edits, for the studied subject and for others that may share its verdict.
pub struct Claim {
    /// The studied subject's.
    pub arms: Arms,
    edits: Vec<Edit>,
    expected: Seen,
    confirmed: Vec<Subject>,
    /// Those that need another JVM, and have not been run yet.
    waiting: Vec<Subject>,
}

impl Claim {
    pub async fn test<O: Oracle>(
        study: &mut Study<'_, O>,
        edits: &[Edit],
        expected: Seen,
        others: Vec<Subject>,
    ) -> Result<Self> {
        let (fidelity, jvm) = (study.paired_fidelity(edits), study.first.jvm_of(&study.subject.test));
        let comes_along = |it: &Subject| fidelity == Fidelity::Build || study.first.jvm_of(&it.test) == jvm;
        let (mut subjects, waiting): (Vec<_>, Vec<_>) = others.into_iter().partition(comes_along);
        subjects.insert(0, study.subject.clone());
        let all = compare(study, &Pair::new(edits, &subjects, fidelity, &expected), &subjects).await?;
        let (confirmed, _) = sorted_out(subjects.split_off(1), &all[1..]);
        Ok(Self { arms: all[0], edits: edits.into(), expected, confirmed, waiting })
    }

    /// Gives the finding's verdict to those of the others for which it holds. A test that changes its outcome with the
    /// edits inside one JVM does not fail by the luck of that JVM, so a warm one will do to show that.
    pub async fn share_verdict<O: Oracle>(mut self, study: &mut Study<'_, O>) -> Result<()> {
        study.include(&self.confirmed);
        let may_be_warm = self.expected == Seen::Passed && study.oracle.lowest_fidelity(&self.edits) == Fidelity::Warm;
        let fidelities = [Fidelity::Warm, study.paired_fidelity(&self.edits)];
        for &fidelity in &fidelities[usize::from(!may_be_warm)..] {
            if self.waiting.is_empty() {
                break;
            }
            study.oracle.announce(&format!("Trying that on {}", some_of(tests_of(&self.waiting))));
            let pair = Pair::new(&self.edits, &self.waiting, fidelity, &self.expected);
            let all = compare(study, &pair, &self.waiting).await?;
            let (confirmed, refuted) = sorted_out(self.waiting, &all);
            study.include(&confirmed);
            self.waiting = refuted;
        }
        Ok(())
    }
}

impl Pair {
    fn new(edits: &[Edit], subjects: &[Subject], fidelity: Fidelity, expected: &Seen) -> Self {
        let [control, treatment] = [&[], edits].map(|edits| Experiment::new(edits, &tests_of(subjects), fidelity));
        Self { control, treatment, expected: expected.clone() }
    }
}

/// The confirmed and the refuted.
fn sorted_out(subjects: Vec<Subject>, all: &[Arms]) -> (Vec<Subject>, Vec<Subject>) {
    let mut all = all.iter();
    subjects.into_iter().partition(|_| all.next().is_some_and(|arms| !arms.is_refuted))
}
