//! Weighs blocks from the highest bound down, in growing rounds.

use std::cmp::Reverse;
use std::ops::Range;

use super::bounds::{Bound, Contender, Weights, each, highest, within};
use super::postings::List;
use super::shortlist::Shortlist;
use super::{BLOCK, Docs, View};
use crate::index::store::text::documents::TextField;
use crate::index::store::text::scoring::{Clause, Leaders, points};

/// Blocks are passed over in runs of so many.
const RUN: usize = 32;
/// The first round takes the best blocks of so many runs, and each later one `GROWTH` times as many.
const FIRST_ROUND: usize = 24;
const GROWTH: usize = 6;
/// Blocks that can no longer lead are dropped after so many terms.
const TERMS_PER_STAGE: usize = 2;
/// So many blocks are weighed together, one term after another, which lets their memory be fetched side by side.
const LONGEST_SHORTLIST: usize = 1024;
/// A million members are worth waking another core for. The unit tests' indexes are far smaller.
const BLOCKS_PER_THREAD: usize = if cfg!(test) { 64 } else { 1 << 15 };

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
        let dead: u32 = self.view.dead().map(|(block, dead)| (list.docs_in(block) & dead).count_ones()).sum();
        (list.count() - dead) as usize
    }

    /// There is a weight for each clause.
    pub fn offer(&self, weights: &[f32], leaders: &Leaders) {
        let weights = Weights::new(self.terms.iter().map(|term| weights[term.clause]).collect());
        let blocks = self.view.blocks.live.len();
        if blocks < 2 * BLOCKS_PER_THREAD {
            return self.offer_among(0..blocks as u32, &weights, leaders);
        }
        let threads = rayon::current_num_threads().min(blocks / BLOCKS_PER_THREAD);
        let share = |number: usize| (number * blocks / threads) as u32..((number + 1) * blocks / threads) as u32;
        let search = |number| self.offer_among(share(number), &weights, leaders);
        rayon::in_place_scope(|scope| {
            (1..threads).for_each(|number| scope.spawn(move |_| search(number)));
            search(0);
        });
    }

    fn offer_among(&self, blocks: Range<u32>, weights: &Weights, leaders: &Leaders) {
        let mut bounds = vec![[0; RUN]; blocks.len().div_ceil(RUN)];
        for (term, &weight) in self.terms.iter().zip(&weights.rounded) {
            term.list.add_levels(weight, blocks.start, &mut bounds.as_flattened_mut()[..blocks.len()]);
        }
        let peaks: Vec<_> = bounds.iter().map(highest).collect();
        let mut ranked: Vec<_> = peaks.iter().copied().map(Reverse).collect();

        let (mut runs, mut ceiling) = (FIRST_ROUND, Bound::MAX);
        while ceiling >= weights.floor(leaders) {
            let cutoff = if runs < ranked.len() { ranked.select_nth_unstable(runs).1.0 } else { 0 };
            let floor = cutoff.max(weights.floor(leaders));
            let mut due = Vec::new();
            for number in (0..peaks.len()).filter(|&number| peaks[number] >= floor) {
                let (run, first) = (&bounds[number], blocks.start + (number * RUN) as u32);
                due.extend(each(within(run, floor, ceiling)).map(|at| (first + at, run[at as usize])));
            }
            for some in due.chunks(LONGEST_SHORTLIST) {
                let contenders = some.iter().zip(0..).map(|(&(block, bound), row)| Contender::new(block, row, bound));
                self.weigh(contenders.collect(), weights, leaders);
            }
            (runs, ceiling) = (runs.saturating_mul(GROWTH), ceiling.min(floor - 1));
        }
    }

    /// Bounds each document of some blocks, heaviest term first, and drops a block as soon as none of it can lead.
    fn weigh(&self, mut contenders: Vec<Contender>, weights: &Weights, leaders: &Leaders) {
        let (floor, mut hits) = (weights.floor(leaders), Vec::new());
        let terms = self.terms.len();
        let mut matches = vec![0; contenders.len() * terms];
        for stage in weights.heaviest_first.chunks(TERMS_PER_STAGE) {
            let Some(shortlist) = Shortlist::of(contenders.iter().map(|it| it.block).collect()) else { return };
            for &term in stage {
                self.terms[term].list.hits(&shortlist, &mut hits);
                for &(place, hit) in &hits {
                    contenders[place].add(hit, weights.rounded[term]);
                    matches[usize::from(contenders[place].row) * terms + term] = hit.docs;
                }
            }
            contenders.retain(|contender| contender.peak() >= floor);
        }
        let mut best_first: Vec<_> = contenders.iter().map(|contender| (contender.peak(), contender)).collect();
        best_first.sort_unstable_by_key(|&(peak, _)| Reverse(peak));
        for (peak, contender) in best_first {
            if peak >= weights.floor(leaders) {
                self.score(contender, &matches[usize::from(contender.row) * terms..], weights, leaders);
            }
        }
    }

    /// Adds in the order that a scan does, so that the scores are the same to the last bit.
    fn score(&self, contender: &Contender, matches: &[Docs], weights: &Weights, leaders: &Leaders) {
        let Some((segment, first)) = self.view.home_of(contender.block) else { return };
        let chosen = contender.reaching(weights.floor(leaders));
        let mut scores = [0.0f32; BLOCK as usize];
        for ((term, &weight), docs) in self.terms.iter().zip(&weights.exact).zip(matches) {
            for at in each(docs & chosen) {
                scores[at as usize] += points(weight, term.field, segment.lengths(term.field).fieldnorm(first + at));
            }
        }
        each(chosen).for_each(|at| leaders.offer(segment, first + at, scores[at as usize]));
    }
}
