//! What one failure says: the values that it compares, the names that it mentions, and what its test asked for.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use autofl::text::{first_chars, pattern};
use regex::Regex;
use rustc_hash::{FxHashMap, FxHashSet};

use super::terms::{Terms, folded, names_in, spellings};
use crate::error::Result;
use crate::frameworks::assertions::{Comparison, comparison};
use crate::frameworks::spring::{self, CONCERNS, Concern};
use crate::graph::Graph;
use crate::languages::facts::Wording;
use crate::ranking::candidates::FailingTest;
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
    /// What a reason calls them.
    pub source: &'static str,
    spellings: FxHashMap<String, &'a str>,
    /// What the expected value has and the actual one lacks.
    pub expected: Terms,
    /// The other way round.
    pub actual: Terms,
    /// What the messages quote or spell like code, without a library's own prose.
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
        let test = FailingTest::of(snapshot, failure, graph)?;
        let thrown = || failure.thrown.iter().rev().chain(failure.logged.iter().rev().take(4));
        let messages: Vec<_> = thrown().map(|it| it.message.as_str()).filter(|it| !spring::is_dump(it)).collect();

        let compared = messages.first().and_then(|message| comparison(message)).map(narrowed);
        // JUnit 4 puts brackets around the part that differs, even inside a word.
        let terms = |value: &str| Terms::of([value.replace(['[', ']'], "")]);
        let [expected, actual] = compared.as_ref().map(|it| [it.expected, it.actual].map(terms)).unwrap_or_default();
        let mut heads: Vec<_> = messages.iter().map(|message| first_chars(message, TELLING_CHARS)).collect();
        if let Some(Comparison { lead, expected, actual }) = compared {
            let values = [expected, actual].map(|value| if value.len() > SHORT_VALUE { "" } else { value });
            heads.splice(..1, [lead, values[0], values[1]]);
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
        let file = test.method.map(|it| it.file).or(test.classes.first().map(|it| it.file)).or(top);
        let opening = heads.first().map_or("", |head| first_chars(head, 200));
        let gist = [(test.name, 1.0), (opening, 0.5), (failing, 0.6), (test.subject, 0.4)];
        Ok(Self {
            path: file.map_or("", |it| it.path()),
            source: if failure.logged.is_empty() { "the message" } else { "the message or the test's output" },
            spellings: heads.iter().rev().flat_map(|head| spellings(head)).collect(),
            said: Terms::of(heads.iter().flat_map(|head| data_in(head))),
            named: heads.iter().flat_map(|head| names_in(head)).flat_map(with_file_name).map(folded).collect(),
            asked: Terms::of(asked),
            gist: gist.map(|(text, weight)| (text.to_owned(), weight)),
            foreign: foreign.filter(|name| name.matches('.').count() > 1).collect(),
            concerns: CONCERNS.iter().filter(|concern| concern.failure.is_match(&whole)).collect(),
            expected: expected.without(&actual),
            actual: actual.without(&expected),
            failure,
            test,
            messages,
        })
    }

    /// A term as the messages write it, if they do.
    pub fn spelling<'t>(&'t self, term: &'t str) -> &'t str {
        self.spellings.get(term).unwrap_or(&term)
    }

    /// How much of a line the failure speaks of.
    pub fn interest_in(&self, line: &str) -> usize {
        let weight = |term: &str| {
            3 * usize::from(self.actual.has(term)) + usize::from(self.said.has(term) || self.asked.has(term))
        };
        Terms::of([line]).iter().filter(|term| !super::terms::is_common(term)).map(weight).sum()
    }
}

/// Of a page or a table in which one line was looked for, only the most alike line counts.
fn narrowed(compared: Comparison) -> Comparison {
    let wanted = Terms::of([compared.expected]);
    let likeness = |line: &&str| Terms::of([line]).iter().filter(|term| wanted.has(term)).count();
    let is_search = compared.expected.trim().lines().count() == 1 && compared.actual.trim().lines().count() > 1;
    let line = compared.actual.lines().rev().max_by_key(likeness).filter(|line| is_search && likeness(line) > 0);
    Comparison { actual: line.unwrap_or(compared.actual), ..compared }
}

fn data_in(message: &str) -> impl Iterator<Item = &str> {
    static DATA: LazyLock<Regex> =
        LazyLock::new(|| pattern(r#""[^"]*"|\B'[^']*'|<[^<>]*>|\[[^\]]*\]|\w+(?:[.\-/]\w+)+|\w+[A-Z\d_]\w*|\d+|@\w+"#));
    DATA.find_iter(message).map(|found| found.as_str())
}

fn with_file_name(name: &str) -> impl Iterator<Item = &str> {
    std::iter::once(name).chain(name.rsplit_once('/').map(|(_, file)| file))
}
