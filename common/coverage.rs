//! One line of AutoFL's own coverage file, which docs/inputs.md defines.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How much coverage says, from least to most.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// What some tests ran, with no word on which of them failed.
    #[default]
    Aggregate,
    FailingOnly,
    Spectrum,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Passed,
    Skipped,
    #[serde(other)]
    Failed,
}

/// The fields of the header, of a source file and of a test. Unknown ones are passed over, so that writers can add some.
#[derive(Default, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Record {
    pub autofl_coverage: Option<u32>,
    pub kind: Option<Kind>,
    pub failing_tests: u32,
    pub passing_tests: u32,

    pub file: Option<u32>,
    pub path: Option<String>,
    pub hash: Option<String>,
    /// Line, failing, passing.
    pub counts: Vec<(u32, u32, u32)>,

    pub class: Option<String>,
    pub method: Option<String>,
    pub name: Option<String>,
    pub outcome: Option<Outcome>,
    /// By file number.
    pub lines: BTreeMap<u32, Vec<u32>>,
}
