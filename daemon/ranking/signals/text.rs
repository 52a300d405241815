//! Words that a method shares with the failing test.

use super::{Column, Signal, by_rank, relative};
use crate::java::simple_name;
use crate::ranking::evidence::{Clues, Pool};

pub const SIGNALS: &[Signal] = &[
    Signal::per_failure("code_like_test", |pool, clues| relative(pool.code.scores(&clues.words.scenario)))
        .says(0.7, "its code shares words with the failing test"),
    Signal::per_failure("code_like_failure", code_like_failure)
        .says(0.7, "its code shares words with the failing test"),
    Signal::per_failure("text_rank", |pool, clues| by_rank(&all_text(pool, clues)))
        .says(-1.2, "its code shares words with the failing test"),
    Signal::per_failure("name_like_failure", |pool, clues| relative(pool.names.scores(&clues.words.near_failure)))
        .says(0.6, "its name shares words with the failing statement"),
    Signal::per_failure("javadoc_like_failure", |pool, clues| relative(pool.javadoc.scores(&clues.words.near_failure)))
        .says(0.7, "its Javadoc shares words with the failing test"),
    Signal::per_failure("name_like_test_name", name_like_test_name)
        .says(0.5, "its name shares words with the test's name"),
    Signal::per_failure("name_in_test_name", name_in_test_name).says(1.0, "the failing test is named after it"),
    Signal::per_failure("code_like_test_name", |pool, clues| relative(pool.code.scores(&clues.words.test_name)))
        .says(0.7, "its code shares words with the test's name"),
    Signal::per_failure("javadoc_like_test_name", |pool, clues| relative(pool.javadoc.scores(&clues.words.test_name))),
    Signal::per_failure("class_like_test_name", |pool, clues| {
        relative(pool.class_names.scores(&clues.words.test_name))
    })
    .says(0.7, "its class's name shares words with the test's name"),
    Signal::per_failure("class_like_test", |pool, clues| relative(pool.class_names.scores(&clues.words.scenario))),
    Signal::per_failure("class_like_subject", |pool, clues| relative(pool.class_names.scores(&clues.words.subject)))
        .says(0.7, "its class is named like the test class"),
    Signal::per_failure("name_like_subject", |pool, clues| relative(pool.names.scores(&clues.words.subject))),
    Signal::per_failure("class_under_test", class_under_test).says(0.5, "it is in the class under test"),
    Signal::per_failure("same_package", same_package),
    Signal::per_failure("caller_like_failure", |pool, clues| pool.from_callers(&relative(all_text(pool, clues))))
        .says(0.5, "its caller shares words with the failing test"),
    Signal::per_failure("caller_like_test_name", |pool, clues| pool.from_callers(&name_like_test_name(pool, clues)))
        .says(0.5, "its caller is named like the test"),
    Signal::per_failure("classmate_like_failure", |pool, clues| pool.best_in_class(&relative(all_text(pool, clues)))),
];

fn code_like_failure(pool: &Pool, clues: &Clues) -> Column {
    relative(pool.code.scores(&clues.words.near_failure))
}

fn all_text(pool: &Pool, clues: &Clues) -> Column {
    let words = &clues.words;
    let mut sum = vec![0.0; pool.candidates.len()];
    for query in [&words.near_failure, &words.test_name, &words.message] {
        for corpus in [&pool.code, &pool.names] {
            sum.iter_mut().zip(corpus.scores(query)).for_each(|(sum, score)| *sum += score);
        }
    }
    sum
}

fn name_like_test_name(pool: &Pool, clues: &Clues) -> Column {
    relative(pool.names.scores(&clues.words.test_name))
}

fn name_in_test_name(pool: &Pool, clues: &Clues) -> Column {
    pool.which(|candidate| candidate.profile.name.share_in(&clues.words.test_name) >= 1.0)
}

fn class_under_test(pool: &Pool, clues: &Clues) -> Column {
    pool.which(|candidate| {
        candidate.member.owner().outwards().any(|class| !class.name().is_empty() && class.name() == clues.subject)
    })
}

fn same_package(pool: &Pool, clues: &Clues) -> Column {
    let of_class = clues
        .failure
        .class
        .as_deref()
        .map(|class| class[..class.len() - simple_name(class).len()].trim_end_matches('.'));
    let package = of_class.or(clues.test.map(|test| test.file.package()));
    pool.which(|candidate| Some(candidate.member.file.package()) == package)
}
