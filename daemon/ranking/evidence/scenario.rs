//! What a test did before it failed, statement by statement.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::index::Member;
use crate::java::lexer::{Kind, Tokens, is_keyword, tokenize};

pub struct Statement {
    pub lines: RangeInclusive<u32>,
    /// With the comments before it.
    pub text: String,
    /// Statements between it and the one that failed. All are 0 if that is not known.
    pub distance: usize,
    /// Whether it shares a variable with the failing statement, directly or through others.
    pub feeds_failure: bool,
    pub is_assertion: bool,
}

/// The statements of a test or helper up to the failing line, the last one first.
pub fn statements(member: Member, failing_line: Option<u32>) -> Result<Vec<Statement>> {
    let source = member.file.source()?;
    let (start, tokens) = (member.decl.body_start, tokenize(source.slice(&member.code())));
    let line = |at: usize| source.line_of(start + tokens.list[at].start);
    let ran = |span: &RangeInclusive<usize>| failing_line.is_none_or(|failing| line(*span.start()) <= failing);

    let mut needed = FxHashSet::default();
    let mut found: Vec<Statement> = Vec::new();
    for span in spans(&tokens).into_iter().filter(ran).rev() {
        let (first, last) = (*span.start(), *span.end());
        let variables: Vec<_> =
            span.clone().filter(|&at| is_variable(&tokens, at)).map(|at| tokens.text_at(at)).collect();
        let is_assertion = span.clone().any(|at| is_assertion(tokens.text_at(at)) && tokens.is_mark(at + 1, b'('));
        // A bare `fail()` blames the statement before it.
        let is_failing = failing_line.is_none() || found.is_empty() || (found.len() == 1 && is_bare_fail(&found[0]));
        let feeds_failure = is_failing || (!is_assertion && variables.iter().any(|variable| needed.contains(variable)));
        if feeds_failure {
            needed.extend(variables);
        }
        let text_start = first.checked_sub(1).map_or(0, |before| tokens.list[before].end);
        found.push(Statement {
            lines: line(first)..=line(last),
            text: tokens.text[text_start as usize..tokens.list[last].end as usize].to_owned(),
            distance: if is_failing { 0 } else { found.len() },
            feeds_failure,
            is_assertion,
        });
    }
    Ok(found)
}

/// Splits at semicolons and braces outside parentheses, so that a lambda stays with its call.
fn spans(tokens: &Tokens) -> Vec<RangeInclusive<usize>> {
    let (mut spans, mut first, mut depth) = (Vec::new(), 0, 0);
    for (at, token) in tokens.list.iter().enumerate() {
        match token.kind {
            Kind::Mark(b'(') => depth += 1,
            Kind::Mark(b')') => depth -= 1,
            Kind::Mark(b';' | b'{' | b'}') if depth <= 0 => {
                if at > first + 1 {
                    spans.push(first..=at);
                }
                first = at + 1;
            }
            _ => {}
        }
    }
    spans
}

fn is_variable(tokens: &Tokens, at: usize) -> bool {
    let word = tokens.text_at(at);
    word.starts_with(char::is_lowercase)
        && !is_keyword(word)
        && !tokens.is_mark(at + 1, b'(')
        && !tokens.follows(at, b'.')
}

fn is_assertion(method: &str) -> bool {
    method.starts_with("assert") || matches!(method, "fail" | "verify")
}

fn is_bare_fail(statement: &Statement) -> bool {
    statement.text.contains("fail(") || statement.text.contains("throw new ")
}
