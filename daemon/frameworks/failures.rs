//! What libraries do to an exception on its way to a report, and the places that their messages name.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::spring;

/// As `assertAll`, soft assertions and reactive streams do, which keep each failure's frames only under Suppressed.
pub fn bundles_failures(exception: &str) -> bool {
    ["MultipleFailure", "MultipleAssertions", "SoftAssertion", "MultiCause", "CompositeException"]
        .iter()
        .any(|mark| exception.contains(mark))
}

/// Whether a test's runner stopped it, so that the trace is that of the thread that hung.
pub fn stopped_a_test(exception: &str, message: &str) -> bool {
    let is_one_of = |names: &[&str]| names.iter().any(|name| exception.ends_with(name));
    is_one_of(&["TestTimedOutException", "ThreadTimeoutException", "ExecutionTimeoutException"])
        || (is_one_of(&["TimeoutException", "AssertionFailedError"]) || exception == "java.lang.Exception")
            && (message.contains(" timed out after ") || message.contains("hung here"))
}

/// Whether something was waited for in vain, perhaps because another thread died.
pub fn is_timeout(exception: &str, message: &str) -> bool {
    exception.contains("Timeout") || exception.contains("TimedOut") || stopped_a_test(exception, message)
}

pub fn is_assertion(exception: &str) -> bool {
    ["Assert", "ComparisonFailure", "MultipleFailures", "org.mockito.exceptions.verification"]
        .iter()
        .any(|it| exception.contains(it))
}

/// What a failure only repeats.
#[derive(PartialEq)]
pub enum Echo<'a> {
    /// That a Spring context could not start.
    Context,
    /// That this class's static initializer threw.
    Initializer(&'a str),
}

pub fn echo<'a>(exception: &str, message: &'a str) -> Option<Echo<'a>> {
    let rest =
        message.strip_prefix("Could not initialize class ").filter(|_| exception.ends_with("NoClassDefFoundError"));
    let class = rest.and_then(|it| it.split_whitespace().next());
    class.map(Echo::Initializer).or(spring::is_echo(message).then_some(Echo::Context))
}

/// Whether Mockito's message is about a call of this method on a mock. An inline mock puts it on top of the trace,
/// though its body never ran.
pub fn is_mocked(method: &str, message: &str) -> bool {
    let call = format!(".{method}(");
    message.contains("\n-> at ") && message.lines().any(|line| !line.starts_with("-> at ") && line.contains(&call))
}

/// The code that a message blames: each place's class, method and file, and its line.
pub fn places_in(message: &str) -> impl Iterator<Item = ([&str; 3], u32)> {
    static FORMS: LazyLock<[Regex; 2]> = LazyLock::new(|| {
        [
            // ArchUnit's violations
            r"(?m)^\W*(?:Method|Constructor|Static Initializer|Field) <([\w.$]+)\.([\w$]+|<\w+>)(?:\([^)]*\))?>.* in \(([^:()]+):(\d+)\)",
            // The calls that Mockito saw
            r"-> at (?:[\w.@]*/+)?([\w.$]+)\.([^.(\n]+)\(([^:()]+):(\d+)\)",
        ]
        .map(pattern)
    });
    let found = FORMS.iter().flat_map(move |form| form.captures_iter(message)).map(|found| found.extract().1);
    found.filter_map(|[class, method, file, line]| Some(([class, method, file], line.parse().ok()?)))
}

/// Whether a runner made this failure up, because its filter chose no test.
pub fn is_no_test(class: &str, message: &str) -> bool {
    (class.ends_with("manipulation.Filter") || class == "Filter" || class.starts_with("junit.framework.TestSuite"))
        && message.starts_with("No tests found")
}

/// Whether a test is called skipped because TestNG's set-up for it failed. `methods` are those on the trace.
pub fn is_failed_set_up<'a>(exception: &str, mut methods: impl Iterator<Item = &'a str>) -> bool {
    let is_on_purpose = ["Skip", "Abort", "Assumption"].iter().any(|it| exception.contains(it));
    exception.ends_with("ThreadTimeoutException")
        || !is_on_purpose && methods.any(|method| method == "invokeConfigurationMethod")
}

/// Whether a source file may skip a test that has begun.
pub fn may_skip(source: &str) -> bool {
    ["ssume", "ssumption", "Abort", "SkipException", "Disabled", "Enabled", "Ignore"]
        .iter()
        .any(|it| source.contains(it))
}

/// The calls that end a JVM.
pub const EXITS: [&str; 3] = ["exit", "halt", "exitProcess"];
