//! Opens what earlier daemons, or a sibling worktree, left of a repository's index.

use std::path::Path;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::reading;
use crate::error::Result;
use crate::index::store::{Layout, Manifest, Records, RepoKey, TextIndex};
use crate::languages::facts::Symbols;

/// How many files are hashed to find the repository that this one is a worktree of.
const DONOR_SAMPLE: usize = 32;
const RECORDS_AT_ONCE: usize = 256;

/// Symbols by content, read before anyone asked for them.
pub type Preloaded = FxHashMap<u64, Arc<Symbols>>;

/// What all repositories share.
pub struct Stores {
    pub layout: Layout,
    pub records: Records,
}

impl Stores {
    /// Opens the text index, if it is whole, and reads the manifest's records, on this thread too once `walk` is done.
    pub(super) fn open_during<T>(
        &self,
        key: RepoKey,
        manifest: &Manifest,
        walk: impl FnOnce() -> T,
    ) -> (T, Option<TextIndex>, Preloaded) {
        // In the store's own order, each of its pages is read once.
        let mut contents = Vec::from_iter(manifest.files.values().map(|state| state.content));
        contents.sort_unstable();
        let batches = Mutex::new(contents.chunks(RECORDS_AT_ONCE));
        let load = || {
            // The pass meets any error here again, and reports it.
            let records = std::iter::from_fn(|| batches.lock().next()).flatten().map_while(|&content| {
                self.records.get(content).ok().map(|record| record.map(|(_, symbols)| (content, symbols.into())))
            });
            Preloaded::from_iter(records.flatten())
        };
        std::thread::scope(|scope| {
            let opening = scope.spawn(|| (TextIndex::open(&self.layout.text(key)), load()));
            let (listing, own) = (walk(), load());
            let (text, mut preloaded) = opening.join().unwrap_or_default();
            preloaded.extend(own);
            (listing, text, preloaded)
        })
    }

    /// A text index for a repository that has none: a sibling's if there is one, or else an empty one.
    pub(super) fn new_text(&self, key: RepoKey, root: &Path, files: &[String]) -> Result<TextIndex> {
        let path = self.layout.text(key);
        let donor = self.donor(key, root, files).map(|donor| self.layout.text(donor));
        donor.and_then(|donor| TextIndex::cloned_from(&donor, &path)).map_or_else(|| TextIndex::create(&path), Ok)
    }

    /// The other repository that first parsed most of these files.
    fn donor(&self, key: RepoKey, root: &Path, files: &[String]) -> Option<RepoKey> {
        let sample = files.iter().step_by(files.len().div_ceil(DONOR_SAMPLE).max(1));
        let origin = |path| Some(self.records.get(reading::read(&root.join(path)).ok()?.0.content).ok()??.0);
        let mut votes = FxHashMap::<RepoKey, usize>::default();
        for origin in sample.filter_map(origin) {
            *votes.entry(origin).or_default() += 1;
        }
        votes.into_iter().find(|&(origin, count)| origin != key && count > DONOR_SAMPLE / 2).map(|(origin, _)| origin)
    }
}
