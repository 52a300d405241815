//! What the experiments showed of some failures.

use super::case::{Candidate, Revision};
use super::edit::Edit;
use super::experiment::Test;
use super::run::{Failure, Trouble};
use super::subject::{Seen, Why};

#[derive(Default)]
pub struct Finding {
    /// Places among the case's failures.
    pub failures: Vec<u32>,
    /// The one that was studied.
    pub test: Option<Test>,
    pub verdict: Verdict,
    pub notes: Vec<Note>,
    pub trials: u32,
    /// The test's runs alone, with nothing changed.
    pub unchanged: Tally,
}

#[derive(Clone, Debug, Default)]
pub enum Verdict {
    Flaky,
    /// It passes alone and fails after these, none of which can be left out.
    Order(Vec<Test>),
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
    /// Why the experiments ended early.
    Stopped(String),
}

impl Finding {
    pub fn note(&mut self, note: Note) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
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
            _ => &[],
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
