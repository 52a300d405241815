//! What changed  since a Git revision.

use std::path::Path;
use std::process::Stdio;

use anyhow::{Context, Result, ensure};
use autofl::v1::{FileChange, LineRange};
use tokio::process::Command;

/// One file's changes.
#[derive(Debug, Default)]
pub struct Change {
    pub file: FileChange,
    /// The hunks of a unified diff.
    pub diff: String,
}

/// The changes from `revision` to the work tree, untracked files included.
pub async fn since(repo: &Path, revision: &str) -> Result<Vec<Change>> {
    let commit = git(repo, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]).await;
    let commit =
        commit.with_context(|| format!("--since {revision} is no commit here (a shallow clone may lack it)"))?;
    // Each option overrides a Git setting that would change the format or run a program.
    let options = "diff --no-color --no-ext-diff --no-textconv --no-prefix --relative --find-renames --unified=3";
    let arguments: Vec<_> = options.split(' ').chain([commit.trim(), "--"]).collect();
    let mut changes = parse_diff(&git(repo, &arguments).await?);

    let untracked = git(repo, &["ls-files", "-z", "--others", "--exclude-standard", "--"]).await?;
    changes.extend(untracked.split_terminator('\0').filter_map(|path| new_file(repo, path)));
    Ok(changes)
}

async fn git(repo: &Path, arguments: &[&str]) -> Result<String> {
    let mut command = Command::new("git");
    command.args(["-c", "core.quotePath=false"]).args(arguments).current_dir(repo).stdin(Stdio::null());
    let output = command.output().await.context("cannot run git")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

fn new_file(repo: &Path, path: &str) -> Option<Change> {
    let lines = std::fs::read(repo.join(path)).ok()?.split(|&byte| byte == b'\n').count();
    let whole = LineRange { first: 1, last: lines.try_into().ok()? };
    Some(Change { file: FileChange { path: path.into(), lines: vec![whole] }, diff: "(a new file)\n".into() })
}

fn parse_diff(diff: &str) -> Vec<Change> {
    // Every line of a hunk has a one-character prefix, so none can pass for a file's header.
    diff.split("\ndiff --git ").filter_map(parse_file).collect()
}

fn parse_file(section: &str) -> Option<Change> {
    let (header, hunks) = section.split_at(section.find("\n@@ ")? + 1);
    let path = header.lines().find_map(|line| line.strip_prefix("+++ "))?.trim_end_matches('\t');
    // Git quotes a path that holds a quote or a backslash, in a way that JSON can read.
    let path = serde_json::from_str(path).unwrap_or_else(|_| path.to_owned());
    let file = FileChange { path, lines: changed_lines(hunks) };
    (file.path != "/dev/null").then(|| Change { file, diff: hunks.to_owned() })
}

/// Added lines, and the line before each deletion that nothing replaces.
fn changed_lines(hunks: &str) -> Vec<LineRange> {
    let mut ranges: Vec<LineRange> = Vec::new();
    let mut mark = |line: u32| match ranges.last_mut() {
        Some(range) if line <= range.last + 1 => range.last = line,
        _ => ranges.push(LineRange { first: line, last: line }),
    };
    let mut next = 1;
    let mut lines = hunks.lines().filter(|line| !line.starts_with('\\')).peekable();
    while let Some(line) = lines.next() {
        match line.bytes().next() {
            Some(b'@') => next = first_new_line(line).unwrap_or(next),
            Some(b'-') if lines.peek().is_some_and(|following| following.starts_with(['-', '+'])) => {}
            Some(b'-') => mark(next.saturating_sub(1).max(1)),
            Some(b'+') => {
                mark(next);
                next += 1;
            }
            _ => next += 1,
        }
    }
    ranges
}

/// The 12 of `@@ -10,7 +12,8 @@`.
fn first_new_line(hunk_header: &str) -> Option<u32> {
    hunk_header.split_once('+')?.1.split([',', ' ']).next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn summary(diff: &str) -> Vec<(String, Vec<(u32, u32)>)> {
        let ranges = |file: &FileChange| file.lines.iter().map(|range| (range.first, range.last)).collect();
        parse_diff(diff).iter().map(|change| (change.file.path.clone(), ranges(&change.file))).collect()
    }

    #[test]
    fn reads_replacements_deletions_and_odd_paths() {
        let diff = "diff --git A B.java A B.java\n--- A B.java\t\n+++ A B.java\t\n\
                    @@ -4,6 +4,6 @@\n a\n-b\n+c\n+++ d\n e\n\n-f\n g\n\
                    diff --git Gone.java Gone.java\n--- Gone.java\n+++ /dev/null\n@@ -1 +0,0 @@\n-x\n\
                    diff --git \"Q\\\".java\" \"Q\\\".java\"\n--- /dev/null\n+++ \"Q\\\".java\"\n@@ -0,0 +1 @@\n+y\n";
        assert_eq!(summary(diff), [("A B.java".into(), vec![(5, 6), (8, 8)]), ("Q\".java".into(), vec![(1, 1)])]);
    }

    #[test]
    fn marks_exactly_the_lines_that_were_inserted() {
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..200 {
            let inserted: Vec<u32> = (1..=40).filter(|_| random.u8(..6) == 0).collect();
            let text =
                |keep: &dyn Fn(&u32) -> bool| (1..=40).filter(keep).map(|n| format!("{n}\n")).collect::<String>();
            let (before, after) = (text(&|line| !inserted.contains(line)), text(&|_| true));
            let diff = similar::TextDiff::from_lines(&before, &after).unified_diff().to_string();
            let marked: Vec<u32> = changed_lines(&diff).iter().flat_map(|range| range.first..=range.last).collect();
            assert_eq!(marked, inserted, "{diff}");
        }
    }
}
