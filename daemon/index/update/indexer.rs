//! One pass: from the dirty paths to the next snapshot.

use std::collections::BTreeMap;
use std::ops::Bound;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustc_hash::FxHashSet;
use tantivy::IndexWriter;

use super::ingest::{Ingester, Outcome};
use super::opening::{Preloaded, Stores};
use super::tracked::Tracked;
use super::walk::Listing;
use super::{Dirty, reading, walk};
use crate::error::{Error, Result};
use crate::index::snapshot::{FileEntry, Snapshot};
use crate::index::store::{Manifest, Moment, RepoKey, TextIndex};
use crate::languages;

const FILES_PER_THREAD: usize = 16;
/// The disk is asked for a new file so many files before its turn.
const READ_AHEAD: usize = 64;

pub struct Indexer {
    root: PathBuf,
    key: RepoKey,
    stores: Arc<Stores>,
    manifest: Manifest,
    manifest_is_saved: bool,
    tracked: Tracked,
    /// `None` before the first pass, and after one that failed.
    current: Option<(TextIndex, Arc<Snapshot>)>,
    merging: Option<IndexWriter>,
    pub skipped: BTreeMap<String, String>,
    pub parsed_files: u32,
    pub notices: Vec<String>,
}

impl Indexer {
    pub fn new(root: PathBuf, stores: Arc<Stores>) -> Self {
        let key = RepoKey::of(&root);
        Self {
            manifest: Manifest::load(&stores.layout.manifest(key)),
            manifest_is_saved: false,
            tracked: Tracked::default(),
            current: None,
            merging: None,
            skipped: BTreeMap::new(),
            parsed_files: 0,
            notices: Vec::new(),
            root,
            key,
            stores,
        }
    }

    /// Whether a change at this path can matter to the index.
    pub fn is_affected_by(&self, path: &Path) -> bool {
        let Some(name) = path.to_str() else { return true };
        languages::of_file(path).is_some()
            || path.ends_with(".gitignore")
            || self.root.join(path).is_dir()
            || keys_under(&self.manifest.files, name).chain(keys_under(&self.skipped, name)).next().is_some()
    }

    /// Marks the files that Git has begun or ceased to track, since an ignore rule holds only for untracked ones.
    pub fn follow_git(&mut self, dirty: &mut Dirty) {
        let changed = self.tracked.refresh(&self.root);
        if !dirty.covers(Path::new("")) {
            changed.iter().for_each(|path| dirty.add(Path::new(path)));
        }
    }

    /// The first pass, and the one after a failure, must be told that everything is dirty.
    pub fn update(&mut self, dirty: &Dirty, on_folder: impl FnMut(&Path)) -> Result<Arc<Snapshot>> {
        self.finish_merging();
        let current = self.current.take();
        if let Err(cause) = std::fs::read_dir(&self.root) {
            return Err(Error::Invalid(format!("cannot read the repository {}: {cause}", self.root.display())));
        }
        let walk = || walk::list(&self.root, dirty, &self.tracked, on_folder);
        let (listing, mut text, previous, preloaded) = match current {
            Some((text, snapshot)) => (walk(), text, Some(snapshot), Preloaded::default()),
            None => {
                let (listing, opened, preloaded) = self.stores.open_during(self.key, &self.manifest, walk);
                if opened.is_none() && !self.manifest.files.is_empty() {
                    self.notice("The search index was damaged, and has been rebuilt.".into());
                }
                let text = opened.map_or_else(|| self.stores.new_text(self.key, &self.root, &listing.files), Ok)?;
                (listing, text, None, preloaded)
            }
        };

        // Once there is a snapshot, one core is left to its readers.
        let cores = std::thread::available_parallelism().map_or(1, usize::from) - usize::from(previous.is_some());
        let threads = cores.min(listing.files.len().div_ceil(FILES_PER_THREAD)).max(1);
        // Even two cores get two of tantivy's threads, or one would idle while the last segment is written.
        let batch = text.batch(threads.div_ceil(2).clamp(2, 4).min(threads));
        let (root, records) = (&self.root, &self.stores.records);
        let (key, published) = (self.key, previous.is_some());
        let ingester = Ingester { root, key, records, preloaded: &preloaded, batch: &batch, published };
        let outcomes = self.ingest_all(&ingester, &listing.files, threads)?;
        let (removed, added) = self.record(dirty, listing, outcomes);

        let snapshot = match previous {
            Some(snapshot) if removed.is_empty() && added.is_empty() => snapshot,
            _ => {
                self.merging = batch.commit(&self.manifest.files.values().map(|state| state.content).collect())?;
                match previous {
                    Some(snapshot) => Arc::new(snapshot.edited(&removed, added, text.reader()?)),
                    None => first_snapshot(&mut text, added)?,
                }
            }
        };
        text.pack(Moment::Busy);
        Ok(self.current.insert((text, snapshot)).1.clone())
    }

    /// The slow work that no reader waits for. The records go first, so that the manifest never names a lost one.
    pub fn save(&mut self) {
        self.finish_merging();
        self.current.iter_mut().for_each(|(text, _)| text.pack(Moment::Idle));
        if self.manifest_is_saved || self.current.is_none() {
            return;
        }
        let path = self.stores.layout.manifest(self.key);
        let save = || self.manifest.save(&path).map_err(|cause| Error::storage(&path, cause));
        match self.stores.records.flush().and_then(|()| save()) {
            Ok(()) => self.manifest_is_saved = true,
            Err(error) => tracing::warn!(%error, "the index was not saved, so the next start will be slower"),
        }
    }

    pub fn notice(&mut self, text: String) {
        if !self.notices.contains(&text) {
            tracing::warn!(repo = %self.root.display(), "{text}");
            self.notices.push(text);
        }
    }

    fn finish_merging(&mut self) {
        if let Some(Err(error)) = self.merging.take().map(IndexWriter::wait_merging_threads) {
            tracing::warn!(%error, "segments were not merged");
        }
    }

    fn ingest_all(&self, ingester: &Ingester, files: &[String], threads: usize) -> Result<Vec<Outcome>> {
        let next = AtomicUsize::new(0);
        let work = || {
            let mut done = Vec::new();
            while let index = next.fetch_add(1, Ordering::Relaxed)
                && let Some(path) = files.get(index)
            {
                if let Some(later) = files.get(index + READ_AHEAD).filter(|&it| !self.manifest.files.contains_key(it)) {
                    reading::read_ahead(&self.root.join(later));
                }
                let known = self.manifest.files.get(path).copied();
                let outcome = catch_unwind(AssertUnwindSafe(|| ingester.ingest(path, known)));
                let crashed = |_| Ok(Outcome::Skipped("the parser failed on it; please report this".into()));
                done.push((index, outcome.unwrap_or_else(crashed)?));
            }
            Ok(done)
        };
        let shares: Result<Vec<_>> = std::thread::scope(|scope| {
            let others: Vec<_> = (1..threads).map(|_| scope.spawn(work)).collect();
            let joined = others.into_iter().map(|other| other.join().expect("panics are caught for each file"));
            std::iter::once(work()).chain(joined).collect()
        });
        let mut outcomes: Vec<_> = shares?.into_iter().flatten().collect();
        outcomes.sort_unstable_by_key(|&(index, _)| index);
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    }

    /// Updates the manifest, and returns the paths to remove from the snapshot and the files to put in.
    fn record(&mut self, dirty: &Dirty, listing: Listing, outcomes: Vec<Outcome>) -> (Vec<String>, Vec<FileEntry>) {
        let indexed = listing.files.iter().zip(&outcomes).filter(|(_, it)| matches!(it, Outcome::Indexed { .. }));
        let kept = FxHashSet::from_iter(indexed.map(|(path, _)| path));
        let known = dirty.paths().filter_map(Path::to_str).flat_map(|path| keys_under(&self.manifest.files, path));
        let removed = FxHashSet::from_iter(known.filter(|path| !kept.contains(path)).cloned());
        self.skipped.retain(|path, _| !dirty.covers(Path::new(path)));
        self.skipped.extend(listing.skipped);

        let (mut added, mut lost_records) = (Vec::new(), 0);
        for (path, outcome) in listing.files.into_iter().zip(outcomes) {
            match outcome {
                Outcome::Indexed { state, entry, parsed } => {
                    added.extend(entry);
                    let before = self.manifest.files.insert(path, state);
                    self.manifest_is_saved &= before == Some(state);
                    self.parsed_files += u32::from(parsed);
                    lost_records += usize::from(parsed && before.is_some_and(|before| before.content == state.content));
                }
                Outcome::Skipped(reason) => drop(self.skipped.insert(path, reason)),
                Outcome::Gone => {}
            }
        }
        for path in &removed {
            self.manifest.files.remove(path);
            self.manifest_is_saved = false;
        }
        if lost_records > 0 {
            self.notice("The cache of parsed files was damaged, and has been rebuilt.".into());
        }
        (removed.into_iter().collect(), added)
    }
}

/// The first answer does not wait for the blocks that make searches quick.
fn first_snapshot(text: &mut TextIndex, files: Vec<FileEntry>) -> Result<Arc<Snapshot>> {
    let reader = text.reader()?;
    let snapshot = Snapshot::empty(reader.clone()).edited(&[], files, reader);
    text.pack(Moment::Idle);
    Ok(Arc::new(snapshot))
}

/// The keys that are this path or lie under it.
fn keys_under<'a, T>(map: &'a BTreeMap<String, T>, path: &'a str) -> impl Iterator<Item = &'a String> {
    let from_here = map.range::<str, _>((Bound::Included(path), Bound::Unbounded)).map(|(key, _)| key);
    let is_under = move |key: &&String| path.is_empty() || Path::new(key).starts_with(path);
    from_here.take_while(move |key| key.starts_with(path)).filter(is_under)
}
