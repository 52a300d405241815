//! Where each term of one field occurs, block by block.

use std::io;
use std::slice::from_ref;

use tantivy_fst::{IntoStreamer, Map, MapBuilder, Streamer};

use super::shortlist::Shortlist;
use super::{Docs, LEVEL_BITS, Mark};
use crate::index::store::text::typos::Near;

/// A term is common if it is in one of so many blocks. It then gets a place for every block.
const COMMON: usize = 6;

/// A term in one block.
#[derive(Clone, Copy)]
pub struct Hit {
    pub docs: Docs,
    /// The most that the term gives any of them, in steps of `level_points`, rounded up.
    pub level: u8,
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
    /// Most names are declared once, and need no memory of their own.
    Single(Mark, Docs),
    Rare(Box<Sparse>),
    Common(Box<Dense>),
}

struct Sparse {
    marks: Box<[Mark]>,
    docs: Box<[Docs]>,
}

struct Dense {
    levels: Vec<u8>,
    docs: Vec<Docs>,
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

    /// Terms must come in order, and so must the blocks of each.
    pub fn add(&mut self, term: &[u8], hits: &[(u32, Hit)]) -> io::Result<()> {
        let mark = |&(block, hit): &(u32, Hit)| Mark(block << LEVEL_BITS | u32::from(hit.level));
        let shape = match hits {
            [] => return Ok(()),
            [only] => Shape::Single(mark(only), only.1.docs),
            _ if hits.len() * COMMON <= self.blocks => {
                let (marks, docs) = (hits.iter().map(mark).collect(), hits.iter().map(|(_, hit)| hit.docs).collect());
                Shape::Rare(Box::new(Sparse { marks, docs }))
            }
            _ => {
                let (mut levels, mut docs) = (vec![0; self.blocks], vec![0; self.blocks]);
                for &(block, hit) in hits {
                    (levels[block as usize], docs[block as usize]) = (hit.level, hit.docs);
                }
                Shape::Common(Box::new(Dense { levels, docs }))
            }
        };
        self.numbers.insert(term, self.lists.len() as u64).map_err(io::Error::other)?;
        self.lists.push(List { count: hits.iter().map(|(_, hit)| hit.docs.count_ones()).sum(), shape });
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

    pub fn docs_in(&self, block: u32) -> Docs {
        match self.columns() {
            Columns::Dense { docs, .. } => docs[block as usize],
            Columns::Sparse { marks, docs } => {
                marks.binary_search_by_key(&block, |it| it.block()).map_or(0, |at| docs[at])
            }
        }
    }

    /// Adds the term's weighted level to the bounds of the blocks from `first` on.
    pub fn add_levels(&self, weight: u16, first: u32, bounds: &mut [u16]) {
        match self.columns() {
            Columns::Dense { levels, .. } => {
                for (bound, &level) in bounds.iter_mut().zip(&levels[first as usize..]) {
                    *bound += weight * u16::from(level);
                }
            }
            Columns::Sparse { marks, .. } => {
                for mark in &marks[marks.partition_point(|mark| mark.block() < first)..] {
                    let Some(bound) = bounds.get_mut((mark.block() - first) as usize) else { break };
                    *bound += weight * u16::from(mark.level());
                }
            }
        }
    }

    /// Its hits in some blocks, each with the block's place in the shortlist. Some may be empty.
    pub fn hits(&self, shortlist: &Shortlist, hits: &mut Vec<(usize, Hit)>) {
        hits.clear();
        match self.columns() {
            Columns::Dense { levels, docs } => {
                let hit = |&block: &u32| Hit { docs: docs[block as usize], level: levels[block as usize] };
                hits.extend(shortlist.blocks.iter().map(hit).enumerate());
            }
            Columns::Sparse { marks, docs } => {
                let hit = |(place, at): (usize, usize)| (place, Hit { docs: docs[at], level: marks[at].level() });
                hits.extend(shortlist.find_in(marks).into_iter().map(hit));
            }
        }
    }

    fn columns(&self) -> Columns<'_> {
        match &self.shape {
            Shape::Single(mark, docs) => Columns::Sparse { marks: from_ref(mark), docs: from_ref(docs) },
            Shape::Rare(list) => Columns::Sparse { marks: &list.marks, docs: &list.docs },
            Shape::Common(list) => Columns::Dense { levels: &list.levels, docs: &list.docs },
        }
    }
}

enum Columns<'a> {
    Sparse { marks: &'a [Mark], docs: &'a [Docs] },
    Dense { levels: &'a [u8], docs: &'a [Docs] },
}
