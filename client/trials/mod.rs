//! Runs experiments on one snapshot, in a copy that is reset for each, and says what it saw.

mod borrowed;
mod classes;
mod compiler;
mod copy;
mod edits;
mod files;
mod git_folder;
mod observation;
mod output;
mod patience;
mod real_build;
mod runner;
mod snapshot;
mod state;
mod testers;
mod with_build;
mod without_build;

pub use edits::{encoded_like, has_crlf, text_of, with_endings};
pub use files::{copy_with_time, read_file, walk};
pub use observation::Observation;
pub use snapshot::Snapshot;
pub use state::{Setup, Trials};
