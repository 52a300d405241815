//! Words that a method shares with the failing test.

use super::{Column, Signal, by_rank, relative};
use crate::languages::facts::simple_name;
use crate::ranking::candidates::{Clues, Pool};

const CLASS_LIKE_TEST: &str = "its class is named like the test class";
const NAME_LIKE_TEST: &str = "its name shares words with the test's name";

pub const SIGNALS: &[Signal] = &[
    Signal::per_failure("text.text_rank", |pool, clues| by_rank(&all_text(pool, clues)))
        .says(-1.2, "its code shares words with the failing test"),
    Signal::per_failure("text.name_like_test_name", name_like_test_name).says(0.5, NAME_LIKE_TEST),
    Signal::per_failure("text.name_in_test_name", name_in_test_name).says(1.0, NAME_LIKE_TEST),
    Signal::per_failure("text.code_like_test_name", |pool, clues| relative(pool.code.scores(&clues.queries.test_name)))
        .says(0.7, "its code shares words with the test's name"),
    Signal::per_failure("text.javadoc_like_test_name", |pool, clues| {
        relative(pool.javadoc.scores(&clues.queries.test_name))
    }),
    Signal::per_failure("text.class_like_test_name", |pool, clues| {
        relative(pool.class_names.scores(&clues.queries.test_name))
    })
    .says(0.7, "its class's name shares words with the test's name"),
    Signal::per_failure("text.class_like_subject", |pool, clues| {
        relative(pool.class_names.scores(&clues.queries.subject))
    })
    .says(0.7, CLASS_LIKE_TEST),
    Signal::per_failure("text.class_under_test", class_under_test).says(0.5, CLASS_LIKE_TEST),
    Signal::per_failure("text.ancestor_under_test", ancestor_under_test).says(0.5, "the class under test inherits it"),
    Signal::per_failure("text.code_like_peculiar", |pool, clues| relative(pool.code.scores(&clues.queries.peculiar)))
        .says(0.7, "its code shares words with the failing test"),
    Signal::per_failure("text.called_from_subject", |pool, clues| pool.best_of_callers(&class_under_test(pool, clues)))
        .says(0.5, "the class under test calls it"),
    Signal::per_failure("text.same_package", same_package),
    Signal::per_failure("text.caller_like_test_name", |pool, clues| {
        pool.best_of_callers(&name_like_test_name(pool, clues))
    })
    .says(0.5, "its caller is named like the test"),
    Signal::per_failure("text.classmate_like_failure", |pool, clues| {
        pool.best_in_class(&relative(all_text(pool, clues)))
    }),
];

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
    pool.which(|candidate| {
        candidate
            .member
            .enclosing()
            .any(|class| !class.name().is_empty() && class.familiar_name() == clues.test.subject)
    })
}

fn ancestor_under_test(pool: &Pool, clues: &Clues) -> Column {
    let subject = clues.test.method.and_then(|test| test.file.resolve_type(clues.test.subject));
    let ancestors: Vec<_> = subject.into_iter().flat_map(|class| class.ancestors()).map(|class| class.id).collect();
    pool.which(|candidate| candidate.member.owner().is_some_and(|class| ancestors.contains(&class.id)))
}

fn same_package(pool: &Pool, clues: &Clues) -> Column {
    let of_class = clues
        .failure
        .class
        .as_deref()
        .map(|class| class[..class.len() - simple_name(class).len()].trim_end_matches('.'));
    let package = of_class.or(clues.test.method.map(|test| test.file.package()));
    pool.which(|candidate| Some(candidate.member.file.package()) == package)
}
