//! Turns reports into failures: each linked to its code, and apart from the flakes.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use autofl::text::some_of;
use rustc_hash::FxHashSet;

use super::frames::FrameLinker;
use super::merge::{Account, Detail, Merged};
use super::test_method::{Identity, find_class, identify, names_one_invocation};
use super::{causes, deaths};
use crate::frameworks::failures::{is_assertion, places_in};
use crate::frameworks::testing::is_runtime_class;
use crate::index::Snapshot;
use crate::inputs::failures::{self as reported, Report, Reported, TestName};
use crate::inputs::{Opener, Source};
use crate::session::{Failure, Frame, Request, Thrown};

/// Many failures can share a suite's output. Only this many get a copy.
const MOST_OUTPUTS: usize = 200;
const MOST_NAMED: usize = 50;

/// Returns the failures in the order of the inputs, and the flaky tests.
pub fn failures(
    snapshot: &Snapshot,
    Request { repo, line_maps, .. }: &Request,
    mut reports: Vec<Report>,
    opener: &Opener,
    warnings: &mut Vec<String>,
) -> (Vec<Failure>, Vec<String>) {
    let mut linker = Linker { frames: FrameLinker::new(snapshot, repo, line_maps), repo, outputs: 0 };
    deaths::name_tests(snapshot, repo, &mut reports, opener);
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
    let is_foreign = |Account { failure, .. }: &Account| {
        let class = || snapshot.type_qualified(&failure.class.as_ref()?.replace('$', "."), "");
        let is_nameless_death = failure.ending.is_some() && failure.class.is_none();
        failure.test.is_none()
            && failure.all_frames().all(|it| !it.is_in_repository())
            && class().is_none()
            && !is_nameless_death
    };
    // The JDK's and the build tool's frames say nothing of which repository is meant.
    let is_of_some_project =
        |it: &Account| it.failure.class.is_some() || it.failure.frames().any(|frame| !is_runtime_class(&frame.class));
    if !accounts.iter().all(is_foreign) {
        accounts.retain(|account| account.failure.class.is_some() || !is_foreign(account));
    } else if accounts.iter().any(is_of_some_project) {
        warnings.push(format!("no failing test or frame is in {}; check --repo", repo.display()));
    } else if !accounts.is_empty() {
        warnings.push(
            "the traces name no test, and only the JDK's or the build tool's code; give the XML test reports".into(),
        );
    }
    warnings.extend(lost_detail(&accounts).chain(linker.frames.warnings()));
    let mut failures = Vec::from_iter(accounts.into_iter().map(|account| account.failure));
    deaths::drop_repeats(&mut failures);
    causes::join_echoes(&mut failures);
    (failures, flaky.into_iter().collect())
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
                let (detail, report) = (detail(reported), report.name.clone());
                accounts.push(Account { failure, name, is_one_invocation, detail, report });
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
        // A log knows only the class in which a JVM died, and the stack knows the method.
        let test = reported.test.as_ref().filter(|it| {
            reported.ending.is_none() || !it.name.is_empty() || !on_trace.iter().any(|it| it.file.is_test())
        });
        let Identity { class, method, member } = identify(test, class, &on_trace);
        let says_more = |test: &&TestName| {
            method.as_ref().is_some_and(|method| !test.name.is_empty() && test.name.trim_end_matches("()") != method)
        };
        failure.reported_as =
            reported.test.as_ref().filter(says_more).map(|test| test.name.clone()).unwrap_or_default();
        Failure { class, method, test: member.map(|member| member.id), ..failure }
    }

    fn link_traces(&mut self, reported: &Reported, near: &str) -> Failure {
        let snapshot = self.frames.snapshot;
        let mut link = |chain: &[reported::Thrown]| -> Vec<_> {
            chain.iter().map(|thrown| self.frames.link(thrown, near)).collect()
        };
        let mut thrown = link(&reported.trace.chain);
        let mut suppressed: Vec<_> = reported.trace.suppressed.iter().map(|chain| link(chain)).collect();
        causes::promote(&mut thrown, &mut suppressed);
        let named = link(&[places_named(&thrown)]).remove(0).frames;
        let ending = reported.ending.clone();
        let mut failure = Failure { thrown, suppressed: suppressed.concat(), named, ending, ..Failure::default() };
        causes::unmock(snapshot, &mut failure);

        let output = &reported.output;
        if self.outputs == MOST_OUTPUTS
            || output.text.is_empty() && output.traces.is_empty() && output.threads.is_empty()
        {
            return failure;
        }
        self.outputs += 1;
        failure.output = output.text.clone();
        let is_own = |thrown: &Thrown| thrown.frames.iter().any(Frame::is_in_repository);
        for trace in &output.traces {
            let news =
                Vec::from_iter(link(&trace.chain).into_iter().filter(|it| is_own(it) && !failure.thrown.contains(it)));
            if !news.is_empty() && causes::awaits_another_thread(snapshot, &failure, trace.is_uncaught) {
                failure.background = news.last().cloned();
            }
            failure.logged.extend(news);
        }
        if failure.ending.is_some() || failure.was_stopped() {
            let mut threads =
                Vec::from_iter(output.threads.iter().flat_map(|thread| link(&thread.chain)).filter(is_own));
            let in_test = |thread: &Thrown| {
                thread.frames.iter().filter_map(|it| it.file).any(|file| snapshot.file(file).is_test())
            };
            threads.sort_by_key(|thread| !in_test(thread));
            if !threads.is_empty() && failure.top_frame().is_none() {
                failure.thrown.last_mut().expect("there is one").frames = threads.remove(0).frames;
            }
            failure.logged.extend(threads.into_iter().map(|it| Thrown { message: "another thread".into(), ..it }));
        }
        failure
    }
}

/// As the frames of an exception, which is how they are linked.
fn places_named(thrown: &[Thrown]) -> reported::Thrown {
    let places = thrown.iter().flat_map(|thrown| places_in(&thrown.message)).take(MOST_NAMED);
    let frame = |(names, line)| reported::Frame::new(names, line);
    reported::Thrown { frames: places.map(frame).collect(), ..reported::Thrown::default() }
}

fn label(class: Option<String>, method: Option<String>) -> String {
    class.into_iter().chain(method).collect::<Vec<_>>().join("#")
}

fn detail(reported: &Reported) -> Detail {
    let trace = &reported.trace;
    let test_class = reported.test.as_ref().and_then(|test| test.class.split('$').next());
    match trace.frames().count() {
        _ if trace.abridged => Detail::Abridged,
        count @ 1.. if reported.ending.is_some() => Detail::Frames(count),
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
    let mut trimmed =
        &reports_with(|detail| detail == Detail::Trimmed) - &reports_with(|detail| detail > Detail::Trimmed);
    // An assertion's trace has no main code to lose, and AssertJ takes its own frames out.
    let has_lost = |it: &&Account| it.detail == Detail::Trimmed && !is_assertion(&it.failure.root_cause().exception);
    trimmed = &trimmed & &accounts.iter().filter(has_lost).map(|account| account.report.as_str()).collect();
    let abridged = reports_with(|detail| detail == Detail::Abridged);
    let untrim = "the traces look trimmed to the test's class; run Maven with -DtrimStackTrace=false";
    let give_xml = "the log abridges the traces; give the XML reports in build/test-results or target/surefire-reports";
    let needed = [(trimmed, untrim), (abridged, give_xml)].into_iter().filter(|(reports, _)| !reports.is_empty());
    needed.map(|(reports, advice)| format!("{}: {advice}", some_of(reports)))
}
