//! A file's text, addressed by line or by byte.

use std::ops::{Range, RangeInclusive};

pub struct SourceText {
    pub text: String,
    lines: LineStarts,
}

impl SourceText {
    pub fn new(mut text: String) -> Self {
        text.shrink_to_fit();
        Self { lines: LineStarts::of(&text), text }
    }

    /// The bytes that it holds.
    pub fn weight(&self) -> usize {
        self.text.capacity() + size_of::<u32>() * self.lines.0.capacity()
    }

    /// The text of a 1-based line, without its ending. Empty past the end.
    pub fn line(&self, number: u32) -> &str {
        let start = (number as usize).checked_sub(1).and_then(|index| self.lines.0.get(index));
        start.and_then(|&start| self.text[start as usize..].lines().next()).unwrap_or("")
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.lines.line_of(offset)
    }

    /// The byte at which a 1-based line starts. Past the last line, the text's end.
    pub fn start_of(&self, line: u32) -> u32 {
        self.lines.0.get(line.saturating_sub(1) as usize).copied().unwrap_or(self.text.len() as u32)
    }

    /// At least 1.
    pub fn last_line(&self) -> u32 {
        self.line_of((self.text.len() as u32).saturating_sub(1))
    }

    /// The text of some 1-based lines, with their endings.
    pub fn text_of(&self, lines: &Range<u32>) -> &str {
        self.slice(&(self.start_of(lines.start)..self.start_of(lines.end)))
    }

    pub fn lines_of(&self, bytes: &Range<u32>) -> RangeInclusive<u32> {
        self.line_of(bytes.start)..=self.line_of(bytes.end.saturating_sub(1).max(bytes.start))
    }

    pub fn slice(&self, bytes: &Range<u32>) -> &str {
        slice(&self.text, bytes)
    }
}

/// Empty if the bytes are not whole characters of the text.
pub fn slice<'a>(text: &'a str, bytes: &Range<u32>) -> &'a str {
    text.get(bytes.start as usize..bytes.end as usize).unwrap_or_default()
}

pub(in crate::languages) struct LineStarts(Vec<u32>);

impl LineStarts {
    pub fn of(text: &str) -> Self {
        let after_newlines = memchr::memchr_iter(b'\n', text.as_bytes()).map(|at| at as u32 + 1);
        Self(std::iter::once(0).chain(after_newlines).collect())
    }

    pub fn line_of(&self, offset: u32) -> u32 {
        self.0.partition_point(|&start| start <= offset) as u32
    }
}
