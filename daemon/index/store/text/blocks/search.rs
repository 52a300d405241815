//! Weighs blocks from the highest bound down, in growing rounds.

use std::cmp::Reverse;

use super::postings::{List, Shortlist};
use super::{BLOCK, Docs, TOP_LEVEL, View, level_points};
use crate::index::store::text::documents::TextField;
use crate::index::store::text::scoring::{Clause, Leaders, points};

/// Blocks are passed over in runs of so many.
const RUN: usize = 32;
const FIRST_ROUND: usize = 24;
const GROWTH: usize = 8;
/// So many blocks are weighed together, one term after another, which lets their memory be fetched side by side.
const LONGEST_SHORTLIST: usize = 1024;
/// Covers the rounding of floats.
const MARGIN: f32 = 0.999;

/// Sums of levels and rounded weights. 16 bits let the processor add many at once.
type Bound = u16;

pub struct Search<'a> {
    view: &'a View,
    /// For the clauses that any block matches, in order.
    terms: Vec<Term<'a>>,
}

struct Term<'a> {
    clause: usize,
    field: TextField,
    list: &'a List,
}

/// The terms' weights, and the same rounded up so that any sum of them and levels is a `Bound`.
struct Weights {
    exact: Vec<f32>,
    rounded: Vec<Bound>,
    per_point: f32,
}

impl Weights {
    fn new(exact: Vec<f32>) -> Self {
        let room = u32::from(Bound::MAX) / TOP_LEVEL - exact.len() as u32 - 1;
        let scale = room as f32 / exact.iter().sum::<f32>();
        let rounded = exact.iter().map(|weight| (weight * scale).ceil() as Bound).collect();
        Self { exact, rounded, per_point: scale / level_points() * MARGIN }
    }

    /// The lowest bound of a document that may be among the leaders.
    fn floor(&self, leaders: &Leaders) -> Bound {
        ((leaders.floor() * self.per_point) as Bound).max(1)
    }
}

impl View {
    pub fn search(&self, clauses: &[Clause]) -> Search<'_> {
        let term = |(clause, &Clause { field, term, .. }): (usize, &Clause)| {
            Some(Term { clause, field, list: self.blocks.fields[field as usize].get(term)? })
        };
        Search { view: self, terms: clauses.iter().enumerate().filter_map(term).collect() }
    }
}

impl Search<'_> {
    /// How many live documents match the clause of this number.
    pub fn count(&self, clause: usize) -> usize {
        let Some(Term { list, .. }) = self.terms.iter().find(|term| term.clause == clause) else { return 0 };
        let dead: u32 = self.view.dead().map(|(block, dead)| (list.at(block).docs & dead).count_ones()).sum();
        (list.count() - dead) as usize
    }

    /// There is a weight for each clause.
    pub fn offer(&self, weights: &[f32], leaders: &mut Leaders) {
        let weights = Weights::new(self.terms.iter().map(|term| weights[term.clause]).collect());
        let mut bounds = vec![0; self.view.blocks.live.len().next_multiple_of(RUN)];
        for (term, &weight) in self.terms.iter().zip(&weights.rounded) {
            term.list.add_levels(weight, &mut bounds);
        }
        let peaks: Vec<_> = bounds.as_chunks::<RUN>().0.iter().map(highest).collect();
        let mut ranked: Vec<_> = peaks.iter().copied().map(Reverse).collect();

        let (mut runs, mut ceiling) = (FIRST_ROUND, Bound::MAX);
        while ceiling >= weights.floor(leaders) {
            let cutoff = if runs < ranked.len() { ranked.select_nth_unstable(runs).1.0 } else { 0 };
            let round = cutoff.max(weights.floor(leaders))..=ceiling;
            let reaching = peaks.iter().enumerate().filter(|&(_, peak)| peak >= round.start());
            let blocks = reaching.flat_map(|(run, _)| run * RUN..(run + 1) * RUN);
            let blocks: Vec<_> = blocks.filter(|&block| round.contains(&bounds[block])).map(|it| it as u32).collect();
            for blocks in blocks.chunks(LONGEST_SHORTLIST) {
                self.weigh(&Shortlist::new(blocks), &weights, leaders);
            }
            (runs, ceiling) = (runs.saturating_mul(GROWTH), ceiling.min(round.start() - 1));
        }
    }

    /// Bounds each document of some blocks, and scores the few that may be among the leaders.
    fn weigh(&self, shortlist: &Shortlist, weights: &Weights, leaders: &mut Leaders) {
        let (blocks, terms) = (shortlist.blocks.len(), self.terms.len());
        let (mut bounds, mut matches) = (vec![[0; BLOCK as usize]; blocks], vec![0; blocks * terms]);
        let mut hits = Vec::with_capacity(blocks);
        for (number, (term, &weight)) in self.terms.iter().zip(&weights.rounded).enumerate() {
            term.list.hits(shortlist, &mut hits);
            for &(place, hit) in &hits {
                matches[place * terms + number] = hit.docs;
                add_to(&mut bounds[place], hit.docs, weight * Bound::from(hit.level));
            }
        }
        let mut order: Vec<_> = bounds.iter().map(highest).zip(0..).collect();
        order.retain(|&(peak, _)| peak >= weights.floor(leaders));
        order.sort_unstable_by_key(|&(peak, _)| Reverse(peak));
        for (peak, place) in order {
            let floor = weights.floor(leaders);
            if peak < floor {
                break;
            }
            let Some((segment, first)) = self.view.home_of(shortlist.blocks[place]) else { continue };
            for at in (0..BLOCK).filter(|&at| bounds[place][at as usize] >= floor) {
                // In the order that a scan adds them, so that the scores are the same to the last bit.
                let all = self.terms.iter().zip(&weights.exact).zip(&matches[place * terms..]);
                let score = all.filter(|(_, docs)| *docs >> at & 1 == 1).map(|((&Term { field, .. }, &weight), _)| {
                    points(weight, field, segment.lengths(field).fieldnorm(first + at))
                });
                leaders.offer(segment, first + at, score.sum());
            }
        }
    }
}

fn highest<const N: usize>(bounds: &[Bound; N]) -> Bound {
    bounds.iter().fold(0, |highest, &bound| bound.max(highest))
}

/// Adds to the bounds of some of a block's documents, eight at a time.
fn add_to(bounds: &mut [Bound; BLOCK as usize], docs: Docs, amount: Bound) {
    for (eight, docs) in bounds.as_chunks_mut::<8>().0.iter_mut().zip(docs.to_le_bytes()) {
        for (bound, bit) in eight.iter_mut().zip([1, 2, 4, 8, 16, 32, 64, 128]) {
            *bound += amount * Bound::from(Bound::from(docs) & bit != 0);
        }
    }
}
