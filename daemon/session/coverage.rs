//! What the tests ran, by method.

pub use autofl::coverage::Kind as CoverageKind;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::MemberId;

/// In aggregate coverage every count is 0, and a member or line is present if any test ran it.
#[derive(Debug, Default)]
pub struct Coverage {
    pub kind: CoverageKind,
    /// A lower bound if the input gave only counts.
    pub failing_tests: u32,
    pub passing_tests: u32,
    /// The methods, constructors and initializers that a failing test ran.
    pub members: FxHashMap<MemberId, MemberCoverage>,
    /// What each of the session's failures ran, where that is known.
    pub by_failure: Vec<Option<FxHashSet<MemberId>>>,
    /// Files of the repository that it covers.
    pub files: u32,
    /// Those whose source has changed since it was recorded.
    pub changed_files: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct MemberCoverage {
    pub failing: u32,
    pub passing: u32,
    /// The lines that any test ran, in order. Empty if the file has changed since they were recorded.
    pub lines: Vec<LineCoverage>,
}

#[derive(Clone, Copy, Debug)]
pub struct LineCoverage {
    pub line: u32,
    pub failing: u32,
    pub passing: u32,
}

impl Coverage {
    pub(super) fn weight(&self) -> usize {
        let members = self.members.values().map(|member| 64 + size_of_val(&member.lines[..]));
        members.chain(self.by_failure.iter().flatten().map(|ran| 16 * ran.len())).sum()
    }
}

/// What is known of the code that ran.
#[derive(Clone, Copy, PartialEq)]
pub enum CoverageMode {
    Spectrum,
    FailingOnly,
    NoCoverage,
}
