//! One debugging job: failures and coverage, linked to the snapshot that the job began with.
//!
//! A session never changes once it is open, so any number of calls can read it at once.

mod coverage;
pub mod describe;
mod failure;
mod link;
mod stored;

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use coverage::{Coverage, CoverageKind, CoverageMode, LineCoverage, MemberCoverage, Summary};
pub use failure::{Failure, Frame, Thrown};
pub use stored::CoverageStore;

use crate::error::Result;
use crate::index::{FileId, Member, MemberId, Snapshot};
use crate::inputs::{self, Opener, Source};

pub struct Session {
    pub snapshot: Arc<Snapshot>,
    pub failures: Vec<Failure>,
    pub coverage: Option<Coverage>,
    /// The lines that changed since the tests last passed.
    pub changes: FxHashMap<FileId, Vec<RangeInclusive<u32>>>,
    on_traces: FxHashSet<MemberId>,
}

/// What a session is made from.
pub struct Request<'a> {
    pub repo: &'a Path,
    pub failures: Vec<Source>,
    pub coverage: Vec<Source>,
    /// Used if no coverage is given, and if it was recorded for these failures.
    pub stored_coverage: Option<Source>,
    /// Paths in the repository, each with its changed lines.
    pub changes: Vec<(String, Vec<RangeInclusive<u32>>)>,
}

pub struct Opened {
    pub session: Session,
    /// Each as `Class#method`.
    pub flaky_tests: Vec<String>,
    pub warnings: Vec<String>,
}

impl Session {
    pub fn open(snapshot: Arc<Snapshot>, request: Request, opener: &Opener) -> Result<Opened> {
        let inputs::Read { found: reports, mut warnings } = inputs::failures::read(&request.failures, opener)?;
        let (failures, flaky_tests) = link::failures(&snapshot, request.repo, reports, opener, &mut warnings);
        let coverage = if request.coverage.is_empty() {
            let stored =
                request.stored_coverage.and_then(|stored| stored::load(stored, &failures, opener, &mut warnings));
            stored.and_then(|recording| link::coverage(&snapshot, &recording, &failures, &mut warnings))
        } else {
            let read = inputs::coverage::read(&request.coverage, opener)?;
            warnings.extend(read.warnings);
            link::coverage(&snapshot, &read.found, &failures, &mut warnings)
        };
        let changes =
            request.changes.into_iter().filter_map(|(path, lines)| Some((snapshot.file_at(&path)?.id, lines)));
        let changes = changes.collect();
        let on_traces = failures.iter().flat_map(Failure::all_frames).filter_map(|frame| frame.member).collect();
        Ok(Opened { session: Self { snapshot, failures, coverage, changes, on_traces }, flaky_tests, warnings })
    }

    pub fn mode(&self) -> CoverageMode {
        match self.coverage.as_ref().map(|coverage| coverage.kind) {
            Some(CoverageKind::Spectrum) => CoverageMode::Spectrum,
            Some(CoverageKind::FailingOnly) => CoverageMode::FailingOnly,
            _ => CoverageMode::NoCoverage,
        }
    }

    /// Whether a failing test ran the member. A frame on a trace always counts: JaCoCo misses methods that throw.
    pub fn is_covered(&self, member: MemberId) -> bool {
        self.on_traces.contains(&member) || self.coverage.as_ref().is_some_and(|ran| ran.members.contains_key(&member))
    }

    /// Every member that `is_covered`, once each, in no fixed order.
    pub fn covered(&self) -> impl Iterator<Item = MemberId> {
        let recorded = self.coverage.iter().flat_map(|coverage| coverage.members.keys());
        recorded.filter(|member| !self.on_traces.contains(member)).chain(&self.on_traces).copied()
    }

    /// The members on any failure's trace, once each, in no fixed order.
    pub fn on_traces(&self) -> impl Iterator<Item = MemberId> {
        self.on_traces.iter().copied()
    }

    /// The line of main code that threw.
    pub fn crash_site(&self, failure: &Failure) -> Option<(MemberId, u32)> {
        let frame = failure.top_frame()?;
        frame.member.filter(|&member| !self.snapshot.member(member).file.is_test()).map(|member| (member, frame.line))
    }

    pub fn is_changed(&self, member: Member) -> bool {
        let overlaps =
            |lines: &RangeInclusive<u32>| *lines.start() <= member.end_line() && *lines.end() >= member.start_line();
        self.changes.get(&member.file.id).is_some_and(|changed| changed.iter().any(overlaps))
    }

    /// Roughly the bytes that it holds, apart from its snapshot.
    pub fn weight(&self) -> usize {
        self.failures.iter().map(Failure::weight).sum::<usize>() + self.coverage.as_ref().map_or(0, Coverage::weight)
    }
}
