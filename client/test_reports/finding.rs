//! Finding the test reports in a repository.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use autofl::folders::is_dump;
use autofl::v1::{Failure, ReportSummary};
use ignore::{DirEntry, WalkBuilder};

use super::testlogs::{self, TargetResult, is_testlogs};
use crate::daemon::{JobInputs, Session, Source, Workspace};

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

#[derive(Clone)]
pub struct Report {
    pub path: PathBuf,
    pub writer: Writer,
    pub written: SystemTime,
    /// What else Bazel tells.
    pub result: Option<TargetResult>,
}

impl Report {
    fn at(path: PathBuf, writer: Writer) -> Option<Self> {
        let written = path.metadata().ok()?.modified().ok()?;
        Some(Self { path, writer, written, result: None })
    }

    /// The file to read failures from. A Bazel test that passed may have left none.
    pub fn evidence(&self) -> Option<&Path> {
        let Some(result) = &self.result else { return Some(&self.path) };
        (result.has_failed || result.evidence.metadata().is_ok_and(|file| file.len() > 0)).then_some(&result.evidence)
    }

    pub fn failed_target(&self) -> Option<&TargetResult> {
        self.result.as_ref().filter(|result| result.has_failed)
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
    let (paths, has_failed): (Vec<_>, Vec<_>) =
        reports.map(|it| (it.path.clone(), it.failed_target().is_some())).unzip();
    let mut summaries = workspace.summarize(&Source::open_all(&paths)?).await?;
    summaries.iter_mut().zip(has_failed).for_each(|(summary, has_failed)| summary.red |= has_failed);
    Ok(summaries)
}

pub async fn read_failures(workspace: &Workspace, reports: &mut Vec<Source>) -> Result<Vec<Failure>> {
    if reports.is_empty() {
        return Ok(Vec::new());
    }
    let inputs = JobInputs { failures: std::mem::take(reports), ..JobInputs::default() };
    let session = Session::open(workspace.clone(), inputs).await?;
    let failures = session.failures().await;
    session.close().await;
    *reports = session.inputs.failures;
    failures
}

/// Such as `com.acme.CartTest#total`.
pub fn test_name(class: &str, method: Option<&str>) -> String {
    method.map_or_else(|| class.to_owned(), |method| format!("{class}#{method}"))
}

pub fn duration(summary: &ReportSummary) -> Duration {
    Duration::try_from_secs_f64(summary.seconds).unwrap_or_default()
}

/// Every report, old or new, in the order of their paths.
pub fn scan(repo: &Path) -> Vec<Report> {
    let mut walk = WalkBuilder::new(repo);
    walk.standard_filters(false).hidden(true).filter_entry(may_hold_reports).sort_by_file_name(Ord::cmp);
    let mut reports = Vec::new();
    for entry in walk.build().flatten() {
        if is_testlogs(&entry) {
            reports.extend(in_testlogs(entry.path()));
        } else if entry.file_type().is_some_and(|kind| kind.is_file()) {
            reports.extend(writer_of(entry.path()).and_then(|writer| Report::at(entry.into_path(), writer)));
        }
    }
    reports
}

/// Those in a folder of Bazel's.
pub fn in_testlogs(folder: &Path) -> Vec<Report> {
    let report = |(file, result)| Some(Report { result: Some(result), ..Report::at(file, Writer::Bazel)? });
    testlogs::results(folder).into_iter().filter_map(report).collect()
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
    let is_xml = name.starts_with("TEST-") && name.ends_with(".xml") || name == "testng-results.xml";
    let mut folders = path.ancestors().skip(1).map(name_of);
    match (folders.next()?, folders.next().unwrap_or_default()) {
        _ if is_open_test_report(path) => Some(Writer::Other),
        ("surefire-reports", _) if is_xml || is_dump(path) => Some(Writer::Surefire),
        ("failsafe-reports", _) if is_xml || is_dump(path) => Some(Writer::Failsafe),
        _ if !is_xml => None,
        (_, "test-results") | ("test-results", _) => Some(Writer::Gradle),
        ("junitreports", _) => None,
        _ => Some(Writer::Other),
    }
}

pub fn is_open_test_report(path: &Path) -> bool {
    let name = name_of(path);
    name == "open-test-report.xml" || name.starts_with("junit-platform-events-") && name.ends_with(".xml")
}

fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}
