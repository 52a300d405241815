//! Reads an answer as places of any kind, likeliest first.

use std::sync::LazyLock;

use autofl::text::{first_chars, pattern};
use regex::Regex;

use crate::index::{File, Member, Type};
use crate::languages::facts::simple_name;
use crate::names::{self, Resolution, Verdict};
use crate::project;
use crate::ranking::leads::{Place, Subject};
use crate::session::Session;

/// Later lines of an answer are read for members only.
const MOST_LINES: usize = 10;
const LONGEST_METHOD: usize = 200;

/// One name in an answer.
pub struct Written {
    pub text: String,
    pub resolution: Resolution,
    /// `None` if it was not found, or fits several things.
    pub accusation: Option<Accusation>,
}

#[derive(Clone)]
pub struct Accusation {
    pub place: Place,
    /// What an explanation may call it.
    pub words: Vec<String>,
    /// The line that the answer itself gives.
    pub line: Option<u32>,
    /// The method that the class is said to lack. Empty if it has no name.
    pub missing: Option<String>,
}

/// Only a run that was invited to can name a line or a missing method.
pub fn read(session: &Session, answer: &str, explanation: &str, is_invited: bool) -> Vec<Written> {
    let (mut written, mut rest) = (Vec::new(), String::new());
    for (line, number) in answer.split_inclusive('\n').zip(0..) {
        let may_be_place = is_invited && number < MOST_LINES && line.len() <= names::LONGEST_NAME;
        match may_be_place.then(|| missing_method(session, line).or_else(|| line_of_file(session, line))).flatten() {
            Some(found) => written.push(Written::of_place(line.trim(), found)),
            None => rest += line,
        }
    }
    for (text, resolution) in names::read_answer(session, &rest) {
        let members = Vec::from_iter(resolution.matches.iter().map(|&id| session.snapshot.member(id)));
        let accusation = match resolution.verdict {
            Verdict::Exact | Verdict::Likely => Some(Accusation::of_member(members[0])),
            Verdict::Ambiguous if is_invited && text.contains("<clinit>") => among_fields(&members, explanation),
            _ => None,
        };
        written.push(Written { text, resolution, accusation });
    }
    if rest.len() < answer.len() {
        written.sort_by_key(|name| answer.find(&name.text).unwrap_or(usize::MAX));
    }
    written
}

impl Written {
    fn of_place(text: &str, accusation: Accusation) -> Self {
        let exact = |id| Resolution { verdict: Verdict::Exact, matches: vec![id] };
        let resolution = accusation.place.member().map_or_else(Resolution::none, exact);
        Self { text: text.into(), resolution, accusation: Some(accusation) }
    }

    pub fn is_made_up(&self) -> bool {
        self.accusation.is_none() && self.resolution.verdict == Verdict::None
    }
}

impl Accusation {
    fn new(place: Place, word: &str) -> Self {
        Self { place, words: vec![word.into()], line: None, missing: None }
    }

    fn of_member(member: Member) -> Self {
        Self::new(
            Place::of_member(member),
            if member.name().starts_with('<') { member.home_name() } else { member.name() },
        )
    }

    fn in_class(class: Type, line: u32) -> Self {
        Self::new(Place::in_class(class, line..=line), class.name())
    }

    /// Whether it means this suspect, which may have been found by other means and have other lines.
    pub fn means(&self, other: &Place) -> bool {
        match (&self.place.subject, &other.subject) {
            (Subject::Member(_), _) | (_, Subject::Member(_)) => self.place == *other,
            (Subject::Class(own), Subject::DeletedMember(class, _, name)) => {
                own == class && self.missing.as_ref().is_some_and(|it| it.split('(').next() == name.split('(').next())
            }
            _ => self.place.overlaps(other),
        }
    }
}

/// `missing Cart.total(int)`, or "a missing method in class Cart".
fn missing_method(session: &Session, line: &str) -> Option<Accusation> {
    static MISSING: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"(?i)^[\W\d]*(?:an? )?missing\b(?: (?:method|override))?[\s:*]*(.*)"));
    static IN_CLASS: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(.*?)\s*\b(?:in|from) (?:(?:the )?class )?(.+)"));

    let rest = MISSING.captures(line.trim())?.get(1)?.as_str();
    let (method, class) = IN_CLASS.captures(rest).map_or((rest, rest), |it| it.extract().1.into());
    let class = session.snapshot.class(names::resolve_class(&session.snapshot, Some(session), class).single()?);
    let mut accusation = Accusation::in_class(class, class.decl.extent.start_line);
    let (head, params) = method.trim_matches('`').split_at(method.trim_matches('`').find('(').unwrap_or(0));
    let name = simple_name(head).rsplit([' ', '#']).next().unwrap_or_default();
    let params = params.split_inclusive(')').next().filter(|_| !name.is_empty()).unwrap_or_default();
    accusation.words.extend((!name.is_empty()).then(|| name.into()));
    accusation.missing = Some(first_chars(&format!("{name}{params}"), LONGEST_METHOD).into());
    Some(accusation)
}

/// `path:line`, first on its line.
fn line_of_file(session: &Session, line: &str) -> Option<Accusation> {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^(?:\d+[.)]\s|[-*`\s])*([^`*():]+?`?(?::L?|#L)\d+(?:-\d+)?)"));

    let written = PLACE.captures(line)?[1].replace('`', "");
    let (name, lines) = names::path_and_lines(&written);
    let (lines, [path]) = (lines?, &names::files_meant(&session.snapshot, &session.repo, name)[..]) else {
        return None;
    };
    let first = *lines.start();
    let found = match session.snapshot.file_at(path) {
        Some(file) => in_source(file, first)?,
        None => {
            let last_line = project::read(&session.repo, path)?.lines().count() as u32;
            let lines = Some(first..=last_line.min(*lines.end())).filter(|it| first > 0 && !it.is_empty())?;
            let place = Place { subject: Subject::of_file(path), path: path.as_str().into(), lines };
            Accusation::new(place, path.rsplit('/').next().unwrap_or(path))
        }
    };
    Some(Accusation { line: Some(first), ..found })
}

/// The innermost member, or else the innermost class.
fn in_source(file: File, line: u32) -> Option<Accusation> {
    let members = file.members().filter(|member| member.lines().contains(&line));
    let member = members.min_by_key(|member| member.decl.extent.bytes.len()).map(Accusation::of_member);
    let last_line = file.source().ok()?.last_line();
    let holds = |class: &Type| (class.decl.extent.start_line..=class.decl.extent.end_line).contains(&line);
    let class = file.types().filter(holds).min_by_key(|class| class.decl.extent.bytes.len()).or(file.types().next());
    member.or(class.filter(|_| (1..=last_line).contains(&line)).map(|class| Accusation::in_class(class, line)))
}

/// Of a class's static fields, the one that the explanation speaks of first. Failing that, the class.
fn among_fields(fields: &[Member], explanation: &str) -> Option<Accusation> {
    let class = fields.first()?.owner().filter(|_| fields.iter().all(|it| it.home() == fields[0].home()))?;
    let spoken_of = fields.iter().filter_map(|&field| Some((explanation.find(field.name())?, field)));
    Some(match spoken_of.min_by_key(|&(at, _)| at) {
        Some((_, field)) => Accusation::of_member(field),
        None => Accusation::in_class(class, fields[0].start_line()),
    })
}
