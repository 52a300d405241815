//! The open sessions, each with what has been worked out for it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use autofl::text::first_chars;
use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::ranking::Job;
use crate::session::Session;

/// When there is no room, a session that has been unused for this long gives way.
const KEPT_WHEN_FULL: Duration = Duration::from_secs(10 * 60);

pub struct Jobs {
    open: Mutex<HashMap<String, Entry>>,
    most: usize,
    most_bytes: usize,
    keep: Duration,
}

struct Entry {
    session: Arc<Job>,
    weight: usize,
    last_used: Instant,
}

impl Jobs {
    /// It holds `most` sessions of `most_bytes` together, each until it has gone unused for `keep`.
    pub fn new(most: usize, most_bytes: usize, keep: Duration) -> Self {
        Self { open: Mutex::default(), most, most_bytes, keep }
    }

    /// Returns the session's id, which cannot be guessed.
    pub fn add(&self, session: Session) -> Result<String> {
        let weight = session.weight();
        self.expire();
        let mut open = self.open.lock();
        let has_room = |open: &HashMap<_, Entry>| {
            let held: usize = open.values().map(|entry| entry.weight + entry.session.assessment_weight()).sum();
            open.len() < self.most && weight + held <= self.most_bytes
        };
        if !has_room(&open) {
            open.retain(|_, entry| entry.last_used.elapsed() < KEPT_WHEN_FULL);
        }
        if !has_room(&open) {
            return Err(Error::Exhausted(format!(
                "the daemon has no room for a session beside its {} open ones; close some, or try again later",
                open.len()
            )));
        }
        let id = uuid::Uuid::new_v4().simple().to_string();
        open.insert(id.clone(), Entry { session: Arc::new(Job::new(session)), weight, last_used: Instant::now() });
        Ok(id)
    }

    pub fn get(&self, id: &str) -> Result<Arc<Job>> {
        let now = Instant::now();
        if let Some(entry) = self.open.lock().get_mut(id).filter(|entry| now - entry.last_used <= self.keep) {
            entry.last_used = now;
            return Ok(entry.session.clone());
        }
        let id = first_chars(id, 40);
        Err(Error::NotFound(format!(
            "there is no session {id:?}: it has expired, or the daemon restarted; open another"
        )))
    }

    pub fn remove(&self, id: &str) {
        // Freeing a session can take a while, so it happens after the lock is let go.
        let _removed = self.open.lock().remove(id);
    }

    pub fn count(&self) -> usize {
        self.open.lock().len()
    }

    /// Frees the sessions that have gone unused, such as those of clients that vanished.
    pub fn expire(&self) {
        let now = Instant::now();
        let _expired: Vec<_> = self.open.lock().extract_if(|_, entry| now - entry.last_used > self.keep).collect();
    }
}
