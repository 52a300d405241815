//! Marks that tell what is on a trace from what only ran.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::{Reply, Scope};
use crate::index::{File, Member};
use crate::languages::facts::SourceText;

const LONGEST_LINE: usize = 400;

/// What follows a member in a list.
pub fn of(scope: Scope, member: Member) -> &'static str {
    match scope.hints() {
        Some(session) if session.on_traces.contains(&member.id) => "  [on the trace]",
        Some(session) if session.is_covered(member.id) => "  [ran]",
        _ => "",
    }
}

/// Writes some lines of a file with their numbers and marks.
pub fn write(scope: Scope, file: Option<File>, source: &SourceText, lines: &RangeInclusive<u32>, reply: &mut Reply) {
    let (mut on_trace, mut ran) = (FxHashSet::default(), FxHashSet::default());
    if let Some((session, file)) = scope.hints().zip(file) {
        let frames = session.failures.iter().flat_map(|failure| failure.all_frames());
        on_trace.extend(frames.filter(|frame| frame.file == Some(file.id)).map(|frame| frame.line));
        let recorded = file.members().filter_map(|member| session.coverage.as_ref()?.members.get(&member.id));
        ran.extend(recorded.flat_map(|it| &it.lines).filter(|it| it.failing > 0).map(|it| it.line));
        on_trace.retain(|line| lines.contains(line));
        ran.retain(|line| lines.contains(line) && !on_trace.contains(line));
    }
    if !on_trace.is_empty() {
        reply.line("The lines marked ! are on a failure's stack trace.");
    }
    if !ran.is_empty() {
        reply.line("A failing test is known to have run the lines marked >.");
    }
    let width = lines.end().to_string().len();
    for number in lines.clone() {
        let mark = match () {
            () if on_trace.contains(&number) => '!',
            () if ran.contains(&number) => '>',
            () => ':',
        };
        let line = source.line(number).trim_end();
        reply.line(format!("{number:>width$} {mark} {}", &line[..line.floor_char_boundary(LONGEST_LINE)]));
    }
}
