//! Parsed symbols in sled, by content hash, shared by all repositories.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use serde::Serialize;
use serde::de::DeserializeOwned;
use xxhash_rust::xxh3::xxh3_64;

use super::RepoKey;
use crate::error::{Error, Result};
use crate::languages::facts::Symbols;

/// sled takes about twice as much.
const CACHE_BYTES: u64 = 2 << 20;

/// Only writers use it: readers have their symbols in memory.
pub struct Records {
    path: PathBuf,
    /// Opened on first use, and again after an error, because sled refuses all work once a write has failed.
    db: Mutex<Option<sled::Db>>,
}

impl Records {
    pub fn at(path: PathBuf) -> Self {
        Self { path, db: Mutex::new(None) }
    }

    /// The symbols of some content, and the repository that first parsed it. A damaged record is a missing one.
    pub fn get(&self, content: u64) -> Result<Option<(RepoKey, Symbols)>> {
        Ok(self.with(|db| db.get(content.to_be_bytes()))?.and_then(|bytes| unseal(&bytes)))
    }

    pub fn put(&self, content: u64, origin: RepoKey, symbols: &Symbols) -> Result<()> {
        let record = seal(&(origin, symbols));
        self.with(|db| db.insert(content.to_be_bytes(), record.as_slice()).map(drop))
    }

    pub fn flush(&self) -> Result<()> {
        self.with(|db| db.flush().map(drop))
    }

    /// Frees its cache and buffers, until the next use.
    pub fn close(&self) {
        *self.db.lock() = None;
    }

    pub fn retain(&self, live: &FxHashSet<u64>) -> Result<()> {
        let is_live = |key: &[u8]| key.try_into().is_ok_and(|key| live.contains(&u64::from_be_bytes(key)));
        self.with(|db| {
            for key in db.iter().keys() {
                let key = key?;
                if !is_live(&key) {
                    db.remove(key)?;
                }
            }
            Ok(())
        })
    }

    fn with<T>(&self, operation: impl FnOnce(&sled::Db) -> sled::Result<T>) -> Result<T> {
        let db = {
            let mut slot = self.db.lock();
            if let Some(db) = &*slot { db.clone() } else { slot.insert(self.open()?).clone() }
        };
        guarded(|| operation(&db)).map_err(|cause| {
            *self.db.lock() = None;
            let _ = fs::remove_dir_all(&self.path);
            Error::storage(&self.path, cause)
        })
    }

    fn open(&self) -> Result<sled::Db> {
        // The writers flush. sled's own thread for that would also rewrite pages, just as a restart reads them.
        let open = || sled::Config::new().path(&self.path).cache_capacity(CACHE_BYTES).flush_every_ms(None).open();
        if let Ok(db) = guarded(open) {
            return Ok(db);
        }
        tracing::warn!(path = %self.path.display(), "the record store cannot be opened; starting it anew");
        let _ = fs::remove_dir_all(&self.path);
        open().map_err(|cause| Error::storage(&self.path, cause))
    }
}

/// sled panics on some kinds of damage.
fn guarded<T>(operation: impl FnOnce() -> sled::Result<T>) -> sled::Result<T> {
    catch_unwind(AssertUnwindSafe(operation)).unwrap_or_else(|_| Err(std::io::Error::other("it is damaged").into()))
}

/// Encodes a value with a checksum.
pub(super) fn seal(value: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_stdvec(value).expect("plain data encodes");
    bytes.extend(xxh3_64(&bytes).to_le_bytes());
    bytes
}

pub(super) fn unseal<T: DeserializeOwned>(bytes: &[u8]) -> Option<T> {
    let (body, checksum) = bytes.split_last_chunk()?;
    (xxh3_64(body) == u64::from_le_bytes(*checksum)).then(|| postcard::from_bytes(body).ok())?
}
