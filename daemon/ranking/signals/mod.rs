//! The signals of evidence. Each gives every candidate a number; the fitted weights say what it is worth.
//!
//! A name starts with the signal's source. Apart from `shape`, a higher value must mean more suspicion: the fit allows
//! no negative weight, which keeps it from learning accidents of the benchmark.

mod calls;
mod coverage;
mod facts;
mod shape;
mod text;
mod trace;

use std::rc::Rc;

pub use coverage::{ochiai, who_ran};
use facts::Fact;
pub use trace::place_on_trace;

use super::candidates::{Candidate, Clues, Pool};
use super::matrix::{Column, Matrix};
use crate::index::Member;
use crate::session::{CoverageMode, Session};

const SETTLING_STEPS: usize = 8;

enum Measure {
    /// The same for every failure.
    Once(fn(&Pool) -> Column),
    PerFailure(fn(&Pool, &Clues) -> Column),
}

/// How to tell a person that a signal speaks against a method.
pub enum Reason {
    Untold,
    /// Told of a method whose value for some failure is at least the number.
    OfFailure(f32, Fact),
    /// `None` if there is nothing worth saying.
    OfSession(fn(&Session, Member) -> Option<String>),
}

pub struct Signal {
    pub name: &'static str,
    measure: Measure,
    pub reason: Reason,
}

impl Signal {
    /// Whether it comes from the test's run, and not from reading the source.
    pub fn is_observed(&self) -> bool {
        matches!(self.name.split_once('.'), Some(("trace" | "coverage", _)))
    }

    const fn once(name: &'static str, measure: fn(&Pool) -> Column) -> Self {
        Self { name, measure: Measure::Once(measure), reason: Reason::Untold }
    }

    const fn per_failure(name: &'static str, measure: fn(&Pool, &Clues) -> Column) -> Self {
        Self { name, measure: Measure::PerFailure(measure), reason: Reason::Untold }
    }

    const fn says(self, least: f32, fact: Fact) -> Self {
        Self { reason: Reason::OfFailure(least, fact), ..self }
    }

    const fn worded(self, words: fn(&Session, Member) -> Option<String>) -> Self {
        Self { reason: Reason::OfSession(words), ..self }
    }
}

/// The signals that mean something with this much coverage.
pub fn of_mode(mode: CoverageMode) -> impl Iterator<Item = &'static Signal> {
    let of_spectrum = if mode == CoverageMode::Spectrum { coverage::OF_SPECTRUM } else { &[] };
    [text::SIGNALS, trace::SIGNALS, calls::SIGNALS, coverage::SIGNALS, of_spectrum, shape::SIGNALS]
        .into_iter()
        .flatten()
}

/// A matrix for each failure.
pub fn measure(pool: &Pool, failures: &[Clues]) -> Vec<Matrix> {
    let suspects: Rc<[_]> = pool.candidates.iter().map(|candidate| Some(candidate.member.id)).collect();
    let mut matrices = Vec::from_iter(failures.iter().map(|_| Matrix { suspects: suspects.clone(), columns: vec![] }));
    for signal in of_mode(pool.session.mode()) {
        let columns: Vec<_> = match signal.measure {
            Measure::Once(measure) => std::iter::repeat_n(Rc::new(measure(pool)), failures.len()).collect(),
            Measure::PerFailure(measure) => failures.iter().map(|clues| measure(pool, clues).into()).collect(),
        };
        matrices.iter_mut().zip(columns).for_each(|(matrix, column)| matrix.columns.push((signal.name, column)));
    }
    matrices
}

impl Pool<'_> {
    fn each(&self, value: impl Fn(&Candidate) -> f32) -> Column {
        self.candidates.iter().map(value).collect()
    }

    fn which(&self, holds: impl Fn(&Candidate) -> bool) -> Column {
        self.each(|candidate| holds(candidate).into())
    }

    /// For each candidate, the best value among its callers, shared out if they call much else.
    fn best_of_callers(&self, column: &[f32]) -> Column {
        let passed_on = |&caller: &usize| column[caller] / (self.candidates[caller].callees.len() as f32).powf(0.25);
        self.each(|candidate| candidate.callers.iter().map(passed_on).fold(0.0, f32::max))
    }

    /// Lets each value run down the calls. A method keeps as much as it does itself, and deals the rest to its callees.
    fn settled(&self, mut arriving: Column) -> Column {
        let mut kept = vec![0.0; arriving.len()];
        for _ in 0..SETTLING_STEPS {
            let mut next = vec![0.0; arriving.len()];
            for (place, candidate) in self.candidates.iter().enumerate().filter(|&(place, _)| arriving[place] > 0.0) {
                kept[place] += arriving[place] * candidate.own_part();
                let each = arriving[place] * (1.0 - 0.7 * candidate.own_part()) / candidate.callees.len() as f32;
                candidate.callees.iter().for_each(|&callee| next[callee] += each);
            }
            arriving = next;
        }
        kept
    }

    /// For each candidate, the best value in its class.
    fn best_in_class(&self, column: &[f32]) -> Column {
        let mut best = rustc_hash::FxHashMap::default();
        for (candidate, &value) in self.candidates.iter().zip(column) {
            best.entry(candidate.member.home()).and_modify(|best| *best = value.max(*best)).or_insert(value);
        }
        self.each(|candidate| best[&candidate.member.home()])
    }
}

/// Scales a column so that its best is 1.
pub fn relative(mut column: Column) -> Column {
    let best = column.iter().copied().fold(0.0, f32::max);
    if best > 0.0 {
        column.iter_mut().for_each(|value| *value /= best);
    }
    column
}

/// From 0 up to about 1, for values that span orders of magnitude.
fn compressed(column: Column) -> Column {
    column.into_iter().map(|value| (1000.0 * value).ln_1p() / 7.0).collect()
}

/// Minus the logarithm of each value's rank: 0 for the best. Ties share their mean rank.
fn by_rank(column: &[f32]) -> Column {
    let mut sorted = column.to_vec();
    sorted.sort_unstable_by(|a, b| b.total_cmp(a));
    let rank = |value: f32| {
        let (better, no_worse) =
            (sorted.partition_point(|&other| other > value), sorted.partition_point(|&other| other >= value));
        (better + no_worse + 1) as f32 / 2.0
    };
    column.iter().map(|&value| -rank(value).ln()).collect()
}
