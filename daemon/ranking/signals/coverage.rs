//! Which tests ran a method.

use super::{Column, Signal, by_rank, relative};
use crate::index::Member;
use crate::ranking::candidates::{Candidate, Clues, Pool};
use crate::session::{CoverageMode, MemberCoverage, Session};

pub const SIGNALS: &[Signal] = &[
    Signal::per_failure("coverage.run_by_failure", run_by_failure).worded(who_ran),
    Signal::once("coverage.run_by_all_failing", |pool| pool.which(|candidate| failing_share(pool, candidate) >= 1.0))
        .worded(who_ran),
];

/// These need the passing tests.
pub const OF_SPECTRUM: &[Signal] = &[
    Signal::once("coverage.ochiai_rank", |pool| by_rank(&best_ochiai(pool))).worded(who_ran),
    Signal::once("coverage.ochiai_log", |pool| {
        best_ochiai(pool).into_iter().map(|value| (value + 0.001).ln()).collect()
    })
    .worded(who_ran),
    Signal::once("coverage.ochiai_of_callers", |pool| pool.best_of_callers(&relative(best_ochiai(pool)))),
];

/// Ochiai's measure: 1 if all failing tests and no passing one ran the code.
pub fn ochiai(failing: u32, passing: u32, all_failing: u32) -> f32 {
    match failing {
        0 => 0.0,
        _ => failing as f32 / (all_failing.max(failing) as f32 * (failing as f32 + passing as f32)).sqrt(),
    }
}

fn hits<'s>(session: &'s Session, member: Member) -> Option<&'s MemberCoverage> {
    session.coverage.as_ref().filter(|_| session.mode() != CoverageMode::NoCoverage)?.members.get(&member.id)
}

fn all_failing(session: &Session) -> u32 {
    session.coverage.as_ref().map_or(0, |coverage| coverage.failing_tests).max(1)
}

/// A method that is only on a trace, or that has no coverage at all, counts as run by every failing test.
fn failing_share(pool: &Pool, candidate: &Candidate) -> f32 {
    hits(pool.session, candidate.member).map_or(1.0, |hits| hits.failing as f32 / all_failing(pool.session) as f32)
}

fn run_by_failure(pool: &Pool, clues: &Clues) -> Column {
    match pool.session.coverage.as_ref().and_then(|coverage| coverage.by_failure.get(clues.index)?.as_ref()) {
        Some(ran) => pool.which(|candidate| {
            ran.contains(&candidate.member.id) || clues.frames.iter().any(|(frame, _)| frame.id == candidate.member.id)
        }),
        None => pool.each(|candidate| failing_share(pool, candidate)),
    }
}

/// Of the method's most suspicious line. One that coverage missed gets the median, so that it is not buried.
fn best_ochiai(pool: &Pool) -> Column {
    let total = all_failing(pool.session);
    let best = |hits: &MemberCoverage| {
        let of_lines = hits.lines.iter().map(|line| ochiai(line.failing, line.passing, total));
        of_lines.fold(ochiai(hits.failing, hits.passing, total), f32::max)
    };
    let values: Vec<_> =
        pool.candidates.iter().map(|candidate| hits(pool.session, candidate.member).map(best)).collect();
    let mut known: Vec<_> = values.iter().flatten().copied().collect();
    known.sort_unstable_by(f32::total_cmp);
    let median = known.get(known.len() / 2).copied().unwrap_or(0.0);
    values.into_iter().map(|value| value.unwrap_or(median)).collect()
}

pub fn who_ran(session: &Session, member: Member) -> Option<String> {
    let (hits, total) = (hits(session, member)?, all_failing(session));
    let failing = match hits.failing {
        count if count < total => format!("{count} of the {total} failing tests"),
        1 => "the failing test".to_owned(),
        2 => "both failing tests".to_owned(),
        _ => format!("all {total} failing tests"),
    };
    let telling_line = hits.lines.iter().find(|line| line.failing == hits.failing && line.passing == 0);
    Some(match (hits.passing, telling_line) {
        _ if session.mode() == CoverageMode::FailingOnly => format!("run by {failing}"),
        (0, _) => format!("run only by {failing}"),
        (_, Some(line)) => format!("line {} is run only by {failing}", line.line),
        (1, None) => format!("run by {failing} and 1 passing test"),
        (passing, None) => format!("run by {failing} and {passing} passing tests"),
    })
}
