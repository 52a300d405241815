//! The plain search of a segment, which scores every document that has any of the terms.

use tantivy::DocId;

use super::scoring::{Clause, Leaders, points};
use super::segment::Segment;

pub struct Scan<'a> {
    segment: &'a Segment,
    clauses: &'a [Clause<'a>],
    /// The live documents of each clause.
    postings: Vec<Vec<DocId>>,
}

impl<'a> Scan<'a> {
    pub fn new(segment: &'a Segment, clauses: &'a [Clause<'a>]) -> tantivy::Result<Self> {
        let postings = clauses.iter().map(|clause| segment.postings(clause.field, clause.term));
        Ok(Self { segment, clauses, postings: postings.collect::<tantivy::Result<_>>()? })
    }

    /// How many live documents match the clause of this number.
    pub fn count(&self, clause: usize) -> usize {
        self.postings[clause].len()
    }

    pub fn offer(&self, weights: &[f32], leaders: &Leaders) {
        let mut scores = vec![0.0f32; self.segment.reader.max_doc() as usize];
        let mut matched = Vec::new();
        for ((clause, docs), &weight) in self.clauses.iter().zip(&self.postings).zip(weights) {
            let lengths = self.segment.lengths(clause.field);
            for &doc in docs {
                let score = &mut scores[doc as usize];
                if *score == 0.0 {
                    matched.push(doc);
                }
                *score += points(weight, clause.field, lengths.fieldnorm(doc));
            }
        }
        matched.into_iter().for_each(|doc| leaders.offer(self.segment, doc, scores[doc as usize]));
    }
}
