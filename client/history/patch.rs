//! The difference of two folders, as a patch for `git apply`.

use std::path::Path;

use anyhow::{Result, ensure};

use super::git::bare_command;

/// From the folder `a` in this one to the folder `b`.
pub fn diff_of_sides(folder: &Path) -> Result<Vec<u8>> {
    let mut git = bare_command(folder);
    git.args(["--git-dir=/dev/null", "diff", "--no-index", "--binary", "--no-prefix", "--no-renames", "a", "b"]);
    git.env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").env_remove("GIT_CONFIG_COUNT");
    let output = git.output()?;
    ensure!(matches!(output.status.code(), Some(0 | 1)), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(output.stdout)
}
