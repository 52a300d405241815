//! What a proof starts from, and what it may ask.

use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::condition::{Condition, Stage};
use super::edit::Edit;
use super::experiment::{Experiment, Fidelity, Test};
use super::library::Releases;
use super::run::Run;
use super::step::{Outage, Step};

#[derive(Default)]
pub struct Case {
    /// In the order of the reports.
    pub failures: Vec<Reported>,
    /// Whether the code was edited after the reports, so that its tests may now fail in another way.
    pub is_outdated: bool,
    /// `None` if no change is known.
    pub change: Option<Span>,
    /// The commits before the change, newest first.
    pub older: Vec<Revision>,
}

/// All that came after a revision.
pub struct Span {
    pub base: Revision,
    /// From the base to the snapshot, oldest first.
    pub commits: Vec<Revision>,
    /// The hunks of each commit that no later one has written over, likeliest first.
    pub guesses: Vec<Candidate>,
}

/// A failure, as the user's build reported it.
#[derive(Clone, Default)]
pub struct Reported {
    /// `None` for a bare trace, and for a step.
    pub test: Option<Test>,
    pub step: Option<Step>,
    pub outage: Option<Outage>,
    /// The deepest cause's first frame in the repository, as `class:line`.
    pub frame: Option<String>,
    /// The types of the exceptions that the report names. Empty if any failure would fit.
    pub exceptions: Vec<String>,
    pub message: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Revision(pub String);

/// An edit that undoes one hunk.
#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub edit: Edit,
    /// The snapshot's text in its lines.
    pub replaced: Rc<[u8]>,
    /// The first line of the method or field that it lies in.
    pub member: Option<u32>,
    /// Whether it lies between the first and the last line of a method or constructor.
    pub is_in_body: bool,
    pub commit: Option<Revision>,
    /// Whether it belongs to the tests.
    pub is_test: bool,
}

/// All that differs between a revision and the snapshot, likeliest first.
#[derive(Clone)]
pub struct Changes {
    pub candidates: Vec<Candidate>,
    /// The files that cannot be had as they were. If there is none, undoing every candidate gives a true checkout.
    pub missing: Vec<String>,
}

/// What a first build may have lacked.
#[derive(Clone, Copy)]
pub enum Lack {
    /// A test that was asked for did not run, as when a runner misreads a filter of methods.
    Tests,
    /// It broke, or a test failed in another way, as one does that reads another module's jar.
    Artifacts,
    /// It ended before the step that was to be checked.
    Steps,
}

/// Any error ends the proof, with what has been learnt. So does the end of the budget.
pub trait Oracle: Releases {
    async fn run(&mut self, experiment: &Experiment) -> Result<Run>;

    /// Runs the first, and the other meanwhile if that costs no time.
    async fn run_beside(&mut self, first: &Experiment, _other: &Experiment) -> Result<(Run, Option<Run>)> {
        Ok((self.run(first).await?, None))
    }

    /// `Warm` if no build is needed, and `NewJvm` if one build will do for any number of runs.
    fn lowest_fidelity(&self, edits: &[Edit]) -> Fidelity;

    /// Has later builds do more. False if there is no more to do.
    fn build_further(&mut self, lack: Lack) -> bool;

    /// Whether it lies inside a method that no failing test ran.
    fn is_idle(&self, candidate: &Candidate) -> bool;

    fn changes_since(&mut self, revision: &Revision) -> Result<Rc<Changes>>;

    /// Edits that delete the files that Git ignores, which a fresh checkout would lack.
    fn ignored_files(&self) -> Vec<Candidate>;

    async fn span_since(&mut self, base: &Revision) -> Result<Span>;

    /// The last commit of the branch that holds this one, if that branch was merged with another since.
    fn tip_before_merge(&self, commit: &Revision) -> Option<Revision>;

    /// The test classes that would most likely notice these edits, as far as they fit in the time, and the test's own.
    async fn neighbours(&mut self, test: &Test, edits: &[Edit], time: Duration) -> Result<Vec<Test>>;

    /// Edits that write those files of the user's build output which the tests have been seen to write.
    fn leftovers(&self) -> Vec<Edit>;

    /// The source files of a test.
    fn files_of(&self, test: &Test) -> Vec<String>;

    /// The classes that the user's build ran before this test's, as far as its reports tell.
    fn reported_before(&self, test: &Test) -> Vec<Test>;

    /// The same by methods, with those of its own class.
    fn reported_methods_before(&self, _test: &Test) -> Vec<Test> {
        Vec::new()
    }

    /// The sets of conditions to try, likeliest first. `observed` tells what the test reads.
    fn settings(&self, stage: Stage, test: &Test, observed: &Run) -> Vec<Vec<Condition>>;

    /// The same condition, with the value that it has on this machine now.
    fn as_here(&self, condition: &Condition) -> Condition;

    /// The version of the JDK that the test failed on, if that is not installed.
    fn missing_jdk(&self, test: &Test) -> Option<String>;

    /// The commands that run a test under these conditions, plainest first, each with the experiment that it is.
    fn reproductions(&self, test: &Test, conditions: &[Condition]) -> Vec<(Option<String>, Experiment)>;

    /// Tells the user what happens next.
    fn announce(&mut self, step: &str);
}

impl Reported {
    /// Whether it names either of these exceptions, or none at all.
    pub fn may_be(&self, exception: &str, cause: &str) -> bool {
        let simple = |name: &'_ str| name.rsplit(['.', '$']).next().map(str::to_owned);
        let is_named = |name: &String| simple(name) == simple(exception) || simple(name) == simple(cause);
        self.exceptions.is_empty() || self.exceptions.iter().any(is_named)
    }
}

impl Changes {
    pub fn edits(&self, is_wanted: impl Fn(&Candidate) -> bool) -> Vec<Edit> {
        edits_of(self.candidates.iter().filter(|it| is_wanted(it)))
    }
}

pub fn edits_of<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> Vec<Edit> {
    candidates.into_iter().map(|candidate| candidate.edit.clone()).collect()
}
