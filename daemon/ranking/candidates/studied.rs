//! Chooses the failures to study, by what they share, however many there are.

use std::cmp::Reverse;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::index::MemberId;
use crate::session::{Failure, Session};

/// Each costs a pass over the candidates.
const MOST_STUDIED: usize = 40;
/// The other places go to the largest kinds, for a second look.
const MOST_KINDS: usize = 32;

/// Places among the session's failures. The first speaks for all.
pub type Alike = Vec<usize>;

pub struct Selection {
    /// In the order of the failures.
    pub studied: Vec<Alike>,
    /// The kinds that are too small to be studied.
    pub others: Vec<Alike>,
}

/// What failures can be seen to share without ranking them.
#[derive(PartialEq, Eq, Hash)]
enum Kind<'a> {
    Crash(MemberId),
    /// A library's exception, with its message less the digits.
    Refusal(&'a str, String),
    Class(Option<&'a str>),
}

impl<'a> Kind<'a> {
    fn of(session: &Session, failure: &'a Failure) -> Self {
        let cause = failure.root_cause();
        let is_assertion = ["Assert", "Comparison"].iter().any(|it| cause.exception.contains(it));
        let words = cause.message.lines().next().unwrap_or("").replace(|it: char| it.is_ascii_digit(), "");
        match session.crash_site(failure) {
            Some((member, _)) => Self::Crash(member),
            None if !is_assertion && !words.is_empty() => Self::Refusal(&cause.exception, words),
            None => Self::Class(failure.class.as_deref()),
        }
    }
}

impl Selection {
    pub fn of(session: &Session) -> Self {
        let original = |index: usize| &session.failures[session.failures[index].echo_of.unwrap_or(index)];
        let mut places = Vec::from_iter(0..session.failures.len());
        places.sort_by_key(|&index| session.failures[index].echo_of.is_some());
        let distinct = gathered(places, |&index| {
            let failure = original(index);
            (&failure.class, &failure.method, failure.top_frame().map(|frame| (frame.member, frame.line)))
        });
        let mut selection = Self { studied: distinct, others: Vec::new() };
        if selection.studied.len() > MOST_STUDIED {
            selection = Self::among(gathered(selection.studied, |alike| Kind::of(session, original(alike[0]))));
        }
        selection.studied.sort_by_key(|alike| alike[0]);
        selection
    }

    fn among(mut kinds: Vec<Vec<Alike>>) -> Self {
        let size = |kind: &[Alike]| kind.iter().map(Vec::len).sum::<usize>();
        kinds.sort_by_cached_key(|kind| Reverse(size(kind)));
        let others = kinds.split_off(MOST_KINDS.min(kinds.len())).into_iter().map(|kind| kind.concat()).collect();
        let (sizes, mut seats) = (Vec::from_iter(kinds.iter().map(|kind| size(kind))), vec![1; kinds.len()]);
        for _ in kinds.len()..MOST_STUDIED {
            let open = (0..kinds.len()).filter(|&kind| seats[kind] < kinds[kind].len());
            if let Some(kind) = open.min_by_key(|&kind| Reverse(sizes[kind] / (seats[kind] + 1))) {
                seats[kind] += 1;
            }
        }
        let dealt = kinds.iter().zip(seats).flat_map(|(kind, seats)| kind.chunks(kind.len().div_ceil(seats)));
        Self { studied: dealt.map(<[_]>::concat).collect(), others }
    }
}

/// In the order in which each key first occurs.
pub fn gathered<T, K: Eq + Hash>(items: Vec<T>, key: impl Fn(&T) -> K) -> Vec<Vec<T>> {
    let (mut places, mut lists) = (FxHashMap::default(), Vec::<Vec<T>>::new());
    for item in items {
        let at = *places.entry(key(&item)).or_insert(lists.len());
        lists.resize_with(lists.len().max(at + 1), Vec::new);
        lists[at].push(item);
    }
    lists
}
