//! What the hunks of a resource or a build file changed.

use std::collections::HashMap;
use std::ops::Range;

use autofl::secrets::masked;

use super::edits::{Edit, Nature};
use super::place::{Part, Place, Subject, named_lines};
use super::symptoms::Symptoms;
use super::terms::Terms;
use crate::languages::facts::SourceText;
use crate::project::keys::Format;
use crate::project::{self, Modules, Role, dependencies, resource_name};
use crate::session::{Hunk, HunkKind, Session};

/// A hunk is read with so many lines on each side, to find the comment, key or statement that it is in.
const CONTEXT_LINES: u32 = 60;
/// Of a longer hunk, the line that the failures speak of most is named.
const SHORT_HUNK: usize = 8;
const MOST_LINES_WEIGHED: usize = 2000;
const MOST_KEYS_CHECKED: usize = 100;
const MOST_BUMPS_TOLD: usize = 3;

/// A file that is not source. It is empty if it is gone, large or no text.
pub struct FileText {
    raw: SourceText,
    pub masked: SourceText,
}

impl FileText {
    pub fn read(session: &Session, path: &str) -> Self {
        let raw = project::read(&session.repo, path).unwrap_or_default();
        Self { masked: SourceText::new(masked(&raw)), raw: SourceText::new(raw) }
    }

    /// Text that stood in place of some lines, masked as it would have been there.
    pub fn mask(&self, lines: &Range<u32>, text: &str) -> String {
        let before = self.raw.text_of(&(lines.start.saturating_sub(CONTEXT_LINES)..lines.start));
        let gap = if before.is_empty() || before.ends_with('\n') { "" } else { "\n" };
        masked(&[before, gap, text].concat()).split_inclusive('\n').skip(before.lines().count()).collect()
    }

    /// The file, or the lines near these, with other text in their place.
    fn with(&self, lines: &Range<u32>, text: &str, context: u32) -> String {
        let (first, end) = (lines.start.saturating_sub(context), lines.end.saturating_add(context));
        [self.raw.text_of(&(first..lines.start)), text, self.raw.text_of(&(lines.end..end))].concat()
    }
}

pub fn of(session: &Session, hunks: &[(usize, &Hunk)], symptoms: &[Symptoms], modules: &Modules) -> Vec<Edit> {
    let path = &hunks[0].1.path;
    let (role, format, file) = (Role::of(path), Format::of(path), FileText::read(session, path));
    let keys = format.keys(&file.masked.text);
    let poms = if path.ends_with("pom.xml") { modules.poms_around(modules.holding(path)) } else { HashMap::new() };
    let subject = Subject::of_file(path);
    let read = |&(number, hunk): &(usize, &Hunk)| {
        let lines = named_lines(&telling_lines(&file.masked, &hunk.lines, symptoms), file.raw.last_line());
        let place = Place { subject: subject.clone(), path: path.clone(), lines };
        let mut edit = Edit::new(place, Part { hunk: number, lines: hunk.lines.clone() });
        edit.text = format!("{}\n", resource_name(path));
        match hunk.kind {
            _ if role == Role::Prose => return edit.cosmetic("documentation"),
            HunkKind::Renamed => {
                let (keys, lost) = (vec![hunk.removed.clone()], vec![hunk.removed.clone()]);
                return Edit { keys, lost, nature: Nature::Swap, ..edit }.noting(format!("it was {}", hunk.removed));
            }
            HunkKind::Deleted => {
                (edit.notes, edit.lost) = (vec!["the file was deleted".into()], vec![path.to_string()])
            }
            _ if file.raw.text.is_empty() && hunk.removed.is_empty() => {
                return edit.noting("it is no text, or is too large to read");
            }
            _ => {}
        }
        let added = hunk.overwritten.as_deref().unwrap_or(file.raw.text_of(&hunk.lines));
        let [old, new] =
            [&hunk.removed, added].map(|text| format.essence(&file.with(&hunk.lines, text, CONTEXT_LINES)));
        if old == new {
            return edit.cosmetic("comments or formatting");
        }
        // The build that ran the tests did without a file that is gone.
        if role == Role::Build && hunk.kind != HunkKind::Deleted {
            let [old, new] = [&hunk.removed, added].map(|text| file.with(&hunk.lines, text, u32::MAX));
            edit.bumps = dependencies::bumps(path, &masked(&old), &masked(&new), poms.values());
            edit.notes.extend(edit.bumps.iter().take(MOST_BUMPS_TOLD).map(ToString::to_string));
        }
        let [removed, added] = [&hunk.removed, added].map(|text| file.mask(&hunk.lines, text));
        // The names of a pom's elements say nothing.
        let values = |text: &String| {
            Vec::from_iter(text.split('<').map(|it| it.split_once('>').map_or(it, |it| it.1))).join(" ")
        };
        let [old, new] = [&removed, &added]
            .map(|text| format.essence(text))
            .map(|it| if poms.is_empty() { it } else { values(&it) });
        edit.text.extend([&old, " ", &new, " "]);
        let [old, new] = [old, new].map(|text| Terms::of([text]));
        (edit.gone, edit.came) = (old.new_against(&new), new.new_against(&old));
        edit.holds = new;

        let above = file.masked.text_of(&(hunk.lines.start.saturating_sub(CONTEXT_LINES)..hunk.lines.start));
        let old_keys = format.keys(&[above, &removed].concat()).into_iter().skip(above.lines().count());
        let new_keys = keys.iter().skip(hunk.lines.start as usize - 1).take(hunk.lines.len()).cloned();
        edit.keys = old_keys.chain(new_keys).flatten().collect();
        edit.keys.dedup();
        let is_lost = |key: &&String| format != Format::Sql && !keys.iter().flatten().any(|kept| kept == *key);
        edit.lost.extend(Vec::from_iter(edit.keys.iter().take(MOST_KEYS_CHECKED).filter(is_lost).cloned()));
        edit.text += &edit.keys.join(" ");
        edit.nature =
            if hunk.kind == HunkKind::Lines && removed.is_empty() { Nature::Addition } else { Nature::Change };
        edit.sized(hunk, 0)
    };
    hunks.iter().map(read).collect()
}

fn telling_lines(source: &SourceText, lines: &Range<u32>, symptoms: &[Symptoms]) -> Range<u32> {
    if lines.len() <= 1 || lines.len() <= SHORT_HUNK && lines.len() < source.last_line() as usize {
        return lines.clone();
    }
    let interest = |&line: &u32| {
        (symptoms.iter().map(|it| it.interest_in(source.line(line))).sum::<usize>(), std::cmp::Reverse(line))
    };
    let best = lines.clone().take(MOST_LINES_WEIGHED).max_by_key(interest).unwrap_or(lines.start);
    best..best.saturating_add(1)
}
