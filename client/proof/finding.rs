//! What the experiments on one group of failures showed, and the record that is kept while they run.

use std::cell::{Cell, RefCell};

use autofl::text::count;
use autofl::v1::{Proof, ProofVerdict};
use indicatif::ProgressBar;

use crate::terminal;

#[derive(Default)]
pub struct Finding {
    pub proof: Proof,
    /// The test that was tried, as `Class#method`.
    pub test: Option<String>,
    pub summary: String,
    /// What else was seen, tried or ruled out.
    pub notes: Vec<String>,
    /// With nothing changed.
    pub passes: u32,
    pub fails: u32,
    /// The proven hunks as people are shown them: masked, and cut if long.
    pub diff: String,
    /// The files as they are with those hunks undone, or with a model's patch.
    pub undoing: super::undo::Undo,
}

/// It outlives the experiments, so that what was learnt is there when the budget ends them.
pub struct Journal {
    pub finding: RefCell<Finding>,
    /// Hunks that were undone alone: those with which the test still failed, and those that did not compile.
    pub ruled_out: RefCell<(usize, usize)>,
    /// The size of a set whose undoing made the test pass, until the real build has judged what is left of it.
    pub passes_without: Cell<usize>,
    spinner: ProgressBar,
}

impl Journal {
    pub fn new() -> Self {
        Self { spinner: terminal::spinner("Proving"), ..Self::quiet() }
    }

    pub fn quiet() -> Self {
        let (finding, ruled_out, passes_without) = Default::default();
        Self { finding, ruled_out, passes_without, spinner: ProgressBar::hidden() }
    }

    /// Tells the user what happens next.
    pub fn step(&self, what: &str) {
        self.spinner.suspend(|| terminal::note(what));
        self.spinner.set_message(terminal::one_line(what));
    }

    pub fn note(&self, note: impl Into<String>) {
        let (notes, note) = (&mut self.finding.borrow_mut().notes, note.into());
        notes.extend((!notes.contains(&note)).then_some(note));
    }

    pub fn count_trial(&self) {
        let trials = &mut self.finding.borrow_mut().proof.trials;
        *trials += 1;
        self.spinner.set_prefix(format!("Trial {trials}: "));
    }

    pub fn decide(&self, verdict: ProofVerdict, summary: String) {
        let mut finding = self.finding.borrow_mut();
        finding.proof.set_verdict(verdict);
        finding.summary = summary;
    }

    pub fn counts(&self) -> String {
        let Finding { passes, fails, .. } = *self.finding.borrow();
        format!("passed {} and failed {}", count(passes as usize, "time"), count(fails as usize, "time"))
    }

    /// Ends the current finding, which is about these failures.
    pub fn close(&self, failures: Vec<u32>) -> Finding {
        let (counts, (innocent, broken)) = (self.counts(), self.ruled_out.take());
        let (mut finding, undone) = (self.finding.take(), self.passes_without.take());
        finding.proof.failures = failures;
        if finding.proof.verdict() == ProofVerdict::Unspecified {
            finding.summary = format!("Nothing is proven of {}.", finding.test.as_deref().unwrap_or("these failures"));
            let tried = [
                (finding.passes + finding.fails > 0).then(|| format!("With nothing changed it {counts}.")),
                (innocent > 0).then(|| format!("Ruled out, each undone alone: {}.", count(innocent, "hunk"))),
                (broken > 0).then(|| format!("Undone alone, {} did not compile.", count(broken, "hunk"))),
                (undone > 0)
                    .then(|| format!("It passed with {} undone, which is not confirmed.", count(undone, "hunk"))),
            ];
            finding.notes.splice(..0, tried.into_iter().flatten());
        }
        finding
    }
}
