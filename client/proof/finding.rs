//! What the experiments showed of some failures.

use super::case::{Candidate, Revision};
use super::condition::{Condition, Site};
use super::edit::Edit;
use super::experiment::Test;
use super::library::Dependency;
use super::run::{Difference, Event, Failure, Trouble};
use super::step::{Outage, Step};
use super::subject::{Seen, Why};

#[derive(Default)]
pub struct Finding {
    /// Places among the case's failures.
    pub failures: Vec<u32>,
    /// The one that was studied.
    pub test: Option<Test>,
    /// Set if that is no test.
    pub step: Option<Step>,
    pub verdict: Verdict,
    pub notes: Vec<Note>,
    pub trials: u32,
    /// The test's runs alone, with nothing changed.
    pub unchanged: Tally,
    pub setting: Option<Setting>,
    /// The sets of conditions that were tried, and under which it passed.
    pub passed_under: Vec<Vec<Condition>>,
    pub dependency: Option<Dependency>,
    /// From the first value that differs in a passing run, towards the failure.
    pub divergence: Vec<Difference>,
    /// With no passing run, what the repository's frames held at the failure.
    pub frames: Vec<Event>,
}

/// What must hold for a test to fail every time.
pub struct Setting {
    pub conditions: Vec<Shown>,
    /// A command that was seen to fail as reported.
    pub reproduce: Option<String>,
    /// The hunks that brought the dependence in. Empty if the base has it too, and `None` if neither was shown.
    pub undo: Option<Vec<Candidate>>,
}

pub struct Shown {
    pub condition: Condition,
    /// The value with which it passes.
    pub passes: String,
    /// The line that depends on it.
    pub place: Option<Site>,
}

#[derive(Clone, Debug, Default)]
pub enum Verdict {
    /// It is cleared if it passes here, or fails at the base too.
    Infrastructure {
        outage: Outage,
        is_cleared: bool,
    },
    Flaky,
    /// It passes alone and fails after these, none of which can be left out.
    Order(Vec<Test>),
    /// It fails alone, and passes after these.
    Needs(Vec<Test>),
    Environment,
    Passes,
    Change(Vec<Candidate>),
    AlreadyFailing {
        /// The base lacks the test, so today's ran on the base's code.
        test_is_new: bool,
        /// The older hunks that it fails because of, if they were proven.
        cause: Vec<Candidate>,
    },
    /// It has passed with these undone, which is not confirmed. The tally is of those runs.
    Likely(Vec<Candidate>, Tally),
    #[default]
    Unknown,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tally {
    pub passes: u32,
    pub fails: u32,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Note {
    BareTrace,
    NotRun(Why),
    /// It fails here, but not as its report says.
    FailsOtherwise(Failure),
    Hangs,
    NoChange,
    FailsOtherwiseAtBase(Failure),
    NotRunAtBase(Why),
    /// These files cannot be had as they were at the base.
    BaseIsInexact(Vec<String>),
    LastPassedAt(Revision),
    /// No older commit was found at which it passes.
    NeverPassed,
    /// It passes on the branch of the proven hunks, and also with these of another branch undone.
    RedOnlyTogether(Vec<Candidate>),
    RowIsNew,
    /// So many of the likeliest members were each undone whole, and it still failed in the same way.
    RuledOut(usize),
    /// With so many hunks undone, which were not cut down.
    PassesWithUndone(usize),
    NothingUndoneMakesItPass,
    NotInRealBuild,
    /// It both passed and failed with the likeliest cause undone.
    FlakyWhenUndone(Tally),
    /// Two parts of one member each make it pass alone, so both are undone.
    EitherPartPasses,
    /// These pass today, and fail with the undo.
    UndoBreaks(Vec<Test>),
    /// The nearby tests could not all be run with the undo.
    NeighboursNotRun(Trouble),
    /// The edits that bring in files which an earlier run left in the user's build output, and with which it still fails.
    StaleFiles(Vec<Edit>),
    /// Its undo does not work together with those of the earlier findings.
    LeftOutOfPatch,
    FailsOnlyInItsModule,
    /// Its runner ran other tests before it, though it was to run alone.
    NeverAlone,
    /// Under its conditions, a test that is new fails on the base's code too.
    NewTestFailsOnOldCode,
    /// What could not be tried, and why.
    Untried(String),
    /// Why the experiments ended early.
    Stopped(String),
}

impl Finding {
    pub fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Says why the experiments ended, if that leaves a question open.
    pub fn note_end(&mut self, examined: &anyhow::Result<()>) {
        let is_open = match self.verdict {
            Verdict::Change(_) => self.dependency.is_some(),
            Verdict::AlreadyFailing { .. } => false,
            _ => true,
        };
        if let (Err(reason), true) = (examined, is_open) {
            self.note(Note::Stopped(format!("{reason:#}")));
        }
    }

    /// Takes back what a search has suggested.
    pub fn withdraw(&mut self) {
        self.verdict = Verdict::Unknown;
        self.notes.retain(|note| !matches!(note, Note::EitherPartPasses | Note::RuledOut(_)));
    }

    /// The hunks that a patch should undo.
    pub fn undo_in_patch(&self) -> &[Candidate] {
        match &self.verdict {
            _ if self.notes.contains(&Note::LeftOutOfPatch) => &[],
            Verdict::Change(undo) | Verdict::AlreadyFailing { cause: undo, .. } => undo,
            _ => self.setting.as_ref().and_then(|setting| setting.undo.as_deref()).unwrap_or_default(),
        }
    }
}

impl Tally {
    /// A run that did not reach the test's end counts for neither.
    pub fn add(&mut self, seen: &Seen) {
        self.passes += u32::from(*seen == Seen::Passed);
        self.fails += u32::from(seen.is_failure());
    }

    pub fn is_mixed(self) -> bool {
        self.passes > 0 && self.fails > 0
    }
}
