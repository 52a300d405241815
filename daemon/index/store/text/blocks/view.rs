//! Blocks as a later commit sees them: some of their documents are deleted, and some of their segments merged away.

use std::sync::Arc;

use super::{BLOCK, Blocks, Docs, Part};
use crate::index::store::text::segment::Segment;

pub struct View {
    pub blocks: Arc<Blocks>,
    /// One for each of the blocks' parts.
    parts: Vec<Arc<PartView>>,
}

struct PartView {
    /// `None` once it is merged away.
    segment: Option<Arc<Segment>>,
    /// The documents deleted since the blocks were made, by block, in order.
    dead: Vec<(u32, Docs)>,
}

impl View {
    pub fn new(blocks: Arc<Blocks>, segments: &[Arc<Segment>]) -> Self {
        let parts = blocks.parts.iter().map(|part| PartView::new(&blocks, part, home(part, segments))).collect();
        Self { blocks, parts }
    }

    /// The view from a later commit. It looks only at the segments that changed.
    pub fn moved_to(&self, segments: &[Arc<Segment>]) -> Self {
        let moved = |(part, before): (&Part, &Arc<PartView>)| {
            let segment = home(part, segments);
            match segment.map(Arc::as_ptr) == before.segment.as_ref().map(Arc::as_ptr) {
                true => before.clone(),
                false => PartView::new(&self.blocks, part, segment),
            }
        };
        Self { blocks: self.blocks.clone(), parts: self.blocks.parts.iter().zip(&self.parts).map(moved).collect() }
    }

    pub fn covers(&self, segment: &Segment) -> bool {
        self.blocks.parts.iter().any(|part| part.segment == segment.id())
    }

    pub fn deaths(&self) -> u32 {
        self.dead().map(|(_, docs)| docs.count_ones()).sum()
    }

    /// A block's segment and first document, unless it is merged away.
    pub(super) fn home_of(&self, block: u32) -> Option<(&Segment, u32)> {
        let part = self.blocks.parts.partition_point(|part| part.blocks.end <= block);
        Some((self.parts[part].segment.as_ref()?, (block - self.blocks.parts[part].blocks.start) * BLOCK))
    }

    /// In block order.
    pub(super) fn dead(&self) -> impl Iterator<Item = (u32, Docs)> {
        self.parts.iter().flat_map(|part| &part.dead).copied()
    }
}

impl PartView {
    fn new(blocks: &Blocks, part: &Part, segment: Option<&Arc<Segment>>) -> Arc<Self> {
        let live_now = segment.into_iter().flat_map(|segment| live_docs(segment)).chain(std::iter::repeat(0));
        let dead = part.blocks.clone().zip(live_now).map(|(block, now)| (block, blocks.live[block as usize] & !now));
        Arc::new(Self { segment: segment.cloned(), dead: dead.filter(|&(_, docs)| docs != 0).collect() })
    }
}

fn home<'a>(part: &Part, segments: &'a [Arc<Segment>]) -> Option<&'a Arc<Segment>> {
    segments.iter().find(|segment| segment.id() == part.segment)
}

/// For each of a segment's blocks.
pub(super) fn live_docs(segment: &Segment) -> impl Iterator<Item = Docs> {
    let end = segment.reader.max_doc();
    (0..end).step_by(BLOCK as usize).map(move |first| {
        let live = (first..end.min(first + BLOCK)).filter(|&doc| !segment.reader.is_deleted(doc));
        live.fold(0, |docs, doc| docs | 1 << (doc - first))
    })
}
