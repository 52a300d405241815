//! Turns reports into failures: each linked to its code, counted once, and apart from the flakes.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::frames::FrameLinker;
use super::some_of;
use super::test_method::{find_class, identify, names_one_invocation};
use crate::index::{FileId, Snapshot};
use crate::inputs::failures::{self as reported, Report, Reported, TestName};
use crate::inputs::{Opener, Source};
use crate::session::{Failure, Thrown};

/// Returns the failures in the order of the inputs, and the flaky tests.
pub fn failures(
    snapshot: &Snapshot,
    repo: &Path,
    reports: Vec<Report>,
    opener: &Opener,
    warnings: &mut Vec<String>,
) -> (Vec<Failure>, Vec<String>) {
    let frames = FrameLinker { snapshot, shifted: BTreeSet::new() };
    let mut merger = Merger {
        frames,
        repo,
        entries: Vec::new(),
        by_test: FxHashMap::default(),
        flaky: BTreeSet::new(),
        report_count: 0,
    };
    reports.iter().for_each(|report| merger.add(report, true));
    // Gradle's console abridges each trace, but its XML report has the whole of it.
    let full_reports = merger.gradle_reports();
    if !full_reports.is_empty() {
        let read = reported::read(&full_reports, opener).map(|read| read.found);
        read.iter().flatten().for_each(|report| merger.add(report, false));
    }
    merger.finish(warnings)
}

struct Entry {
    failure: Failure,
    /// The name as reported, for telling invocations apart.
    name: String,
    detail: Detail,
    /// The report that the trace is from.
    report: String,
    /// The last report that told of it.
    last_told: usize,
}

/// How much of a trace a report gives, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Detail {
    NoFrames,
    Abridged,
    /// Surefire dropped every frame outside the test's class.
    Trimmed,
    Frames(usize),
}

/// A class, a method and the file that declares it.
type TestKey = (Option<String>, Option<String>, Option<FileId>);

struct Merger<'a> {
    frames: FrameLinker<'a>,
    repo: &'a Path,
    entries: Vec<Entry>,
    by_test: FxHashMap<TestKey, Vec<usize>>,
    flaky: BTreeSet<String>,
    report_count: usize,
}

impl Merger<'_> {
    /// A report that is not `trusted` may be from an older run: it only adds detail to known failures.
    fn add(&mut self, report: &Report, trusted: bool) {
        self.report_count += 1;
        let path = report.path.as_deref().and_then(|path| path.strip_prefix(self.repo).ok()).and_then(Path::to_str);
        let near = path.unwrap_or(&report.name);
        let flaky: rustc_hash::FxHashSet<_> = report.flaky.iter().collect();
        for test in flaky.iter().filter(|_| trusted) {
            let identity = identify(Some(test), find_class(self.frames.snapshot, test, near), &[]);
            self.flaky.insert(label(identity.class.as_deref(), identity.method.as_deref()));
        }
        for reported in &report.failures {
            let failure = self.link(reported, near);
            let name = reported.test.as_ref().map_or("", |test| &test.name);
            let test = failure.test.map(|test| self.frames.snapshot.member(test));
            let is_one_invocation =
                failure.method.is_none() || test.is_some_and(|test| names_one_invocation(name, test));
            let passed_on_retry =
                reported.passed_later || reported.test.as_ref().is_some_and(|test| flaky.contains(test));
            if passed_on_retry && is_one_invocation && failure.method.is_some() {
                self.flaky.extend(trusted.then(|| label(failure.class.as_deref(), failure.method.as_deref())));
                continue;
            }
            let entry = Entry {
                failure,
                name: name.into(),
                detail: detail(reported),
                report: report.name.clone(),
                last_told: self.report_count,
            };
            self.merge(entry, is_one_invocation, trusted);
        }
    }

    fn link(&mut self, reported: &Reported, near: &str) -> Failure {
        let snapshot = self.frames.snapshot;
        let class = reported.test.as_ref().and_then(|test| find_class(snapshot, test, near));
        let near = class.map_or(near, |class| class.file.path());
        let mut link =
            |chain: &[reported::Thrown]| chain.iter().map(|thrown| self.frames.link(thrown, near)).collect::<Vec<_>>();
        let mut thrown = link(&reported.trace.chain);
        let mut suppressed: Vec<_> = reported.trace.suppressed.iter().map(|chain| link(chain)).collect();
        if thrown.last().is_some_and(bundles_failures) && !suppressed.is_empty() {
            thrown.extend(suppressed.remove(0));
        }
        let mut logged: Vec<_> = reported.output.traces.iter().flat_map(|trace| link(&trace.chain)).collect();
        logged.retain(|logged| logged.frames.iter().any(|frame| frame.file.is_some()) && !thrown.contains(logged));

        let output = reported.output.text.clone();
        let mut failure = Failure { thrown, suppressed: suppressed.concat(), logged, output, ..Failure::default() };
        let on_trace: Vec<_> =
            failure.frames().filter_map(|frame| frame.member).map(|id| snapshot.member(id)).collect();
        let identity = identify(reported.test.as_ref(), class, &on_trace);
        let is_plain =
            |test: &&TestName| identity.method.as_ref().is_none_or(|method| test.name.trim_end_matches("()") == method);
        failure.reported_as =
            reported.test.as_ref().filter(|test| !is_plain(test)).map(|test| test.name.clone()).unwrap_or_default();
        (failure.class, failure.method, failure.test) =
            (identity.class, identity.method, identity.member.map(|member| member.id));
        failure
    }

    /// Adds the entry, unless it is a retry or another report's account of a known one. The fuller account is kept.
    fn merge(&mut self, new: Entry, is_one_invocation: bool, trusted: bool) {
        let Failure { class, method, test, .. } = &new.failure;
        let file = test.filter(|_| method.is_some()).map(|test| test.file);
        let known = self.by_test.entry((class.clone(), method.clone(), file)).or_default();
        let is_same = |old: &Entry| match (&new.failure.method, old.last_told == new.last_told) {
            (None, _) if class.is_none() => same_place(&old.failure, &new.failure),
            (None, _) => old.last_told != new.last_told || same_place(&old.failure, &new.failure),
            (Some(_), true) => is_one_invocation && old.name == new.name,
            (Some(_), false) => same_invocation(&old.name, &new.name),
        };
        let Some(&index) = known.iter().find(|&&index| is_same(&self.entries[index])) else {
            known.extend(trusted.then_some(self.entries.len()));
            self.entries.extend(trusted.then_some(new));
            return;
        };
        let old = &mut self.entries[index];
        old.last_told = new.last_told;
        if new.detail > old.detail
            && (trusted || old.failure.outermost().exception == new.failure.outermost().exception)
        {
            let lesser = std::mem::replace(old, new);
            old.failure.fill_from(lesser.failure);
        } else if trusted {
            old.failure.fill_from(new.failure);
        }
    }

    /// Where Gradle wrote the reports of the classes whose traces are abridged.
    fn gradle_reports(&self) -> Vec<Source> {
        let abridged = self.entries.iter().filter(|entry| entry.detail == Detail::Abridged).map(|entry| &entry.failure);
        let classes: BTreeSet<_> =
            abridged.filter_map(|failure| Some((failure.class.as_ref()?, failure.test?.file))).collect();
        let mut reports = Vec::new();
        for (class, file) in classes {
            let modules = Path::new(self.frames.snapshot.file(file).path()).ancestors();
            let tasks = modules
                .filter_map(|module| self.repo.join(module).join("build/test-results").read_dir().ok())
                .flatten();
            let files =
                tasks.flatten().map(|task| task.path().join(format!("TEST-{class}.xml"))).filter(|file| file.is_file());
            reports.extend(files.map(|file| Source::named(file.to_string_lossy(), &file)));
        }
        reports
    }

    fn finish(mut self, warnings: &mut Vec<String>) -> (Vec<Failure>, Vec<String>) {
        let is_foreign = |entry: &Entry| entry.failure.test.is_none() && entry.failure.top_frame().is_none();
        if !self.entries.iter().all(is_foreign) {
            self.entries.retain(|entry| entry.failure.class.is_some() || !is_foreign(entry));
        } else if !self.entries.is_empty() {
            warnings.push(format!("no failing test or frame is in {}; check --repo", self.repo.display()));
        }
        for (detail, advice) in [
            (Detail::Trimmed, "the traces look trimmed to the test's class; run Maven with -DtrimStackTrace=false"),
            (
                Detail::Abridged,
                "the log abridges the traces; give the XML reports in build/test-results or target/surefire-reports",
            ),
        ] {
            let reports: BTreeSet<_> =
                self.entries.iter().filter(|entry| entry.detail == detail).map(|entry| &*entry.report).collect();
            warnings.extend((!reports.is_empty()).then(|| format!("{}: {advice}", some_of(reports.into_iter()))));
        }
        if !self.frames.shifted.is_empty() {
            let files = some_of(self.frames.shifted.into_iter());
            warnings
                .push(format!("the traces' lines do not fit {files}; if the source has changed, run the tests again"));
        }
        (self.entries.into_iter().map(|entry| entry.failure).collect(), self.flaky.into_iter().collect())
    }
}

impl Failure {
    /// Takes what another account of the same failure has and this one lacks.
    fn fill_from(&mut self, other: Self) {
        if self.output.is_empty() && self.logged.is_empty() {
            (self.output, self.logged) = (other.output, other.logged);
        }
        if self.reported_as.is_empty() {
            self.reported_as = other.reported_as;
        }
    }
}

fn label(class: Option<&str>, method: Option<&str>) -> String {
    class.into_iter().chain(method).collect::<Vec<_>>().join("#")
}

fn detail(reported: &Reported) -> Detail {
    let trace = &reported.trace;
    let outer = |class: &str| class.split('$').next().map(String::from);
    let test_class = reported.test.as_ref().and_then(|test| outer(&test.class));
    match trace.frames().count() {
        _ if trace.abridged => Detail::Abridged,
        1.. if trace.frames().all(|frame| outer(&frame.class) == test_class) => Detail::Trimmed,
        0 => Detail::NoFrames,
        count => Detail::Frames(count),
    }
}

/// As `assertAll` and soft assertions do, which keep each failure's frames only under Suppressed.
fn bundles_failures(thrown: &Thrown) -> bool {
    ["MultipleFailure", "MultipleAssertions", "SoftAssertion", "MultiCause"]
        .iter()
        .any(|mark| thrown.exception.contains(mark))
}

fn same_place(a: &Failure, b: &Failure) -> bool {
    a.root_cause().exception == b.root_cause().exception && a.frames().eq(b.frames())
}

/// Each tool spells an invocation its own way, so only two different indexes of one spelling tell them apart.
fn same_invocation(a: &str, b: &str) -> bool {
    let without_digits = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
    a == b || without_digits(a) != without_digits(b)
}
