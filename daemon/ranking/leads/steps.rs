//! What an error of a compiler, a check or another step of the build points at.

use std::collections::HashSet;

use autofl::text::pattern;
use regex::Regex;

use super::Lead;
use super::edits::{Edit, Nature};
use super::place::{Place, Subject};
use super::terms::folded;
use crate::index::is_test_path;
use crate::ranking::rules::odds::step as odds;
use crate::session::{Hunk, HunkKind, Session, Step};
use crate::words::identifiers;

/// What generators and Lombok put before a field's name.
const ACCESSORS: [&str; 7] = ["get", "set", "is", "has", "add", "clear", "with"];
const BEFORE_A_USE: [&str; 9] = ["new", "return", "throw", "else", "case", "extends", "implements", "throws", "import"];
const IN_MOST_NAMES: [&str; 10] =
    ["org", "com", "java", "javax", "apache", "maven", "plugin", "plugins", "core", "api"];
const OF_COVERAGE: [&str; 3] = ["Coverage", "coverage", "covered"];
const MOST_ERROR_LINES: usize = 5;

type Words<'a> = HashSet<&'a str>;

/// What the errors of one cause mention.
struct Mentions<'a> {
    step: &'a Step,
    /// What the compiler misses or cannot use.
    names: Words<'a>,
    said: Words<'a>,
    on_lines: Words<'a>,
}

/// One for each edit, and then one for each cause's own line.
pub fn leads(session: &Session, edits: &[Edit], priors: &[f64]) -> (Vec<Lead>, Vec<Lead>) {
    let steps =
        Vec::from_iter(session.failures.iter().filter_map(|it| Some((it.step.as_ref()?, &it.outermost().message))));
    let line_at =
        |(path, line): &(String, u32)| Some(session.snapshot.file_at(path)?.source().ok()?.line(*line).to_owned());
    let lines_of =
        |step: &Step| Vec::from_iter(step.places.iter().take(MOST_ERROR_LINES).filter_map(line_at)).join("\n");
    let lines = Vec::from_iter(steps.iter().map(|(step, _)| lines_of(step)));
    // A file's folders and the JDK's packages name no library.
    let beside_paths = pattern(r"\S*/|\bjavax?\.(?:[a-z]\w*\.)+");
    let mentions = Vec::from_iter(steps.iter().zip(&lines).map(|(&(step, message), lines)| {
        let names = step.names.iter().filter_map(|name| name.rsplit('.').next()).collect();
        let said = beside_paths.split(message).flat_map(identifiers).collect();
        Mentions { step, names, said, on_lines: identifiers(lines).collect() }
    }));
    let declaration = pattern(
        r"(?m)(?:(\w+|[>\]])[ \t]+(\w+)\s*(?:[(=;,){<:]|\b(?:extends|implements)\b|$))|^\s*([A-Z][A-Z\d_]+)\s*(?:[(,;]|$)",
    );
    let lead = |(edit, prior): (&Edit, &f64)| {
        let ties = mentions.iter().filter_map(|it| it.tie(session, edit, &declaration));
        let (odds, reason) = ties.max_by(|a, b| a.0.total_cmp(&b.0)).unzip();
        let reasons = reason.into_iter().chain(edit.notes.iter().cloned()).collect();
        Lead::new(edit.place.clone(), prior + odds.unwrap_or(0.0), reasons, vec![edit.part.clone()])
    };
    let own_line = |(step, _): &(&Step, _)| {
        let (path, line) = step.places.first()?;
        let place = Place::at(&session.snapshot, path, &(*line..=*line));
        Some(Lead::pointed(place, odds::OWN_LINE, "the error is here".into()))
    };
    let of_edits = edits.iter().zip(priors).filter(|_| !steps.is_empty()).map(lead);
    (of_edits.collect(), steps.iter().filter_map(own_line).collect())
}

/// The names that some source declares, as far as its lines alone can tell.
fn declared<'a>(text: &'a str, declaration: &Regex) -> Words<'a> {
    let is_use = |word: regex::Match| BEFORE_A_USE.contains(&word.as_str());
    let found = declaration.captures_iter(text).filter(|it| !it.get(1).is_some_and(is_use));
    found.filter_map(|it| Some(it.get(2).or(it.get(3))?.as_str())).collect()
}

/// Coverage falls as main code grows and as tests shrink.
fn of_coverage(edit: &Edit, hunk: &Hunk) -> Option<(f64, String)> {
    let (now, before) = (edit.part.lines.len(), hunk.removed.lines().count());
    let (lines, reason) = match is_test_path(&hunk.path) {
        true => (before.saturating_sub(now), "it takes away code of a test"),
        false => (now.saturating_sub(before), "it adds code, which no test may run"),
    };
    (lines > 0 && edit.nature != Nature::Cosmetic).then(|| (odds::SAME_FILE * lines as f64, reason.into()))
}

impl Mentions<'_> {
    /// The strongest, with its odds.
    fn tie(&self, session: &Session, edit: &Edit, declaration: &Regex) -> Option<(f64, String)> {
        let hunk = &session.change.hunks[edit.part.hunk];
        let is_in = |(path, line): &(String, u32)| **path == *hunk.path && edit.part.lines.contains(line);
        let is_named = self.step.places.iter().any(|(path, _)| **path == *hunk.path);
        // If it is on old lines too, the new ones only share their cause.
        let is_new = |(path, line): &(String, u32)| {
            session.change.hunks.iter().any(|it| *it.path == **path && it.lines.contains(line))
        };
        let own_odds = || if self.step.places.iter().all(is_new) { odds::WROTE_THE_LINE } else { odds::SAME_FILE };
        let is_here = self.step.places.iter().any(is_in);
        let mut ties = Vec::from_iter(is_here.then(|| (own_odds(), "the error is in these lines".into())));
        if self.step.is_compilation && edit.nature == Nature::Cosmetic {
            return None;
        }
        ties.extend(is_named.then(|| (odds::SAME_FILE, "the error is in this file".into())));
        match edit.place.subject {
            Subject::Build | Subject::Resource => ties.extend(self.of_file(edit, hunk)),
            _ if self.step.is_check && OF_COVERAGE.iter().any(|word| self.said.contains(word)) => {
                ties.extend(of_coverage(edit, hunk));
            }
            _ => ties.extend(self.of_source(session, edit, hunk, declaration)),
        }
        ties.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))
    }

    fn of_source(&self, session: &Session, edit: &Edit, hunk: &Hunk, declaration: &Regex) -> Option<(f64, String)> {
        let path = if hunk.kind == HunkKind::Renamed { &hunk.removed } else { &*hunk.path };
        let class = path.rsplit('/').next()?.split('.').next()?;
        let is_about = self.mentions(class);
        if matches!(hunk.kind, HunkKind::Deleted | HunkKind::Renamed) {
            let odds = if self.names.contains(class) { odds::MISSED } else { odds::ON_THE_LINE };
            return is_about
                .then(|| (odds * odds::IN_THE_CLASS, format!("it takes away {class}, which the error names")));
        }
        let source = session.snapshot.file_at(&hunk.path)?.source().ok()?;
        let (old, new) =
            (declared(&hunk.removed, declaration), declared(source.text_of(&edit.part.lines), declaration));
        let own = edit.place.member().map(|id| session.snapshot.member(id));
        let is_its = |name: &&&str| {
            own.is_none_or(|own| {
                own.name() == **name
                    || !new.contains(**name) && !edit.is_in_method
                    || own.start_line() >= edit.part.lines.start
            })
        };
        let tie = |name: &&str| {
            let odds = match () {
                _ if self.names.contains(name) || self.is_made_from(name) => odds::MISSED,
                _ if self.mentions(name) => odds::ON_THE_LINE,
                _ => return None,
            };
            let what = match (old.contains(name), new.contains(name)) {
                (false, _) => "adds",
                (true, true) => "changes",
                (true, false) => "removes or renames",
            };
            let factor =
                if is_about { odds::IN_THE_CLASS } else { 1.0 } * if old.contains(name) { 1.0 } else { odds::ADDED };
            Some((odds * factor, format!("it {what} {name}, which the error is about")))
        };
        let of_names = old.union(&new).filter(is_its).filter(|_| self.step.is_compilation).filter_map(tie);
        let loses_annotation = hunk.removed.contains('@') && !edit.is_in_method && self.step.is_compilation;
        let of_class = is_about.then(|| match loses_annotation {
            true => (odds::ANNOTATION, format!("it changes an annotation of {class}, which the error names")),
            false => (odds::SAME_FILE, format!("it changes {class}, which the error names")),
        });
        of_names.chain(of_class).max_by(|a, b| a.0.total_cmp(&b.0).then(b.1.cmp(&a.1)))
    }

    fn of_file(&self, edit: &Edit, hunk: &Hunk) -> Option<(f64, String)> {
        let share = |library: &str| {
            let parts = Words::from_iter(identifiers(library).filter(|it| !IN_MOST_NAMES.contains(it)));
            parts.iter().filter(|word| self.mentions(word)).count() as f64 / parts.len().max(1) as f64
        };
        let bump = edit.bumps.iter().map(|bump| (share(&bump.library), bump)).max_by(|a, b| a.0.total_cmp(&b.0));
        let source = identifiers(&hunk.removed).filter(|word| self.is_made_from(word)).min();
        match (bump, source, &edit.place.subject) {
            (Some((1.0, bump)), ..) => Some((odds::MISSED, format!("the error names {}", bump.library))),
            (Some((share @ 0.01.., bump)), ..) => Some((
                odds::BUILD_FILE.max(odds::MISSED * share.powi(3)),
                format!("the error shares a word with {}", bump.library),
            )),
            (_, Some(word), Subject::Resource) => {
                Some((odds::MISSED, format!("it loses {word}, from which the missing code may be generated")))
            }
            (.., Subject::Build) if edit.nature != Nature::Cosmetic => {
                Some((odds::BUILD_FILE, "it changes the build".into()))
            }
            _ => None,
        }
    }

    fn mentions(&self, word: &str) -> bool {
        self.said.contains(word) || self.on_lines.contains(word)
    }

    fn is_made_from(&self, word: &str) -> bool {
        let is_from = |name: &&str| {
            let stem = ACCESSORS.iter().find_map(|start| name.strip_prefix(start)).unwrap_or(name);
            word.len() > 1 && [name, stem].map(folded).contains(&folded(word))
        };
        self.names.iter().any(is_from)
    }
}
