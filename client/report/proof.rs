//! A proof, as the JSON has it.

use autofl::v1::ProofVerdict;
use serde::Serialize;

use super::non_empty;
use super::suspect::Commit;
use crate::proof::{Finding, Undo};

#[derive(Serialize)]
pub struct Proof {
    pub verdict: &'static str,
    /// Places in `failures`.
    pub failures: Vec<u32>,
    pub undo: Vec<Place>,
    pub commit: Option<Commit>,
    pub polluter: Option<String>,
    pub patch: Option<String>,
    pub trials: u32,
    pub test: Option<String>,
    pub passes: u32,
    pub fails: u32,
    pub summary: String,
    pub notes: Vec<String>,
    pub diff: Option<String>,
    #[serde(skip)]
    pub undoing: Undo,
}

#[derive(Serialize)]
pub struct Place {
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
}

impl From<Finding> for Proof {
    fn from(Finding { proof, test, summary, notes, passes, fails, diff, undoing }: Finding) -> Self {
        let verdict = match proof.verdict() {
            ProofVerdict::Flaky => "flaky",
            ProofVerdict::Order => "order",
            ProofVerdict::Passes => "passes",
            ProofVerdict::Change => "change",
            ProofVerdict::AlreadyFailing => "already_failing",
            ProofVerdict::Patch => "patch",
            ProofVerdict::Unspecified => "unknown",
        };
        let autofl::v1::Proof { failures, undo, commit, polluter, patch, trials, .. } = proof;
        let undo = undo
            .into_iter()
            .map(|it| Place { path: it.path, start_line: it.start_line, end_line: it.end_line })
            .collect();
        let (commit, diff) = (commit.map(Commit::from), non_empty(diff));
        Self {
            verdict,
            failures,
            undo,
            commit,
            polluter,
            patch,
            trials,
            test,
            passes,
            fails,
            summary,
            notes,
            diff,
            undoing,
        }
    }
}

impl Proof {
    pub fn heading(&self) -> &'static str {
        match self.verdict {
            "change" => "Proven: a change",
            "order" => "Proven: the order of the tests",
            "patch" => "A patch that passes",
            "flaky" => "Flaky",
            "passes" => "It passes here",
            "already_failing" => "Already failing",
            _ => "Not proven",
        }
    }

    /// What follows the diff, a sentence each.
    pub fn remarks(&self) -> Vec<String> {
        let others = (self.failures.len() > 1 && self.verdict == "change")
            .then(|| format!("That explains {} failures.", self.failures.len()));
        self.commit.iter().map(Commit::describe).chain(others).chain(self.notes.clone()).collect()
    }
}
