//! Saying what went wrong with a run, in words that lead to the remedy.

use std::collections::{BTreeSet, VecDeque};
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Result, bail};
use autofl::coverage::Outcome;
use autofl::text::{pattern, some_of};
use autofl::v1::Failure;

use super::process::Ending;
use super::recording::{Recording, Test, test_name, top_level};

use super::runner::Execution;
use crate::terminal::excerpt;

const QUOTED_LINES: usize = 12;
const QUOTED_WIDTH: usize = 300;
/// javac through Maven; javac alone or through Gradle; kotlinc.
const COMPILER_ERROR: &str = r"\[ERROR\] .*\.java:\[\d+|\.java:\d+: error|^(\[ERROR\]|e:) .*\.kts?:";
/// What Maven, Gradle and Bazel print just before the cause of a failed build.
const BUILD_ERROR: &str =
    r"^\[ERROR\] |^\* What went wrong|^ERROR: (/.*:\d+:\d+: |Skipping '|no such |[Ee]rror (loading|computing))";
const RED_TESTS: [&str; 2] = ["for the individual test results", "There were failing tests"];

/// Fails if the run gave nothing to go on. If it found a failure before it went wrong, that becomes a warning.
pub fn check(run: &Execution) -> Result<Vec<String>> {
    let mut warnings = Vec::from_iter(listing("coverage is partial", run.recording.notes.clone()));
    if let Some(problem) = problem(run) {
        let problem = format!("{problem}\nThe whole output is in {}", run.log.display());
        if !run.recording.has_failure() {
            bail!(problem);
        }
        warnings.push(problem);
    }
    Ok(warnings)
}

pub fn problem(run: &Execution) -> Option<String> {
    let recording = &run.recording;
    let status = match run.ending {
        Ending::Exited(status) => status,
        Ending::TimedOut(limit) => return Some(hang(run, limit)),
    };
    if recording.has_hung() {
        return Some(format!("a test reached the build tool's own time limit. It hung in {}", quote_stack(recording)));
    }
    if !recording.unfinished.is_empty() {
        return Some(format!("the test JVM exited in the middle of {}", quote_stack(recording)));
    }
    let log = Log::read(&run.log);
    if !status.success() && !log.compiler_errors.is_empty() {
        return Some(format!("the code does not compile; fix that first:\n{}", quote(&log.compiler_errors)));
    }
    if recording.tests.is_empty() && run.has_reported_tests {
        return Some(NOT_ATTACHED.into());
    }
    if !status.success() && !recording.has_failure() {
        let cause = if log.build_errors.is_empty() { quote(&log.tail) } else { quote(&log.build_errors) };
        return Some(format!("the build failed ({status}), but the agent saw no test fail:\n{cause}"));
    }
    if !status.success() && !log.build_errors.is_empty() && !log.blames_tests {
        return Some(format!("the build broke off, so some tests may not have run:\n{}", quote(&log.build_errors)));
    }
    let nothing_ran = recording.tests.iter().all(|test| test.outcome == Outcome::Skipped);
    nothing_ran.then(|| if recording.attached { NO_TEST } else { NO_JVM }.into())
}

const NOT_ATTACHED: &str = "tests ran, but the coverage agent never attached to them. The build may clear \
    JAVA_TOOL_OPTIONS, run them in a container or on another machine, or use a framework other than JUnit and TestNG. Run locate without \
    --run-tests to rank from the reports alone.";
const NO_TEST: &str = "no test was run. Check the names given to --test and --module, and that the build does not \
    skip its tests.";
const NO_JVM: &str = "no test was run under the coverage agent: it never attached to a JVM. Check the names given to \
    --test and --module, and that the build starts its tests on this machine without clearing JAVA_TOOL_OPTIONS.";

fn hang(run: &Execution, limit: std::time::Duration) -> String {
    let limit = humantime::format_duration(limit);
    let ended = format!("the build timed out after {limit} and was ended; if it is only slow, raise --test-timeout.");
    if run.recording.unfinished.is_empty() {
        return format!("{ended} It last printed:\n{}", quote(&Log::read(&run.log).tail));
    }
    format!("{ended} It hung in {}", quote_stack(&run.recording))
}

/// Nothing that happens to the nearby tests is an error: the failing ones are recorded already.
pub fn check_nearby(run: &Execution) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Ending::TimedOut(limit) = run.ending {
        let budget = humantime::format_duration(limit);
        warnings.push(format!("the nearby tests were cut off after {budget}; --test-budget allows more"));
    } else if run.recording.tests.is_empty() {
        warnings.push(format!("none of the nearby tests ran; see {}", run.log.display()));
    }
    let red = run.recording.with_outcome(Outcome::Failed).map(|test| test_name(&test.class, test.method.as_deref()));
    warnings.extend(listing("nearby tests also fail, and are left out of the ranking", red.collect()));
    warnings
}

/// Names the earlier failures that passed in this run and, if it was to run them all, those that it left out.
pub fn not_reproduced(earlier: &[Failure], recording: &Recording, was_to_run_all: bool) -> Vec<String> {
    let (mut passed, mut absent) = (BTreeSet::new(), BTreeSet::new());
    for failure in earlier {
        let (Some(class), method) = (failure.class_name.as_deref(), failure.method.as_deref()) else { continue };
        let is_same = |test: &Test| {
            let methods = method.zip(test.method.as_deref());
            top_level(&test.class) == top_level(class) && methods.is_none_or(|(then, now)| then == now)
        };
        if recording.with_outcome(Outcome::Failed).any(is_same) {
            continue;
        }
        if recording.with_outcome(Outcome::Passed).any(is_same) {
            passed.insert(test_name(class, method));
        } else if was_to_run_all {
            absent.insert(test_name(class, method));
        }
    }
    let passed = listing(
        "failed earlier and passed now, so fixed, flaky or dependent on other tests, which --prove tells apart",
        passed,
    );
    passed.into_iter().chain(listing("failed earlier, but did not run now", absent)).collect()
}

/// Names the earlier failures whose tests now fail for another cause.
pub fn failing_differently(earlier: &[Failure], now: &[Failure]) -> Option<String> {
    let place = |failure: &Failure| {
        // The stack, the memory or the time runs out at another frame each time.
        let is_by_chance =
            ["StackOverflow", "OutOfMemory", "Timeout", "TimedOut"].iter().any(|it| failure.root_cause.contains(it));
        failure
            .top_frame
            .as_ref()
            .filter(|_| !is_by_chance)
            .map(|frame| (frame.class_name.clone(), frame.method.clone()))
    };
    let differs = |then: &&Failure| {
        let is_same_test =
            |it: &&Failure| it.class_name == then.class_name && (it.method == then.method || it.method.is_none());
        let is_alike = |it: &Failure| {
            it.root_cause == then.root_cause && place(then).is_none_or(|at| place(it).is_none_or(|it| it == at))
        };
        let mut again = now.iter().filter(is_same_test).peekable();
        !then.root_cause.is_empty() && again.peek().is_some() && !again.any(is_alike)
    };
    let then = earlier.iter().find(differs)?;
    let again = now.iter().find(|it| it.class_name == then.class_name)?;
    let name = test_name(then.class_name.as_deref()?, then.method.as_deref());
    Some(format!(
        "{name} failed differently in the rerun ({}: {})",
        again.root_cause,
        excerpt(&again.root_message, QUOTED_WIDTH)
    ))
}

fn listing(heading: &str, items: BTreeSet<String>) -> Option<String> {
    (!items.is_empty()).then(|| format!("{heading}: {}", some_of(items)))
}

/// The few lines of a build's output that are worth quoting.
#[derive(Default)]
struct Log {
    compiler_errors: Vec<String>,
    build_errors: Vec<String>,
    /// Whether the build tool gives red tests as its reason to fail.
    blames_tests: bool,
    tail: VecDeque<String>,
}

impl Log {
    fn read(path: &Path) -> Self {
        let (compiler_error, build_error) = (pattern(COMPILER_ERROR), pattern(BUILD_ERROR));
        let mut log = Self::default();
        let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        for line in lines.map_while(Result::ok).map(|line| excerpt(&String::from_utf8_lossy(&line), QUOTED_WIDTH)) {
            if line.is_empty() || line == "[ERROR]" || line.starts_with("Picked up JAVA_TOOL_OPTIONS") {
                continue;
            }
            if compiler_error.is_match(&line) {
                keep_first(&mut log.compiler_errors, &line);
            }
            // Maven's errors up to here were about single tests.
            if line.ends_with("BUILD FAILURE") {
                (log.build_errors, log.blames_tests) = (Vec::new(), false);
            }
            log.blames_tests |= RED_TESTS.iter().any(|phrase| line.contains(phrase));
            if !log.build_errors.is_empty() || build_error.is_match(&line) {
                keep_first(&mut log.build_errors, &line);
            }
            if log.tail.len() == QUOTED_LINES {
                log.tail.pop_front();
            }
            log.tail.push_back(line);
        }
        log
    }
}

fn keep_first(lines: &mut Vec<String>, line: &str) {
    if lines.len() < QUOTED_LINES && !lines.iter().any(|kept| kept == line) {
        lines.push(line.to_owned());
    }
}

fn quote<'a>(lines: impl IntoIterator<Item = &'a String>) -> String {
    Vec::from_iter(lines.into_iter().map(|line| format!("    {line}"))).join("\n")
}

fn quote_stack(recording: &Recording) -> String {
    Vec::from_iter(recording.unfinished.lines().take(QUOTED_LINES)).join("\n")
}
