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

/// Some lines of a file, ready to be written with their numbers and marks.
pub struct Numbering {
    lines: RangeInclusive<u32>,
    on_trace: FxHashSet<u32>,
    ran: FxHashSet<u32>,
}

impl Numbering {
    pub fn of(scope: Scope, file: Option<File>, lines: &RangeInclusive<u32>) -> Self {
        let (mut on_trace, mut ran) = (FxHashSet::default(), FxHashSet::default());
        if let Some((session, file)) = scope.hints().zip(file) {
            let frames = session.failures.iter().flat_map(|failure| failure.all_frames());
            on_trace.extend(frames.filter(|frame| frame.file == Some(file.id)).map(|frame| frame.line));
            let recorded = file.members().filter_map(|member| session.coverage.as_ref()?.members.get(&member.id));
            ran.extend(recorded.flat_map(|it| &it.lines).filter(|it| it.failing > 0).map(|it| it.line));
            on_trace.retain(|line| lines.contains(line));
            ran.retain(|line| lines.contains(line) && !on_trace.contains(line));
        }
        Self { lines: lines.clone(), on_trace, ran }
    }

    pub fn write(&self, source: &SourceText, reply: &mut Reply) {
        if !self.on_trace.is_empty() {
            reply.line("The lines marked ! are on a failure's stack trace.");
        }
        if !self.ran.is_empty() {
            reply.line("A failing test is known to have run the lines marked >.");
        }
        let width = self.lines.end().to_string().len();
        for number in self.lines.clone() {
            let mark = match () {
                () if self.on_trace.contains(&number) => '!',
                () if self.ran.contains(&number) => '>',
                () => ':',
            };
            let line = source.line(number).trim_end();
            reply.line(format!("{number:>width$} {mark} {}", &line[..line.floor_char_boundary(LONGEST_LINE)]));
        }
    }
}
