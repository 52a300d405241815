//! What the signals of one failure found, as facts that a reader can check.

use crate::index::Member;
use crate::languages::facts::simple_name;
use crate::ranking::candidates::{Bag, Candidate, Clues, Corpus, Pool, Reach};
use crate::words;

const MOST_WORDS: usize = 3;
const MOST_STEPS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
pub enum Topic {
    Name,
    Code,
    Class,
    Path,
    Trace,
}

#[derive(Clone, Copy)]
pub struct Fact {
    /// A suspect gets one reason on each.
    pub topic: Topic,
    /// `None` if there is nothing worth saying.
    pub words: fn(&Pool, &Clues, &Candidate) -> Option<String>,
}

const fn fact(topic: Topic, words: fn(&Pool, &Clues, &Candidate) -> Option<String>) -> Fact {
    Fact { topic, words }
}

pub const NAME_AND_TEST_NAME: Fact = fact(Topic::Name, |pool, clues, it| {
    let shared = shared(it.member.name(), &clues.queries.test_name, &pool.names)?;
    Some(format!("its name shares {shared} with that of the test {}", clues.test.name))
});

pub const CODE_AND_TEST_NAME: Fact = fact(Topic::Code, |pool, clues, it| {
    let beyond_name = clues.queries.test_name.without(&it.profile.name);
    let shared = shared(&code_of(it.member)?, &beyond_name, &pool.code)?;
    Some(format!("its code has {shared}, from the name of the test {}", clues.test.name))
});

pub const CODE_AND_TEST: Fact = fact(Topic::Code, |pool, clues, it| {
    let rare = clues.queries.peculiar.heaviest().without(&it.profile.name);
    let shared = shared(&code_of(it.member)?, &rare, &pool.code)?;
    Some(format!("its code shares {shared} with {}", clues.test.method?.label()))
});

pub const CODE_AND_MESSAGE: Fact = fact(Topic::Code, |pool, clues, it| {
    let shared = shared(&code_of(it.member)?, &clues.queries.message, &pool.code)?;
    Some(format!("its code shares {shared} with the failure's message"))
});

pub const CLASS_AND_TEST_NAME: Fact = fact(Topic::Class, |pool, clues, it| {
    let shared = shared(it.member.home_name(), &clues.queries.test_name, &pool.class_names)?;
    Some(format!("its class's name shares {shared} with that of the test {}", clues.test.name))
});

pub const CLASS_AND_TEST_CLASS: Fact = fact(Topic::Class, |pool, clues, it| {
    let class = clues.failure.class.as_deref().map(simple_name).or(clues.test.method.map(Member::home_name))?;
    if it.member.enclosing().any(|own| own.familiar_name() == clues.test.subject) {
        return Some(format!("{class} is named after its class"));
    }
    let shared = shared(it.member.home_name(), &clues.queries.subject, &pool.class_names)?;
    Some(format!("its class's name shares {shared} with {class}"))
});

pub const CALLED_FROM_SUBJECT: Fact = fact(Topic::Class, |pool, clues, it| {
    let mut callers = it.callers.iter().map(|&caller| pool.candidates[caller].member);
    let caller = callers.find(|caller| caller.home_name() == clues.test.subject)?;
    let words = format!("{}, of the class under test, may call it", caller.label());
    (it.member.home_name() != clues.test.subject).then_some(words)
});

pub const PATH_FROM_TEST: Fact = fact(Topic::Path, |pool, clues, it| {
    [&clues.from_statement, &clues.from_slice].iter().find_map(|from| path(pool, clues, it, from))
});

pub const CRASHED: Fact = fact(Topic::Trace, |_, _, _| Some("it crashed, and not by throwing on purpose".into()));

pub const CALLED_BEFORE_FRAME: Fact = fact(Topic::Trace, |pool, clues, it| {
    clues.frames.iter().find_map(|&(frame, line)| {
        let calls = pool.candidates[*pool.places.get(&frame.id)?].edges.iter();
        let call = calls.filter(|call| call.target.id == it.member.id && call.line <= line).max_by_key(|it| it.line)?;
        let (caller, calls) = (frame.label(), if call.rivals > 1 { "may call" } else { "calls" });
        Some(format!("{caller} {calls} it on line {}, and is on the stack trace at line {line}", call.line))
    })
});

fn code_of(member: Member) -> Option<String> {
    Some(member.file.source().ok()?.slice(&member.decl.extent.bytes).into())
}

/// The words of a text that the bag has too, quoted, the rarest in the corpus first.
fn shared(text: &str, bag: &Bag, corpus: &Corpus) -> Option<String> {
    let stem = |word| Some((Bag::stem_of(word).filter(|&stem| bag.has(stem))?, word));
    let mut found = Vec::from_iter(words::split(text).filter_map(stem));
    found.retain(|(_, word)| words::is_telling(word));
    found.sort_by_key(|&(stem, _)| (corpus.having(stem), stem));
    found.dedup_by_key(|&mut (stem, _)| stem);
    let quoted = Vec::from_iter(found.iter().take(MOST_WORDS).map(|(_, word)| format!("\"{}\"", word.to_lowercase())));
    let (last, others) = quoted.split_last()?;
    Some(if others.is_empty() { last.clone() } else { format!("{} and {last}", others.join(", ")) })
}

/// Calls are resolved from the source, so only a single direct one is certain. Only a trace tells which line failed.
fn path(pool: &Pool, clues: &Clues, candidate: &Candidate, from: &Reach) -> Option<String> {
    let (line, through) = from.path_to(candidate.member.id)?;
    let has_failed = clues.test.is_line_known && clues.test.steps.first().is_some_and(|it| it.lines.contains(&line));
    let test = clues.test.method?.label();
    let start = if has_failed {
        format!("the failing statement of {test} (line {line})")
    } else {
        format!("line {line} of {test}")
    };
    let mut steps = Vec::from_iter(through.iter().map(|&id| pool.session.snapshot.member(id).label()));
    steps.dedup();
    if steps.len() > MOST_STEPS {
        steps.splice(1..=steps.len() - MOST_STEPS, ["…".into()]);
    }
    Some(match from.distance(candidate.member.id)? {
        _ if !steps.is_empty() => format!("{start} may lead to it through {}", steps.join(" → ")),
        ..=1.0 => format!("{start} calls it"),
        _ => format!("{start} may call it"),
    })
}
