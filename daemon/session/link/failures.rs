//! Turns reports into failures: each linked to its code, and apart from the flakes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use autofl::text::some_of;
use rustc_hash::FxHashSet;

use super::frames::FrameLinker;
use super::merge::{Account, Detail, Merged};
use super::test_method::{Identity, find_class, identify, names_one_invocation};
use crate::index::Snapshot;
use crate::inputs::failures::{self as reported, Report, Reported, TestName};
use crate::inputs::{Opener, Source};
use crate::session::{Failure, Frame, Thrown};

/// Many failures can share a suite's output. Only this many get a copy.
const MOST_OUTPUTS: usize = 200;

/// Returns the failures in the order of the inputs, and the flaky tests.
pub fn failures(
    snapshot: &Snapshot,
    repo: &Path,
    reports: Vec<Report>,
    opener: &Opener,
    warnings: &mut Vec<String>,
) -> (Vec<Failure>, Vec<String>) {
    let mut linker = Linker { frames: FrameLinker::new(snapshot, repo), repo, outputs: 0 };
    let (mut merged, mut flaky) = (Merged::default(), BTreeSet::new());
    for report in reports {
        merged.add(linker.accounts(&report, &mut flaky));
    }
    // Gradle's console abridges each trace, but its XML report has the whole of it.
    let full_reports = reported::read(&gradle_reports(snapshot, repo, &merged.accounts), opener);
    for report in full_reports.iter().flat_map(|read| &read.found) {
        merged.complete(linker.accounts(report, &mut BTreeSet::new()));
    }

    let mut accounts = merged.accounts;
    let is_foreign = |account: &Account| account.failure.test.is_none() && account.failure.top_frame().is_none();
    if !accounts.iter().all(is_foreign) {
        accounts.retain(|account| account.failure.class.is_some() || !is_foreign(account));
    } else if !accounts.is_empty() {
        warnings.push(format!("no failing test or frame is in {}; check --repo", repo.display()));
    }
    warnings.extend(lost_detail(&accounts).chain(linker.frames.warnings()));
    (accounts.into_iter().map(|account| account.failure).collect(), flaky.into_iter().collect())
}

struct Linker<'a> {
    frames: FrameLinker<'a>,
    repo: &'a Path,
    outputs: usize,
}

impl Linker<'_> {
    /// The report's failures, but for those that passed on a retry, which go to `flaky`.
    fn accounts(&mut self, report: &Report, flaky: &mut BTreeSet<String>) -> Vec<Account> {
        let snapshot = self.frames.snapshot;
        let path = report.path.as_deref().and_then(|path| path.strip_prefix(self.repo).ok()).and_then(Path::to_str);
        let near = path.unwrap_or(&report.name);
        for test in &report.flaky {
            let Identity { class, method, .. } = identify(Some(test), find_class(snapshot, test, near), &[]);
            flaky.insert(label(class, method));
        }
        let marked_flaky: FxHashSet<_> = report.flaky.iter().collect();
        let mut accounts = Vec::new();
        for reported in &report.failures {
            let failure = self.link(reported, near);
            let name = reported.test.as_ref().map(|test| test.name.clone()).unwrap_or_default();
            let test = failure.test.filter(|_| failure.method.is_some());
            let is_one_invocation = test.is_some_and(|test| names_one_invocation(&name, snapshot.member(test)));
            let passed =
                reported.passed_later || reported.test.as_ref().is_some_and(|test| marked_flaky.contains(test));
            if passed && is_one_invocation {
                flaky.insert(label(failure.class, failure.method));
            } else {
                accounts.push(Account {
                    failure,
                    name,
                    is_one_invocation,
                    detail: detail(reported),
                    report: report.name.clone(),
                });
            }
        }
        accounts
    }

    fn link(&mut self, reported: &Reported, near: &str) -> Failure {
        let snapshot = self.frames.snapshot;
        let class = reported.test.as_ref().and_then(|test| find_class(snapshot, test, near));
        let mut failure = self.link_traces(reported, class.map_or(near, |class| class.file.path()));
        let on_trace: Vec<_> =
            failure.frames().filter_map(|frame| frame.member).map(|id| snapshot.member(id)).collect();
        let Identity { class, method, member } = identify(reported.test.as_ref(), class, &on_trace);
        let says_more =
            |test: &&TestName| method.as_ref().is_some_and(|method| test.name.trim_end_matches("()") != method);
        failure.reported_as =
            reported.test.as_ref().filter(says_more).map(|test| test.name.clone()).unwrap_or_default();
        Failure { class, method, test: member.map(|member| member.id), ..failure }
    }

    fn link_traces(&mut self, reported: &Reported, near: &str) -> Failure {
        let mut link = |chain: &[reported::Thrown]| -> Vec<_> {
            chain.iter().map(|thrown| self.frames.link(thrown, near)).collect()
        };
        let mut thrown = link(&reported.trace.chain);
        let mut suppressed: Vec<_> = reported.trace.suppressed.iter().map(|chain| link(chain)).collect();
        if thrown.last().is_some_and(bundles_failures) && !suppressed.is_empty() {
            thrown.extend(suppressed.remove(0));
        }
        let mut failure = Failure { thrown, suppressed: suppressed.concat(), ..Failure::default() };
        let output = &reported.output;
        if self.outputs < MOST_OUTPUTS && !(output.text.is_empty() && output.traces.is_empty()) {
            self.outputs += 1;
            let is_news =
                |logged: &Thrown| logged.frames.iter().any(Frame::is_in_repository) && !failure.thrown.contains(logged);
            failure.logged = output.traces.iter().flat_map(|trace| link(&trace.chain)).filter(is_news).collect();
            failure.output = output.text.clone();
        }
        failure
    }
}

fn label(class: Option<String>, method: Option<String>) -> String {
    class.into_iter().chain(method).collect::<Vec<_>>().join("#")
}

/// As `assertAll` and soft assertions do, which keep each failure's frames only under Suppressed.
fn bundles_failures(thrown: &Thrown) -> bool {
    ["MultipleFailure", "MultipleAssertions", "SoftAssertion", "MultiCause"]
        .iter()
        .any(|mark| thrown.exception.contains(mark))
}

fn detail(reported: &Reported) -> Detail {
    let trace = &reported.trace;
    let test_class = reported.test.as_ref().and_then(|test| test.class.split('$').next());
    match trace.frames().count() {
        _ if trace.abridged => Detail::Abridged,
        0 => Detail::NoFrames,
        _ if trace.frames().all(|frame| frame.class.split('$').next() == test_class) => Detail::Trimmed,
        count => Detail::Frames(count),
    }
}

/// Where Gradle wrote the reports of the classes whose traces are abridged.
fn gradle_reports(snapshot: &Snapshot, repo: &Path, accounts: &[Account]) -> Vec<Source> {
    let abridged = accounts.iter().filter(|account| account.detail == Detail::Abridged).map(|account| &account.failure);
    let (mut modules, mut names) = (BTreeSet::new(), BTreeSet::new());
    for (class, test) in abridged.filter_map(|failure| failure.class.as_ref().zip(failure.test)) {
        modules.extend(Path::new(snapshot.file(test.file).path()).ancestors());
        names.insert(format!("TEST-{class}.xml"));
    }
    let entries = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let tasks = modules.into_iter().flat_map(|module| entries(repo.join(module).join("build/test-results")));
    // Gradle 9 files all of a TestNG task's results under the task's name.
    let is_wanted = |name: &str| names.contains(name) || name.starts_with("TEST-Gradle-");
    let files =
        tasks.flat_map(entries).filter(|file| file.file_name().and_then(|name| name.to_str()).is_some_and(is_wanted));
    files.map(|file| Source::named(file.to_string_lossy(), &file)).collect()
}

/// Warnings about the reports whose traces lack the frames that matter.
fn lost_detail(accounts: &[Account]) -> impl Iterator<Item = String> {
    let reports_with = |wanted: fn(Detail) -> bool| -> BTreeSet<_> {
        accounts.iter().filter(|account| wanted(account.detail)).map(|account| account.report.as_str()).collect()
    };
    // Surefire trims all of a report's traces or none.
    let trimmed = &reports_with(|detail| detail == Detail::Trimmed) - &reports_with(|detail| detail > Detail::Trimmed);
    let abridged = reports_with(|detail| detail == Detail::Abridged);
    [
        (trimmed, "the traces look trimmed to the test's class; run Maven with -DtrimStackTrace=false"),
        (
            abridged,
            "the log abridges the traces; give the XML reports in build/test-results or target/surefire-reports",
        ),
    ]
    .into_iter()
    .filter(|(reports, _)| !reports.is_empty())
    .map(|(reports, advice)| format!("{}: {advice}", some_of(reports)))
}
