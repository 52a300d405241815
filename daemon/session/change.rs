//! What changed since the tests last passed, as the caller tells it.

use std::ops::{Range, RangeInclusive};
use std::sync::Arc;

#[derive(Default)]
pub struct Change {
    pub hunks: Vec<Hunk>,
    /// Newest first.
    pub commits: Vec<Commit>,
}

#[derive(Clone)]
pub struct Commit {
    pub id: String,
    pub author: String,
    pub subject: String,
}

pub struct Hunk {
    pub path: Arc<str>,
    pub kind: HunkKind,
    /// From 1, in today's file. For a deletion it is empty, and begins at the line after.
    pub lines: Range<u32>,
    /// The old lines, or the old path.
    pub removed: String,
    /// What it wrote, if a later commit has changed that.
    pub overwritten: Option<String>,
    /// A place among the commits.
    pub commit: Option<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum HunkKind {
    Lines,
    Deleted,
    Renamed,
    Opaque,
}

/// The names, strings and numbers of some code, from the first that a hunk changed to the last.
pub struct Difference {
    pub old: Vec<Box<str>>,
    pub new: Vec<Box<str>>,
    /// How many branches, loops and exits it brought or took out.
    pub turns: usize,
}

impl Hunk {
    /// A deletion counts as the line before it.
    pub fn touched_lines(&self) -> Option<RangeInclusive<u32>> {
        let last = self.lines.end.saturating_sub(1).max(1);
        (self.kind == HunkKind::Lines).then_some(self.lines.start.min(last)..=last)
    }
}

impl Change {
    pub(super) fn weight(&self) -> usize {
        let text = |hunk: &Hunk| hunk.removed.len() + hunk.overwritten.as_ref().map_or(0, String::len);
        self.hunks.iter().map(|hunk| size_of::<Hunk>() + text(hunk)).sum::<usize>() + 256 * self.commits.len()
    }
}
