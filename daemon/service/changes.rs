//! Reads the change that a request tells of.

use std::sync::Arc;

use autofl::v1 as api;

use crate::error::{Error, Result};
use crate::session::{Change, Commit, Hunk, HunkKind};

const MOST_HUNKS: usize = 20_000;

pub fn read(files: Vec<api::FileHunks>, marked: Vec<api::FileChange>, commits: Vec<api::Commit>) -> Result<Change> {
    let count: usize = files.iter().map(|file| file.hunks.len()).sum();
    if count > MOST_HUNKS {
        return Err(Error::Invalid(format!("the change has {count} hunks; send {MOST_HUNKS} at most")));
    }
    let at = |path: &Arc<str>, start: u32, count: u32| Hunk {
        path: path.clone(),
        kind: HunkKind::Marked,
        lines: start.max(1)..start.max(1).saturating_add(count),
        removed: String::new(),
        overwritten: None,
        commit: None,
    };
    let mut hunks = Vec::new();
    for file in files {
        let path = file.path.into();
        hunks.extend(file.hunks.into_iter().map(|hunk| Hunk {
            kind: match hunk.kind() {
                api::HunkKind::Unspecified => HunkKind::Lines,
                api::HunkKind::Deleted => HunkKind::Deleted,
                api::HunkKind::Renamed => HunkKind::Renamed,
                api::HunkKind::Opaque => HunkKind::Opaque,
            },
            commit: hunk.commit.map(|place| place as usize).filter(|&place| place < commits.len()),
            removed: hunk.removed,
            overwritten: hunk.added,
            ..at(&path, hunk.start, hunk.count)
        }));
    }
    for file in marked {
        let (path, ranges) = (file.path.into(), file.lines.iter().filter(|lines| lines.first <= lines.last));
        hunks.extend(ranges.map(|lines| at(&path, lines.first, (lines.last - lines.first).saturating_add(1))));
    }
    let commit = |api::Commit { id, author, subject }| Commit { id, author, subject };
    Ok(Change { hunks, commits: commits.into_iter().map(commit).collect() })
}
