//! What one failure says: the values that it compares, the names that it mentions, and what its test asked for.

use std::collections::BTreeSet;

use autofl::text::first_chars;
use rustc_hash::FxHashSet;

use super::terms::{Terms, folded, names_in};
use crate::error::Result;
use crate::frameworks::assertions::comparison;
use crate::frameworks::spring::{self, CONCERNS, Concern};
use crate::graph::Graph;
use crate::languages::facts::Wording;
use crate::ranking::candidates::{FailingTest, frames_of};
use crate::session::{Failure, Session};

/// Past this, a message is a dump of data.
const TELLING_CHARS: usize = 1500;
/// A compared value longer than this is a whole page or object, whose names say nothing.
const SHORT_VALUE: usize = 300;
const TELLING_FRAMES: usize = 60;

pub struct Symptoms<'a> {
    pub failure: &'a Failure,
    pub test: FailingTest<'a>,
    /// The test's file, or else that of the top frame.
    pub path: &'a str,
    /// Root cause first, without dumps.
    pub messages: Vec<&'a str>,
    /// What the expected value has and the actual one lacks.
    pub expected: Terms,
    /// The other way round.
    pub actual: Terms,
    pub said: Terms,
    /// The keys, names and paths in the messages, folded.
    pub named: FxHashSet<String>,
    /// The literals and constants in the statements that led to the failure, and the test's parameters.
    pub asked: Terms,
    /// The test's name, the start of the message, the failing statement and the test's subject, each with a weight.
    pub gist: [(String, f32); 4],
    /// Classes outside the repository that threw, were on the trace, or are named.
    pub foreign: BTreeSet<String>,
    pub concerns: Vec<&'static Concern>,
}

impl<'a> Symptoms<'a> {
    pub fn of(session: &'a Session, failure: &'a Failure, graph: &mut Graph<'a>) -> Result<Self> {
        let snapshot = &*session.snapshot;
        let mut in_tests = frames_of(snapshot, failure);
        in_tests.retain(|(member, _)| member.file.is_test());
        let mut test = FailingTest::of(snapshot, failure, &in_tests, graph)?;
        if spring::is_dump(&failure.outermost().message) {
            (test.name, test.steps, test.edges, test.supporting_edges) = Default::default();
        }
        let thrown = || failure.thrown.iter().rev().chain(failure.logged.iter().rev().take(4));
        let messages: Vec<_> = thrown().map(|it| it.message.as_str()).filter(|it| !spring::is_dump(it)).collect();

        let compared = messages.first().and_then(|message| comparison(message));
        // JUnit 4 puts brackets around the part that differs, even inside a word.
        let terms = |value: &str| Terms::of([value.replace(['[', ']'], "")]);
        let [expected, actual] = compared.as_ref().map(|it| [it.expected, it.actual].map(terms)).unwrap_or_default();
        let mut heads: Vec<_> = messages.iter().map(|message| first_chars(message, TELLING_CHARS)).collect();
        if let Some(long) = compared.filter(|it| it.actual.len() > SHORT_VALUE) {
            heads.splice(..1, [long.lead, first_chars(long.expected, SHORT_VALUE)]);
        }

        let mut asked = vec![failure.reported_as.clone()];
        for (step, method) in test.steps.iter().filter(|step| step.feeds_failure).zip(test.method.iter().cycle()) {
            let Wording { names, texts, numbers, .. } = method.file.language().wording(&step.text);
            let constants = names.into_iter().filter(|name| !name.contains(char::is_lowercase));
            asked.extend(constants.chain(numbers).map(String::from).chain(texts));
        }
        let failing = test.steps.first().map_or("", |step| &step.text);
        let types = thrown().map(|thrown| thrown.exception.as_str());
        let whole = Vec::from_iter(types.clone().chain(heads.iter().copied())).join("\n");
        let frames = failure.root_cause().frames.iter().take_while(|frame| frame.file.is_none()).take(TELLING_FRAMES);
        let qualified = heads.iter().flat_map(|head| names_in(head)).map(|name| name.replace('/', "."));
        let foreign = frames.map(|frame| frame.class.clone()).chain(types.map(String::from)).chain(qualified);
        let top = failure.top_frame().and_then(|frame| frame.file).map(|file| snapshot.file(file));
        Ok(Self {
            path: test
                .method
                .map(|it| it.file)
                .or(test.classes.first().map(|it| it.file))
                .or(top)
                .map_or("", |it| it.path()),
            said: Terms::of(&heads),
            named: heads.iter().flat_map(|head| names_in(head)).flat_map(with_file_name).map(folded).collect(),
            asked: Terms::of(asked),
            gist: [
                (test.name, 1.0),
                (heads.first().map_or("", |head| first_chars(head, 200)), 1.0),
                (failing, 0.6),
                (test.subject, 0.4),
            ]
            .map(|(text, weight)| (text.to_owned(), weight)),
            foreign: foreign.filter(|name| name.matches('.').count() > 1).collect(),
            concerns: CONCERNS.iter().filter(|concern| concern.failure.is_match(&whole)).collect(),
            expected: expected.without(&actual),
            actual: actual.without(&expected),
            failure,
            test,
            messages,
        })
    }

    /// How much of a line the failure speaks of.
    pub fn interest_in(&self, line: &str) -> usize {
        let weight = |term: &str| {
            3 * usize::from(self.actual.has(term)) + usize::from(self.said.has(term) || self.asked.has(term))
        };
        Terms::of([line]).iter().filter(|term| !super::terms::is_common(term)).map(weight).sum()
    }
}

fn with_file_name(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.rsplit_once('/').map(|(_, file)| file))
}
