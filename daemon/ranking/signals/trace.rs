//! A method's place on or beside the stack trace.

use super::facts::{CALLED_BEFORE_FRAME, CRASHED};
use super::{Column, Signal, compressed};
use crate::graph::Edge;
use crate::index::Member;
use crate::ranking::candidates::{Candidate, Clues, Pool, Site};
use crate::session::{Frame, Session, Thrown};

pub const SIGNALS: &[Signal] = &[
    Signal::per_failure("trace.on_trace", |pool, clues| by_depth(pool, clues, |_| 1.0)).worded(place_on_trace),
    Signal::per_failure("trace.high_on_trace", |pool, clues| by_depth(pool, clues, |depth| 1.0 / (1.0 + depth)))
        .worded(place_on_trace),
    Signal::per_failure("trace.crashed_here", crashed_here).says(0.5, CRASHED),
    Signal::per_failure("trace.passed_bad_input", passed_bad_input).worded(place_on_trace),
    Signal::per_failure("trace.class_on_trace", |pool, clues| {
        pool.best_in_class(&by_depth(pool, clues, |depth| 1.0 / (1.0 + depth)))
    }),
    Signal::per_failure("trace.near_trace", |pool, clues| pool.nearness(&clues.from_trace)),
    Signal::per_failure("trace.called_before_frame", called_before_frame).says(0.4, CALLED_BEFORE_FRAME),
    Signal::per_failure("trace.behind_trace", |pool, clues| compressed(pool.settled(called_before_frame(pool, clues)))),
    Signal::per_failure("trace.guards_the_throw", guards_the_throw).says(0.5, CALLED_BEFORE_FRAME),
    Signal::per_failure("trace.shares_field_with_top", shares_field_with_top),
];

fn by_depth(pool: &Pool, clues: &Clues, value: impl Fn(f32) -> f32) -> Column {
    let mut column = vec![0.0; pool.candidates.len()];
    for (depth, (member, _)) in clues.frames.iter().enumerate() {
        if let Some(&place) = pool.places.get(&member.id) {
            column[place] = value(depth as f32);
        }
    }
    column
}

fn crashed_here(pool: &Pool, clues: &Clues) -> Column {
    pool.which(|candidate| clues.site.as_ref().and_then(Site::slip) == Some(candidate.member.id))
}

/// The innermost frame that is no mere guard. A short method that rejects its input is usually right to.
fn passed_bad_input(pool: &Pool, clues: &Clues) -> Column {
    let places = clues.frames.iter().filter_map(|(member, _)| pool.places.get(&member.id));
    let is_guard =
        |candidate: &&Candidate| candidate.profile.shape.statements <= 2 + candidate.profile.shape.throws.len() as u32;
    let first = places.map(|&place| &pool.candidates[place]).find(|candidate| !is_guard(candidate));
    pool.which(|candidate| first.is_some_and(|first| first.member.id == candidate.member.id))
}

/// What the top frame's line and the two before it refer to.
fn just_before_top<'p>(pool: &'p Pool, clues: &Clues) -> impl Iterator<Item = &'p Edge<'p>> {
    let top = clues.frames.first().and_then(|&(member, line)| Some((*pool.places.get(&member.id)?, line)));
    top.into_iter().flat_map(|(place, line)| {
        pool.candidates[place].edges.iter().filter(move |edge| (edge.line..edge.line + 3).contains(&line))
    })
}

/// It names a field that the top frame has just used. A field that many name says less.
fn shares_field_with_top(pool: &Pool, clues: &Clues) -> Column {
    let fields = Vec::from_iter(just_before_top(pool, clues).filter(|it| !it.is_call()).map(|it| it.target.id));
    let users = pool.which(|it| !fields.is_empty() && it.edges.iter().any(|edge| fields.contains(&edge.target.id)));
    let part = users.iter().sum::<f32>().max(1.0).powf(-0.25);
    users.into_iter().map(|is_user| is_user * part).collect()
}

/// A check whose wrong answer may have led to the throw.
fn guards_the_throw(pool: &Pool, clues: &Clues) -> Column {
    let called = Vec::from_iter(just_before_top(pool, clues).map(|edge| edge.target.id));
    pool.which(|it| called.contains(&it.member.id) && it.member.value_type().eq_ignore_ascii_case("boolean"))
}

/// A call that has just returned may have made the bad value.
fn called_before_frame(pool: &Pool, clues: &Clues) -> Column {
    let mut column = vec![0.0f32; pool.candidates.len()];
    for (depth, (member, line)) in clues.frames.iter().enumerate() {
        let calls = pool.places.get(&member.id).into_iter().flat_map(|&place| pool.candidates[place].edges.iter());
        for call in calls.filter(|call| call.line <= *line) {
            if let Some(&place) = pool.places.get(&call.target.id) {
                column[place] = column[place].max(0.9f32.powi((line - call.line) as i32) * 0.8f32.powi(depth as i32));
            }
        }
    }
    column.iter().zip(by_depth(pool, clues, |_| 1.0)).map(|(value, on_trace)| value * (1.0 - on_trace)).collect()
}

pub fn place_on_trace<'s>(session: &'s Session, member: Member) -> Option<String> {
    let is_it = |frame: &&Frame| frame.member == Some(member.id);
    let failures = session.failures.iter().filter(|_| session.on_traces.contains(&member.id));
    let places = failures.filter_map(|failure| {
        let own = failure.frames().filter(|frame| frame.member.is_some() || frame.unindexed.is_some());
        let thrown = own.enumerate().find(|(_, frame)| is_it(frame));
        let on = |(depth, frame): (usize, &'s Frame)| match depth == 0 && !frame.is_inlined {
            true => (1, "at the top of the stack trace", frame),
            false => (1 + depth, "on the stack trace", frame),
        };
        let named = failure.named.iter().find(is_it).map(|frame| (0, "the message names it", frame));
        let among = |all: &'s [Thrown], words| {
            all.iter().flat_map(|it| &it.frames).find(is_it).map(|it| (usize::MAX, words, it))
        };
        named
            .or(thrown.map(on))
            .or_else(|| among(&failure.suppressed, "on a suppressed exception's trace"))
            .or_else(|| among(&failure.logged, "on a trace that the test printed"))
            .map(|place| (place, failure))
    });
    let ((_, place, frame), failure) = places.clone().min_by_key(|&((depth, ..), _)| depth)?;
    let line = if frame.line == 0 { String::new() } else { format!(" (line {})", frame.line) };
    // The reader may be looking at another failure's trace.
    let test = failure.method.as_ref().filter(|_| places.count() < session.failures.len());
    Some(format!("{place}{line}{}", test.map(|test| format!(" when {test} fails")).unwrap_or_default()))
}
