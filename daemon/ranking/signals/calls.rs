//! How the failing test gets to a method.

use super::{Column, Signal};
use crate::ranking::evidence::{Clues, Pool, Reach, Statement};

pub const SIGNALS: &[Signal] = &[
    Signal::per_failure("near_statement", |pool, clues| pool.nearness(&clues.from_statement))
        .says(0.4, "the failing statement leads to it"),
    Signal::per_failure("reached_by_statement", |pool, clues| pool.reached(&clues.from_statement))
        .says(0.5, "the failing statement leads to it"),
    Signal::per_failure("near_slice", |pool, clues| pool.nearness(&clues.from_slice))
        .says(0.4, "it helps to make the values that the failing statement checks"),
    Signal::per_failure("reached_by_slice", |pool, clues| pool.reached(&clues.from_slice)),
    Signal::per_failure("near_test", |pool, clues| pool.nearness(&clues.from_test)),
    Signal::per_failure("reached_by_test", |pool, clues| pool.reached(&clues.from_test)),
    Signal::per_failure("called_by_statement", |pool, clues| {
        called_by(pool, clues, |statement| statement.distance == 0)
    })
    .says(0.5, "the failing statement calls it"),
    Signal::per_failure("called_by_passed_assertion", |pool, clues| {
        called_by(pool, clues, |statement| statement.is_assertion && statement.distance > 0)
    }),
    Signal::per_failure("class_used_by_test", class_used_by_test),
    Signal::once("callers", |pool| pool.each(|candidate| (candidate.callers.len() as f32).ln_1p())),
    Signal::once("callees", |pool| pool.each(|candidate| (candidate.callees.len() as f32).ln_1p())),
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

fn called_by(pool: &Pool, clues: &Clues, is_wanted: fn(&Statement) -> bool) -> Column {
    let mut column = vec![0.0; pool.candidates.len()];
    for edge in &clues.test_edges {
        let in_wanted =
            clues.statements.iter().any(|statement| is_wanted(statement) && statement.lines.contains(&edge.line));
        if let Some(&place) = pool.places.get(&edge.target.id).filter(|_| in_wanted) {
            column[place] = (edge.rivals as f32).sqrt().recip();
        }
    }
    column
}

/// The test or its set-up calls into the method's class, or makes an object of it.
fn class_used_by_test(pool: &Pool, clues: &Clues) -> Column {
    let is_direct = |calls: f32| calls < 1.7;
    pool.best_in_class(&pool.which(|candidate| clues.from_test.distance(candidate.member.id).is_some_and(is_direct)))
}
