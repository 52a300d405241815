//! Reads a build's output, once, and says what went wrong in words that lead to the remedy.

use std::path::Path;

use autofl::text::pattern;
use regex::Regex;

use super::breakages::{self, Breakage};
use super::compiler::compile_errors;
use super::discovery::Build;
use super::outages;
use super::tool::LogRules;
use crate::jvm::Recording;
use crate::processes::Ending;
use crate::proof::{Nature, Outcome, Step, Trouble};
use crate::terminal::{excerpt, plain};

const QUOTED_LINES: usize = 12;
const QUOTED_WIDTH: usize = 300;
const JVM_GREETING: &str = "Picked up JAVA_TOOL_OPTIONS";

const NOT_ATTACHED: &str = "tests ran, but the coverage agent never attached to them. The build may clear \
    JAVA_TOOL_OPTIONS, run them in a container or on another machine, or use a framework other than JUnit and TestNG. Run locate without \
    --run-tests to rank from the reports alone.";
const NO_TEST: &str = "no test was run. Check the names given to --test and --module, and that the build does not \
    skip its tests.";
const NO_JVM: &str = "no test was run under the coverage agent: it never attached to a JVM. Check the names given to \
    --test and --module, and that the build starts its tests on this machine without clearing JAVA_TOOL_OPTIONS.";

#[derive(Default)]
pub struct Diagnosis {
    /// What kept tests from running.
    pub trouble: Option<Trouble>,
    /// That, or anything else that makes the run of no use for coverage, for a person.
    pub problem: Option<String>,
    /// The output without the build tool's own lines.
    pub printed: String,
}

impl Diagnosis {
    pub fn of(build: &Build, repo: &Path, log: &str, ending: Ending, recording: &Recording, has_reports: bool) -> Self {
        let rules = build.tool.log_rules();
        let own_line = any_of(&rules, |it| it.own_line);
        let is_printed = |line: &&str| !line.starts_with(JVM_GREETING) && !own_line.is_match(line);
        let printed = log.split_inclusive('\n').filter(is_printed).collect();
        let stack = Vec::from_iter(recording.unfinished.lines().take(QUOTED_LINES)).join("\n");
        let (trouble, account) =
            (trouble(build, repo, log, ending, recording, has_reports), Account::read(log, &rules));
        let problem = match &trouble {
            Some(Trouble::TimedOut(limit)) => {
                let limit = humantime::format_duration(*limit);
                let place = if stack.is_empty() {
                    format!("last printed:\n{}", account.tail)
                } else {
                    format!("hung in {stack}")
                };
                Some(format!(
                    "the build timed out after {limit} and was ended; if it is only slow, raise --test-timeout. It {place}"
                ))
            }
            _ if recording.has_hung() => {
                Some(format!("a test reached the build tool's own time limit. It hung in {stack}"))
            }
            _ if !stack.is_empty() => Some(format!("the test JVM exited in the middle of {stack}")),
            Some(Trouble::DoesNotCompile(errors)) => {
                let first_lines = quote(errors.iter().filter_map(|error| error.text.lines().next()));
                Some(format!("the code does not compile; fix that first:\n{first_lines}"))
            }
            Some(Trouble::Broke(problem) | Trouble::Failed { message: problem, .. }) => Some(problem.clone()),
            None if recording.ran.iter().any(|ran| ran.outcome != Outcome::Skipped) => None,
            None => Some(if recording.attached { NO_TEST } else { NO_JVM }.into()),
        };
        Self { trouble, problem, printed }
    }

    /// For a run whose check is a step. Of several that failed, that one counts.
    pub fn of_step(build: &Build, repo: &Path, log: &str, ending: Ending, step: &Step) -> Self {
        let trouble = match ending {
            Ending::TimedOut(limit) => Some(Trouble::TimedOut(limit)),
            _ if ending.is_success() => None,
            _ => {
                let mut all = breakages::read(&plain(log), repo, &build.project.root);
                all.sort_by_key(|it| it.step.name != step.name);
                let compiled = all.iter().filter(|it| it.step.nature == Nature::Compile);
                let Breakage { step, message, .. } =
                    all.first().cloned().unwrap_or_else(|| Breakage::unknown(&Account::read(log, &[]).tail));
                Some(match step.nature {
                    Nature::Compile => Trouble::DoesNotCompile(compiled.flat_map(|it| it.errors.clone()).collect()),
                    _ => Trouble::Failed {
                        step: step.name,
                        outage: outages::find(&message, "").map(|it| it.0.what),
                        message,
                    },
                })
            }
        };
        Self { trouble, ..Self::default() }
    }
}

fn trouble(
    build: &Build,
    repo: &Path,
    log: &str,
    ending: Ending,
    recording: &Recording,
    has_reports: bool,
) -> Option<Trouble> {
    let status = match ending {
        Ending::TimedOut(limit) => return Some(Trouble::TimedOut(limit)),
        Ending::Exited(status) => status,
    };
    let (rules, has_failed) = (build.tool.log_rules(), !status.success() && !build.tool.is_red_only(ending, recording));
    let wordings: Vec<_> = rules.iter().filter_map(|it| it.compile_error).collect();
    let errors = if has_failed { compile_errors(log, &wordings, repo, &build.project.root) } else { Vec::new() };
    if !errors.is_empty() {
        return Some(Trouble::DoesNotCompile(errors));
    }
    // A disabled test is in the reports and not in the recording, but its JVM is.
    if recording.ran.is_empty() && recording.jvms.is_empty() && !recording.has_empty_runner && has_reports {
        return Some(Trouble::Broke(NOT_ATTACHED.into()));
    }
    if !has_failed {
        return None;
    }
    let Account { errors, blames_tests, tail } = Account::read(log, &rules);
    if !recording.has_failure() {
        let cause = if errors.is_empty() { tail } else { errors };
        return Some(Trouble::Broke(format!("the build failed ({status}), but the agent saw no test fail:\n{cause}")));
    }
    (!errors.is_empty() && !blames_tests)
        .then(|| Trouble::Broke(format!("the build broke off, so some tests may not have run:\n{errors}")))
}

/// The few lines of a build's output that are worth quoting.
struct Account {
    errors: String,
    /// Whether the build tool gives red tests as its reason to fail.
    blames_tests: bool,
    tail: String,
}

impl Account {
    fn read(log: &str, rules: &[LogRules]) -> Self {
        let says_something = |line: &&str| {
            let is_only_a_level = line.starts_with('[') && line.trim().ends_with(']') && !line.trim().contains(' ');
            !(line.starts_with(JVM_GREETING) || line.trim().is_empty() || is_only_a_level)
        };
        let lines: Vec<_> = log.lines().filter(says_something).collect();
        let (summary, red_tests) = (any_of(rules, |it| it.summary), any_of(rules, |it| it.red_tests));
        let summed_up = &lines[lines.iter().rposition(|line| summary.is_match(line)).unwrap_or(0)..];
        let build_error = any_of(rules, |it| Some(it.build_error));
        Self {
            errors: quote(summed_up.iter().copied().skip_while(|line| !build_error.is_match(line))),
            blames_tests: summed_up.iter().any(|line| red_tests.is_match(line)),
            tail: quote(lines[lines.len().saturating_sub(QUOTED_LINES)..].iter().copied()),
        }
    }
}

fn any_of(rules: &[LogRules], rule: impl Fn(&LogRules) -> Option<&'static str>) -> Regex {
    const NOTHING: &str = r"[^\s\S]";
    pattern(&Vec::from_iter(rules.iter().filter_map(rule).chain([NOTHING])).join("|"))
}

fn quote<'a>(lines: impl Iterator<Item = &'a str>) -> String {
    Vec::from_iter(lines.take(QUOTED_LINES).map(|line| format!("    {}", excerpt(line, QUOTED_WIDTH)))).join("\n")
}
