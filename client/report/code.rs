//! The daemon's methods, failures and coverage as the JSON has them.

use std::path::Path;

use autofl::v1::{self, CoverageKind, FailureKind, MemberKind, Verdict};
use serde::Serialize;

use super::non_empty;
use crate::terminal::in_line;

#[derive(Serialize)]
pub struct Method {
    pub signature: String,
    pub path: String,
    pub start_line: u32,
    pub end_line: u32,
    pub kind: &'static str,
    pub test: bool,
}

impl Method {
    /// As `path:line`, which terminals and editors can open.
    pub fn place(&self, prefix: &Path, line: u32) -> String {
        in_line(&format!("{}:{line}", prefix.join(&self.path).display()))
    }
}

impl From<v1::Method> for Method {
    fn from(method: v1::Method) -> Self {
        let kind = match method.kind() {
            MemberKind::Method | MemberKind::Unspecified => "method",
            MemberKind::Constructor => "constructor",
            MemberKind::Initializer => "initializer",
            MemberKind::Field => "field",
        };
        let v1::Method { signature, path, start_line, end_line, test, .. } = method;
        Self { signature, path, start_line, end_line, kind, test }
    }
}

#[derive(Serialize)]
pub struct Resolution {
    pub verdict: &'static str,
    pub matches: Vec<Method>,
}

impl From<v1::Resolution> for Resolution {
    fn from(resolution: v1::Resolution) -> Self {
        let verdict = match resolution.verdict() {
            Verdict::Exact => "exact",
            Verdict::Likely => "likely",
            Verdict::Ambiguous => "ambiguous",
            Verdict::None | Verdict::Unspecified => "none",
        };
        Self { verdict, matches: resolution.matches.into_iter().map(Method::from).collect() }
    }
}

#[derive(Serialize)]
pub struct Failure {
    pub kind: &'static str,
    pub class: Option<String>,
    pub method: Option<String>,
    pub reported_as: Option<String>,
    pub exception: Option<String>,
    pub root_cause: Option<String>,
    pub message: String,
    pub root_message: String,
    #[serde(skip)]
    pub message_is_dump: bool,
    pub top_frame: Option<Frame>,
    pub test: Option<Method>,
    #[serde(skip)]
    pub test_source: String,
    #[serde(skip)]
    pub trace: String,
}

#[derive(Serialize)]
pub struct Frame {
    pub path: Option<String>,
    pub class: String,
    pub method: String,
    pub line: Option<u32>,
}

impl Failure {
    /// `None` for a bare trace.
    pub fn test_name(&self) -> Option<String> {
        let class = self.class.as_ref()?;
        Some(self.method.as_ref().map_or_else(|| class.clone(), |method| format!("{class}.{method}")))
    }
}

impl From<v1::Failure> for Failure {
    fn from(failure: v1::Failure) -> Self {
        let frame = |frame: v1::Frame| Frame {
            path: non_empty(frame.path),
            class: frame.class_name,
            method: frame.method,
            line: (frame.line > 0).then_some(frame.line),
        };
        let kind = match failure.kind() {
            FailureKind::Unspecified => "test",
            FailureKind::Compile => "compile",
            FailureKind::Check => "check",
            FailureKind::Build => "build",
        };
        Self {
            kind,
            class: failure.class_name,
            method: failure.method,
            reported_as: non_empty(failure.reported_as),
            exception: non_empty(failure.exception),
            root_cause: non_empty(failure.root_cause),
            message: failure.message,
            root_message: failure.root_message,
            message_is_dump: failure.message_is_dump,
            top_frame: failure.top_frame.map(frame),
            test: failure.test.map(Method::from),
            test_source: String::new(),
            trace: String::new(),
        }
    }
}

#[derive(Default, Serialize)]
pub struct Coverage {
    pub kind: Kind,
    pub failing_tests: u32,
    pub passing_tests: u32,
    pub files: u32,
    pub changed_files: Vec<String>,
}

#[derive(Clone, Copy, Default, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    #[default]
    None,
    Aggregate,
    FailingOnly,
    Spectrum,
}

impl From<v1::CoverageSummary> for Coverage {
    fn from(summary: v1::CoverageSummary) -> Self {
        let kind = match summary.kind() {
            CoverageKind::None | CoverageKind::Unspecified => Kind::None,
            CoverageKind::Aggregate => Kind::Aggregate,
            CoverageKind::FailingOnly => Kind::FailingOnly,
            CoverageKind::Spectrum => Kind::Spectrum,
        };
        let v1::CoverageSummary { failing_tests, passing_tests, files, changed_files, .. } = summary;
        Self { kind, failing_tests, passing_tests, files, changed_files }
    }
}
