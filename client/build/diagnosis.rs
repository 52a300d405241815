//! Saying what went wrong with a run, in words that lead to the remedy.

use std::collections::VecDeque;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Result, bail};
use autofl::v1::Failure;

use super::process::Ending;
use super::recording::{Outcome, Recording, test_name, top_level};
use super::reports::regex;
use super::runner::Run;
use crate::terminal::{excerpt, some_of};

const QUOTED_LINES: usize = 12;
const QUOTED_WIDTH: usize = 300;
/// javac through Maven; javac alone or through Gradle; kotlinc.
const COMPILER_ERROR: &str = r"\[ERROR\] .*\.java:\[\d+|\.java:\d+: error|^(\[ERROR\]|e:) .*\.kts?:";
/// What Maven and Gradle print just before the cause of a failed build.
const BUILD_ERROR: &str = r"^\[ERROR\] |^\* What went wrong";

/// Fails if the run gave nothing to go on. If it found a failure before it went wrong, that becomes a warning.
pub fn check(run: &Run) -> Result<Vec<String>> {
    let notes: Vec<_> = run.recording.notes.iter().collect();
    let mut warnings = Vec::from_iter((!notes.is_empty()).then(|| format!("coverage is partial: {}", some_of(&notes))));
    if let Some(problem) = problem(run) {
        let problem = format!("{problem}\nThe whole output is in {}", run.log.display());
        if !run.recording.has_failure() {
            bail!(problem);
        }
        warnings.push(problem);
    }
    Ok(warnings)
}

fn problem(run: &Run) -> Option<String> {
    let recording = &run.recording;
    let Ending::Exited(status) = run.ending else { return Some(hang(run)) };
    if !recording.unfinished.is_empty() {
        return Some(format!("the test JVM exited in the middle of {}", quote_stack(recording)));
    }
    let log = Log::read(&run.log);
    if !status.success() && !log.compiler_errors.is_empty() {
        return Some(format!("the code does not compile; fix that first:\n{}", quote(&log.compiler_errors)));
    }
    if recording.tests.is_empty() && run.reports.iter().any(|report| report.head().has_tests) {
        return Some(NOT_ATTACHED.into());
    }
    if !status.success() && !recording.has_failure() {
        let cause = if log.build_errors.is_empty() { quote(&log.tail) } else { quote(&log.build_errors) };
        return Some(format!("the build failed ({status}), but the agent saw no test fail:\n{cause}"));
    }
    let nothing_ran = recording.tests.iter().all(|test| test.outcome == Outcome::Skipped);
    nothing_ran.then(|| if recording.attached { NO_TEST } else { NO_JVM }.into())
}

const NOT_ATTACHED: &str = "tests ran, but the coverage agent never attached to them. The build may clear \
    JAVA_TOOL_OPTIONS, run them in a container, or use a framework other than JUnit and TestNG. Run locate without \
    --run-tests to rank from the reports alone.";
const NO_TEST: &str = "no test was run. Check the names given to --test and --module, and that the build does not \
    skip its tests.";
const NO_JVM: &str = "no test was run under the coverage agent: it never attached to a JVM. Check the names given to \
    --test and --module, and that the build starts its tests on this machine without clearing JAVA_TOOL_OPTIONS.";

fn hang(run: &Run) -> String {
    let limit = humantime::format_duration(run.limit);
    let ended = format!("the build timed out after {limit} and was ended; if it is only slow, raise --test-timeout.");
    if run.recording.unfinished.is_empty() {
        return format!("{ended} It last printed:\n{}", quote(&Log::read(&run.log).tail));
    }
    format!("{ended} It hung in {}", quote_stack(&run.recording))
}

/// Names the tests that failed earlier and did not fail in this run.
pub fn not_reproduced(earlier: &[Failure], recording: &Recording) -> Vec<String> {
    let (mut passed, mut absent) = (Vec::new(), Vec::new());
    for (failure, class) in earlier.iter().filter_map(|failure| Some((failure, failure.class_name.as_deref()?))) {
        let method = failure.method.as_deref();
        let had = |outcome| {
            let mut of_class =
                recording.with_outcome(outcome).filter(|test| top_level(&test.class) == top_level(class));
            of_class.any(|test| method.zip(test.method.as_deref()).is_none_or(|(then, now)| then == now))
        };
        if !had(Outcome::Failed) {
            if had(Outcome::Passed) { &mut passed } else { &mut absent }.push(test_name(class, method));
        }
    }
    let kinds =
        [(passed, "failed earlier and passed now, so flaky or already fixed"), (absent, "failed earlier, not run now")];
    let warn = |(mut tests, what): (Vec<String>, &str)| {
        tests.dedup();
        (!tests.is_empty()).then(|| format!("{what}: {}", some_of(&tests)))
    };
    kinds.into_iter().filter_map(warn).collect()
}

/// The few lines of a build's output that are worth quoting.
#[derive(Default)]
struct Log {
    compiler_errors: Vec<String>,
    build_errors: Vec<String>,
    tail: VecDeque<String>,
}

impl Log {
    fn read(path: &Path) -> Self {
        let (compiler_error, build_error) = (regex(COMPILER_ERROR), regex(BUILD_ERROR));
        let mut log = Self::default();
        let lines = File::open(path).into_iter().flat_map(|file| BufReader::new(file).split(b'\n'));
        for line in lines.map_while(Result::ok).map(|line| excerpt(&String::from_utf8_lossy(&line), QUOTED_WIDTH)) {
            if line.is_empty() || line.starts_with("Picked up JAVA_TOOL_OPTIONS") {
                continue;
            }
            if compiler_error.is_match(&line) {
                keep_first(&mut log.compiler_errors, &line);
            }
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
