//! Words that a method shares with the failing test.

use super::facts::{
    CALLED_FROM_SUBJECT, CLASS_AND_TEST_CLASS, CLASS_AND_TEST_NAME, CODE_AND_MESSAGE, CODE_AND_TEST,
    CODE_AND_TEST_NAME, NAME_AND_TEST_NAME,
};
use super::{Column, Signal, by_rank, compressed, relative};
use crate::index::Type;
use crate::languages::facts::package_of;
use crate::ranking::candidates::{Clues, Pool};

pub const SIGNALS: &[Signal] = &[
    Signal::per_failure("text.text_rank", |pool, clues| by_rank(&all_text(pool, clues))).says(-1.2, CODE_AND_TEST),
    Signal::per_failure("text.name_like_test_name", name_like_test_name).says(0.5, NAME_AND_TEST_NAME),
    Signal::per_failure("text.name_in_test_name", name_in_test_name).says(1.0, NAME_AND_TEST_NAME),
    Signal::per_failure("text.code_like_test_name", |pool, clues| relative(pool.code.scores(&clues.queries.test_name)))
        .says(0.7, CODE_AND_TEST_NAME),
    Signal::per_failure("text.javadoc_like_test_name", |pool, clues| {
        relative(pool.javadoc.scores(&clues.queries.test_name))
    }),
    Signal::per_failure("text.class_like_test_name", |pool, clues| {
        relative(pool.class_names.scores(&clues.queries.test_name))
    })
    .says(0.7, CLASS_AND_TEST_NAME),
    Signal::per_failure("text.class_like_subject", |pool, clues| {
        relative(pool.class_names.scores(&clues.queries.subject))
    })
    .says(0.7, CLASS_AND_TEST_CLASS),
    Signal::per_failure("text.class_under_test", class_under_test).says(0.5, CLASS_AND_TEST_CLASS),
    Signal::per_failure("text.ancestor_under_test", ancestor_under_test),
    Signal::per_failure("text.code_like_peculiar", |pool, clues| relative(pool.code.scores(&clues.queries.peculiar)))
        .says(0.7, CODE_AND_TEST),
    Signal::per_failure("text.called_from_subject", |pool, clues| pool.best_of_callers(&class_under_test(pool, clues)))
        .says(0.5, CALLED_FROM_SUBJECT),
    Signal::per_failure("text.same_package", same_package),
    Signal::per_failure("text.caller_like_test_name", |pool, clues| {
        pool.best_of_callers(&name_like_test_name(pool, clues))
    }),
    Signal::per_failure("text.classmate_like_failure", |pool, clues| {
        pool.best_in_class(&relative(all_text(pool, clues)))
    }),
    Signal::per_failure("text.behind_namesake", behind_namesake),
    Signal::per_failure("text.subject_with_no_trace", |pool, clues| {
        if clues.frames.is_empty() { class_under_test(pool, clues) } else { pool.each(|_| 0.0) }
    })
    .says(0.5, CLASS_AND_TEST_CLASS),
    Signal::per_failure("text.code_like_message", |pool, clues| relative(pool.code.scores(&clues.queries.message)))
        .says(0.7, CODE_AND_MESSAGE),
    Signal::per_failure("text.quoted_like_message", |pool, clues| strength(pool.quoted.scores(&clues.queries.message)))
        .says(0.5, CODE_AND_MESSAGE),
    Signal::per_failure("text.quoted_like_quoted", |pool, clues| strength(pool.quoted.scores(&clues.queries.quoted)))
        .says(0.5, CODE_AND_TEST),
    Signal::per_failure("text.class_like_quoted", |pool, clues| {
        strength(pool.class_names.scores(&clues.queries.quoted))
    }),
    Signal::per_failure("text.name_like_peculiar", |pool, clues| relative(pool.names.scores(&clues.queries.peculiar))),
    Signal::per_failure("text.class_like_peculiar", |pool, clues| {
        relative(pool.class_names.scores(&clues.queries.peculiar))
    }),
    Signal::per_failure("text.strength_of_name", |pool, clues| strength(pool.names.scores(&clues.queries.test_name)))
        .says(0.5, NAME_AND_TEST_NAME),
    Signal::per_failure("text.strength_of_code", |pool, clues| strength(pool.code.scores(&clues.queries.peculiar)))
        .says(0.5, CODE_AND_TEST),
];

/// Unlike `relative`, it stays low where even the best match is poor.
fn strength(scores: Column) -> Column {
    scores.into_iter().map(|score| (score / 5.0).ln_1p()).collect()
}

/// Where the methods that the test is named after get their work done.
fn behind_namesake(pool: &Pool, clues: &Clues) -> Column {
    let in_subject = pool.class_names.scores(&clues.queries.subject);
    let named = name_like_test_name(pool, clues).into_iter().zip(relative(in_subject));
    compressed(pool.settled(relative(named.map(|(name, class)| (name * (0.1 + class)).powi(3)).collect())))
}

fn all_text(pool: &Pool, clues: &Clues) -> Column {
    let words = &clues.queries;
    let mut sum = vec![0.0; pool.candidates.len()];
    for query in [&words.near_failure, &words.test_name, &words.message] {
        for corpus in [&pool.code, &pool.names] {
            sum.iter_mut().zip(corpus.scores(query)).for_each(|(sum, score)| *sum += score);
        }
    }
    sum
}

fn name_like_test_name(pool: &Pool, clues: &Clues) -> Column {
    relative(pool.names.scores(&clues.queries.test_name))
}

fn name_in_test_name(pool: &Pool, clues: &Clues) -> Column {
    pool.which(|candidate| candidate.profile.name.share_in(&clues.queries.test_name) >= 1.0)
}

fn class_under_test(pool: &Pool, clues: &Clues) -> Column {
    let is_subject = |class: Type| !class.name().is_empty() && class.familiar_name() == clues.test.subject;
    pool.which(|candidate| candidate.member.enclosing().any(is_subject))
}

fn ancestor_under_test(pool: &Pool, clues: &Clues) -> Column {
    let subject = clues.test.method.and_then(|test| test.file.resolve_type(clues.test.subject));
    let ancestors: Vec<_> = subject.into_iter().flat_map(|class| class.ancestors()).map(|class| class.id).collect();
    pool.which(|candidate| candidate.member.owner().is_some_and(|class| ancestors.contains(&class.id)))
}

fn same_package(pool: &Pool, clues: &Clues) -> Column {
    let of_class = clues.failure.class.as_deref().map(package_of);
    let package = of_class.or(clues.test.method.map(|test| test.file.package()));
    pool.which(|candidate| Some(candidate.member.file.package()) == package)
}
