//! The repositories in memory, and the removal of those that nobody uses.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;

use super::repository::Repository;
use super::store::{Layout, Manifest, Records, RepoKey};
use super::update::Stores;
use super::writer::Status;
use crate::error::{Error, Result};
use crate::options::Limits;

struct Loaded {
    repository: Arc<Repository>,
    last_used: Instant,
}

impl Loaded {
    /// Sessions hold snapshots, not repositories, so they do not count.
    fn is_idle(&self) -> bool {
        Arc::strong_count(&self.repository) == 1
    }
}

pub struct Registry {
    stores: Arc<Stores>,
    limits: Limits,
    /// Poll for edits instead of watching.
    poll: bool,
    loaded: Mutex<BTreeMap<PathBuf, Loaded>>,
    /// Held while a repository starts, stops or leaves the disk, so that two writers never share its files.
    turnover: Mutex<()>,
}

impl Registry {
    pub fn new(home: &Path, limits: Limits, poll: bool) -> Self {
        let layout = Layout::in_home(home);
        let stores = Arc::new(Stores { records: Records::at(layout.records()), layout });
        Self { stores, limits, poll, loaded: Mutex::default(), turnover: Mutex::default() }
    }

    /// The repository with exactly this canonical path, if it is in memory. It never blocks.
    pub fn loaded(&self, root: &Path) -> Option<Arc<Repository>> {
        let mut loaded = self.loaded.lock();
        let entry = loaded.get_mut(root)?;
        entry.last_used = Instant::now();
        Some(entry.repository.clone())
    }

    /// Loads a repository if need be. It is indexed when it is first asked for a snapshot.
    pub fn open(&self, root: &Path) -> Result<Arc<Repository>> {
        let root = canonical_folder(root)?;
        if let Some(repository) = self.loaded(&root) {
            return Ok(repository);
        }
        let _turnover = self.turnover.lock();
        if let Some(repository) = self.loaded(&root) {
            return Ok(repository);
        }
        self.make_room()?;
        let repository = Arc::new(Repository::start(&root, self.stores.clone(), self.poll)?);
        self.loaded.lock().insert(root, Loaded { repository: repository.clone(), last_used: Instant::now() });
        Ok(repository)
    }

    pub fn statuses(&self) -> Vec<Status> {
        self.loaded.lock().values().map(|entry| entry.repository.status()).collect()
    }

    /// Frees the memory, and in time the disk, of unused repositories. Call it about once a minute.
    pub fn maintain(&self) {
        let _turnover = self.turnover.lock();
        let is_unused = |entry: &Loaded| entry.is_idle() && entry.last_used.elapsed() > self.limits.keep_in_memory;
        let unused: Vec<_> = self.loaded.lock().extract_if(.., |_, entry| is_unused(entry)).collect();
        let was_last = !unused.is_empty() && self.loaded.lock().is_empty();
        drop(unused);
        if let Err(error) = self.clear_disk() {
            tracing::warn!(%error, "old indexes were not removed");
        }
        if was_last {
            self.stores.records.close();
            crate::cache::clear_all();
            rayon::broadcast(|_| mimalloc::collect(true));
        }
        // The allocator keeps what other threads have freed until it is asked.
        mimalloc::collect(true);
    }

    /// Stops the writers, once each has saved.
    pub fn close(&self) {
        let loaded = std::mem::take(&mut *self.loaded.lock());
        drop(loaded);
    }

    fn make_room(&self) -> Result<()> {
        let mut loaded = self.loaded.lock();
        if loaded.len() < self.limits.max_repositories.get() {
            return Ok(());
        }
        let oldest = loaded.iter().filter(|(_, entry)| entry.is_idle()).min_by_key(|(_, entry)| entry.last_used);
        let Some(oldest) = oldest.map(|(root, _)| root.clone()) else {
            return Err(Error::Exhausted(format!("{} repositories are being indexed; try again soon", loaded.len())));
        };
        let evicted = loaded.remove(&oldest);
        // Dropping it waits for its writer, which must not hold up readers.
        drop(loaded);
        drop(evicted);
        Ok(())
    }

    fn clear_disk(&self) -> Result<()> {
        let layout = &self.stores.layout;
        let remove = |folder: PathBuf| fs::remove_dir_all(&folder).map_err(|cause| Error::storage(&folder, cause));
        layout.earlier_formats().filter(|folder| folder.exists()).try_for_each(remove)?;
        let in_memory: Vec<_> = self.loaded.lock().keys().map(|root| RepoKey::of(root)).collect();
        // Each load remakes the cookie folder and each save the manifest, which dates the repository's folder.
        let age = |key| fs::metadata(layout.repository(key)).ok()?.modified().ok()?.elapsed().ok();
        let is_expired =
            |key: &RepoKey| !in_memory.contains(key) && age(*key).is_some_and(|age| age > self.limits.keep_on_disk);
        let (expired, kept): (Vec<_>, Vec<_>) = layout.repositories().into_iter().partition(is_expired);
        if expired.is_empty() {
            return Ok(());
        }
        expired.into_iter().map(|key| layout.repository(key)).try_for_each(remove)?;
        let states = kept.into_iter().flat_map(|key| Manifest::load(&layout.manifest(key)).files.into_values());
        self.stores.records.retain(&states.map(|state| state.content).collect())
    }
}

fn canonical_folder(root: &Path) -> Result<PathBuf> {
    let refuse = |cause: &dyn std::fmt::Display| {
        Error::Invalid(format!("cannot open the repository {}: {cause}; name the folder that holds it", root.display()))
    };
    if !root.is_absolute() {
        return Err(refuse(&"its path is not absolute"));
    }
    let canonical = root.canonicalize().map_err(|cause| refuse(&cause))?;
    if canonical.is_dir() { Ok(canonical) } else { Err(refuse(&"it is not a folder")) }
}
