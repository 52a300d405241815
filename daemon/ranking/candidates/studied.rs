//! Chooses the failures to study.

use rustc_hash::FxHashSet;

use crate::session::{Failure, Session};

/// Each costs a pass over the candidates. The others join the studied failure that they most resemble.
const MOST_STUDIED: usize = 40;

/// The failures to study: one of each test and place of failure, and of each kind before a second of any.
pub fn representatives(session: &Session) -> Vec<usize> {
    let (mut seen, mut kinds) = (FxHashSet::default(), FxHashSet::default());
    let failures = session.failures.iter().enumerate().filter(|(_, failure)| failure.echo_of.is_none());
    let place_of = |failure: &Failure| failure.top_frame().map(|frame| (frame.member, frame.line));
    let distinct = failures.filter(|(_, failure)| seen.insert((&failure.class, &failure.method, place_of(failure))));
    let kind = |failure: &'_ Failure| {
        (session.crash_site(failure), session.crash_site(failure).is_none().then(|| failure.class.clone()))
    };
    let (mut chosen, repeats): (Vec<_>, Vec<_>) = distinct.partition(|(_, failure)| kinds.insert(kind(failure)));
    chosen.extend(repeats);
    let mut chosen: Vec<_> = chosen.into_iter().take(MOST_STUDIED).map(|(index, _)| index).collect();
    chosen.sort_unstable();
    chosen
}
