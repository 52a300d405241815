//! Where each term of one field occurs, block by block.

use std::io;

use tantivy_fst::{IntoStreamer, Map, MapBuilder, Streamer};

use super::{Docs, LEVEL_BITS, TOP_LEVEL};
use crate::index::store::text::typos::Near;

/// A term is common if it is in one of so many blocks. It then gets a place for every block.
const COMMON: usize = 6;
/// Reading so many entries in a row takes about as long as searching for one.
const ENTRIES_PER_SEARCH: usize = 48;

/// A term in one block.
#[derive(Clone, Copy, Default)]
pub struct Hit {
    pub docs: Docs,
    /// The most that the term gives any of them, in steps of `level_points`, rounded up.
    pub level: u8,
}

/// A hit and its block, in eight bytes.
#[derive(Clone, Copy)]
pub struct Entry {
    block_and_level: u32,
    docs: Docs,
}

impl Entry {
    pub fn new(block: u32, hit: Hit) -> Self {
        Self { block_and_level: block << LEVEL_BITS | u32::from(hit.level), docs: hit.docs }
    }

    pub fn block(self) -> u32 {
        self.block_and_level >> LEVEL_BITS
    }

    /// Takes in another entry of the same block.
    pub fn join(&mut self, other: Self) {
        *self = Self { block_and_level: self.block_and_level.max(other.block_and_level), docs: self.docs | other.docs };
    }

    fn hit(self) -> Hit {
        Hit { docs: self.docs, level: (self.block_and_level & TOP_LEVEL) as u8 }
    }
}

pub struct Terms {
    /// From a term to its place in `lists`.
    numbers: Map<Vec<u8>>,
    lists: Vec<List>,
}

pub struct List {
    count: u32,
    shape: Shape,
}

enum Shape {
    Rare(Box<[Entry]>),
    Common(Box<Columns>),
}

struct Columns {
    docs: Vec<Docs>,
    levels: Vec<u8>,
}

pub struct TermsBuilder {
    numbers: MapBuilder<Vec<u8>>,
    lists: Vec<List>,
    blocks: usize,
}

impl TermsBuilder {
    pub fn new(blocks: usize) -> Self {
        Self { numbers: MapBuilder::memory(), lists: Vec::new(), blocks }
    }

    /// Terms must come in order, and so must the entries of each.
    pub fn add(&mut self, term: &[u8], entries: &[Entry]) -> io::Result<()> {
        let shape = if entries.len() * COMMON > self.blocks {
            let (mut docs, mut levels) = (vec![0; self.blocks], vec![0; self.blocks]);
            for entry in entries {
                let block = entry.block() as usize;
                (docs[block], levels[block]) = (entry.docs, entry.hit().level);
            }
            Shape::Common(Box::new(Columns { docs, levels }))
        } else {
            Shape::Rare(entries.into())
        };
        self.numbers.insert(term, self.lists.len() as u64).map_err(io::Error::other)?;
        self.lists.push(List { count: entries.iter().map(|entry| entry.docs.count_ones()).sum(), shape });
        Ok(())
    }

    pub fn finish(self) -> io::Result<Terms> {
        let numbers = self.numbers.into_inner().and_then(Map::from_bytes).map_err(io::Error::other)?;
        Ok(Terms { numbers, lists: self.lists })
    }
}

impl Terms {
    pub fn get(&self, term: &str) -> Option<&List> {
        self.numbers.get(term).map(|number| &self.lists[number as usize])
    }

    pub fn near(&self, near: &Near) -> Vec<String> {
        let mut found = self.numbers.search(near).into_stream();
        std::iter::from_fn(|| found.next().map(|(term, _)| String::from_utf8_lossy(term).into_owned())).collect()
    }
}

impl List {
    /// How many documents had the term when the blocks were made.
    pub fn count(&self) -> u32 {
        self.count
    }

    pub fn at(&self, block: u32) -> Hit {
        match &self.shape {
            Shape::Common(all) => Hit { docs: all.docs[block as usize], level: all.levels[block as usize] },
            Shape::Rare(entries) => {
                let found = entries.binary_search_by_key(&block, |entry| entry.block());
                found.map(|at| entries[at].hit()).unwrap_or_default()
            }
        }
    }

    /// Adds the term's weighted level to the bound of every block.
    pub fn add_levels(&self, weight: u16, bounds: &mut [u16]) {
        let add = |bound: &mut u16, level: u8| *bound += weight * u16::from(level);
        match &self.shape {
            Shape::Common(all) => bounds.iter_mut().zip(&all.levels).for_each(|(bound, &level)| add(bound, level)),
            Shape::Rare(entries) => entries.iter().for_each(|it| add(&mut bounds[it.block() as usize], it.hit().level)),
        }
    }

    /// Its hits in some blocks, each with the block's place in the shortlist. Some may be empty.
    pub fn hits(&self, shortlist: &Shortlist, hits: &mut Vec<(usize, Hit)>) {
        hits.clear();
        if let Shape::Rare(entries) = &self.shape {
            let entries = &entries[entries.partition_point(|entry| entry.block() < shortlist.first)..];
            let entries = &entries[..entries.partition_point(|entry| entry.block() <= shortlist.last)];
            if entries.len() < shortlist.blocks.len() * ENTRIES_PER_SEARCH {
                return hits.extend(entries.iter().filter_map(|it| Some((shortlist.place_of(it.block())?, it.hit()))));
            }
        }
        hits.extend(shortlist.blocks.iter().map(|&block| self.at(block)).enumerate());
    }
}

/// Some blocks, in order.
pub struct Shortlist<'a> {
    pub blocks: &'a [u32],
    first: u32,
    last: u32,
    /// For each 64 blocks from the first: a bit for each that is listed, and how many are listed before them.
    words: Vec<(u64, usize)>,
}

impl<'a> Shortlist<'a> {
    /// There is at least one block.
    pub fn new(blocks: &'a [u32]) -> Self {
        let (first, last) = (blocks[0], blocks[blocks.len() - 1]);
        let mut words = vec![(0, 0); (last - first) as usize / 64 + 1];
        for (place, block) in blocks.iter().map(|block| block - first).enumerate().rev() {
            let word = &mut words[block as usize / 64];
            *word = (word.0 | 1 << (block % 64), place);
        }
        Self { blocks, first, last, words }
    }

    fn place_of(&self, block: u32) -> Option<usize> {
        let block = block - self.first;
        let ((listed, before), bit) = (self.words[block as usize / 64], 1u64 << (block % 64));
        (listed & bit != 0).then(|| before + (listed & (bit - 1)).count_ones() as usize)
    }
}
