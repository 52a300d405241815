//! Puts in words the signals that lift a candidate most above the others.

use super::matrix::{Matrix, mean};
use super::scorer::Scorer;
use super::signals::{self, Reason};
use crate::index::Member;
use crate::session::Session;

/// Signals kept for each method. Several may come to the same words.
const MOST_TELLING: usize = 8;
const MOST_REASONS: usize = 4;

/// Places among the session's signals, strongest first.
pub struct Telling(Box<[u8]>);

impl Telling {
    /// One for each row of the matrices.
    pub fn of_each(session: &Session, matrices: &[Matrix], scorer: &Scorer) -> Vec<Self> {
        let rows = matrices.first().map_or(0, |matrix| matrix.suspects.len());
        let mut lifts = vec![Vec::<(f32, u8)>::new(); rows];
        for (signal, number) in signals::of_mode(session.mode()).zip(0..) {
            let values = mean(matrices.iter().map(|matrix| &*matrix.columns[usize::from(number)].1), rows);
            let (weight, usual) = (scorer.weight(signal.name), values.iter().sum::<f32>() / rows as f32);
            for (lifts, value) in lifts.iter_mut().zip(values) {
                let lift = weight * (value - usual);
                let is_told = match signal.reason {
                    Reason::Untold => false,
                    Reason::From(least, _) => value >= least && lift > 0.0,
                    Reason::Worded(_) => lift >= 0.0 && weight > 0.0,
                };
                lifts.extend(is_told.then_some((lift, number)));
            }
        }
        lifts.iter_mut().for_each(|lifts| lifts.sort_by(|a, b| b.0.total_cmp(&a.0)));
        lifts.iter().map(|lifts| Self(lifts.iter().map(|&(_, number)| number).take(MOST_TELLING).collect())).collect()
    }

    pub fn words(&self, session: &Session, member: Member) -> Vec<String> {
        let mut reasons = Vec::new();
        for signal in self.0.iter().filter_map(|&number| signals::of_mode(session.mode()).nth(number.into())) {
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
