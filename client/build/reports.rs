//! Finding the test reports in a repository.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use ignore::{DirEntry, WalkBuilder};
use regex::Regex;

/// How much of a report is read in search of its first test.
const HEAD_BYTES: u64 = 1 << 20;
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

/// What a report says before its first test.
#[derive(Default)]
pub struct Head {
    pub duration: Duration,
    pub has_tests: bool,
    pub is_red: bool,
    /// Surefire and Failsafe stamp their test JVMs with the time at which Maven loaded the plugin.
    pub maven_stamp: Option<String>,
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

    /// Gradle names the folder after the task.
    pub fn folder_name(&self) -> &str {
        self.path.parent().map_or("", name_of)
    }

    pub fn head(&self) -> Head {
        static TIME: LazyLock<Regex> = LazyLock::new(|| regex(r#"<testsuites?\s[^>]*?\btime="([\d.,]+)""#));
        static RED: LazyLock<Regex> = LazyLock::new(|| regex(r#"<testsuites?\s[^>]*\b(failures|errors)="[1-9]"#));
        static RUN: LazyLock<Regex> = LazyLock::new(|| regex(r"(\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d_\d{3})-jvmRun"));
        let text = self.text_up_to_first_test();
        let seconds = TIME.captures(&text).and_then(|found| found[1].replace(',', "").parse().ok());
        Head {
            duration: seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).unwrap_or_default(),
            has_tests: text.contains("<testcase"),
            is_red: RED.is_match(&text),
            maven_stamp: RUN.captures(&text).map(|found| found[1].to_owned()),
        }
    }

    /// Empty if the file cannot be read, which the daemon will report.
    fn text_up_to_first_test(&self) -> String {
        let mut text = String::new();
        let lines =
            File::open(&self.path).into_iter().flat_map(|file| BufReader::new(file.take(HEAD_BYTES)).split(b'\n'));
        for line in lines.map_while(Result::ok) {
            let line = String::from_utf8_lossy(&line);
            text.extend([&line, "\n"]);
            if line.contains("<testcase") {
                break;
            }
        }
        text
    }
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
    let is_source_root = name_of(path) == "java" && path.ancestors().nth(2).map(name_of) == Some("src");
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

pub fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}
