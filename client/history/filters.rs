//! Files under a filter, such as those of LFS and git-crypt. Git's text of them is not the work tree's, and the filter is
//! a program that may download into the user's `.git`, so it is never run.

use std::collections::BTreeSet;
use std::process::Command;

use anyhow::Result;

use super::git::{Git, list_of, output_of};
use super::records::Record;

/// Those of the paths that have one. `command` is Git, with the index whose attributes count.
pub fn filtered<'a>(
    git: &Git,
    mut command: Command,
    paths: impl IntoIterator<Item = &'a String>,
) -> Result<BTreeSet<String>> {
    let mut paths = paths.into_iter().peekable();
    if git.filters.is_empty() || paths.peek().is_none() {
        return Ok(BTreeSet::new());
    }
    let answer = output_of(command.args(["check-attr", "--cached", "-z", "--stdin", "filter"]).stdin(list_of(paths)?))?;
    let answer = String::from_utf8_lossy(&answer);
    let fields: Vec<_> = answer.split('\0').collect();
    Ok(fields.chunks_exact(3).filter(|it| git.filters.contains(it[2])).map(|it| it[0].to_owned()).collect())
}

/// A file that was only touched has the blob of the base in the index, and the size that the index gives it.
pub fn has_changed(git: &Git, base: &str, record: &Record) -> bool {
    let staged = git.text(&["diff-index", "--cached", "--name-only", base, "--", &record.path]).unwrap_or_default();
    let entry = git.text(&["ls-files", "--debug", "--", &record.path]).unwrap_or_default();
    let size = entry.rsplit_once("size: ").and_then(|(_, rest)| rest.split_whitespace().next()?.parse::<u32>().ok());
    !staged.is_empty() || git.folder.join(&record.path).metadata().ok().map(|file| file.len() as u32) != size
}
