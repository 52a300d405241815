//! The reports that a build left: finding them, and whether they are fresh.

mod finding;
mod last_run;
mod machine;
mod reading;

pub use finding::{kept_folder, of_user, scan};
pub use last_run::LastRun;
pub use machine::{machine_of, tests_in};
pub use reading::{duration, read_failures, slowest, summarize};
