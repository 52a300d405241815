//! What a test did before it failed, statement by statement.

use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::index::Member;
use crate::languages::facts::Nesting;

/// A statement that ran, and how it bears on the failure.
pub struct Step {
    pub lines: RangeInclusive<u32>,
    /// With the comments before it.
    pub text: String,
    /// Statements between it and the one that failed. All are 0 if that is not known.
    pub distance: usize,
    /// Whether it shares a variable with the failing statement, directly or through others.
    pub feeds_failure: bool,
    pub is_assertion: bool,
}

/// The steps of a test or helper up to the failing line, the last one first.
pub fn steps(member: Member, failing_line: Option<u32>) -> Result<Vec<Step>> {
    let (source, mut ran) = (member.file.source()?, member.statements()?);
    ran.retain(|statement| statement.nesting != Nesting::InClosure && !statement.bytes.is_empty());
    ran.retain(|statement| failing_line.is_none_or(|failing| source.line_of(statement.bytes.start) <= failing));
    // A bare `fail()` blames the statement before it.
    let failing = if ran.last().is_some_and(|last| last.always_fails) { 2 } else { 1 };
    let (mut needed, mut steps) = (FxHashSet::default(), Vec::new());
    for (distance, statement) in ran.iter().rev().enumerate() {
        let is_failing = failing_line.is_none() || distance < failing;
        let shares_a_variable = statement.variables.iter().any(|variable| needed.contains(variable));
        let feeds_failure = is_failing || (!statement.is_assertion && shares_a_variable);
        if feeds_failure {
            needed.extend(&statement.variables);
        }
        steps.push(Step {
            lines: source.lines_of(&statement.bytes),
            text: source.slice(&(statement.lead..statement.bytes.end)).into(),
            distance: if is_failing { 0 } else { distance },
            feeds_failure,
            is_assertion: statement.is_assertion,
        });
    }
    Ok(steps)
}
