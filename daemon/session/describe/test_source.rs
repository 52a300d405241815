//! A test's source, up to the statement that failed and without the assertions that passed.

use std::ops::Range;

use crate::error::Result;
use crate::index::{Member, Snapshot};
use crate::inputs::first_chars;
use crate::java::lexer::{self, Kind, Tokens};
use crate::java::source::Source;
use crate::session::Failure;

const MOST_LINES: usize = 200;
/// What a longer test keeps of its start. The rest is its end, where it failed.
const HEAD_LINES: usize = 30;
const MOST_LINE_CHARS: usize = 400;

/// Numbered lines. Empty if the test is not in the repository.
pub fn minimized_test(snapshot: &Snapshot, failure: &Failure) -> Result<String> {
    let Some(test) = failure.test.map(|test| snapshot.member(test)) else { return Ok(String::new()) };
    let source = test.file.source()?;
    let in_test =
        failure.frames().filter(|frame| frame.file == Some(test.file.id) && test.lines().contains(&frame.line));
    let failed_at: Vec<_> = in_test.map(|frame| frame.line).collect();
    let kept = kept_lines(test, &source, &failed_at);

    let width = test.end_line().to_string().len();
    let numbered = |&line: &u32| {
        let mark = if failed_at.first() == Some(&line) { " // error occurred here" } else { "" };
        format!("{line:>width$} : {}{mark}", first_chars(source.line(line).trim_end(), MOST_LINE_CHARS))
    };
    let mut lines: Vec<_> = kept.iter().map(numbered).collect();
    if lines.len() > MOST_LINES {
        let failed = kept.iter().position(|line| failed_at.first() == Some(line)).unwrap_or(0);
        let end = (failed + HEAD_LINES).clamp(MOST_LINES, lines.len());
        for left_out in [end..lines.len(), HEAD_LINES..end - (MOST_LINES - HEAD_LINES)]
            .into_iter()
            .filter(|lines| !lines.is_empty())
        {
            let note = format!("{:>width$} : // {} lines left out", "", left_out.len());
            lines.splice(left_out, [note]);
        }
    }
    Ok(lines.join("\n"))
}

fn kept_lines(test: Member, source: &Source, failed_at: &[u32]) -> Vec<u32> {
    let (Some(&first_failed), Some(&last_failed)) = (failed_at.iter().min(), failed_at.iter().max()) else {
        return test.lines().collect();
    };
    let offset = test.decl.body_start;
    let body = Body { tokens: lexer::tokenize(source.slice(&(offset..test.decl.extent.bytes.end))), source, offset };
    let Some(partners) = body.tokens.partners() else { return test.lines().collect() };
    let cut = body.statement_ends(&partners).map(|end| body.line_of(end)).find(|&line| line >= last_failed);
    let cut = cut.unwrap_or(test.end_line());
    let passed: Vec<_> = body.assertions(&partners).filter(|lines| lines.end <= first_failed).collect();
    let is_kept = |line: &u32| {
        let assertion = passed.get(passed.partition_point(|lines| lines.end <= *line));
        (*line <= cut || *line == test.end_line()) && !assertion.is_some_and(|lines| lines.contains(line))
    };
    test.lines().filter(is_kept).collect()
}

/// A method's body, from brace to brace.
struct Body<'a> {
    tokens: Tokens<'a>,
    source: &'a Source,
    offset: u32,
}

impl Body<'_> {
    fn line_of(&self, token: usize) -> u32 {
        self.source.line_of(self.offset + self.tokens.list[token].start)
    }

    /// The tokens from `start` that are not within brackets. A bracketed group counts as its closing bracket.
    fn same_level(&self, start: usize, partners: &[u32]) -> impl Iterator<Item = usize> {
        let mut next = start;
        std::iter::from_fn(move || {
            let token = match self.tokens.kind_at(next)? {
                Kind::Mark(b'(' | b'[' | b'{') => partners[next] as usize,
                Kind::Mark(b')' | b']' | b'}') => return None,
                _ => next,
            };
            next = token + 1;
            Some(token)
        })
    }

    /// The last token of each outermost statement.
    fn statement_ends(&self, partners: &[u32]) -> impl Iterator<Item = usize> {
        self.same_level(1, partners).filter(|&token| {
            let goes_on = ["else", "catch", "finally", ";", ".", ","].contains(&self.tokens.text_at(token + 1));
            let closes_do = || self.tokens.text_at((partners[token] as usize).saturating_sub(1)) == "do";
            !goes_on && (self.tokens.is_mark(token, b';') || self.tokens.is_mark(token, b'}') && !closes_do())
        })
    }

    /// The lines of each assertion that has its lines to itself, in order, without those nested in another.
    fn assertions(&self, partners: &[u32]) -> impl Iterator<Item = Range<u32>> {
        let mut done = 0;
        (1..self.tokens.list.len()).filter_map(move |start| {
            let begins_statement = b";{}".iter().any(|&mark| self.tokens.follows(start, mark));
            if start < done || !begins_statement || !self.is_assertion(start) {
                return None;
            }
            let end = self.same_level(start, partners).find(|&token| self.tokens.is_mark(token, b';'))?;
            let (first, last) = (self.line_of(start), self.line_of(end));
            done = end;
            (self.line_of(start - 1) < first && last < self.line_of(end + 1)).then_some(first..last + 1)
        })
    }

    /// `assert x`, `assertEquals(` or `org.junit.Assert.assertTrue(`.
    fn is_assertion(&self, start: usize) -> bool {
        let name = (start..).step_by(2).find(|&token| !self.tokens.is_mark(token + 1, b'.')).unwrap_or(start);
        let called = self.tokens.text_at(name);
        called == "assert" || called.starts_with("assert") && self.tokens.is_mark(name + 1, b'(')
    }
}
