//! What one experiment showed.

use std::fmt;
use std::time::Duration;

use super::condition::Read;
use super::experiment::Test;

#[derive(Clone, Debug, Default)]
pub struct Run {
    /// In the order in which they ended, JVM by JVM.
    pub ran: Vec<Ran>,
    /// Why some tests may not have run.
    pub trouble: Option<Trouble>,
    pub time: Duration,
    /// The tests that a condition had run first, and those of them that passed.
    pub earlier: Vec<Test>,
    pub earlier_passes: Vec<Test>,
    /// These two are empty unless a condition asks for them.
    pub reads: Vec<Read>,
    pub values: Vec<Event>,
    /// Whether the step that was its check is known to have run.
    pub has_run_step: bool,
}

/// Some values that the repository's code had at one moment.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub kind: EventKind,
    pub path: String,
    pub line: u32,
    /// Such as `Cart.total`.
    pub member: String,
    /// Each with its name.
    pub values: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum EventKind {
    Call,
    Return,
    /// Of a field.
    Write,
    Line,
}

/// One value that differs. Its place is in the failing run's code.
#[derive(Clone, Debug, PartialEq)]
pub struct Difference {
    pub event: Event,
    /// The arguments of the call that it happened in.
    pub arguments: Vec<(String, String)>,
    /// The argument or field. Empty for a result, and where the runs take other ways.
    pub name: String,
    pub passing: String,
    pub failing: String,
}

/// One invocation of a test, or the failure of a class's set-up.
#[derive(Clone, Debug)]
pub struct Ran {
    pub test: Test,
    /// The framework's name for it, which tells the rows of a parameterized test apart.
    pub name: String,
    pub outcome: Outcome,
    /// The same for the tests of one JVM.
    pub jvm: usize,
    /// With the set-up before it.
    pub time: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Passed,
    Skipped,
    Failed(Failure),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Failure {
    /// The types of the outermost exception and of the deepest cause, and the latter's message.
    Threw {
        exception: String,
        cause: String,
        message: String,
        /// The first of the deepest cause, each as `class:line`.
        frames: Vec<String>,
    },
    Hung,
    /// Its JVM ended while it ran.
    Died,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Trouble {
    DoesNotCompile(Vec<CompileError>),
    TimedOut(Duration),
    /// A step that is no compilation, with the tool's words and any outage that they show.
    Failed {
        step: String,
        message: String,
        outage: Option<&'static str>,
    },
    /// Anything else, in words for a person.
    Broke(String),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct CompileError {
    /// Relative to the repository.
    pub path: String,
    /// From 1, in the edited file.
    pub line: u32,
    /// The names that the compiler misses or cannot use.
    pub symbols: Vec<String>,
    /// Its first line, without the place.
    pub complaint: String,
    /// As the compiler printed it.
    pub text: String,
}

impl Run {
    /// The tests that ran before this one in its JVM.
    pub fn before(&self, test: &Test) -> Vec<Test> {
        let Some(at) = self.ran.iter().position(|ran| test.covers(&ran.test)) else { return Vec::new() };
        let in_its_jvm = self.ran[..at].iter().filter(|ran| ran.jvm == self.ran[at].jvm);
        let mut earlier: Vec<_> = in_its_jvm.map(|ran| ran.test.clone()).collect();
        earlier.dedup();
        earlier
    }

    pub fn jvm_of(&self, test: &Test) -> Option<usize> {
        self.ran.iter().find(|ran| test.covers(&ran.test)).map(|ran| ran.jvm)
    }

    pub fn time_of_jvm(&self, jvm: usize) -> Duration {
        self.ran.iter().filter(|ran| ran.jvm == jvm).map(|ran| ran.time).sum()
    }
}

impl Ran {
    pub fn failure(&self) -> Option<&Failure> {
        match &self.outcome {
            Outcome::Failed(failure) => Some(failure),
            _ => None,
        }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Threw { cause, message, .. } => write!(out, "{cause}: {message}"),
            Self::Hung => out.write_str("it hung"),
            Self::Died => out.write_str("its JVM ended"),
        }
    }
}

impl fmt::Display for Trouble {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::DoesNotCompile(errors) => {
                out.write_str("the code does not compile:")?;
                errors.iter().take(20).try_for_each(|error| write!(out, "\n{}", error.text))
            }
            Self::TimedOut(limit) => write!(out, "it was ended after {} s", limit.as_secs()),
            Self::Failed { message: problem, .. } | Self::Broke(problem) => out.write_str(problem),
        }
    }
}
