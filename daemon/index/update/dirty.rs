//! The parts of a repository that must be looked at again.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashSet;

/// Paths are relative to the repository. A folder stands for all that is in it.
#[derive(Clone, Default)]
pub struct Dirty {
    paths: FxHashSet<PathBuf>,
    ancestors: FxHashSet<PathBuf>,
}

impl Dirty {
    pub fn add(&mut self, path: &Path) {
        // New ignore rules can hide or reveal anything beside them.
        let path = if path.ends_with(".gitignore") { path.parent().unwrap_or(path) } else { path };
        if self.paths.insert(path.into()) {
            self.ancestors.extend(path.ancestors().skip(1).map(PathBuf::from));
        }
    }

    pub fn add_everything(&mut self) {
        self.add(Path::new(""));
    }

    pub fn is_empty(&self) -> bool {
        self.paths.is_empty()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().map(PathBuf::as_path)
    }

    pub fn covers(&self, path: &Path) -> bool {
        self.paths.contains(Path::new("")) || path.ancestors().any(|ancestor| self.paths.contains(ancestor))
    }

    /// Whether a walk from the root must pass through this folder.
    pub fn leads_through(&self, folder: &Path) -> bool {
        self.ancestors.contains(folder)
    }
}
