//! All that was seen of one experiment.

use std::path::PathBuf;

use crate::builds::Report;
use crate::jvm::Recording;
use crate::proof::Run;

#[derive(Default)]
pub struct Observation {
    pub run: Run,
    pub recording: Recording,
    /// What the tests printed.
    pub printed: String,
    /// These three come only from a real build. What went wrong, for a person.
    pub problem: Option<String>,
    /// They last until the next experiment.
    pub reports: Vec<Report>,
    pub log: PathBuf,
}
