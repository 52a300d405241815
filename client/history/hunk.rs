//! One edit of a file, placed among today's lines, and how two versions of a file give such edits.

use std::borrow::Cow;
use std::ops::Range;

use imara_diff::{Algorithm, Diff, InternedInput};

/// Git too takes a file for binary if a NUL is among so many bytes.
const BINARY_PROBE: usize = 8000;
/// A hunk among lines that repeat is moved by up to so many, to where it reads best.
const ROOM_TO_SLIDE: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Hunk {
    pub path: String,
    /// From 0. For a deletion it is empty, and begins at the line after.
    pub lines: Range<u32>,
    pub before: Before,
    /// What it wrote, if a later commit has changed that.
    pub overwritten: Option<Vec<u8>>,
    /// A place among the change's commits.
    pub commit: Option<u32>,
}

/// What undoing a hunk puts back.
#[derive(Clone, Debug, PartialEq)]
pub enum Before {
    Lines(Vec<u8>),
    NoFile,
    Deleted(Vec<u8>),
    Path(String),
    /// Something other than text: a binary file, a submodule, or the right to run a file.
    Opaque,
}

impl Hunk {
    pub fn new(path: &str, lines: Range<u32>, before: Before) -> Self {
        Self { path: path.into(), lines, before, overwritten: None, commit: None }
    }

    pub fn touches(&self, other: &Self) -> bool {
        self.lines.start <= other.lines.end && other.lines.start <= self.lines.end
    }
}

/// A file's bytes, as UTF-8 if they were UTF-16. `None` if they are no text.
pub fn as_text(bytes: &[u8]) -> Option<Cow<'_, [u8]>> {
    match bytes {
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => Some(autofl::text::decode(bytes).into_bytes().into()),
        _ => (!bytes[..bytes.len().min(BINARY_PROBE)].contains(&0)).then_some(bytes.into()),
    }
}

/// Each with its ending.
pub fn lines(text: &[u8]) -> Vec<&[u8]> {
    imara_diff::sources::byte_lines(text).collect()
}

/// Line endings do not count, since Git may convert them at checkout.
pub fn differences(old: &[&[u8]], new: &[&[u8]]) -> Vec<imara_diff::Hunk> {
    fn bare<'a>(line: &&'a [u8]) -> &'a [u8] {
        let line = line.strip_suffix(b"\n").unwrap_or(line);
        line.strip_suffix(b"\r").unwrap_or(line)
    }
    exact_differences(&Vec::from_iter(old.iter().map(bare)), &Vec::from_iter(new.iter().map(bare)))
}

pub fn exact_differences(old: &[&[u8]], new: &[&[u8]]) -> Vec<imara_diff::Hunk> {
    // Hashing the lines that both share at their ends would take most of the time.
    let end = old.iter().rev().zip(new.iter().rev()).take_while(|(a, b)| a == b).count();
    let start = old.iter().zip(new).take(old.len().min(new.len()) - end).take_while(|(a, b)| a == b).count();
    let [start, end] = [start, end].map(|shared| shared.saturating_sub(ROOM_TO_SLIDE));
    let [old, new] = [old, new].map(|lines| &lines[start..lines.len() - end]);

    let mut input = InternedInput::default();
    input.reserve(old.len() as u32, new.len() as u32);
    input.update_before(old.iter().copied());
    input.update_after(new.iter().copied());
    let mut diff = Diff::compute(Algorithm::Histogram, &input);
    diff.postprocess_lines(&input);
    let placed = |lines: Range<u32>| lines.start + start as u32..lines.end + start as u32;
    diff.hunks().map(|it| imara_diff::Hunk { before: placed(it.before), after: placed(it.after) }).collect()
}

/// The edits from `old` to `new`. If the file has changed again, `today` is its text now.
pub fn between(path: &str, old: Option<&[u8]>, new: &[u8], today: Option<&[u8]>) -> Vec<Hunk> {
    let (old_lines, new_lines) = (lines(old.unwrap_or_default()), lines(new));
    let later = today.map(|today| differences(&new_lines, &lines(today))).unwrap_or_default();
    let text = |lines: &[&[u8]], range: &Range<u32>| lines[range.start as usize..range.end as usize].concat();
    if old.is_none() {
        return vec![Hunk::new(path, follow(&(0..new_lines.len() as u32), &later).0, Before::NoFile)];
    }
    let placed = differences(&old_lines, &new_lines).into_iter().filter_map(|edit| {
        let (lines, is_intact) = follow(&edit.after, &later);
        let hunk = Hunk::new(path, lines, Before::Lines(text(&old_lines, &edit.before)));
        let is_gone = hunk.lines.is_empty() && edit.before.is_empty();
        (!is_gone).then(|| Hunk { overwritten: (!is_intact).then(|| text(&new_lines, &edit.after)), ..hunk })
    });
    placed.collect()
}

/// Where some lines are after later edits, and whether those left them alone.
fn follow(lines: &Range<u32>, later: &[imara_diff::Hunk]) -> (Range<u32>, bool) {
    let first = later.partition_point(|edit| edit.before.end <= lines.start);
    let crossing = &later[first..][..later[first..].partition_point(|edit| edit.before.start < lines.end)];
    let past = |edit: &imara_diff::Hunk, line: u32| edit.after.end + line.saturating_sub(edit.before.end);
    let start = first.checked_sub(1).map_or(lines.start, |above| past(&later[above], lines.start));
    match (crossing.first(), crossing.last()) {
        (Some(top), Some(bottom)) => (start.min(top.after.start)..past(bottom, lines.end), false),
        _ => (start..start + lines.len() as u32, true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_differences_turn_a_long_text_into_the_other() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..300 {
            let kinds: [&[u8]; 3] = [b"a", b"", b"}"];
            let old = Vec::from_iter((0..random.usize(..300)).map(|_| kinds[random.usize(..3)]));
            let (mut new, at) = (old.clone(), random.usize(..=old.len()));
            new.splice(at..old.len().min(at + random.usize(..4)), kinds[..random.usize(..3)].iter().copied());
            let mut patched = old.clone();
            for imara_diff::Hunk { before, after } in exact_differences(&old, &new).into_iter().rev() {
                let lines = &new[after.start as usize..after.end as usize];
                patched.splice(before.start as usize..before.end as usize, lines.iter().copied());
            }
            assert_eq!(patched, new);
        }
    }

    #[test]
    fn an_edit_is_found_again_after_later_ones() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..300 {
            let mut fresh = 100;
            let mut edited = |text: &str| -> String {
                let edit = |line: &str| {
                    fresh += 1;
                    match random.u8(..12) {
                        0 => String::new(),
                        1 => format!("{fresh}\n"),
                        2 => format!("{line}\n{fresh}\n"),
                        _ => format!("{line}\n"),
                    }
                };
                text.lines().map(edit).collect()
            };
            let old: String = (0..30).map(|line| format!("{line}\n")).collect();
            let new = edited(&old);
            let today = edited(&new);
            let hunks = between("a", Some(old.as_bytes()), new.as_bytes(), Some(today.as_bytes()));
            for (at, line) in today.lines().enumerate() {
                let is_its = new.lines().any(|it| it == line) && !old.lines().any(|it| it == line);
                let holder = hunks.iter().find(|hunk| hunk.lines.contains(&(at as u32)));
                assert!(holder.is_some_and(|hunk| is_its || hunk.overwritten.is_some()) || holder.is_none() && !is_its);
            }
        }
    }
}
