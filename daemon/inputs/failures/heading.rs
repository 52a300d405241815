//! The lines with which test runners announce a test's outcome in a log.

use std::sync::{LazyLock, OnceLock};

use autofl::text::pattern;
use regex::{Captures, Regex, RegexSet};

use super::TestName;
use super::frame::is_class_name;

pub enum Heading {
    /// Its trace follows.
    Failed(TestName),
    Passed(TestName),
    /// It has begun, or Gradle has given up on it.
    Started(TestName),
    /// A thread's stack follows, in a dump.
    Thread,
    /// A class's name alone, which may head its tests.
    Class(String),
    /// A test class begins, and its output follows.
    Running(String),
    /// A test class's counts, which come before its failures.
    Counted {
        class: String,
        red: bool,
    },
    /// The display name of the failure that follows.
    Displayed(String),
    BuildPassed,
    BuildFailed,
    CompileError,
    /// Some other line of the build tool's own, which ends any trace.
    Progress,
}

/// Makes a heading from a match and the class that is running.
type Reader = fn(&Captures, &str) -> Heading;

const HEADINGS: [(&str, Reader); 23] = [
    // Defects4J
    (r"^--- ([A-Za-z0-9_$.]+)::(.+)$", |found, _| failed(&found[1], &found[2])),
    (r"^--- ((?:[a-z0-9_]+\.)+[A-Z][A-Za-z0-9_$]*)$", |found, _| failed(&found[1], "")),
    // Surefire and Ant
    (r"^(?:Running|Testsuite:) ([^ ]+)$", |found, _| Heading::Running(found[1].into())),
    (r"^Tests run: [0-9]+, +Failures: ([0-9]+)(?:, Errors: ([0-9]+))?(?:.* in ([^ ]+)$)?", |found, _| {
        let red = [1, 2].iter().any(|&count| !group(found, count).trim_matches('0').is_empty());
        Heading::Counted { class: group(found, 3).into(), red }
    }),
    (r"^(.*?)(?: +--)? *Time elapsed: .*<<< (?:FAILURE|ERROR)!", |found, class| {
        Heading::Failed(test_name(&found[1], class))
    }),
    (r"^Testcase: (.+?)(?::\s*(?:FAILED|Caused an ERROR))$", |found, class| {
        Heading::Failed(test_name(&found[1], class))
    }),
    // Gradle
    (r"^([^>].* > .+) FAILED(?: \(.*\))?$", |found, _| Heading::Failed(gradle_name(&found[1]))),
    (r"^([^>].* > .+) PASSED(?: \(.*\))?$", |found, _| Heading::Passed(gradle_name(&found[1]))),
    (r"^([^>].* > .+) STARTED$", |found, _| Heading::Started(gradle_name(&found[1]))),
    // Gradle's test-logger plugin, whose parallel themes put the class first
    (r"^(?:(\S.*?) +)??Test (.+) (FAILED|PASSED)(?: \([0-9.hms ]+\))?$", |found, class| {
        logged(found, class, &found[3] == "FAILED")
    }),
    (r"^(?:([\w.$ >]+?) +)?[✘✖] (.+?)(?: \([0-9.hms ]+\))?$", |found, class| logged(found, class, true)),
    (r"^(?:([\w.$ >]+?) +)?[✔√] (.+?)(?: \([0-9.hms ]+\))?$", |found, class| logged(found, class, false)),
    (r"^((?:[a-z0-9_]+\.)+[A-Z][A-Za-z0-9_$]*(?:Test|Tests|IT|Spec|TestCase)(?:\$[A-Za-z0-9_$]+)?)$", |found, _| {
        Heading::Class(found[1].into())
    }),
    // The JVM's, Surefire's, Bazel's and JUnit's thread dumps
    (r#"^"[^"]*"(?:$| (?:#[0-9]|Id=|prio=|daemon))"#, |_, _| Heading::Thread),
    // JUnit 4's own runner, as in Bazel's test.log
    (
        r"^[0-9]+\) ([^ ]+(?:\[.*\])?\([A-Za-z0-9_.]+\.[A-Z][A-Za-z0-9_$]*\)|(?:[a-z0-9_]+\.)+[A-Z][A-Za-z0-9_$]*)$",
        |found, _| Heading::Failed(test_name(&found[1], "")),
    ),
    // JUnit 5's console launcher
    (r"^JUnit (?:Jupiter|Vintage):(?:.*[^ ]:)?([^ ].*)", |found, _| Heading::Displayed(found[1].into())),
    (r"^(?:Method|Class)Source \[className = '([^']+)'(?:, methodName = '([^']+)')?", |found, _| {
        failed(&found[1], group(found, 2))
    }),
    // TestNG's own runner
    (r"^FAILED(?: CONFIGURATION)?: (?:@[A-Za-z]+ )?([A-Za-z0-9_$.]+(?:\(.*\))?)$", |found, _| {
        Heading::Failed(test_name(&found[1], ""))
    }),
    (r"^(?:BUILD SUCCESS|SUCCESS: Executed|OK \([0-9]+ tests?\)|\[ +0 tests failed +\])", |_, _| Heading::BuildPassed),
    (r"^(?:BUILD FAIL|FAILURE: Build|FAILURE: Executed|FAILURES!!!)", |_, _| Heading::BuildFailed),
    (
        r"^COMPILATION ERROR|Compilation failure|^> Compilation (?:failed|error)|\.java:[0-9]+: error: |^e: \S+\.kts?:",
        |_, _| Heading::CompileError,
    ),
    (r"^(?:> Task :|[0-9]+ tests? completed|Test run finished|Results ?:$|Testcase: )", |_, _| Heading::Progress),
    (r" > .+ (?:STANDARD_OUT|STANDARD_ERROR|SKIPPED)$", |_, _| Heading::Progress),
];

impl Heading {
    pub fn parse(line: &str, running_class: &str) -> Option<Self> {
        static ANY: LazyLock<RegexSet> =
            LazyLock::new(|| RegexSet::new(HEADINGS.map(|(regex, _)| regex)).expect("the patterns are valid"));
        static EACH: [OnceLock<Regex>; HEADINGS.len()] = [const { OnceLock::new() }; _];
        let line = line.trim();
        let index = ANY.is_match(line).then(|| ANY.matches(line).into_iter().next())??;
        let (regex, read) = HEADINGS[index];
        Some(read(&EACH[index].get_or_init(|| pattern(regex)).captures(line)?, running_class))
    }
}

fn group<'a>(found: &Captures<'a>, index: usize) -> &'a str {
    found.get(index).map_or("", |group| group.as_str())
}

fn failed(class: &str, name: &str) -> Heading {
    Heading::Failed(TestName::new(class, name))
}

fn logged(found: &Captures, running_class: &str, has_failed: bool) -> Heading {
    let class = found.get(1).map_or(running_class, |class| class.as_str());
    let test = gradle_name(&format!("{class} > {}", &found[2]));
    if has_failed { Heading::Failed(test) } else { Heading::Passed(test) }
}

/// Reads `method(a.Class)`, `a.Class.method(int)[2]`, `a.Class`, or a name alone.
pub fn test_name(text: &str, running_class: &str) -> TestName {
    let is_class = |name: &str| {
        is_class_name(name) && name.rsplit('.').next().is_some_and(|simple| simple.starts_with(char::is_uppercase))
    };
    let text = text.trim();
    let is_owner = |class: &str| class == running_class && !class.is_empty() || class.contains('.') && is_class(class);
    let in_parentheses = text.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let (text, class) = in_parentheses.filter(|(_, class)| is_owner(class)).unwrap_or((text, running_class));
    let qualified = &text[..text.find(['(', '[', '{', ' ']).unwrap_or(text.len())];
    match qualified.rsplit_once('.') {
        Some((owner, _)) if is_class(owner) => TestName::new(owner, &text[owner.len() + 1..]),
        Some(_) if is_class(text) => TestName::new(text, ""),
        _ => TestName::new(class, text),
    }
}

/// Reads `CartTest > Nested > totals(String, int) > [2] NOPE`, after any suites' names.
fn gradle_name(path: &str) -> TestName {
    let parts: Vec<_> = path.split(" > ").collect();
    let (name, outer) = parts.split_last().unwrap_or((&path, &[]));
    let first = outer.iter().position(|part| part.contains('.') && is_class_name(part));
    let classes: Vec<_> = outer[first.unwrap_or(0)..].iter().copied().filter(|part| is_class_name(part)).collect();
    let method = outer.last().and_then(|part| part.split_once('(')).map(|(method, _)| method);
    let method = method.filter(|method| is_class_name(method)).map(|method| TestName::new("", method).name);
    TestName { method, ..test_name(name, &classes.join("$")) }
}
