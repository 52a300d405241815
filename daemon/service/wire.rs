//! Conversions that several calls share.

use std::ops::RangeInclusive;

use autofl::text::first_chars;
use autofl::v1 as api;

use crate::index::{Member, Snapshot};
use crate::languages::Language;
use crate::languages::facts::{MemberKind, SourceText};
use crate::names::{Resolution, Verdict};
use crate::ranking::focus::Line;
use crate::session::{Coverage, CoverageKind};

pub const MAX_LINE_CHARS: usize = 400;
const MAX_WARNINGS: usize = 50;
const MAX_WARNING_CHARS: usize = 1_000;
const MAX_CHANGED_FILES: usize = 100;

pub fn method(member: Member) -> api::Method {
    let kind = match member.kind() {
        MemberKind::Method => api::MemberKind::Method,
        MemberKind::Constructor => api::MemberKind::Constructor,
        MemberKind::Initializer => api::MemberKind::Initializer,
        MemberKind::Field => api::MemberKind::Field,
    };
    api::Method {
        signature: member.signature(),
        path: member.file.path().into(),
        start_line: member.start_line(),
        end_line: member.end_line(),
        kind: kind.into(),
        test: member.file.is_test(),
    }
}

pub fn verdict(verdict: Verdict) -> api::Verdict {
    match verdict {
        Verdict::Exact => api::Verdict::Exact,
        Verdict::Likely => api::Verdict::Likely,
        Verdict::Ambiguous => api::Verdict::Ambiguous,
        Verdict::None => api::Verdict::None,
    }
}

pub fn resolution(snapshot: &Snapshot, found: &Resolution) -> api::Resolution {
    let matches = found.matches.iter().map(|&id| method(snapshot.member(id))).collect();
    api::Resolution { verdict: verdict(found.verdict).into(), matches }
}

pub fn source_line(source: &SourceText, &Line { number, run_by_failing, suspicion }: &Line) -> api::SourceLine {
    let text = first_chars(source.line(number), MAX_LINE_CHARS).into();
    api::SourceLine { number, text, run_by_failing, suspicion, spans: Vec::new() }
}

/// Gives some adjoining lines their spans.
pub fn highlight(language: &dyn Language, lines: &mut [api::SourceLine]) {
    let highlights = language.highlights(&lines.iter().flat_map(|line| [&line.text, "\n"]).collect::<String>());
    let mut first = 0;
    for line in lines {
        let last = first + line.text.len() as u32;
        let from_here = &highlights[highlights.partition_point(|(bytes, _)| bytes.end <= first)..];
        let spans = from_here.iter().take_while(|(bytes, _)| bytes.start < last).map(|(bytes, kind)| api::Span {
            start: bytes.start.max(first) - first,
            end: bytes.end.min(last) - first,
            kind: format!("{kind:?}").to_lowercase(),
        });
        (line.spans, first) = (spans.collect(), last + 1);
    }
}

pub fn coverage(coverage: Option<&Coverage>) -> api::CoverageSummary {
    let Some(&Coverage { kind, failing_tests, passing_tests, files, ref changed_files, .. }) = coverage else {
        return api::CoverageSummary { kind: api::CoverageKind::None.into(), ..Default::default() };
    };
    let kind = match kind {
        CoverageKind::Aggregate => api::CoverageKind::Aggregate,
        CoverageKind::FailingOnly => api::CoverageKind::FailingOnly,
        CoverageKind::Spectrum => api::CoverageKind::Spectrum,
    };
    let changed_files = changed_files.iter().take(MAX_CHANGED_FILES).cloned().collect();
    api::CoverageSummary { kind: kind.into(), failing_tests, passing_tests, files, changed_files }
}

pub fn warnings(all: &[String]) -> Vec<String> {
    let shown = all.iter().take(MAX_WARNINGS).map(|warning| first_chars(warning, MAX_WARNING_CHARS).into());
    shown.chain((all.len() > MAX_WARNINGS).then(|| format!("and {} more warnings", all.len() - MAX_WARNINGS))).collect()
}

pub fn place((path, lines): (String, RangeInclusive<u32>)) -> api::Place {
    api::Place { path, start_line: *lines.start(), end_line: *lines.end() }
}

pub fn read_place(place: api::Place) -> (String, RangeInclusive<u32>) {
    (place.path, place.start_line..=place.end_line)
}
