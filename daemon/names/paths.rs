//! Finds the file that a loosely written path means.

use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::LazyLock;

use autofl::folders::is_meant;
use autofl::text::pattern;
use regex::Regex;

use crate::index::Snapshot;
use crate::project;

/// Takes `path`, `path:12` or `path:12-30` apart.
pub fn path_and_lines(text: &str) -> (&str, Option<RangeInclusive<u32>>) {
    static LINES: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?::L?|#L)(\d{1,9})(?:\s*[-–:]\s*L?(\d{1,9}))?$"));
    let text = text.trim().trim_matches('`');
    let Some(found) = LINES.captures(text) else { return (text, None) };
    let number = |group| found.get(group).and_then(|digits| digits.as_str().parse::<u32>().ok());
    (&text[..text.len() - found[0].len()], number(1).map(|first| first..=number(2).unwrap_or(first).max(first)))
}

/// The files whose path is the written one, or else ends in it.
pub fn files_meant(snapshot: &Snapshot, repo: &Path, written: &str) -> Vec<String> {
    let written = written.replace('\\', "/");
    let written = Path::new(&written).strip_prefix(repo).ok().and_then(Path::to_str).unwrap_or(&written);
    let written = written.trim_start_matches("./");
    let indexed = snapshot.files_named(written.rsplit('/').next().unwrap_or(written));
    let mut paths: Vec<_> = indexed.iter().map(|file| file.path().to_owned()).collect();
    paths.retain(|path| is_meant(path, written));
    if paths.is_empty() {
        paths = project::listing(repo, |path| is_meant(path, written));
    }
    if paths.iter().any(|path| path == written) { vec![written.into()] } else { paths }
}
