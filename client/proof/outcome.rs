//! A test, and how it ended in one trial.

use std::fmt;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::sync::LazyLock;

use autofl::coverage;
use autofl::text::pattern;
use autofl::v1::Failure;
use regex::Regex;

pub use crate::test_runner::recording::HUNG;
use crate::test_runner::recording::{self, Recording, test_name};

const LOG_READ: u64 = 64 << 10;
const LONGEST_OUTPUT: usize = 3000;

#[derive(Clone, PartialEq, Eq)]
pub struct Test {
    pub class: String,
    /// `None` for the whole class.
    pub method: Option<String>,
}

impl Test {
    /// `None` for a bare trace.
    pub fn of(failure: &Failure) -> Option<Self> {
        Some(Self { class: failure.class_name.clone()?, method: failure.method.clone() })
    }

    pub fn is(&self, ran: &recording::Test) -> bool {
        ran.class == self.class && (self.method.is_none() || ran.method.is_none() || ran.method == self.method)
    }

    /// How many of its invocations passed or failed.
    pub fn invocations(&self, recording: &Recording) -> usize {
        recording.tests.iter().filter(|ran| self.is(ran) && ran.outcome != coverage::Outcome::Skipped).count()
    }
}

impl fmt::Display for Test {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&test_name(&self.class, self.method.as_deref()))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    /// With the root cause.
    Failed(String),
    /// It was skipped, or is gone. So is one with fewer invocations than it has today.
    Absent,
    /// With what the compiler or the build said.
    Broken(String),
}

impl Outcome {
    /// Whether both passed, or both failed for one cause. Numbers may differ from run to run.
    pub fn is_like(&self, other: &Self) -> bool {
        static VARYING: LazyLock<Regex> = LazyLock::new(|| pattern(r"[\w\-]*\d[\w\-]*"));
        match (self, other) {
            (Self::Failed(a), Self::Failed(b)) => {
                let [a, b] = [a, b].map(|thrown| VARYING.replace_all(thrown, "0"));
                autofl::text::first_chars(&a, 120) == autofl::text::first_chars(&b, 120)
            }
            _ => self == other,
        }
    }

    pub fn is_failure(&self) -> bool {
        matches!(self, Self::Failed(_))
    }
}

/// One run of some tests.
#[derive(Default)]
pub struct Trial {
    pub recording: Recording,
    /// The outcome of a test that the recording lacks, if something kept it from ending.
    pub trouble: Option<Outcome>,
    /// The end of what the tests printed.
    pub output: String,
}

/// The end of what a log has gained since it was so long, without the build tool's own lines.
pub fn output_in(log: &Path, since: u64) -> String {
    let mut bytes = Vec::new();
    let _ = File::open(log).and_then(|mut file| {
        file.seek(SeekFrom::Start(since.max(file.metadata()?.len().saturating_sub(LOG_READ))))?;
        file.take(LOG_READ).read_to_end(&mut bytes)
    });
    let is_printed = |line: &&str| {
        !["[INFO]", "[WARNING]", "[ERROR]", "Picked up JAVA_", "Loading: ", "Computing main repo"]
            .iter()
            .any(|it| line.starts_with(it))
    };
    let text = String::from_iter(autofl::text::decode(&bytes).split_inclusive('\n').filter(is_printed));
    text[text.ceil_char_boundary(text.len().saturating_sub(LONGEST_OUTPUT))..].into()
}

impl Trial {
    pub fn first_failed<'t>(&self, tests: &'t [Test], is_preferred: impl Fn(&Test) -> bool) -> Option<&'t Test> {
        let failed = self.recording.with_outcome(coverage::Outcome::Failed);
        failed.filter_map(|ran| tests.iter().find(|it| it.is(ran))).min_by_key(|test| !is_preferred(test))
    }

    /// A place among the recording's JVMs.
    pub fn jvm_of(&self, test: &Test) -> Option<usize> {
        self.recording.tests.iter().find(|ran| test.is(ran))?.jvm
    }

    pub fn outcome(&self, test: &Test, least_invocations: usize) -> Outcome {
        match (self.recording.with_outcome(coverage::Outcome::Failed).find(|ran| test.is(ran)), &self.trouble) {
            (Some(failed), _) => Outcome::Failed(failed.thrown.clone()),
            (None, Some(died @ Outcome::Failed(_))) => died.clone(),
            _ if test.invocations(&self.recording) >= least_invocations.max(1) => Outcome::Passed,
            (None, trouble) => trouble.clone().unwrap_or(Outcome::Absent),
        }
    }
}

pub const DIED: &str = "its JVM ended";
