//! The reports that the user's build left: finding them, and whether they are fresh.

mod finding;
mod last_run;

pub use finding::{Report, Writer, duration, scan, summarize};
pub use last_run::LastRun;
