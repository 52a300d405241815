//! A proof, as the JSON has it.

use autofl::v1::{self, ProofVerdict};
use serde::Serialize;

use super::non_empty;
use super::suspect::Commit;
use crate::experiments::{Divergence, Proven, Update};

#[derive(Serialize)]
pub struct Proof {
    pub verdict: &'static str,
    /// Whether the change is the cause. `None` if that was not shown.
    pub yours: Option<bool>,
    /// Places in `failures`.
    pub failures: Vec<u32>,
    pub undo: Vec<Place>,
    pub conditions: Vec<Condition>,
    pub reproduce: Option<String>,
    pub dependency: Option<Update>,
    pub divergence: Option<Divergence>,
    pub values: Vec<String>,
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
    is_likely: bool,
}

#[derive(Serialize)]
pub struct Place {
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
}

#[derive(Serialize)]
pub struct Condition {
    pub kind: String,
    pub name: String,
    pub fails: String,
    pub passes: String,
    pub place: Option<Place>,
}

impl From<v1::Place> for Place {
    fn from(v1::Place { path, start_line, end_line }: v1::Place) -> Self {
        Self { path, start_line, end_line }
    }
}

impl From<v1::Condition> for Condition {
    fn from(v1::Condition { kind, name, fails, passes, place }: v1::Condition) -> Self {
        Self { kind, name, fails, passes, place: place.map(Place::from) }
    }
}

impl From<Proven> for Proof {
    fn from(
        Proven {
            proof,
            test,
            summary,
            notes,
            unchanged,
            diff,
            is_likely,
            reproduce,
            dependency,
            divergence,
            values,
            ..
        }: Proven,
    ) -> Self {
        let verdict = match proof.verdict() {
            ProofVerdict::Infrastructure => "infrastructure",
            ProofVerdict::Environment => "environment",
            ProofVerdict::Flaky => "flaky",
            ProofVerdict::Order => "order",
            ProofVerdict::Passes => "passes",
            ProofVerdict::Change => "change",
            ProofVerdict::AlreadyFailing => "already_failing",
            ProofVerdict::Patch => "patch",
            ProofVerdict::Unspecified => "unknown",
        };
        let v1::Proof { failures, undo, commit, polluter, patch, trials, yours, conditions, .. } = proof;
        let (commit, diff) = (commit.map(Commit::from), non_empty(diff));
        Self {
            verdict,
            yours,
            failures,
            undo: undo.into_iter().map(Place::from).collect(),
            conditions: conditions.into_iter().map(Condition::from).collect(),
            reproduce,
            dependency,
            divergence,
            values,
            commit,
            polluter,
            patch,
            trials,
            test,
            passes: unchanged.passes,
            fails: unchanged.fails,
            summary,
            notes,
            diff,
            is_likely,
        }
    }
}

impl Proof {
    pub fn heading(&self) -> &'static str {
        match self.verdict {
            "change" => "Proven: a change",
            "order" => "Proven: the order of the tests",
            "patch" => "A patch that passes",
            "environment" => "Proven: the environment",
            "infrastructure" => "Infrastructure",
            "flaky" => "Flaky",
            "passes" => "It passes here",
            "already_failing" => "Already failing",
            _ if self.is_likely => "Likely, but not proven",
            _ => "Not proven",
        }
    }

    /// What follows the diff, a sentence each.
    pub fn remarks(&self) -> Vec<String> {
        let others = (self.failures.len() > 1 && self.verdict == "change")
            .then(|| format!("That explains {} failures.", self.failures.len()));
        let values = self
            .values
            .iter()
            .enumerate()
            .map(|(at, it)| format!("{} {it}", if at == 0 { "Values:" } else { "       " }));
        self.commit.iter().map(Commit::describe).chain(values).chain(others).chain(self.notes.clone()).collect()
    }
}
