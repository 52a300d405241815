//! What the failure parsers find, and the bounds on how much of it is kept.

use std::path::PathBuf;
use std::sync::Arc;

use autofl::text::first_chars;
use rustc_hash::FxHashMap;

use super::ending::Ending;
use super::{Frame, Thrown, Trace};
use crate::frameworks::failures::is_no_test;
use crate::inputs::{Read, Source};

const MAX_FAILURES: usize = 10_000;
const MAX_KEPT_BYTES: usize = 64 << 20;
const MAX_NAME_CHARS: usize = 500;
pub const MAX_LOGGED_TRACES: usize = 5;

/// One account of a test run. Another report may tell of the same failures.
#[derive(Debug, Default)]
pub struct Report {
    pub name: String,
    pub path: Option<PathBuf>,
    pub failures: Vec<Reported>,
    /// Tests that the report itself says passed on a retry.
    pub flaky: Vec<TestName>,
    /// Tests that ran for a while, and are called skipped with no reason.
    pub unfinished: Vec<TestName>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct TestName {
    /// Binary, simple, a display name or empty.
    pub class: String,
    /// The method's name, perhaps with parameters and an index; a display name; or empty.
    pub name: String,
    /// The method, where the input gives it beside a display name.
    pub method: Option<String>,
}

impl TestName {
    pub fn new(class: &str, name: &str) -> Self {
        let bounded = |text: &str| first_chars(text.trim(), MAX_NAME_CHARS).to_owned();
        Self { class: bounded(class), name: bounded(name), method: None }
    }
}

#[derive(Clone, Debug)]
pub struct Reported {
    /// None for a bare trace.
    pub test: Option<TestName>,
    pub trace: Trace,
    pub output: Arc<Output>,
    /// A test of the same name passed later in the report: a retry, or another invocation.
    pub passed_later: bool,
    /// Set if its JVM died. The trace then says how.
    pub ending: Option<Ending>,
    /// The Gradle task in which it died, such as `:cart:test`.
    pub task: String,
}

impl Reported {
    pub fn new(test: Option<TestName>, trace: Trace) -> Self {
        Self { test, trace, output: Arc::default(), passed_later: false, ending: None, task: String::new() }
    }

    pub fn of_death(test: Option<TestName>, ending: Ending, frames: Vec<Frame>) -> Self {
        let thrown = Thrown { exception: String::new(), message: ending.words(), frames };
        let trace = Trace { chain: vec![thrown], ..Trace::default() };
        Self { ending: Some(ending), ..Self::new(test, trace) }
    }
}

/// What a test printed.
#[derive(Clone, Debug, Default)]
pub struct Output {
    /// The end of each stream.
    pub text: String,
    /// The last stack traces in it. After a timeout, one of them is often the cause.
    pub traces: Vec<Trace>,
    /// The stacks of a thread dump in it, but for those of the JVM and the build tool.
    pub threads: Vec<Trace>,
}

impl Output {
    fn weight(&self) -> usize {
        self.text.len() + self.traces.iter().chain(&self.threads).map(Trace::weight).sum::<usize>()
    }
}

/// Collects the reports of one request.
#[derive(Default)]
pub(super) struct Findings {
    pub any_read: bool,
    /// Whether the runner of this file failed for want of a test to run.
    pub found_no_test: bool,
    done: Read<Vec<Report>>,
    report: Report,
    /// The failures of `report` that no pass has followed yet.
    unanswered: FxHashMap<TestName, Vec<usize>>,
    kept: usize,
    kept_bytes: usize,
    dropped: usize,
}

impl Findings {
    pub fn begin(&mut self, source: &Source) {
        self.found_no_test = false;
        self.begin_report(source.name.clone(), source.path().map(PathBuf::from));
    }

    /// Begins a second account within the same file.
    pub fn begin_again(&mut self) {
        self.begin_report(self.report.name.clone(), self.report.path.clone());
    }

    fn begin_report(&mut self, name: String, path: Option<PathBuf>) {
        let ended = std::mem::replace(&mut self.report, Report { name, path, ..Report::default() });
        if !ended.failures.is_empty() || !ended.flaky.is_empty() || !ended.unfinished.is_empty() {
            self.done.found.push(ended);
        }
        self.unanswered.clear();
    }

    pub fn fail(&mut self, failure: Reported) {
        let message = &failure.trace.chain[0].message;
        if failure.test.as_ref().is_some_and(|test| is_no_test(&test.class, message)) {
            self.found_no_test = true;
            return self.warn(&format!(
                "the runner's filter chose no test, which is no failure to locate: {}",
                first_chars(message, 200)
            ));
        }
        if self.kept == MAX_FAILURES || self.kept_bytes > MAX_KEPT_BYTES {
            self.dropped += 1;
            return;
        }
        self.kept += 1;
        self.kept_bytes += failure.trace.weight() + failure.output.weight();
        if let Some(test) = &failure.test {
            self.unanswered.entry(test.clone()).or_default().push(self.report.failures.len());
        }
        self.report.failures.push(failure);
    }

    pub fn pass(&mut self, test: &TestName) {
        for index in self.unanswered.remove(test).unwrap_or_default() {
            self.report.failures[index].passed_later = true;
        }
    }

    pub fn flake(&mut self, test: TestName) {
        if self.report.flaky.len() < MAX_FAILURES {
            self.report.flaky.push(test);
        }
    }

    pub fn leave_unfinished(&mut self, test: TestName) {
        if self.report.unfinished.len() < MAX_FAILURES {
            self.report.unfinished.push(test);
        }
    }

    /// Gives a whole suite's output to its failures, from the `first`, that have none of their own.
    pub fn share_output(&mut self, first: usize, output: Output) {
        self.kept_bytes += output.weight();
        let output = Arc::new(output);
        for failure in self.report.failures.iter_mut().skip(first).filter(|failure| failure.output.text.is_empty()) {
            failure.output = output.clone();
        }
    }

    /// Failures in the current report.
    pub fn count(&self) -> usize {
        self.report.failures.len()
    }

    /// Distinct names that have failed in the current report and not passed since.
    pub fn failed_names(&self) -> usize {
        self.unanswered.len()
    }

    pub fn has_failures(&self) -> bool {
        self.count() > 0
    }

    pub fn warn(&mut self, about_report: &str) {
        self.done.warnings.push(format!("{}: {about_report}", self.report.name));
    }

    pub fn finish(mut self) -> Read<Vec<Report>> {
        self.begin_again();
        if self.dropped > 0 {
            let warning =
                format!("only the first {} failures are used; {} more were left out", self.kept, self.dropped);
            self.done.warnings.push(warning);
        }
        self.done
    }
}
