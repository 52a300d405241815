//! Finds the member or class that a loosely written name means.
//!
//! `answer`, `phrase`, `name` and `params` read text and know nothing of the index. `classes` and `members` look the
//! result up. A wrong match is worse than none, so every result carries a verdict.

mod answer;
mod choice;
mod classes;
mod compiled;
mod library;
mod members;
mod name;
mod name_fit;
mod namesakes;
mod param_fit;
mod params;
mod paths;
mod phrase;
mod spelling;

pub use answer::name_in_fields;
pub use choice::{Resolution, Verdict};
pub use paths::{files_meant, path_and_lines};

use phrase::Mention;

use crate::index::{Member, Snapshot, TypeId};
use crate::session::Session;

/// In bytes. Callers refuse a longer name or query.
pub const LONGEST_NAME: usize = 4096;
/// Later names in one answer are not read.
const MOST_NAMES: usize = 100;

#[derive(Clone, Copy)]
struct Finder<'a> {
    snapshot: &'a Snapshot,
    session: Option<&'a Session>,
}

type Found<'a> = Vec<(Member<'a>, choice::Flaws)>;

/// The member that the text's first name means. A class's name gives its methods.
pub fn resolve(snapshot: &Snapshot, session: Option<&Session>, text: &str) -> Resolution {
    let finder = Finder { snapshot, session };
    let Some(Mention { name, .. }) = answer::subject(text) else { return Resolution::none() };
    finder.member(&name).or_else(|| finder.methods_of_class(&name))
}

/// The class that the text's first name means, or that it names a member of.
pub fn resolve_class(snapshot: &Snapshot, session: Option<&Session>, text: &str) -> Resolution<TypeId> {
    let Some(Mention { name, .. }) = answer::subject(text) else { return Resolution::none() };
    classes::resolve(snapshot, session, &name.path).or_else(|| match name.looks_like_class() {
        true => Resolution::none(),
        false => classes::resolve(snapshot, session, name.qualifier()).at_most_likely(),
    })
}

/// Whether the text names a class of the repository, and no member or line of it.
pub fn is_class(snapshot: &Snapshot, text: &str) -> bool {
    let name = answer::subject(text).map(|mention| mention.name).filter(|name| name.line.is_none());
    let finder = Finder { snapshot, session: None };
    name.is_some_and(|name| finder.is_class(&name) && finder.member(&name).verdict == Verdict::None)
}

/// Splits a model's whole answer into the names that it accuses, each as written and as resolved.
/// Names in running text count only if no listed name resolves.
pub fn read_answer(session: &Session, answer: &str) -> Vec<(String, Resolution)> {
    let finder = Finder { snapshot: &session.snapshot, session: Some(session) };
    let read = |mentions: Vec<Mention>| {
        let mut names: Vec<(String, Resolution)> = Vec::new();
        for Mention { text, name, .. } in mentions.into_iter().take(MOST_NAMES) {
            if names.iter().all(|(known, _)| *known != text) {
                names.push((text, finder.member(&name)));
            }
        }
        names
    };
    let (listed, spoken_of) = answer::split(answer).into_iter().partition(|mention| mention.listed);
    let mut names = read(listed);
    if names.iter().all(|(_, resolution)| resolution.verdict == Verdict::None) {
        names.extend(read(spoken_of).into_iter().filter(|(_, resolution)| resolution.verdict != Verdict::None));
    }
    names
}
