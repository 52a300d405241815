//! A file in which a build tells how its tests ended.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use autofl::text::decode;

#[derive(Clone)]
pub struct Report {
    pub path: PathBuf,
    /// Where the build wrote it, relative to the repository.
    pub place: PathBuf,
    /// `None` for Ant, sbt or JUnit's console launcher.
    pub tool: Option<&'static str>,
    pub written: SystemTime,
    /// What else a tool tells that runs its tests target by target.
    pub result: Option<TargetResult>,
}

/// One shard or run of a test target.
#[derive(Clone)]
pub struct TargetResult {
    /// The target's package and name, as one path.
    pub target: PathBuf,
    pub has_failed: bool,
    /// The file that tells of its failures: its report, or its log if that does not.
    pub evidence: PathBuf,
    /// The same file of each attempt that failed before the last one passed.
    pub failed_attempts: Vec<PathBuf>,
}

/// Marks the reports of one run.
#[derive(Clone)]
pub struct Stamp {
    pub run: String,
    /// Whether a later run has written reports in a module that this one did.
    pub is_superseded: bool,
}

impl Report {
    pub fn at(path: &Path, tool: Option<&'static str>) -> Option<Self> {
        let written = path.metadata().ok().filter(|it| it.is_file())?.modified().ok()?;
        Some(Self { path: path.into(), place: path.into(), tool, written, result: None })
    }

    /// The file to read failures from. A target that passed may have left none.
    pub fn evidence(&self) -> Option<&Path> {
        let Some(result) = &self.result else { return Some(&self.path) };
        (result.has_failed || result.evidence.metadata().is_ok_and(|file| file.len() > 0)).then_some(&result.evidence)
    }

    pub fn failed_target(&self) -> Option<&TargetResult> {
        self.result.as_ref().filter(|result| result.has_failed)
    }

    /// The class that the file is named after, which may be a nested one.
    pub fn class(&self) -> Option<&str> {
        self.path.file_stem()?.to_str()?.trim_start_matches('_').strip_prefix("TEST-")?.split('-').next()
    }

    /// TestNG files the results of many classes under one suite's name.
    pub fn is_of_suite_with(&self, class: &str) -> bool {
        let is_of_suite = self.class().is_none_or(|name| name == "TestSuite") && self.result.is_none();
        is_of_suite && text_of(&self.path).contains(&format!("name=\"{class}\""))
    }

    pub fn folder_name(&self) -> &str {
        self.path.parent().map_or("", name_of)
    }
}

impl TargetResult {
    /// Whether it failed, and its evidence has the whole name of this class.
    pub fn blames(&self, class: &str) -> bool {
        let is_named_in = |text: String| {
            let is_part = |letter: char| letter.is_alphanumeric() || letter == '_';
            text.match_indices(class)
                .any(|(at, _)| !text[..at].ends_with(is_part) && !text[at + class.len()..].starts_with(is_part))
        };
        self.has_failed
            && [self.evidence.clone(), self.evidence.with_extension("log")].map(text_of).into_iter().any(is_named_in)
    }
}

/// TestNG's own file counts too, since it may be the only one with whole traces.
pub fn is_xml_report(path: &Path) -> bool {
    let name = name_of(path);
    name.trim_start_matches('_').starts_with("TEST-") && name.ends_with(".xml") || name == "testng-results.xml"
}

pub fn name_of(path: &Path) -> &str {
    path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

pub fn text_of(file: impl AsRef<Path>) -> String {
    decode(&std::fs::read(file).unwrap_or_default())
}
