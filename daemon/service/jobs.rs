//! The open sessions, each with what has been worked out for it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use autofl::text::first_chars;
use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::options::Limits;
use crate::ranking::Job;
use crate::session::Session;

/// When there is no room, a session that has been unused for this long gives way.
const KEPT_WHEN_FULL: Duration = Duration::from_secs(10 * 60);

pub struct Jobs {
    open: Mutex<HashMap<String, Entry>>,
    limits: Limits,
}

struct Entry {
    session: Arc<Job>,
    weight: usize,
    last_used: Instant,
}

impl Jobs {
    pub fn new(limits: Limits) -> Self {
        Self { open: Mutex::default(), limits }
    }

    /// Returns the session's id, which cannot be guessed.
    pub fn add(&self, session: Session) -> Result<String> {
        let (weight, most_bytes) = (session.weight(), self.limits.max_session_memory.saturating_mul(1 << 20));
        self.expire();
        let mut open = self.open.lock();
        let has_room = |open: &HashMap<_, Entry>| {
            let held: usize = open.values().map(|entry| entry.weight + entry.session.assessment_weight()).sum();
            open.len() < self.limits.max_sessions && weight + held <= most_bytes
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
        let (now, keep) = (Instant::now(), self.limits.session_timeout);
        if let Some(entry) = self.open.lock().get_mut(id).filter(|entry| now - entry.last_used <= keep) {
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
        let (now, keep) = (Instant::now(), self.limits.session_timeout);
        let _expired: Vec<_> = self.open.lock().extract_if(|_, entry| now - entry.last_used > keep).collect();
    }
}
