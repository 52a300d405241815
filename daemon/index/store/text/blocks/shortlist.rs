//! Finds many blocks at once among those of a term.

use std::hint::select_unpredictable;

use super::Mark;

/// Reading so many marks in a row takes about as long as searching for one.
const MARKS_PER_SEARCH: usize = 20;

/// Some blocks, in order.
pub struct Shortlist {
    pub blocks: Vec<u32>,
    first: u32,
    last: u32,
    /// For each 64 blocks from the first: a bit for each that is listed, and how many are listed before them.
    words: Vec<(u64, usize)>,
}

impl Shortlist {
    pub fn of(blocks: Vec<u32>) -> Option<Self> {
        let (first, last) = (*blocks.first()?, *blocks.last()?);
        let mut words = vec![(0, 0); (last - first) as usize / 64 + 1];
        for (place, block) in blocks.iter().map(|block| block - first).enumerate().rev() {
            let word = &mut words[block as usize / 64];
            *word = (word.0 | 1 << (block % 64), place);
        }
        Some(Self { blocks, first, last, words })
    }

    /// For each of these blocks that has a mark, its place here and there.
    pub fn find_in(&self, marks: &[Mark]) -> Vec<(usize, usize)> {
        let start = marks.partition_point(|mark| mark.block() < self.first);
        let mut length = marks[start..].partition_point(|mark| mark.block() <= self.last);
        if length < self.blocks.len() * MARKS_PER_SEARCH {
            return (start..start + length).filter_map(|at| Some((self.place_of(marks[at].block())?, at))).collect();
        }
        // The binary searches advance in step, so that their waits for memory overlap.
        let mut found = vec![start; self.blocks.len()];
        while length > 1 {
            let half = length / 2;
            for (at, &block) in found.iter_mut().zip(&self.blocks) {
                *at = select_unpredictable(marks[*at + half].block() <= block, *at + half, *at);
            }
            length -= half;
        }
        found.into_iter().enumerate().filter(|&(place, at)| marks[at].block() == self.blocks[place]).collect()
    }

    fn place_of(&self, block: u32) -> Option<usize> {
        let block = block - self.first;
        let ((listed, before), bit) = (self.words[block as usize / 64], 1u64 << (block % 64));
        (listed & bit != 0).then(|| before + (listed & (bit - 1)).count_ones() as usize)
    }
}
