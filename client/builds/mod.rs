//! The user's build: finding it and its reports, running tests through it, and reading what it says. Each tool's folder
//! holds all that is known of that tool.

mod bazel;
pub mod breakages;
mod command;
mod compiler;
mod diagnosis;
mod discovery;
mod findings;
mod gradle;
mod launch;
pub mod logs;
mod maven;
pub mod outages;
mod project;
mod report;
pub mod reports;
mod selection;
mod sources;
mod tool;
mod tools;

pub use compiler::compile_errors;
pub use diagnosis::Diagnosis;
pub use discovery::{Build, build_args_of, holds_a_build};
pub use launch::{Launch, Purpose, Settings};
pub use project::folder_in_home;
pub use report::Report;
pub use sources::{Sources, source_set};
pub use tool::{Layout, Wanted};
