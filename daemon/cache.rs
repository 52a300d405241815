//! A cache of things made from a file's content, bounded in bytes.

use std::sync::Arc;

use lru::LruCache;
use parking_lot::Mutex;

use crate::error::Result;

/// Each empties one cache.
static CLEARERS: Mutex<Vec<Box<dyn Fn() + Send>>> = Mutex::new(Vec::new());

pub fn clear_all() {
    CLEARERS.lock().iter().for_each(|clear| clear());
}

pub struct ContentCache<T> {
    capacity: usize,
    state: Arc<Mutex<State<T>>>,
}

struct State<T> {
    entries: LruCache<u64, (Arc<T>, usize)>,
    bytes: usize,
}

impl<T: Send + Sync + 'static> ContentCache<T> {
    /// It lives as long as the program.
    pub fn new(capacity: usize) -> Self {
        let empty = || State { entries: LruCache::unbounded(), bytes: 0 };
        let state = Arc::new(Mutex::new(empty()));
        let shared = state.clone();
        CLEARERS.lock().push(Box::new(move || *shared.lock() = empty()));
        Self { capacity, state }
    }

    pub fn get(&self, hash: u64) -> Option<Arc<T>> {
        self.state.lock().entries.get(&hash).map(|(value, _)| value.clone())
    }

    /// `make` returns the value and its size. It runs unlocked, so two threads may both run it.
    pub fn get_or_make(&self, hash: u64, make: impl FnOnce() -> Result<(T, usize)>) -> Result<Arc<T>> {
        if let Some(value) = self.get(hash) {
            return Ok(value);
        }
        let (value, bytes) = make()?;
        let value = Arc::new(value);
        let mut state = self.state.lock();
        state.bytes += bytes;
        state.bytes -= state.entries.put(hash, (value.clone(), bytes)).map_or(0, |(_, replaced)| replaced);
        // The newest stays whatever its size, or it would be made again for each use.
        while state.bytes > self.capacity.max(bytes)
            && let Some((_, (_, freed))) = state.entries.pop_lru()
        {
            state.bytes -= freed;
        }
        Ok(value)
    }
}
