//! A failed test or a bare trace, linked to the code.

use crate::frameworks::failures::{Echo, echo, stopped_a_test};
use crate::frameworks::spring;
use crate::index::{FileId, Member, MemberId};
use crate::inputs::failures::Ending;

#[derive(Clone, Debug, Default)]
pub struct Failure {
    /// The test class's binary name. None for a bare trace.
    pub class: Option<String>,
    /// None if the whole class failed, and for a bare trace.
    pub method: Option<String>,
    /// The report's name for the test, or empty if that is the method's.
    pub reported_as: String,
    /// The test's declaration, perhaps in a superclass. If the whole class failed, the set-up method that threw.
    pub test: Option<MemberId>,
    /// Outermost first, root cause last. Never empty. An error that bundles failures has its first as its cause.
    pub thrown: Vec<Thrown>,
    /// The other suppressed exceptions, each followed by its causes.
    pub suppressed: Vec<Thrown>,
    /// Traces in the test's output that pass through the repository. After a timeout, one is often the cause.
    pub logged: Vec<Thrown>,
    /// The root cause of the one of them that another thread died of, if that seems to be why the test failed.
    pub background: Option<Thrown>,
    /// The main code that a message blames.
    pub named: Vec<Frame>,
    /// Set if its JVM died.
    pub ending: Option<Ending>,
    /// The place of the failure that it only repeats, whose causes it has been given.
    pub echo_of: Option<usize>,
    /// The end of what the test printed.
    pub output: String,
    /// Set if it is no test that failed. `reported_as` then names the step.
    pub step: Option<Step>,
}

#[derive(Clone, Debug, Default)]
pub struct Step {
    pub is_compilation: bool,
    pub is_check: bool,
    /// Paths and lines.
    pub places: Vec<(String, u32)>,
    /// What the compiler misses or cannot use.
    pub names: Vec<String>,
}

/// One that was different where the tests failed.
pub struct Setting {
    pub kind: String,
    pub there: String,
    pub here: String,
}

/// Its frames end with the last one in the repository. Generated frames are left out.
pub type Thrown = crate::inputs::failures::Thrown<Frame>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Frame {
    /// The binary name.
    pub class: String,
    /// For a lambda, the method around it.
    pub method: String,
    /// 0 if the trace gives none.
    pub line: u32,
    /// None outside the index.
    pub file: Option<FileId>,
    /// A field only in Kotlin, whose properties have no constructor to be blamed in their place.
    pub member: Option<MemberId>,
    /// The path of a file of the repository that is not indexed.
    pub unindexed: Option<Box<str>>,
    /// It ran code that was inlined from an unknown place, so the member may only be the caller.
    pub is_inlined: bool,
    /// It was initializing its class. A lambda that was only made there is not.
    pub is_initializing: bool,
}

impl Frame {
    pub fn is_in_repository(&self) -> bool {
        self.file.is_some() || self.unindexed.is_some()
    }

    /// Whether its line is one of the member's, whatever method ran there.
    pub fn is_within(&self, member: Member) -> bool {
        self.file == Some(member.file.id) && member.lines().contains(&self.line)
    }

    /// The member that the line was written in.
    pub fn own_member(&self) -> Option<MemberId> {
        self.member.filter(|_| !self.is_inlined)
    }
}

impl Failure {
    pub fn outermost(&self) -> &Thrown {
        &self.thrown[0]
    }

    pub fn root_cause(&self) -> &Thrown {
        &self.thrown[self.thrown.len() - 1]
    }

    /// The frames of the root cause, then those of each exception around it.
    pub fn frames(&self) -> impl Iterator<Item = &Frame> + Clone {
        self.thrown.iter().rev().flat_map(|thrown| &thrown.frames)
    }

    /// The deepest cause's first frame in the repository.
    pub fn top_frame(&self) -> Option<&Frame> {
        self.frames().find(|frame| frame.is_in_repository())
    }

    /// How many of `frames` ran in the innermost class of the repository that could not be initialized.
    pub fn initializing_frames(&self) -> Option<usize> {
        Some(self.frames().position(|frame| frame.is_initializing && frame.is_in_repository())? + 1)
    }

    /// Whether the test's runner stopped it.
    pub fn was_stopped(&self) -> bool {
        self.thrown.iter().any(|it| stopped_a_test(&it.exception, &it.message))
    }

    /// Whether a class or a context could not start. It would have failed alike under any other test.
    pub fn is_at_start_up(&self) -> bool {
        self.initializing_frames().is_some()
            || spring::is_dump(&self.outermost().message)
            || self.thrown.iter().any(|it| echo(&it.exception, &it.message).is_some())
    }

    /// `all_frames`, but for the code that only happened to be the first or the next to use a broken class.
    pub fn telling_frames(&self) -> impl Iterator<Item = &Frame> + Clone {
        let cause = self.root_cause();
        let is_lost = matches!(echo(&cause.exception, &cause.message), Some(Echo::Initializer(_)));
        let count = self.initializing_frames().map(|count| self.named.len() + count);
        self.all_frames().take(count.unwrap_or(if is_lost { 0 } else { usize::MAX }))
    }

    /// The named places, `frames`, then those of the suppressed and logged exceptions.
    pub fn all_frames(&self) -> impl Iterator<Item = &Frame> + Clone {
        let others = self.suppressed.iter().chain(&self.logged).flat_map(|thrown| &thrown.frames);
        self.named.iter().chain(self.frames()).chain(others)
    }

    pub(super) fn weight(&self) -> usize {
        let messages =
            self.thrown.iter().chain(&self.suppressed).chain(&self.logged).map(|thrown| thrown.message.len());
        512 + self.output.len() + messages.sum::<usize>() + 192 * self.all_frames().count()
    }
}
