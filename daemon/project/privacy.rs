//! Which files outside the index may be shown. One that is kept out of Git may be so for what it holds.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use autofl::folders::checkout_of;
use rustc_hash::FxHashSet;
use xxhash_rust::xxh3::xxh3_64;

use crate::cache::ContentCache;
use crate::index::{Snapshot, git};

pub const WITHHELD: &str = "Git does not track it, so its text is not shown";

/// For each state of a checkout's index.
static TRACKED: LazyLock<ContentCache<FxHashSet<PathBuf>>> = LazyLock::new(|| ContentCache::new(16 << 20));

/// A file that is gone has no text but what the caller sent.
pub fn withholds(snapshot: &Snapshot, repo: &Path, path: &str) -> bool {
    let file = repo.join(path);
    snapshot.file_at(path).is_none() && file.exists() && !is_tracked(repo, &file)
}

/// A checkout inside the repository counts only if it is a submodule.
fn is_tracked(repo: &Path, file: &Path) -> bool {
    let Some(checkout) = file.parent().and_then(checkout_of) else { return false };
    let state = xxh3_64(format!("{checkout:?} {:?}", git::stamp(checkout)).as_bytes());
    let tracked = TRACKED.get_or_make(state, || {
        let mut paths = FxHashSet::default();
        git::each_tracked(checkout, |path| _ = paths.insert(checkout.join(path)));
        let bytes = paths.iter().map(|path| 64 + path.as_os_str().len()).sum();
        Ok((paths, bytes))
    });
    tracked.is_ok_and(|paths| paths.contains(file)) && (repo.starts_with(checkout) || is_tracked(repo, checkout))
}
