//! The jobs that run tests: `--run-tests`, `--prove` and `--try-patches`. They join a session's evidence to trials.

mod bench;
mod inspection;
mod nearby;
mod options;
mod outages;
mod patching;
mod prove;
mod reproduction;
mod rerun;
mod tools;
mod values;
mod verdicts;

pub use bench::Bench;
pub use inspection::Inspector;
pub use options::{Args, Options};
pub use patching::{Patcher, Patching};
pub use prove::{follow_up, verdicts};
pub use reproduction::reproduce;
pub use rerun::run_tests;
pub use verdicts::{Divergence, Proven, Update, Verdicts};
