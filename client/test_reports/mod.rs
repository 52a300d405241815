//! The reports that the user's build left: finding them, and whether they are fresh.

mod finding;
mod last_run;
mod testlogs;

pub use finding::{Report, Writer, duration, in_testlogs, read_failures, scan, summarize, test_name};
pub use last_run::LastRun;
pub use testlogs::{TargetResult, WORKSPACE_FILES};
