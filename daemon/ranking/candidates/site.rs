//! The methods that a failure points at outright, whatever the test is called.

use rustc_hash::FxHashMap;

use super::profile::Profile;
use crate::error::Result;
use crate::frameworks::failures::EXITS;
use crate::graph::references_of;
use crate::index::{Member, MemberId, Snapshot};
use crate::inputs::failures::Ending;
use crate::languages::facts::{Action, simple_name};
use crate::session::{Failure, Frame, Thrown};

/// Parts of the names of the exceptions that the JVM and the collections raise at a slip in the code.
#[rustfmt::skip]
const SLIPS: [&str; 8] = [
    "NullPointer", "IndexOutOfBounds", "ClassCast", "ArrayStore", "Arithmetic", "NegativeArraySize", "NoSuchElement",
    "ConcurrentModification",
];
/// Of those with which the JDK refuses a text.
const REFUSALS: [&str; 5] = ["NumberFormat", "DateTimeParse", "PatternSyntax", "IllegalFormat", "FormatConversion"];
/// A method is part of a recursion if it is on the trace so often.
const LEAST_REPEATS: usize = 5;
const MOST_EXIT_FILES: usize = 200;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Slip,
    Refusal,
    Hang,
    Cycle,
    Named,
    Exit,
    Death,
    Initializer,
}

#[derive(Clone, PartialEq)]
pub struct Site {
    pub kind: Kind,
    /// Main code. Never empty.
    pub members: Vec<MemberId>,
}

impl Kind {
    /// `None` if the signals say it already.
    pub fn reason(self) -> Option<&'static str> {
        Some(match self {
            Self::Slip | Self::Named => return None,
            Self::Refusal => "the JDK refused a text that it worked out",
            Self::Hang => "the thread that hung was in it",
            Self::Cycle => "it is part of the recursion that overflowed the stack",
            Self::Exit => "it has a call that ends the JVM",
            Self::Initializer => "it was running when a class's initialization failed",
            Self::Death => "it was running when the JVM died",
        })
    }
}

impl Site {
    pub fn of(snapshot: &Snapshot, failure: &Failure) -> Result<Option<Self>> {
        let main = |frame: &Frame| frame.own_member().map(|id| snapshot.member(id)).filter(|it| !it.file.is_test());
        let cause = failure.background.as_ref().unwrap_or(failure.root_cause());
        let has_hung = failure.ending == Some(Ending::TimedOut) || failure.was_stopped();
        let mut on_trace = cause.frames.iter().filter_map(main);
        let (kind, members) = if !failure.named.is_empty() {
            (Kind::Named, failure.named.iter().filter_map(|frame| frame.member).collect())
        } else if cause.exception.ends_with("StackOverflowError") {
            (Kind::Cycle, cycle_of(cause).filter_map(main).map(|member| member.id).collect())
        } else if has_hung && failure.background.is_none() {
            // The innermost frame is only where the loop happened to be.
            let loops = |member: &Member| Profile::of(*member).is_ok_and(|it| it.shape.loops > 0);
            (Kind::Hang, Vec::from_iter(on_trace.clone().find(loops).or(on_trace.next()).map(|member| member.id)))
        } else if let Some(ending) = &failure.ending {
            match on_trace.next() {
                None if ending.may_be_exit_call() => (Kind::Exit, exits(snapshot)?),
                top => (Kind::Death, Vec::from_iter(top.map(|member| member.id))),
            }
        } else {
            let top = cause.frames.iter().position(|frame| frame.member.is_some() || frame.unindexed.is_some());
            if let Some((depth, member)) = top.and_then(|at| Some((at, main(&cause.frames[at])?)))
                && let Some(kind) = crash(cause, depth, member)?
            {
                return Ok(Some(Self { kind, members: vec![member.id] }));
            }
            let initializing = failure.frames().take(failure.initializing_frames().unwrap_or(0));
            (Kind::Initializer, initializing.filter_map(main).map(|member| member.id).collect())
        };
        Ok((!members.is_empty()).then_some(Self { kind, members }))
    }

    pub fn is_crash(&self) -> bool {
        matches!(self.kind, Kind::Slip | Kind::Refusal)
    }

    /// The method, if nobody threw the exception on purpose.
    pub fn slip(&self) -> Option<MemberId> {
        (self.kind == Kind::Slip).then(|| self.members[0])
    }
}

/// `member` is that of the frame at this depth, the first in the repository.
fn crash(thrown: &Thrown, depth: usize, member: Member) -> Result<Option<Kind>> {
    let exception = simple_name(&thrown.exception);
    let is = |names: &[&str]| names.iter().any(|name| exception.contains(name));
    if is(&SLIPS) {
        return Ok(Profile::of(member)?.shape.throws.iter().all(|own| **own != *exception).then_some(Kind::Slip));
    }
    if depth == 0 || !is(&REFUSALS) {
        return Ok(None);
    }
    // A method that only passes its argument on is rarely to blame for it.
    let (source, start) = (member.file.source()?, member.decl.extent.bytes.start);
    let is_on_line = |offset| source.line_of(start + offset) == thrown.frames[depth].line;
    let calls = references_of(member)?.iter().filter(|it| it.action == Action::Call && is_on_line(it.offset)).count();
    Ok((calls > 1).then_some(Kind::Refusal))
}

/// One frame of each method that a trace keeps coming back to, innermost first.
pub fn cycle_of(thrown: &Thrown) -> impl Iterator<Item = &Frame> {
    let mut seen = FxHashMap::<_, usize>::default();
    thrown.frames.iter().filter(|frame| frame.is_in_repository()).filter(move |frame| {
        let times = seen.entry((&frame.class, &frame.method, frame.member)).or_default();
        *times += 1;
        *times == LEAST_REPEATS
    })
}

fn exits(snapshot: &Snapshot) -> Result<Vec<MemberId>> {
    let mut members = Vec::new();
    for name in EXITS {
        let files = snapshot.files_mentioning(&[name])?.into_iter().filter(|file| !file.is_test());
        for member in files.take(MOST_EXIT_FILES).flat_map(|file| file.members()).filter(|it| it.has_body()) {
            let is_library = snapshot.members_named(name).all(|own| own.file.id != member.file.id);
            let calls =
                is_library && references_of(member)?.iter().any(|it| it.action == Action::Call && *it.name == *name);
            members.extend(calls.then_some(member.id));
        }
    }
    Ok(members)
}
