//! What the exception and its message give away.

use rustc_hash::FxHashMap;

use super::{Column, Signal, relative};
use crate::java::simple_name;
use crate::ranking::evidence::{Clues, Pool, Profile};

pub const SIGNALS: &[Signal] = &[
    Signal::per_failure("code_like_message", |pool, clues| relative(pool.code.scores(&clues.words.message)))
        .says(0.7, "its code shares words with the failure's message"),
    Signal::per_failure("name_like_message", |pool, clues| relative(pool.names.scores(&clues.words.message))),
    Signal::per_failure("writes_message", writes_message).says(0.5, "it holds text of the failure's message"),
    Signal::per_failure("near_message_writer", near_message_writer)
        .says(0.5, "it works beside the code that wrote the message"),
    Signal::per_failure("shares_constant", shares_constant).says(0.4, "it uses a constant that the failing test names"),
    Signal::per_failure("throws_named_exception", throws_named_exception)
        .says(0.5, "it throws an exception that the failure names"),
];

/// Its own strings or its constants' are in the message, or in a string of the test. The rarer the text, the more.
fn writes_message(pool: &Pool, clues: &Clues) -> Column {
    let expected = clues.statements.iter().filter(|statement| statement.distance == 0).take(4);
    let text = expected.fold(clues.message.clone(), |text, statement| text + &statement.text);
    let matches = |profile: &Profile| profile.phrases.iter().any(|phrase| text.contains(&**phrase));
    let found = pool.which(|candidate| {
        matches(&candidate.profile) || candidate.constants.iter().any(|(_, constant)| matches(constant))
    });
    let count: f32 = found.iter().sum();
    found.into_iter().map(|value| value / count.max(1.0).sqrt()).collect()
}

/// The method that reports a problem is often called by, or calls, the one that wrongly found it.
fn near_message_writer(pool: &Pool, clues: &Clues) -> Column {
    let writers: Column =
        writes_message(pool, clues).iter().zip(shares_constant(pool, clues)).map(|(a, b)| a.max(b)).collect();
    pool.each(|candidate| {
        candidate.callers.iter().chain(&candidate.callees).map(|&other| writers[other]).fold(0.0, f32::max)
    })
}

fn shares_constant(pool: &Pool, clues: &Clues) -> Column {
    let named = clues.test_edges.iter().filter(|edge| !edge.is_call());
    let mut users: FxHashMap<_, f32> = named.map(|edge| (edge.target.id, 0.0)).collect();
    for (constant, _) in pool.candidates.iter().flat_map(|candidate| &candidate.constants) {
        users.entry(*constant).and_modify(|count| *count += 1.0);
    }
    pool.each(|candidate| {
        let counts = candidate.constants.iter().filter_map(|(constant, _)| users.get(constant));
        counts.map(|count| count.sqrt().recip()).fold(0.0, f32::max)
    })
}

/// The exception that was thrown, or one that the test expected in vain.
fn throws_named_exception(pool: &Pool, clues: &Clues) -> Column {
    let is_named = |exception: &str| {
        clues.failure.thrown.iter().any(|thrown| simple_name(&thrown.exception) == exception)
            || clues.message.contains(exception)
            || clues.statements.first().is_some_and(|failing| failing.text.contains(exception))
    };
    pool.which(|candidate| candidate.profile.throws.iter().any(|exception| is_named(exception)))
}
