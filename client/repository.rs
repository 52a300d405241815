//! Which repository a command is about.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use crate::builds::holds_a_build;

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// The repository [default: the one around the current directory]
    #[arg(long, value_name = "DIR")]
    repo: Option<PathBuf>,
}

impl Args {
    /// The repository's canonical path.
    pub fn root(&self) -> Result<PathBuf> {
        let Some(given) = &self.repo else {
            let here = std::env::current_dir().context("cannot read the current directory; pass --repo DIR")?;
            return Ok(enclosing(&here).to_owned());
        };
        let root = given.canonicalize().with_context(|| format!("cannot open the repository {}", given.display()))?;
        ensure!(root.is_dir(), "{} is not a directory; pass the repository's folder to --repo", given.display());
        Ok(root)
    }
}

/// The nearest Git work tree; without one, the outermost build; without one, the directory itself.
fn enclosing(directory: &Path) -> &Path {
    let is_build = |folder: &&Path| holds_a_build(folder) || folder.join("build.xml").is_file();
    let work_tree = autofl::folders::checkout_of(directory);
    work_tree.or_else(|| directory.ancestors().filter(is_build).last()).unwrap_or(directory)
}

/// What to put before a path of the repository so that it opens from the current directory.
pub fn path_prefix(root: &Path) -> PathBuf {
    let here = std::env::current_dir().unwrap_or_default();
    root.strip_prefix(here).unwrap_or(root).to_owned()
}
