//! Decides what to try next and what has been shown. It knows no file, process, clock or build tool: an `Oracle` runs
//! each `Experiment`, and says what it saw and how long that took.

mod base;
mod bodies;
mod branches;
mod case;
mod change;
mod commits;
mod condition;
mod confirmation;
mod dependency;
mod divergence;
mod edit;
mod experiment;
mod finding;
mod inquiry;
mod leftovers;
mod library;
mod minimal;
mod neighbours;
mod older;
mod order;
mod pairs;
mod patch;
mod pool;
mod repair;
mod run;
mod search;
mod settings;
mod stability;
mod step;
mod steps;
mod strategy;
mod study;
mod subject;
#[cfg(test)]
mod tests;

pub use case::{Candidate, Case, Changes, Lack, Oracle, Reported, Revision, Span, edits_of};
pub use condition::{Condition, IDENTITY, Kind, Read, Site, Stage, UNSET};
pub use edit::{Action, Edit, File, FileKind};
pub use experiment::{Check, Experiment, Fidelity, Test, top_level};
pub use finding::{Finding, Note, Setting, Shown, Tally, Verdict};
pub use inquiry::{MOST_TESTS_AT_ONCE, prove};
pub use library::{Dependency, Library, Releases};
pub use run::{CompileError, Difference, Event, EventKind, Failure, Outcome, Ran, Run, Trouble};
pub use step::{Nature, Outage, Step};
pub use subject::{Seen, Subject, Why};
