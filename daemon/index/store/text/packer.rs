//! Makes an index's blocks on a thread of its own, and makes them again once edits have left them behind.

use std::sync::Arc;
use std::thread::JoinHandle;

use super::blocks::Blocks;
use super::reader::TextReader;

/// A plain scan of so many documents takes about as long as the RPC around it.
pub const MOST_UNPACKED: u32 = 10_000;

#[derive(Default)]
pub struct Packer {
    running: Option<JoinHandle<Option<Arc<Blocks>>>>,
}

impl Packer {
    /// Hands finished blocks to the latest reader, and starts on new ones if they are due. It never waits.
    pub fn tend(&mut self, latest: &Arc<TextReader>) {
        if self.running.as_ref().is_some_and(JoinHandle::is_finished) {
            self.wait(latest);
        }
        if self.running.is_none() && latest.unpacked_changes() > MOST_UNPACKED {
            let reader = latest.clone();
            self.running = std::thread::Builder::new().name("index-packer".into()).spawn(move || pack(&reader)).ok();
        }
    }

    pub fn wait(&mut self, latest: &TextReader) {
        if let Some(Ok(Some(blocks))) = self.running.take().map(JoinHandle::join) {
            latest.adopt(blocks);
        }
    }
}

fn pack(reader: &TextReader) -> Option<Arc<Blocks>> {
    let blocks = Blocks::of(&reader.segments).inspect_err(|error| tracing::warn!(%error, "searches will be slower"));
    let blocks = Arc::new(blocks.ok()?);
    reader.adopt(blocks.clone());
    Some(blocks)
}
