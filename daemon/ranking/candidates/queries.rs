//! The words of a failure, to compare with those of each method.

use autofl::text::first_chars;

use super::bag::Bag;
use super::failing_test::FailingTest;
use super::profile::Profile;
use super::steps::Step;
use crate::error::Result;
use crate::index::Member;
use crate::session::Failure;
use crate::words::{self, with_quoted_keywords};

/// Past this, a message is a dump of data.
const LONGEST_MESSAGE: usize = 2000;
const MOST_CAUSES: usize = 4;
const MOST_NEIGHBOURS: usize = 300;
const MOST_SEARCHED_STATEMENTS: usize = 8;

pub struct Queries {
    pub test_name: Bag,
    pub subject: Bag,
    pub message: Bag,
    /// The test up to the failure, fading with the distance from it.
    pub near_failure: Bag,
    /// Those near the failure that few other tests of its file have.
    pub peculiar: Bag,
    /// Those in the strings near the failure.
    pub quoted: Bag,
    /// What to search the whole repository for.
    pub search_text: String,
}

impl Queries {
    pub fn of(failure: &Failure, test: &FailingTest) -> Result<Self> {
        let messages =
            failure.thrown.iter().rev().take(MOST_CAUSES).map(|thrown| first_chars(&thrown.message, LONGEST_MESSAGE));
        let message = messages.collect::<Vec<_>>().join("\n");
        let name_words = words::split(test.name).filter(|word| !word.eq_ignore_ascii_case("test"));
        let test_name = Bag::of_distinct(&name_words.map(str::to_uppercase).collect::<Vec<_>>().join(" "));

        let javadoc = test.method.map(Member::javadoc).transpose()?.flatten().unwrap_or_default();
        let texts = test.steps.iter().map(|statement| (with_quoted_keywords(&statement.text), nearness(statement)));
        let texts: Vec<_> = texts.chain([(javadoc, 1.0)]).collect();
        let near_failure = Bag::of_weighted(texts.iter().map(|(text, weight)| (text.as_str(), *weight)));
        let neighbours = test.neighbours().take(MOST_NEIGHBOURS).map(Profile::of).collect::<Result<Vec<_>>>()?;

        let quoted = Vec::from_iter(test.steps.iter().map(|step| (words::quoted(&step.text), nearness(step))));

        let feeding = test.steps.iter().filter(|statement| statement.feeds_failure).take(MOST_SEARCHED_STATEMENTS);
        let searched = [test.subject, test.name, message.lines().next().unwrap_or("")].into_iter();
        Ok(Self {
            quoted: Bag::of_weighted(quoted.iter().map(|(text, weight)| (text.as_str(), *weight))),
            subject: Bag::of_distinct(test.subject),
            message: Bag::of_distinct(&message),
            peculiar: near_failure.joined(&test_name).unlike(neighbours.iter().map(|other| &other.code)),
            search_text: Vec::from_iter(searched.chain(feeding.map(|statement| statement.text.as_str()))).join(" "),
            test_name,
            near_failure,
        })
    }
}

fn nearness(statement: &Step) -> f32 {
    let fading: f32 = if statement.feeds_failure { 0.9 } else { 0.5 };
    fading.powi(statement.distance as i32)
}
