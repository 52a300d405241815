//! One debugging job: failures and coverage, linked to the snapshot that the job began with.
//!
//! A session never changes once it is open, so any number of calls can read it at once.

mod change;
mod coverage;
pub mod describe;
mod failure;
mod link;
mod stored;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

pub use change::{Change, Commit, Difference, Hunk, HunkKind};
pub use coverage::{Coverage, CoverageKind, CoverageMode, LineCoverage, MemberCoverage};
pub use failure::{Failure, Frame, Setting, Step, Thrown};
pub use stored::CoverageStore;

use crate::error::Result;
use crate::index::{FileId, Member, MemberId, Snapshot};
use crate::inputs::{self, Opener, Source};

pub struct Session {
    pub snapshot: Arc<Snapshot>,
    pub failures: Vec<Failure>,
    pub settings: Vec<Setting>,
    pub coverage: Option<Coverage>,
    /// The repository's folder, for the files that the index does not hold.
    pub repo: PathBuf,
    pub change: Change,
    /// One for each hunk. `None` if it changed no indexed code.
    pub differences: Vec<Option<Difference>>,
    /// The lines of code that the change touches.
    pub changes: FxHashMap<FileId, Vec<RangeInclusive<u32>>>,
    /// The methods on any failure's trace.
    pub on_traces: FxHashSet<MemberId>,
}

/// What a session is made from.
pub struct Request {
    pub repo: PathBuf,
    pub failures: Vec<Source>,
    /// Those with no test.
    pub of_steps: Vec<Failure>,
    pub settings: Vec<Setting>,
    pub coverage: Vec<Source>,
    /// Used if no coverage is given, and if it was recorded for these failures.
    pub stored_coverage: Option<Source>,
    /// By class. They come before those of the repository's class files.
    pub line_maps: HashMap<String, String>,
    pub change: Change,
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
        let (mut failures, flaky_tests) = link::failures(&snapshot, &request, reports, opener, &mut warnings);
        let Request { repo, of_steps, settings, coverage, stored_coverage, change, .. } = request;
        let recording = if coverage.is_empty() {
            stored_coverage.and_then(|stored| stored::load(stored, &failures, opener, &mut warnings))
        } else {
            let read = inputs::coverage::read(&coverage, opener)?;
            warnings.extend(read.warnings);
            Some(read.found)
        };
        let coverage = recording.and_then(|recording| link::coverage(&snapshot, &recording, &failures, &mut warnings));
        let mut changes = FxHashMap::<_, Vec<_>>::default();
        let of_file = |hunks: &[Hunk]| match snapshot.file_at(&hunks[0].path) {
            Some(file) => link::differences(file, hunks),
            None => Ok(hunks.iter().map(|_| None).collect()),
        };
        let differences =
            change.hunks.par_chunk_by(|a, b| a.path == b.path).map(of_file).collect::<Result<Vec<_>>>()?;
        let differences = Vec::from_iter(differences.into_iter().flatten());
        for (hunk, _) in change.hunks.iter().zip(&differences).filter(|(_, difference)| difference.is_some()) {
            if let Some(file) = snapshot.file_at(&hunk.path) {
                changes.entry(file.id).or_default().extend(hunk.touched_lines());
            }
        }
        let on_traces = failures.iter().flat_map(Failure::all_frames).filter_map(|frame| frame.member);
        let on_traces = on_traces.filter(|&member| snapshot.member(member).is_code()).collect();
        failures.extend(of_steps);
        let session = Self { snapshot, failures, settings, coverage, repo, change, differences, changes, on_traces };
        Ok(Opened { session, flaky_tests, warnings })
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

    /// The line of main code that threw.
    pub fn crash_site(&self, failure: &Failure) -> Option<(MemberId, u32)> {
        let frame = failure.top_frame()?;
        let member = self.snapshot.member(frame.own_member()?);
        (!member.file.is_test()).then_some((member.id, frame.line))
    }

    pub fn is_changed(&self, member: Member) -> bool {
        let overlaps =
            |lines: &RangeInclusive<u32>| *lines.start() <= member.end_line() && *lines.end() >= member.start_line();
        self.changes.get(&member.file.id).is_some_and(|changed| changed.iter().any(overlaps))
    }

    /// Roughly the bytes that it holds, apart from its snapshot.
    pub fn weight(&self) -> usize {
        self.change.weight()
            + 48 * self.differences.iter().flatten().map(|it| it.old.len() + it.new.len()).sum::<usize>()
            + self.failures.iter().map(Failure::weight).sum::<usize>()
            + self.coverage.as_ref().map_or(0, Coverage::weight)
    }
}
