//! What to run. All that is proven is a pair of experiments that differ in one thing.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use super::condition::Condition;
use super::edit::Edit;
use super::step::Step;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Experiment {
    /// None for the snapshot as it is.
    pub edits: Vec<Edit>,
    pub conditions: Vec<Condition>,
    pub check: Check,
    /// The least that will do. Some edits and tests can only be tried at a higher one.
    pub fidelity: Fidelity,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Check {
    /// In this order, where the fidelity allows to choose.
    Tests(Vec<Test>),
    /// These tests, and all that uses these source files must compile. A test gets this `time`, or more if a
    /// slower one has passed.
    TestsAndUsers { tests: Vec<Test>, files: Vec<String>, time: Duration },
    /// As many of these as fit in the time. It may go on from the output of the last build with the same edits.
    TestsWithin { tests: Vec<Test>, time: Duration },
    /// These classes, and those of the last build's failed targets that name none of them.
    Rerun { tests: Vec<Test>, targets: Vec<PathBuf> },
    /// Every test of this one's module, in the build's own order.
    ModuleOf(Test),
    /// The user's choice. An empty list sets no bounds.
    Suite { patterns: Vec<String>, modules: Vec<PathBuf> },
    /// The build, as far as this step.
    Step(Step),
    /// A shell command that a report gives, in the repository's folder.
    Shell(String),
}

/// From the quickest to the most faithful.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Fidelity {
    /// A JVM that has run other trials, with the project's classes loaded anew.
    Warm,
    NewJvm,
    /// The project's own build, from clean.
    Build,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Test {
    pub class: String,
    /// `None` for the whole class.
    pub method: Option<String>,
}

impl Experiment {
    pub fn new(edits: &[Edit], tests: &[Test], fidelity: Fidelity) -> Self {
        Self { edits: edits.into(), ..Self::of(Check::Tests(tests.into()), fidelity) }
    }

    /// On the snapshot as it is.
    pub fn of(check: Check, fidelity: Fidelity) -> Self {
        Self { edits: Vec::new(), conditions: Vec::new(), check, fidelity }
    }

    pub fn under(mut self, conditions: &[Condition]) -> Self {
        self.conditions.extend_from_slice(conditions);
        self
    }

    pub fn runs_first(&self, test: &Test) -> bool {
        self.conditions.is_empty() && matches!(&self.check, Check::Tests(tests) if tests.first() == Some(test))
    }
}

impl Test {
    pub fn class(name: &str) -> Self {
        Self { class: name.into(), method: None }
    }

    /// The reverse of its display.
    pub fn named(name: &str) -> Self {
        let (class, method) = name.split_once('#').map_or((name, None), |(class, method)| (class, Some(method.into())));
        Self { class: class.into(), method }
    }

    /// Whether the other is this test, one of this class's, or the set-up of this test's class.
    pub fn covers(&self, other: &Self) -> bool {
        let is_inside =
            |inner: &Self, outer: &Self| inner.class.strip_prefix(&outer.class).is_some_and(|it| it.starts_with('$'));
        match (&self.method, &other.method) {
            (Some(_), Some(_)) => self == other,
            (Some(_), None) => self.class == other.class || is_inside(self, other),
            (None, _) => self.class == other.class || is_inside(other, self),
        }
    }
}

impl fmt::Display for Test {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match &self.method {
            Some(method) => write!(out, "{}#{method}", self.class),
            None => out.write_str(&self.class),
        }
    }
}

/// The outermost class of a binary name, or of a pattern such as `Cart$Inner#total`.
pub fn top_level(class: &str) -> &str {
    class.split(['$', '#']).next().unwrap_or(class)
}
