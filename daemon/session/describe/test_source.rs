//! A test's source, up to the statement that failed and without the assertions that passed.

use autofl::text::first_chars;
use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::index::{Member, Snapshot};
use crate::languages::facts::{Nesting, SourceText, Statement};
use crate::session::Failure;

const MOST_LINES: usize = 200;
/// What a longer test keeps of its start. The rest is its end, where it failed.
const HEAD_LINES: usize = 30;
const MOST_LINE_CHARS: usize = 400;

/// Numbered lines. Empty if the test is not in the repository. The `paper` leaves what stood around cut assertions.
pub fn minimized_test(snapshot: &Snapshot, failure: &Failure, paper: bool) -> Result<String> {
    let Some(test) = failure.test.map(|test| snapshot.member(test)) else { return Ok(String::new()) };
    let source = test.file.source()?;
    let failed_at: Vec<_> = failure.frames().filter(|frame| frame.is_within(test)).map(|frame| frame.line).collect();
    let kept = kept_lines(test, &source, &failed_at, paper)?;

    let width = test.end_line().to_string().len();
    let numbered = |&line: &u32| {
        let mark = if failed_at.first() == Some(&line) { " // error occurred here" } else { "" };
        format!("{line:>width$} : {}{mark}", first_chars(source.line(line).trim_end(), MOST_LINE_CHARS))
    };
    let mut lines: Vec<_> = kept.iter().map(numbered).collect();
    if lines.len() > MOST_LINES {
        let failed = kept.iter().position(|line| failed_at.first() == Some(line)).unwrap_or(0);
        let end = (failed + HEAD_LINES).clamp(MOST_LINES, lines.len());
        let cuts = [end..lines.len(), HEAD_LINES..end - (MOST_LINES - HEAD_LINES)];
        for left_out in cuts.into_iter().filter(|lines| !lines.is_empty()) {
            let note = format!("{:>width$} : // {} lines left out", "", left_out.len());
            lines.splice(left_out, [note]);
        }
    }
    Ok(lines.join("\n"))
}

fn kept_lines(test: Member, source: &SourceText, failed_at: &[u32], paper: bool) -> Result<Vec<u32>> {
    let (Some(&first_failed), Some(&last_failed)) = (failed_at.iter().min(), failed_at.iter().max()) else {
        return Ok(test.lines().collect());
    };
    let statements = test.statements()?;
    let outermost = statements.iter().filter(|statement| statement.nesting == Nesting::Outermost);
    let cut = outermost.map(|statement| source.line_of(statement.end - 1)).find(|&line| line >= last_failed);
    let checks = statements.iter().filter(|it| it.is_assertion && !it.always_fails && stands_alone(it, source));
    let passed = checks.map(|check| source.lines_of(&check.bytes)).filter(|lines| *lines.end() < first_failed);
    let mut passed: FxHashSet<_> = passed.flatten().collect();
    if !paper {
        passed.extend(litter(test, source, &statements, &passed));
    }
    let is_reached = |line: u32| cut.is_none_or(|cut| line <= cut) || line == test.end_line();
    Ok(test.lines().filter(|&line| is_reached(line) && !passed.contains(&line)).collect())
}

/// Whether it lies in a block and has its lines to itself, so that they can be left out.
fn stands_alone(statement: &Statement, source: &SourceText) -> bool {
    let after = source.text[statement.bytes.end as usize..].lines().next().unwrap_or("").trim();
    source.line_of(statement.lead) < source.line_of(statement.bytes.start)
        && source.text[..statement.lead as usize].ends_with([';', '{', '}'])
        && (after.is_empty() || after.starts_with('/'))
}

/// The comments and blank lines that lead up to a cut line, and blank lines that would follow another or the head.
fn litter(test: Member, source: &SourceText, statements: &[Statement], cut: &FxHashSet<u32>) -> Vec<u32> {
    let is_blank = |line: u32| source.line(line).trim().is_empty();
    let mut litter = Vec::new();
    for statement in statements.iter().filter(|it| cut.contains(&source.line_of(it.bytes.start))) {
        litter.extend(source.line_of(statement.lead) + 1..source.line_of(statement.bytes.start));
    }
    let (gone, mut is_after_code) = (FxHashSet::from_iter(litter.iter().copied()), false);
    for line in test.lines().filter(|line| !cut.contains(line) && !gone.contains(line)) {
        litter.extend((is_blank(line) && !is_after_code).then_some(line));
        is_after_code = !is_blank(line) && line != source.line_of(test.code().start);
    }
    litter
}
