//! The one thread that updates a repository's index.

use std::os::unix::fs::MetadataExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, Sender};
use std::time::{Duration, Instant};

use arc_swap::ArcSwap;

use super::git;
use super::snapshot::{Counts, Snapshot};
use super::store::{RepoKey, Stamp};
use super::update::{Change, Dirty, Indexer, Stores, Watcher};
use crate::error::{Error, Result};

/// Lets an editor's save, or the start of a checkout, arrive as one change.
const DEBOUNCE: Duration = Duration::from_millis(5);
const COOKIE_TIMEOUT: Duration = Duration::from_secs(1);
/// After this much quiet, the writer saves, and polls if it must.
const QUIET: Duration = Duration::from_secs(2);
const MOST_SKIPPED_LISTED: usize = 100;

type Reply = Sender<Result<Arc<Snapshot>>>;

#[derive(Clone, Default)]
pub struct Status {
    pub root: PathBuf,
    /// `None` before the first pass and after a failed one, so that a stale answer is never given.
    pub snapshot: Option<Arc<Snapshot>>,
    /// Why the last pass failed, if it did.
    pub problem: String,
    pub parsed_files: u32,
    pub skipped_count: u32,
    /// The first of them, each with the reason.
    pub skipped: Vec<(String, String)>,
    pub polling: bool,
    pub notices: Vec<String>,
}

impl Status {
    pub fn counts(&self) -> Counts {
        self.snapshot.as_deref().map(Snapshot::counts).unwrap_or_default()
    }
}

pub enum Message {
    Changed(Change),
    Sync(Reply),
    Stop,
}

pub struct Writer {
    root: PathBuf,
    /// A repository that is moved away with its parent, or made anew, raises no event.
    root_inode: Option<u64>,
    outer_rules: Vec<Stamp>,
    indexer: Indexer,
    /// `None` when polling.
    watcher: Option<Watcher>,
    published: Arc<ArcSwap<Status>>,
    dirty: Dirty,
    waiting: Vec<Reply>,
    last_cookie: u64,
    stopping: bool,
}

impl Writer {
    pub fn new(stores: Arc<Stores>, poll: bool, published: Arc<ArcSwap<Status>>, inbox: Sender<Message>) -> Self {
        let root = published.load().root.clone();
        let cookies = stores.layout.cookies(RepoKey::of(&root));
        let indexer = Indexer::new(root.clone(), stores);
        let mut writer = Self {
            root_inode: None,
            outer_rules: Vec::new(),
            watcher: None,
            dirty: Dirty::default(),
            waiting: Vec::new(),
            last_cookie: 0,
            stopping: false,
            root,
            indexer,
            published,
        };
        if !poll {
            match Watcher::start(&writer.root, cookies, move |change| drop(inbox.send(Message::Changed(change)))) {
                Ok(watcher) => writer.watcher = Some(watcher),
                Err(cause) => writer.fall_back_to_polling(&cause),
            }
        }
        writer
    }

    pub fn run(mut self, messages: &Receiver<Message>) {
        while !self.stopping {
            let has_work = |writer: &Self| !writer.waiting.is_empty() || !writer.dirty.is_empty();
            if self.receive_until(messages, QUIET, has_work) {
                self.receive_until(messages, DEBOUNCE, |writer| !writer.waiting.is_empty());
            } else {
                self.indexer.save();
                // The allocator keeps what a pass has freed until this thread asks.
                mimalloc::collect(true);
            }
            // The first pass, and the one after a failure, run only when someone asks.
            let is_wanted = !self.waiting.is_empty() || self.published.load().snapshot.is_some();
            if !is_wanted {
                self.dirty = Dirty::default();
            } else if !self.stopping {
                self.catch_up(messages);
            }
        }
        self.indexer.save();
    }

    /// Answers those who are waiting now. Those who come during the proof wait for the next one.
    fn catch_up(&mut self, messages: &Receiver<Message>) {
        self.receive_until(messages, Duration::ZERO, |_| false);
        let asked = std::mem::take(&mut self.waiting);
        if self.watcher.is_none() || (!asked.is_empty() && !self.hears_cookie(messages)) {
            self.dirty.add_everything();
        }
        let later = std::mem::replace(&mut self.waiting, asked);
        self.pass();
        self.waiting = later;
    }

    fn hears_cookie(&mut self, messages: &Receiver<Message>) -> bool {
        let cookie = self.watcher.as_mut().and_then(Watcher::drop_cookie);
        cookie.is_some_and(|cookie| self.receive_until(messages, COOKIE_TIMEOUT, |writer| writer.last_cookie >= cookie))
    }

    /// Returns whether `done` came true in time.
    fn receive_until(&mut self, messages: &Receiver<Message>, timeout: Duration, done: impl Fn(&Self) -> bool) -> bool {
        let deadline = Instant::now() + timeout;
        while !done(self) && !self.stopping {
            match messages.recv_timeout(deadline.saturating_duration_since(Instant::now())) {
                Ok(Message::Changed(change)) => self.note(change),
                Ok(Message::Sync(reply)) => self.waiting.push(reply),
                Ok(Message::Stop) => self.stopping = true,
                Err(_) => break,
            }
        }
        done(self)
    }

    fn note(&mut self, change: Change) {
        match change {
            Change::Path(path) if self.indexer.is_affected_by(&path) => self.dirty.add(&path),
            Change::Path(_) => {}
            Change::Cookie(number) => self.last_cookie = self.last_cookie.max(number),
            Change::Overflow => {
                self.indexer.notice("Too many edits came at once to follow, so all files were scanned again.".into());
                self.dirty.add_everything();
            }
        }
    }

    fn pass(&mut self) {
        let inode = self.root.metadata().ok().map(|metadata| metadata.ino());
        let is_same_root = std::mem::replace(&mut self.root_inode, inode) == inode;
        let current = self.published.load().snapshot.clone().filter(|_| is_same_root);
        let rules = git::outer_rules(&self.root);
        if current.is_none() || rules != self.outer_rules {
            self.outer_rules = rules;
            self.dirty.add_everything();
        }
        self.indexer.follow_git(&mut self.dirty);
        let mut result = current.filter(|_| self.dirty.is_empty()).map_or_else(|| self.update(), Ok);
        // A store that failed has been dropped, so a second pass mends damage. A full disk fails again.
        if matches!(result, Err(Error::Storage(_))) {
            self.dirty.add_everything();
            result = self.update();
        }
        for reply in self.waiting.drain(..) {
            let _ = reply.send(result.clone());
        }
    }

    fn update(&mut self) -> Result<Arc<Snapshot>> {
        let dirty = std::mem::take(&mut self.dirty);
        let mut watch_failure = None;
        let on_folder = |folder: &_| {
            if let (Some(watcher), None) = (&mut self.watcher, &watch_failure) {
                watch_failure = watcher.watch(folder).err();
            }
        };
        let result = catch_unwind(AssertUnwindSafe(|| self.indexer.update(&dirty, on_folder)))
            .unwrap_or_else(|_| Err(Error::Internal("indexing failed; the daemon's log has the cause".into())));
        if let Some(cause) = watch_failure {
            self.fall_back_to_polling(&cause);
        }
        self.publish(&result);
        result
    }

    fn fall_back_to_polling(&mut self, cause: &str) {
        self.watcher = None;
        self.indexer.notice(format!("Edits are found by polling, because the repository cannot be watched: {cause}."));
    }

    fn publish(&self, result: &Result<Arc<Snapshot>>) {
        let skipped = self.indexer.skipped.iter().map(|(path, reason)| (path.clone(), reason.clone()));
        let status = Status {
            root: self.root.clone(),
            snapshot: result.as_ref().ok().cloned(),
            problem: result.as_ref().err().map(Error::to_string).unwrap_or_default(),
            parsed_files: self.indexer.parsed_files,
            skipped_count: skipped.len() as u32,
            skipped: skipped.take(MOST_SKIPPED_LISTED).collect(),
            polling: self.watcher.is_none(),
            notices: self.indexer.notices.clone(),
        };
        self.published.store(Arc::new(status));
    }
}
