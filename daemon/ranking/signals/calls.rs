//! How the failing test gets to a method.

use super::facts::PATH_FROM_TEST;
use super::{Column, Signal, compressed};
use crate::ranking::candidates::{Clues, Pool, Reach, Step};

pub const SIGNALS: &[Signal] = &[
    Signal::per_failure("calls.near_statement", |pool, clues| pool.nearness(&clues.from_statement))
        .says(0.4, PATH_FROM_TEST),
    Signal::per_failure("calls.reached_by_statement", |pool, clues| pool.reached(&clues.from_statement))
        .says(0.5, PATH_FROM_TEST),
    Signal::per_failure("calls.near_slice", |pool, clues| pool.nearness(&clues.from_slice)).says(0.4, PATH_FROM_TEST),
    Signal::per_failure("calls.reached_by_slice", |pool, clues| pool.reached(&clues.from_slice)),
    Signal::per_failure("calls.near_test", |pool, clues| pool.nearness(&clues.from_test)),
    Signal::per_failure("calls.reached_by_test", |pool, clues| pool.reached(&clues.from_test)),
    Signal::per_failure("calls.called_by_statement", |pool, clues| {
        called_by(pool, clues, |statement| statement.distance == 0)
    })
    .says(0.5, PATH_FROM_TEST),
    Signal::per_failure("calls.passed_earlier", passed_earlier),
    Signal::per_failure("calls.flow", flow).says(0.3, PATH_FROM_TEST),
    Signal::per_failure("calls.peculiar", peculiar).says(0.5, PATH_FROM_TEST),
    Signal::per_failure("calls.behind_peculiar", |pool, clues| compressed(pool.settled(peculiar(pool, clues))))
        .says(0.3, PATH_FROM_TEST),
];

impl Pool<'_> {
    /// 1 at the start, and 0.7 times as much with each call.
    pub(super) fn nearness(&self, reach: &Reach) -> Column {
        self.each(|candidate| reach.distance(candidate.member.id).map_or(0.0, |calls| 0.7f32.powf(calls)))
    }

    /// Like `nearness`, but fading slowly.
    fn reached(&self, reach: &Reach) -> Column {
        self.each(|candidate| reach.distance(candidate.member.id).map_or(0.0, |calls| 0.93f32.powf(calls)))
    }
}

/// How often a random walk along calls, begun at the failure, passes through the method.
fn flow(pool: &Pool, clues: &Clues) -> Column {
    let is_start = |id| {
        clues.from_slice.distance(id).is_some_and(|calls| calls < 1.9) || clues.from_trace.distance(id) == Some(0.0)
    };
    let mut arriving = pool.which(|candidate| is_start(candidate.member.id));
    let mut visits = arriving.clone();
    for _ in 0..8 {
        let passed_on = |&caller: &usize| 0.8 * arriving[caller] / pool.candidates[caller].callees.len() as f32;
        arriving = pool.each(|candidate| candidate.callers.iter().map(passed_on).sum());
        visits.iter_mut().zip(&arriving).for_each(|(sum, more)| *sum += more);
    }
    compressed(visits)
}

fn called_by(pool: &Pool, clues: &Clues, is_wanted: fn(&Step) -> bool) -> Column {
    let mut column = vec![0.0; pool.candidates.len()];
    for edge in clues.test.edges_in(is_wanted) {
        if let Some(&place) = pool.places.get(&edge.target.id) {
            column[place] = (edge.rivals as f32).sqrt().recip();
        }
    }
    column
}

/// Negative: an earlier assertion called it and held.
fn passed_earlier(pool: &Pool, clues: &Clues) -> Column {
    let called = called_by(pool, clues, |statement| statement.is_assertion && statement.distance > 0);
    called.into_iter().map(|value| -value).collect()
}

/// This test calls it, and few others of its file do.
fn peculiar(pool: &Pool, clues: &Clues) -> Column {
    let called = pool.candidates.iter().zip(called_by(pool, clues, |statement| statement.feeds_failure));
    let others = |id| clues.called_by_neighbours.get(&id).copied().unwrap_or(0) as f32;
    called.map(|(candidate, called)| called / (1.0 + others(candidate.member.id)).sqrt()).collect()
}
