//! The jobs that run tests: `--run-tests`, `--prove` and `--try-patches`. They join a session's evidence to trials.

mod bench;
mod nearby;
mod options;
mod patching;
mod prove;
mod rerun;
mod verdicts;

pub use bench::Bench;
pub use options::{Args, Options};
pub use patching::{Patcher, Patching};
pub use prove::prove;
pub use rerun::run_tests;
pub use verdicts::{Proven, Verdicts};
