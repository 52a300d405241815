//! Reads the change that a request tells of.

use std::sync::Arc;

use autofl::v1 as api;

use crate::error::{Error, Result};
use crate::session::{Change, Commit, Hunk, HunkKind};

const MOST_HUNKS: usize = 20_000;

pub fn read(files: Vec<api::FileHunks>, commits: Vec<api::Commit>) -> Result<Change> {
    let count: usize = files.iter().map(|file| file.hunks.len()).sum();
    if count > MOST_HUNKS {
        return Err(Error::Invalid(format!("the change has {count} hunks; send {MOST_HUNKS} at most")));
    }
    let mut hunks = Vec::new();
    for file in files {
        let path: Arc<str> = file.path.into();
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
            path: path.clone(),
            lines: hunk.start.max(1)..hunk.start.max(1).saturating_add(hunk.count),
        }));
    }
    let commit = |api::Commit { id, author, subject }| Commit { id, author, subject };
    Ok(Change { hunks, commits: commits.into_iter().map(commit).collect() })
}
