//! What both programs must agree on about folders: which of their files are inputs, and which checkout they are in.

use std::path::Path;

/// Test reports, and the logs that stand in where there are none.
pub const FAILURE_EXTENSIONS: &[&str] = &["xml", "txt", "log"];
pub const COVERAGE_EXTENSIONS: &[&str] = &["xml", "csv", "txt", "jsonl", "info", "lcov", "dat", "exec"];

pub fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
}

/// The nearest folder with a `.git`, from this one outwards.
pub fn checkout_of(folder: &Path) -> Option<&Path> {
    folder.ancestors().find(|folder| folder.join(".git").exists())
}
