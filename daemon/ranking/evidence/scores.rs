//! Measures every signal and sums them by their weights.

use super::{Clues, Pool, Signals};
use crate::index::Member;
use crate::ranking::shares::{put_first, shares};
use crate::ranking::signals::{self, Column, Measure, Reason, Signal};
use crate::ranking::weights::Table;
use crate::session::Session;

/// Signals kept for each method. Several may come to the same words.
const MOST_TELLING: usize = 8;
const MOST_REASONS: usize = 4;

struct Measured {
    signal: &'static Signal,
    weight: f32,
    /// Averaged over the failures.
    values: Column,
    /// The average over the candidates.
    usual: f32,
}

pub struct Scores {
    measured: Vec<Measured>,
    /// For each studied failure, each candidate's score.
    by_failure: Vec<Column>,
    /// For each studied failure, the candidate that crashed by a slip.
    slips: Vec<Option<usize>>,
    candidates: usize,
}

impl Scores {
    pub fn of(pool: &Pool, clues: &[Clues], weights: &Table) -> Self {
        let candidates = pool.candidates.len();
        let mut by_failure = vec![vec![0.0; candidates]; clues.len()];
        let mut measure = |signal: &'static Signal| {
            let weight = weights.of(signal.name);
            let values = match signal.measure {
                Measure::Once(measure) => {
                    let values = measure(pool);
                    by_failure.iter_mut().for_each(|scores| add(scores, &values, weight));
                    values
                }
                Measure::PerFailure(measure) => {
                    let mut mean = vec![0.0; candidates];
                    for (failure, scores) in clues.iter().zip(&mut by_failure) {
                        let values = measure(pool, failure);
                        add(scores, &values, weight);
                        add(&mut mean, &values, (clues.len() as f32).recip());
                    }
                    mean
                }
            };
            Measured { signal, weight, usual: values.iter().sum::<f32>() / candidates as f32, values }
        };
        let slips = clues.iter().map(|clues| pool.places.get(&clues.slipped_in?).copied()).collect();
        Self { measured: signals::all().map(&mut measure).collect(), by_failure, slips, candidates }
    }

    /// Each candidate's share of the suspicion, if these of the studied failures have one cause.
    pub fn shares_for(&self, failures: &[usize]) -> Vec<f64> {
        let mut mean = vec![0.0; self.candidates];
        for &failure in failures {
            add(&mut mean, &self.by_failure[failure], (failures.len() as f32).recip());
        }
        let mut shares = shares(&mean);
        // A rule, not a fit: if every failure crashes by a slip in one method, a person reads that method first.
        // Known bugs where the weights prefer another method are too few to learn from.
        let first = failures.first().and_then(|&failure| self.slips[failure]);
        if let Some(site) = first.filter(|_| failures.iter().all(|&failure| self.slips[failure] == first)) {
            put_first(&mut shares, site);
        }
        shares
    }

    pub fn shares_for_all(&self) -> Vec<f64> {
        self.shares_for(&(0..self.by_failure.len()).collect::<Vec<_>>())
    }

    pub fn signals(&self, place: usize) -> Signals {
        self.measured.iter().map(|of| (of.signal.name, of.values[place])).filter(|&(_, value)| value != 0.0).collect()
    }

    /// For each candidate, the signals that lift it most above the others and that can be put in words.
    pub fn telling(&self) -> impl Iterator<Item = Telling> {
        (0..self.candidates).map(|place| {
            let lifts = self.measured.iter().zip(0..).filter_map(|(of, number)| {
                let (value, lift) = (of.values[place], of.weight * (of.values[place] - of.usual));
                let is_told = match of.signal.reason {
                    Reason::Untold => false,
                    Reason::From(least, _) => value >= least && lift > 0.0,
                    Reason::Worded(_) => lift >= 0.0 && of.weight > 0.0,
                };
                is_told.then_some((lift, number))
            });
            let mut lifts: Vec<(f32, u8)> = lifts.collect();
            lifts.sort_by(|a, b| b.0.total_cmp(&a.0));
            Telling(lifts.into_iter().map(|(_, number)| number).take(MOST_TELLING).collect())
        })
    }
}

fn add(sums: &mut [f32], values: &[f32], weight: f32) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += weight * value);
}

/// Places in `signals::all`, strongest first.
pub struct Telling(Box<[u8]>);

impl Telling {
    pub fn words(&self, session: &Session, member: Member) -> Vec<String> {
        let mut reasons = Vec::new();
        for signal in self.0.iter().filter_map(|&number| signals::all().nth(number.into())) {
            let words = match signal.reason {
                Reason::Untold => None,
                Reason::From(_, words) => Some(words.to_owned()),
                Reason::Worded(words) => words(session, member),
            };
            reasons.extend(words.filter(|words| !reasons.contains(words)));
        }
        reasons.truncate(MOST_REASONS);
        reasons
    }
}
