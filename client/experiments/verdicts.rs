//! What experiments showed, ready for a report.

use std::path::PathBuf;

use autofl::v1::{Proof, ProofVerdict};
use serde::Serialize;

use super::values::Fact;
use crate::proof::Tally;

#[derive(Default)]
pub struct Verdicts {
    pub all: Vec<Proven>,
    /// For `git apply`: it undoes all that is proven, or else it is the model's.
    pub patch: Vec<u8>,
    /// Where the patch that undoes a change lies, whether or not it is written elsewhere too.
    pub saved_patch: Option<PathBuf>,
    /// With no change known, the last commit at which a test was found to pass.
    pub found_base: Option<String>,
    pub warnings: Vec<String>,
}

/// One verdict, on some of the failures.
#[derive(Default)]
pub struct Proven {
    pub proof: Proof,
    /// The test that was tried, as `Class#method`.
    pub test: Option<String>,
    pub summary: String,
    /// What else was seen, tried or ruled out.
    pub notes: Vec<String>,
    /// With nothing changed.
    pub unchanged: Tally,
    /// The hunks as people are shown them: masked, and cut if long.
    pub diff: String,
    /// Whether those are only the likely cause.
    pub is_likely: bool,
    /// A command that was seen to fail as reported.
    pub reproduce: Option<String>,
    pub dependency: Option<Update>,
    pub divergence: Option<Divergence>,
    /// From that to the failure, or else what the frames held. A phrase each.
    pub values: Vec<String>,
    pub facts: Vec<Fact>,
}

/// A version is `None` if that build lacks the library.
#[derive(Serialize)]
pub struct Update {
    pub name: String,
    pub passes: Option<String>,
    pub fails: Option<String>,
    pub classes: Vec<String>,
}

#[derive(Serialize)]
pub struct Divergence {
    pub path: String,
    pub line: u32,
    pub name: String,
    pub passing: String,
    pub failing: String,
}

impl Verdicts {
    /// How many failures have none.
    pub fn open_failures(&self) -> usize {
        self.all
            .iter()
            .filter(|it| it.proof.verdict() == ProofVerdict::Unspecified)
            .map(|it| it.proof.failures.len())
            .sum()
    }

    pub fn is_settled(&self) -> bool {
        !self.all.is_empty() && self.open_failures() == 0
    }

    /// A model's patch gives the verdict only where `--prove` has none. Undoing a proven change is preferred to it.
    pub fn with_patch(mut self, mut patched: Self) -> Self {
        let Some(patch) = patched.all.first().filter(|_| !self.all.is_empty()) else { return patched };
        let mut is_used = false;
        for proven in
            self.all.iter_mut().filter(|it| it.proof.failures.iter().all(|at| patch.proof.failures.contains(at)))
        {
            match proven.proof.verdict() {
                // Such a test may have passed by chance.
                ProofVerdict::Flaky | ProofVerdict::Passes | ProofVerdict::Infrastructure => continue,
                ProofVerdict::Environment if proven.unchanged.passes > 0 => continue,
                ProofVerdict::Unspecified if !proven.is_likely => {
                    proven.summary.clone_from(&patch.summary);
                    proven.proof.set_verdict(ProofVerdict::Patch);
                }
                _ => proven.notes.push(patch.summary.clone()),
            }
            if !proven.diff.is_empty() {
                proven.diff += "\nThe model's patch:\n";
            }
            proven.diff += &patch.diff;
            proven.notes.extend(patch.notes.iter().cloned());
            proven.proof.patch.clone_from(&patch.proof.patch);
            is_used = true;
        }
        if is_used && self.saved_patch.is_none() {
            self.patch = std::mem::take(&mut patched.patch);
        }
        self
    }
}
