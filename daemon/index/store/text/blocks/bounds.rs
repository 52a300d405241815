//! Upper bounds on scores, in integers small enough for vector instructions.

use super::postings::Hit;
use super::{BLOCK, Docs, TOP_LEVEL, level_points};
use crate::index::store::text::scoring::Leaders;

/// Covers the rounding of floats.
const MARGIN: f32 = 0.999;

/// A sum of levels times rounded weights.
pub type Bound = u16;

/// The weights of a search's terms.
pub struct Weights {
    pub exact: Vec<f32>,
    /// Scaled and rounded up, so that no `Bound` overflows.
    pub rounded: Vec<Bound>,
    pub heaviest_first: Vec<usize>,
    per_point: f32,
}

impl Weights {
    /// There are a few hundred at most.
    pub fn new(exact: Vec<f32>) -> Self {
        let room = u32::from(Bound::MAX) / TOP_LEVEL - exact.len() as u32 - 1;
        let scale = room as f32 / exact.iter().sum::<f32>();
        let rounded = exact.iter().map(|weight| (weight * scale).ceil() as Bound).collect();
        let mut heaviest_first: Vec<_> = (0..exact.len()).collect();
        heaviest_first.sort_unstable_by(|&a, &b| exact[b].total_cmp(&exact[a]));
        Self { exact, rounded, heaviest_first, per_point: scale / level_points() * MARGIN }
    }

    /// The lowest bound of a document that may be among the leaders.
    pub fn floor(&self, leaders: &Leaders) -> Bound {
        ((leaders.floor() * self.per_point) as Bound).max(1)
    }
}

/// A block that may hold a leader.
pub struct Contender {
    pub block: u32,
    /// Its place among the blocks that are weighed together.
    pub row: u16,
    /// Of each document, for the terms weighed so far.
    bounds: [Bound; BLOCK as usize],
    /// Of the whole block, for the other terms.
    rest: Bound,
}

impl Contender {
    pub fn new(block: u32, row: u16, bound: Bound) -> Self {
        Self { block, row, bounds: [0; _], rest: bound }
    }

    /// Moves a term from the block's bound to those of the documents that have it.
    pub fn add(&mut self, hit: Hit, weight: Bound) {
        let amount = weight * Bound::from(hit.level);
        self.rest -= amount;
        for (eight, docs) in self.bounds.as_chunks_mut::<8>().0.iter_mut().zip(hit.docs.to_le_bytes()) {
            for (bound, bit) in eight.iter_mut().zip([1, 2, 4, 8, 16, 32, 64, 128]) {
                *bound += amount * Bound::from(Bound::from(docs) & bit != 0);
            }
        }
    }

    pub fn peak(&self) -> Bound {
        highest(&self.bounds) + self.rest
    }

    /// Once every term is added, the documents that may reach a floor.
    pub fn reaching(&self, floor: Bound) -> Docs {
        within(&self.bounds, floor, Bound::MAX)
    }
}

pub fn highest(bounds: &[Bound; 32]) -> Bound {
    bounds.iter().fold(0, |highest, &bound| bound.max(highest))
}

/// A bit for each bound from `floor` to `ceiling`.
pub fn within(bounds: &[Bound; 32], floor: Bound, ceiling: Bound) -> u32 {
    let of_eight = |eight: &[Bound; 8]| {
        let bits = eight.iter().zip([1, 2, 4, 8, 16, 32, 64, 128]);
        bits.map(|(&bound, bit)| bit * Bound::from((floor <= bound) & (bound <= ceiling))).sum::<Bound>()
    };
    bounds.as_chunks::<8>().0.iter().rev().fold(0, |bits, eight| bits << 8 | u32::from(of_eight(eight)))
}

/// The places of the bits that are set.
pub fn each(mut bits: u32) -> impl Iterator<Item = u32> {
    std::iter::from_fn(move || {
        let lowest = (bits != 0).then(|| bits.trailing_zeros())?;
        bits &= bits - 1;
        Some(lowest)
    })
}
