//! BM25, and the best scores of one search.
//!
//! Tantivy's own BM25 counts deleted documents, so an edited index would rank differently from a fresh one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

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

/// The best documents so far, and any that tie with the last of them.
pub struct Leaders {
    wanted: Wanted,
    limit: usize,
    /// Positive floats order as their bits do.
    best_scores: BinaryHeap<Reverse<u32>>,
    found: Vec<Found>,
}

impl Leaders {
    pub fn new(wanted: Wanted, limit: usize) -> Self {
        Self { wanted, limit, best_scores: BinaryHeap::new(), found: Vec::new() }
    }

    /// The lowest score that can still be among them.
    pub fn floor(&self) -> f32 {
        if self.best_scores.len() < self.limit {
            return 0.0;
        }
        self.best_scores.peek().map_or(f32::INFINITY, |lowest| f32::from_bits(lowest.0))
    }

    pub fn offer(&mut self, segment: &Segment, doc: u32, score: f32) {
        if score < self.floor() || segment.reader.is_deleted(doc) {
            return;
        }
        let member = segment.ordinal(doc).checked_sub(1);
        if member.is_some() == (self.wanted == Wanted::Members) {
            self.found.push(Found { content: segment.content(doc), member, score });
            self.best_scores.push(Reverse(score.to_bits()));
            if self.best_scores.len() > self.limit {
                self.best_scores.pop();
            }
        }
    }

    /// Unsorted.
    pub fn finish(mut self) -> Vec<Found> {
        let floor = self.floor();
        self.found.retain(|found| found.score >= floor);
        self.found
    }
}
