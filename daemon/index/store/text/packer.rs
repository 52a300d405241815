//! Makes an index's blocks on a thread of its own, and makes them again once edits have left them behind.

use std::sync::{Arc, Weak};
use std::thread::JoinHandle;

use super::blocks::Blocks;
use super::reader::TextReader;

/// When to pack. Each is how many documents must have come or gone since the last time.
#[derive(Clone, Copy)]
pub enum Moment {
    /// A plain scan of so many takes about as long as the RPC around it.
    Idle = 10_000,
    /// Edits are still coming, and would soon outdate the new blocks too.
    Busy = 200_000,
}

#[derive(Default)]
pub struct Packer {
    running: Option<JoinHandle<Option<Arc<Blocks>>>>,
    /// What failed once would fail again.
    has_failed: bool,
    /// Those that may hold the last blocks. Sessions keep readers for hours, and must not keep outdated blocks too.
    readers: Vec<Weak<TextReader>>,
}

impl Packer {
    /// Hands finished blocks to the latest reader, and starts on new ones if they are due. It never waits.
    pub fn tend(&mut self, latest: &Arc<TextReader>, moment: Moment) {
        if self.running.as_ref().is_some_and(JoinHandle::is_finished) {
            self.wait(latest);
        }
        self.readers.retain(|reader| reader.strong_count() > 0 && reader.as_ptr() != Arc::as_ptr(latest));
        self.readers.push(Arc::downgrade(latest));
        if self.running.is_none() && !self.has_failed && latest.unpacked_changes() > moment as u32 {
            let reader = latest.clone();
            self.running = std::thread::Builder::new().name("index-packer".into()).spawn(move || pack(&reader)).ok();
        }
    }

    fn wait(&mut self, latest: &Arc<TextReader>) {
        match self.running.take().map(JoinHandle::join) {
            Some(Ok(Some(blocks))) => {
                let earlier = self.readers.drain(..).filter_map(|reader| reader.upgrade());
                earlier.filter(|reader| !Arc::ptr_eq(reader, latest)).for_each(|it| it.keep_only(&blocks));
                latest.adopt(blocks);
            }
            Some(_) => self.has_failed = true,
            None => {}
        }
    }
}

fn pack(reader: &TextReader) -> Option<Arc<Blocks>> {
    let blocks = Blocks::of(&reader.segments).inspect_err(|error| tracing::warn!(%error, "searches will be slower"));
    let blocks = Arc::new(blocks.ok()?);
    reader.adopt(blocks.clone());
    Some(blocks)
}
