//! Finding the test reports in a repository.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use autofl::v1::ReportSummary;
use ignore::{DirEntry, WalkBuilder};

use crate::daemon::{Source, Workspace};

/// Folders with no reports of the repository's own, but perhaps with samples that its tests read.
const SKIPPED: [&str; 5] = ["node_modules", "classes", "test-classes", "resources", "generated-sources"];

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Writer {
    Surefire,
    Failsafe,
    Gradle,
    Bazel,
    /// Ant, sbt or JUnit's console launcher.
    Other,
}

pub struct Report {
    pub path: PathBuf,
    pub writer: Writer,
    pub written: SystemTime,
}

impl Report {
    fn at(path: PathBuf, writer: Writer) -> Option<Self> {
        let written = path.metadata().ok()?.modified().ok()?;
        Some(Self { path, writer, written })
    }

    /// The top-level class that the file is named after.
    pub fn class(&self) -> Option<&str> {
        self.path.file_stem()?.to_str()?.strip_prefix("TEST-")?.split('$').next()
    }

    /// The class that the file is named after, if that is a nested one.
    pub fn nested_class(&self) -> Option<&str> {
        self.path.file_stem()?.to_str()?.strip_prefix("TEST-").filter(|class| class.contains('$'))
    }

    /// Gradle names the folder after the task.
    pub fn folder_name(&self) -> &str {
        self.path.parent().map_or("", name_of)
    }
}

/// One for each report.
pub async fn summarize(reports: impl Iterator<Item = &Report>, workspace: &Workspace) -> Result<Vec<ReportSummary>> {
    workspace.summarize(&Source::open_all(&Vec::from_iter(reports.map(|report| report.path.clone())))?).await
}

pub fn duration(summary: &ReportSummary) -> Duration {
    Duration::try_from_secs_f64(summary.seconds).unwrap_or_default()
}

/// Every report, old or new, in the order of their paths.
pub fn scan(repo: &Path) -> Vec<Report> {
    let recognize = |path: PathBuf| {
        let writer = writer_of(&path)?;
        Report::at(path, writer)
    };
    // A link into Bazel's output tree, which the walk of the repository does not follow.
    let bazel = files_under(&repo.join("bazel-testlogs")).filter(|path| name_of(path) == "test.xml");
    files_under(repo).filter_map(recognize).chain(bazel.filter_map(|path| Report::at(path, Writer::Bazel))).collect()
}

fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).filter_entry(may_hold_reports).sort_by_file_name(Ord::cmp);
    walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())).map(DirEntry::into_path)
}

fn may_hold_reports(entry: &DirEntry) -> bool {
    let path = entry.path();
    let is_source_root =
        (name_of(path) == "java" || name_of(path) == "kotlin") && path.ancestors().nth(2).map(name_of) == Some("src");
    let is_module = || ["pom.xml", "build.gradle", "build.gradle.kts"].iter().any(|file| path.join(file).is_file());
    !(is_source_root || SKIPPED.contains(&name_of(path))) || is_module()
}

fn writer_of(path: &Path) -> Option<Writer> {
    let name = name_of(path);
    // Under Surefire, only TestNG's own file has whole traces.
    if !(name.starts_with("TEST-") && name.ends_with(".xml") || name == "testng-results.xml") {
        return None;
    }
    let mut folders = path.ancestors().skip(1).map(name_of);
    match (folders.next()?, folders.next().unwrap_or_default()) {
        ("surefire-reports", _) => Some(Writer::Surefire),
        ("failsafe-reports", _) => Some(Writer::Failsafe),
        (_, "test-results") | ("test-results", _) => Some(Writer::Gradle),
        ("junitreports", _) => None,
        _ => Some(Writer::Other),
    }
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
