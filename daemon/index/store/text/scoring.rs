//! BM25, and the best scores of one search.
//!
//! Tantivy's own BM25 counts deleted documents, so an edited index would rank differently from a fresh one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;

use super::documents::TextField;
use super::segment::Segment;

pub struct Clause<'a> {
    pub field: TextField,
    pub term: &'a str,
    pub boost: f32,
}

impl Clause<'_> {
    /// `count` of the `population` live documents have the term.
    pub(super) fn weight(&self, count: usize, population: u32) -> f32 {
        let count = count as f32;
        self.boost * (1.0 + (population as f32 - count + 0.5).max(0.5) / (count + 0.5)).ln()
    }
}

/// What a term adds to the score of a document that has so many words in the term's field.
pub fn points(weight: f32, field: TextField, length: u32) -> f32 {
    weight * 2.2 / (1.6 + 0.6 * (length as f32 / field.usual_length()))
}

#[derive(Clone, Copy, PartialEq)]
pub enum Wanted {
    Files,
    Members,
}

#[derive(Debug, PartialEq)]
pub struct Found {
    pub content: u64,
    /// `None` for the file itself.
    pub member: Option<u32>,
    pub score: f32,
}

/// The best documents so far, and any that tie with the last of them. Several threads may offer them.
pub struct Leaders {
    wanted: Wanted,
    limit: usize,
    /// Scores are kept as bits, since positive floats order as their bits do.
    floor: AtomicU32,
    best: Mutex<(BinaryHeap<Reverse<u32>>, Vec<Found>)>,
}

impl Leaders {
    pub fn new(wanted: Wanted, limit: usize) -> Self {
        let floor = if limit == 0 { f32::INFINITY } else { 0.0 };
        Self { wanted, limit, floor: floor.to_bits().into(), best: Mutex::default() }
    }

    /// The lowest score that can still be among them.
    pub fn floor(&self) -> f32 {
        f32::from_bits(self.floor.load(Ordering::Relaxed))
    }

    pub fn offer(&self, segment: &Segment, doc: u32, score: f32) {
        if score < self.floor() || segment.reader.is_deleted(doc) {
            return;
        }
        let member = segment.ordinal(doc).checked_sub(1);
        if member.is_some() != (self.wanted == Wanted::Members) {
            return;
        }
        let offered = Found { content: segment.content(doc), member, score };
        let (scores, found) = &mut *self.best.lock();
        found.push(offered);
        if scores.len() < self.limit {
            scores.push(Reverse(score.to_bits()));
        } else if let Some(mut lowest) = scores.peek_mut().filter(|lowest| lowest.0 < score.to_bits()) {
            lowest.0 = score.to_bits();
        }
        if let Some(lowest) = scores.peek().filter(|_| scores.len() == self.limit) {
            self.floor.store(lowest.0, Ordering::Relaxed);
        }
    }

    /// Unsorted.
    pub fn finish(self) -> Vec<Found> {
        let (floor, (_, mut found)) = (self.floor(), self.best.into_inner());
        found.retain(|found| found.score >= floor);
        found
    }
}
