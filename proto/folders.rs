//! Which files of a folder are inputs. The daemon reads these, and a client on another machine sends them.

use std::path::Path;

/// Test reports, and the logs that stand in where there are none.
pub const FAILURE_EXTENSIONS: &[&str] = &["xml", "txt", "log"];
pub const COVERAGE_EXTENSIONS: &[&str] = &["xml", "csv", "txt", "jsonl", "info", "lcov", "dat", "exec"];

pub fn has_extension(file: &Path, extensions: &[&str]) -> bool {
    file.extension().is_some_and(|own| extensions.iter().any(|wanted| own.eq_ignore_ascii_case(wanted)))
}
