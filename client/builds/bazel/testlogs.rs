//! What Bazel leaves in a `testlogs` folder: a folder for each target, shard or run, and in it those of failed attempts.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use autofl::text::pattern;
use ignore::{DirEntry, WalkBuilder};
use prost::Message;
use regex::Regex;

use crate::builds::report::{Report, TargetResult, text_of};

pub const TOOL: &str = "Bazel";
pub const WORKSPACE_FILES: &[&str] = &["MODULE.bazel", "REPO.bazel", "WORKSPACE", "WORKSPACE.bazel"];
const ATTEMPTS: &str = "test_attempts";
/// `TIMEOUT` and `FAILED` of Bazel's `BlazeTestStatus`.
const RED_STATUSES: [i32; 2] = [3, 4];

/// The part of Bazel's `TestResultData` that is needed.
#[derive(Message)]
struct CacheStatus {
    #[prost(int32, tag = "3")]
    status: i32,
}

/// Bazel's link, under any `--symlink_prefix`, or a copy of its folder.
pub fn is_testlogs(entry: &DirEntry) -> bool {
    let name = entry.file_name().to_string_lossy();
    let is_in_workspace = || WORKSPACE_FILES.iter().any(|file| entry.path().with_file_name(file).is_file());
    let is_copy = name == "bazel-testlogs" && (entry.depth() <= 1 || is_in_workspace());
    (is_copy || entry.path_is_symlink() && name.ends_with("testlogs")) && entry.path().is_dir()
}

/// Each result with its `test.xml`, or with its `test.log` where there is no other.
pub fn reports_in(testlogs: &Path) -> Vec<Report> {
    let is_own = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.path().is_dir() && name != ATTEMPTS && !name.starts_with("test.outputs")
    };
    let mut walk = WalkBuilder::new(testlogs);
    let folders = walk.standard_filters(false).filter_entry(is_own).sort_by_file_name(Ord::cmp).build().flatten();
    let file_in = |folder: DirEntry| {
        ["test.xml", "test.log"].map(|it| folder.path().join(it)).into_iter().find(|it| it.is_file())
    };
    let mut files = Vec::from_iter(folders.filter_map(file_in).map(|file| (place_of(&file, testlogs), file)));

    // Bazel keeps the folders of an earlier number of shards or runs.
    let mut newest = HashMap::<PathBuf, (Option<SystemTime>, String)>::new();
    for ((target, split), file) in &files {
        let this = (file.metadata().and_then(|it| it.modified()).ok(), split.clone());
        let known = newest.entry(target.clone()).or_default();
        *known = this.max(known.clone());
    }
    files.retain(|((target, split), _)| newest[target].1 == *split);
    let report = |((target, _), file): ((PathBuf, String), PathBuf)| {
        Some(Report { result: Some(result_of(&file, target)), ..Report::at(&file, Some(TOOL))? })
    };
    files.into_iter().filter_map(report).collect()
}

/// The target, and into how many shards and runs it was split.
fn place_of(file: &Path, testlogs: &Path) -> (PathBuf, String) {
    static PART: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?:shard_\d+_of_(\d+))?_?(?:run_\d+_of_(\d+))?$"));
    let mut target = file.strip_prefix(testlogs).unwrap_or(file).to_owned();
    target.pop();
    let name = target.file_name().unwrap_or_default().to_string_lossy().into_owned();
    if !PART.is_match(&name) {
        return (target, String::new());
    }
    target.pop();
    (target, PART.replace(&name, "$1 $2").into_owned())
}

fn result_of(file: &Path, target: PathBuf) -> TargetResult {
    let status = fs::read(file.with_file_name("test.cache_status")).ok();
    let is_red = status.and_then(|it| CacheStatus::decode(&*it).ok()).map(|it| RED_STATUSES.contains(&it.status));
    let (xml, log) = (file.with_extension("xml"), file.with_extension("log"));
    // A folder that was copied from CI may lack the status.
    let (has_failed, evidence) = match is_red {
        Some(true) => (true, evidence_of_failure(&xml)),
        Some(false) => (false, xml),
        None => match text_of(&xml) {
            text if text.contains("<testcase") && !shows_failure(&text) => (false, xml),
            text => (shows_failure(&text) || text_of(&log).contains("\nFAILURES!!!"), evidence_of_failure(&xml)),
        },
    };
    let attempts = file.with_file_name(ATTEMPTS).read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let logs = attempts.filter(|it| !has_failed && it.extension().is_some_and(|extension| extension == "log"));
    let mut failed_attempts = Vec::from_iter(logs.map(|log| evidence_of_failure(&log.with_extension("xml"))));
    failed_attempts.sort();
    TargetResult { target, has_failed, evidence, failed_attempts }
}

/// The daemon goes from Bazel's own stub to the log by itself, if the stub has an exit code.
fn evidence_of_failure(xml: &Path) -> PathBuf {
    let (text, log) = (text_of(xml), xml.with_extension("log"));
    let is_bare_stub = text.contains("Generated test.log") && !text.contains("\"exited with error code");
    if (is_bare_stub || !shows_failure(&text)) && log.is_file() { log } else { xml.to_owned() }
}

fn shows_failure(xml: &str) -> bool {
    xml.contains("<failure") || xml.contains("<error")
}
