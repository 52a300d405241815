//! Which files outside the index may be shown. One that is kept out of Git may be so for what it holds.

use std::path::{Path, PathBuf};

use autofl::folders::checkout_of;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::{Snapshot, git};

pub const WITHHELD: &str = "Git does not track it, so its text is not shown";

/// For one call. Git's index is read when it is first needed.
pub struct Privacy<'a> {
    snapshot: &'a Snapshot,
    repo: &'a Path,
    /// For the checkout and each submodule.
    tracked: Mutex<FxHashMap<PathBuf, FxHashSet<PathBuf>>>,
}

impl<'a> Privacy<'a> {
    pub fn of(snapshot: &'a Snapshot, repo: &'a Path) -> Self {
        Self { snapshot, repo, tracked: Mutex::default() }
    }

    /// A file that is gone has no text but what the caller sent.
    pub fn withholds(&self, path: &str) -> bool {
        let file = self.repo.join(path);
        self.snapshot.file_at(path).is_none() && file.exists() && !self.is_tracked(&file)
    }

    /// A checkout inside the repository counts only if it is a submodule.
    fn is_tracked(&self, file: &Path) -> bool {
        let Some(checkout) = file.parent().and_then(checkout_of) else { return false };
        let read = || {
            let mut paths = FxHashSet::default();
            git::each_tracked(checkout, |path| _ = paths.insert(checkout.join(path)));
            paths
        };
        let is_listed = self.tracked.lock().entry(checkout.into()).or_insert_with(read).contains(file);
        is_listed && (self.repo.starts_with(checkout) || self.is_tracked(checkout))
    }
}
