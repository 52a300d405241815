//! One repository: what readers see of it, and how they wait for its writer.

use std::path::Path;
use std::sync::{Arc, mpsc};
use std::thread::JoinHandle;

use arc_swap::ArcSwap;

use super::snapshot::Snapshot;
use super::update::Stores;
use super::writer::{Message, Status, Writer};
use crate::error::{Error, Result};

pub struct Repository {
    published: Arc<ArcSwap<Status>>,
    inbox: mpsc::Sender<Message>,
    writer: Option<JoinHandle<()>>,
}

impl Repository {
    pub(super) fn start(root: &Path, stores: Arc<Stores>, poll: bool) -> Result<Self> {
        let published = Arc::new(ArcSwap::from_pointee(Status { root: root.into(), ..Status::default() }));
        let (inbox, messages) = mpsc::channel();
        let (shared, events) = (published.clone(), inbox.clone());
        let writer = std::thread::Builder::new()
            .name("index-writer".into())
            .spawn(move || Writer::new(stores, poll, shared, events).run(&messages))
            .map_err(|cause| Error::Exhausted(format!("cannot start a thread to index with: {cause}")))?;
        Ok(Self { published, inbox, writer: Some(writer) })
    }

    /// A snapshot with every edit saved before this call.
    pub fn sync(&self) -> Result<Arc<Snapshot>> {
        let (reply, answer) = mpsc::channel();
        let _ = self.inbox.send(Message::Sync(reply));
        answer.recv().unwrap_or_else(|_| Err(Error::Internal("the daemon is stopping; try again".into())))
    }

    /// The newest snapshot, if there is one. It never waits.
    pub fn ready(&self) -> Option<Arc<Snapshot>> {
        self.published.load().snapshot.clone()
    }

    /// The newest snapshot. It waits only if there is none yet.
    pub fn latest(&self) -> Result<Arc<Snapshot>> {
        self.ready().map_or_else(|| self.sync(), Ok)
    }

    pub fn status(&self) -> Status {
        Status::clone(&self.published.load())
    }
}

impl Drop for Repository {
    /// Waits for the writer to save and let go of its files.
    fn drop(&mut self) {
        let _ = self.inbox.send(Message::Stop);
        let _ = self.writer.take().map(JoinHandle::join);
    }
}
