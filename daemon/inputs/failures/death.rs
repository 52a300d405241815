//! A test JVM that died, as Maven, Gradle, Bazel and the JVM itself tell of it.

use std::sync::LazyLock;

use autofl::text::{first_chars, pattern};
use regex::{Captures, Regex, RegexSet};

use super::ending::Ending;
use super::frame::is_class_name;
use super::{Frame, Reported, TestName};

const MOST_DEATHS: usize = 100;
const MOST_FRAMES: usize = 200;

enum Sign {
    /// What follows is about another JVM.
    Goal(String),
    Ended(Ending),
    /// Of a Gradle task, which need not be one that tests.
    TaskTimedOut,
    CrashedTests,
    /// One of the JVM's own report.
    Frame(Frame),
}

type Reader = fn(&Captures) -> Sign;

const SIGNS: [(&str, Reader); 14] = [
    (r"^Execution failed for task '([^']*)'", |found| Sign::Goal(found[1].into())),
    (r"^Failed to execute goal ", |_| Sign::Goal(String::new())),
    // Surefire
    (r"The forked VM terminated without properly saying goodbye", |_| Sign::Ended(Ending::Unknown)),
    (r"There was a timeout (?:or other error )?in the fork|^Thread dump for process \([^)]*\):$", |_| {
        Sign::Ended(Ending::TimedOut)
    }),
    (r"^Process Exit Code: (-?[0-9]{1,9})$", |found| Sign::Ended(Ending::Exit(found[1].parse().unwrap_or(1)))),
    (r"^Crashed tests:$", |_| Sign::CrashedTests),
    (r"^(?:Java heap space|GC overhead limit exceeded|Metaspace|Requested array size exceeds VM limit)$", |_| {
        Sign::Ended(Ending::OutOfMemory)
    }),
    // Gradle
    (r"Process 'Gradle Test Executor [0-9]+' finished with non-zero exit value (-?[0-9]{1,9})", |found| {
        Sign::Ended(Ending::Exit(found[1].parse().unwrap_or(1)))
    }),
    (r"^> Could not complete execution for Gradle Test Executor", |_| Sign::Ended(Ending::Unknown)),
    (r"^> Timeout has been exceeded", |_| Sign::TaskTimedOut),
    // Bazel
    (r"-- Test timed out at .* --$|^Received SIGTERM[;,] (?:writing test XML|dumping stack)", |_| {
        Sign::Ended(Ending::TimedOut)
    }),
    // The JVM, whose words Surefire may quote
    (r"(?:^|Stream ')# +(SIG[A-Z]+|EXCEPTION_[A-Z_]+|Internal Error) \(", |found| {
        Sign::Ended(Ending::Crash(found[1].into()))
    }),
    (
        r"(?:^|Stream ')(?:# There is insufficient memory for the Java|(?:Terminating|Aborting) due to java.lang.OutOfMemoryError)",
        |_| Sign::Ended(Ending::OutOfMemory),
    ),
    (r"^[jJ] +(?:[0-9]+%? +(?:c[12] |jvmci )? *)?([\w.$]+)\.([\w$<>]+)\([\w/$;\[]*\)", |found| {
        Sign::Frame(Frame { class: found[1].into(), method: found[2].into(), ..Frame::default() })
    }),
];

/// One JVM's end, as far as it has been read.
#[derive(Default)]
struct Account {
    ending: Option<Ending>,
    task: String,
    classes: Vec<String>,
}

/// Reads a log's lines for signs of death.
#[derive(Default)]
pub struct Deaths {
    /// The first is what came before the build tool's summary.
    accounts: Vec<Account>,
    current: Account,
    lists_classes: bool,
    frames: Vec<Frame>,
}

impl Deaths {
    pub fn add(&mut self, line: &str) {
        static ANY: LazyLock<RegexSet> =
            LazyLock::new(|| RegexSet::new(SIGNS.map(|(regex, _)| regex)).expect("the patterns are valid"));
        static EACH: LazyLock<[Regex; SIGNS.len()]> = LazyLock::new(|| SIGNS.map(|(regex, _)| pattern(regex)));
        let line = line.trim();
        self.lists_classes &= !line.is_empty() && is_class_name(line) && self.current.classes.len() < MOST_DEATHS;
        if self.lists_classes && !self.current.classes.iter().any(|known| known == line) {
            self.current.classes.push(first_chars(line, 500).into());
        }
        for index in ANY.is_match(line).then(|| ANY.matches(line)).into_iter().flatten() {
            match EACH[index].captures(line).map(|found| SIGNS[index].1(&found)) {
                Some(Sign::Goal(task)) if self.accounts.len() < MOST_DEATHS => {
                    let next = Account { task: first_chars(&task, 500).into(), ..Account::default() };
                    self.accounts.push(std::mem::replace(&mut self.current, next));
                }
                Some(Sign::TaskTimedOut) if !self.current.task.to_lowercase().contains("compile") => {
                    self.current.ending = Some(Ending::TimedOut);
                }
                Some(Sign::Ended(ending)) if Some(&ending) > self.current.ending.as_ref() => {
                    self.current.ending = Some(ending);
                }
                Some(Sign::CrashedTests) => self.lists_classes = true,
                Some(Sign::Frame(frame)) if self.frames.len() < MOST_FRAMES => self.frames.push(frame),
                _ => {}
            }
        }
    }

    /// `unfinished` holds the tests, or their classes, that the log has begun and not ended.
    pub fn finish(mut self, unfinished: &[TestName]) -> Vec<Reported> {
        self.accounts.push(self.current);
        let mut accounts = Vec::from_iter(self.accounts.drain(1..).filter(|account| account.ending.is_some()));
        let earlier = self.accounts.remove(0);
        // What the JVM said itself is more telling than its exit code.
        let is_explained = |it: &&mut Account| matches!(it.ending, Some(Ending::Exit(134 | 139)));
        match (accounts.len(), accounts.iter_mut().max_by_key(|it| is_explained(it))) {
            (_, None) => accounts.push(earlier),
            (count, Some(account)) if (count == 1 || is_explained(&account)) && earlier.ending > account.ending => {
                account.ending = earlier.ending
            }
            _ => {}
        }
        let (is_only, mut deaths) = (accounts.len() == 1, Vec::new());
        for Account { ending, task, classes } in accounts {
            let Some(ending) = ending else { continue };
            let mut tests = Vec::from_iter(classes.iter().map(|class| Some(TestName::new(class, ""))));
            tests.extend(unfinished.iter().filter(|_| is_only && classes.is_empty()).cloned().map(Some));
            tests.extend(tests.is_empty().then_some(None));
            let death = |test| Reported::of_death(test, ending.clone(), self.frames.clone());
            deaths.extend(tests.into_iter().map(|test| Reported { task: task.clone(), ..death(test) }));
        }
        deaths
    }
}
