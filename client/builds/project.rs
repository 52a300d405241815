//! A build: its tool, its folder, and the program that runs it.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use autofl::home::Home;

#[derive(Clone)]
pub struct Project {
    pub name: &'static str,
    /// The folder of the outermost build file.
    pub root: PathBuf,
    pub program: PathBuf,
    pub is_module: fn(&Path) -> bool,
}

impl Project {
    /// The same build in a copy of the repository.
    pub fn in_copy(self, repo: &Path, copy: &Path) -> Self {
        let moved = |path: PathBuf| {
            path.strip_prefix(repo).map_or(path.clone(), |inside| copy.join(inside).components().collect())
        };
        // A wrapper script finds the build by its own place.
        let is_wrapper = self.program.parent().is_some_and(|folder| self.root.starts_with(folder));
        let program = if is_wrapper { moved(self.program) } else { self.program };
        Self { root: moved(self.root), program, ..self }
    }

    /// The module's folder for a file or folder, if that is part of this build.
    pub fn module_of(&self, place: &Path) -> Option<PathBuf> {
        within(&self.root, place).find(|folder| (self.is_module)(folder)).map(Path::to_owned)
    }

    pub fn command(&self) -> Command {
        // Archives and checkouts from Windows lose a wrapper's permission to run.
        let mut command = Command::new(&self.program);
        if which::which(&self.program).is_err() {
            command = Command::new("sh");
            command.arg(&self.program);
        }
        command.current_dir(&self.root);
        command
    }
}

impl fmt::Display for Project {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{} ({}) in {}", self.name, self.program.display(), self.root.display())
    }
}

/// A repository's own folder of this kind in `AUTOFL_HOME`.
pub fn folder_in_home(kind: &str, repo: &Path) -> Result<PathBuf> {
    let id = xxhash_rust::xxh3::xxh3_64(repo.as_os_str().as_encoded_bytes());
    Ok(Home::from_env()?.root().join(format!("{kind}/{id:016x}")))
}

/// The place and its ancestors, as far as the top.
pub fn within<'a>(top: &Path, place: &'a Path) -> impl Iterator<Item = &'a Path> {
    place.ancestors().take_while(move |folder| folder.starts_with(top))
}

pub fn has_any(folder: &Path, files: &[&str]) -> bool {
    files.iter().any(|file| folder.join(file).is_file())
}
