//! The lines that a check objects to.

use std::path::{Path, PathBuf};

use autofl::text::pattern;
use ignore::WalkBuilder;
use regex::Captures;

use crate::proof::CompileError;

/// Checks that print each finding on a line of its own, before the build tool sums up.
pub const LINES: [&str; 2] = [
    // Checkstyle's plugin for Maven.
    r"^\[(?:ERROR|WARNING)\] (?<path>\S+):\[(?<line>\d+)(?:,\d+)?\] \(\w+\) \w+: .*",
    // Checkstyle itself.
    r"^(?:\[ant:checkstyle\] )?\[(?:ERROR|WARN)\] (?<path>\S+?):(?<line>\d+)(?::\d+)?: .* \[\w+\]$",
];
const IN_A_MESSAGE: &str = r"(?<path>[\w.\-/]+/[\w.\-]+\.(?:java|kts?|xml))(?::\[?(?<line>\d+))?";
const MOST: usize = 20;
const DEEPEST_MODULE: usize = 4;

/// Errors come before warnings.
pub fn in_log(log: &str) -> Vec<CompileError> {
    let wordings = LINES.map(pattern);
    let found = log.lines().filter_map(|line| wordings.iter().find_map(|it| it.captures(line)));
    let mut all = Vec::from_iter(found.map(finding));
    all.sort_by_key(|it| !it.text.contains("[ERROR]"));
    all.truncate(MOST);
    all
}

/// The files that a step's own words name.
pub fn in_message(message: &str) -> Vec<CompileError> {
    pattern(IN_A_MESSAGE).captures_iter(message).take(MOST).map(finding).collect()
}

fn finding(found: Captures) -> CompileError {
    let line = found.name("line").and_then(|line| line.as_str().parse().ok()).unwrap_or(1);
    let (path, text) = (found["path"].into(), found[0].into());
    CompileError { path, line, symbols: Vec::new(), complaint: String::new(), text }
}

/// A check may leave out a file's module. Of several that have the file, one named like the step's target is taken.
pub fn add_modules(findings: &mut [CompileError], repo: &Path, targets: &[String]) {
    let mut lost = Vec::from_iter(findings.iter_mut().filter(|it| !repo.join(&it.path).is_file()));
    if lost.is_empty() {
        return;
    }
    let walk = WalkBuilder::new(repo).max_depth(Some(DEEPEST_MODULE)).sort_by_file_name(Ord::cmp).build().flatten();
    let mut folders = Vec::from_iter(walk.filter(|it| it.path().is_dir()).map(|it| it.into_path()));
    folders.sort_by_key(|folder| !targets.iter().any(|target| folder.ends_with(target)));
    for finding in &mut lost {
        let file = folders.iter().map(|folder| folder.join(&finding.path)).find(|file: &PathBuf| file.is_file());
        if let Some(path) = file.as_deref().and_then(|file| file.strip_prefix(repo).ok()?.to_str()) {
            finding.path = path.into();
        }
    }
}
