//! The members' postings of many segments, packed in memory so that a search can pass over most of them.
//!
//! Documents are taken 32 at a time. For each term and block, a hit says which documents have the term and the most
//! that it can add to the score of any. A search sums those bounds, and scores blocks from the highest bound down until
//! none is left that could reach the results (block-max pruning).

mod bounds;
mod build;
mod postings;
mod search;
mod shortlist;
mod view;

use tantivy::index::SegmentId;

use postings::Terms;
pub use view::View;

use super::documents::TextField;
use super::scoring::points;
use super::typos::Near;

/// A bit for each document of a block.
type Docs = u32;
const BLOCK: u32 = Docs::BITS;

const LEVEL_BITS: u32 = 6;
const TOP_LEVEL: u32 = (1 << LEVEL_BITS) - 1;

pub struct Blocks {
    parts: Vec<Part>,
    /// For each block, the documents that were live when it was made.
    live: Vec<Docs>,
    /// For each of `TextField::OF_MEMBERS`.
    fields: Vec<Terms>,
}

/// A segment's place among the blocks.
struct Part {
    segment: SegmentId,
    blocks: std::ops::Range<u32>,
}

/// What one level is worth in a term of weight 1.
fn level_points() -> f32 {
    points(1.0, TextField::Identifier, 0) / TOP_LEVEL as f32
}

impl Blocks {
    pub fn names(&self, near: &Near) -> Vec<String> {
        self.fields[TextField::Identifier as usize].near(near)
    }
}

/// A block and a term's level in it, ordered by block.
#[derive(Clone, Copy)]
struct Mark(u32);

impl Mark {
    fn block(self) -> u32 {
        self.0 >> LEVEL_BITS
    }

    fn level(self) -> u8 {
        (self.0 & TOP_LEVEL) as u8
    }
}
