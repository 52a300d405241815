//! All that is set by hand and not fitted, because the known bugs hold too few such cases, or none.

use super::shares::normalized;

/// Told what changed, the odds that the fault is in it rather than in other code.
const ODDS_OF_A_CHANGE: f64 = 3.0;
/// However little the evidence thinks of a method that a run names, the runs can still lift it.
pub const LEAST_SHARE_OF_NAMED: f64 = 0.002;

pub enum Band {
    Low,
    Medium,
    High,
}

/// By the top suspect's share of the suspicion.
pub fn band(share: f64) -> Band {
    match share {
        0.6.. => Band::High,
        0.25.. => Band::Medium,
        _ => Band::Low,
    }
}

/// If every failure crashes by a slip in one method, or every run names one alone, a person reads that one first.
/// It gets half of all the suspicion on top of its share of the rest, so no other can have more.
pub fn put_first_if_unanimous(shares: &mut [f64], mut choices: impl Iterator<Item = Option<usize>>) {
    if let Some(place) = choices.next().flatten().filter(|&first| choices.all(|other| other == Some(first))) {
        shares.iter_mut().for_each(|share| *share /= 2.0);
        shares[place] += 0.5;
    }
}

/// The fewer methods changed, the more it says of each.
pub fn favour_changes(shares: Vec<f64>, changed: &[bool]) -> Vec<f64> {
    let count = changed.iter().filter(|&&changed| changed).count();
    let boost = (ODDS_OF_A_CHANGE * (changed.len() - count) as f64 / count.max(1) as f64).max(ODDS_OF_A_CHANGE);
    normalized(shares.into_iter().zip(changed).map(|(share, &is)| if is { share * boost } else { share }).collect())
}

/// Even odds that the groups are real or that there is one cause after all. Every group's culprit thus stays high.
pub fn mix_causes<'a>(mut as_one: Vec<f64>, causes: impl ExactSizeIterator<Item = &'a Vec<f64>>) -> Vec<f64> {
    let count = causes.len() as f64;
    causes.for_each(|cause| as_one.iter_mut().zip(cause).for_each(|(sum, share)| *sum += share / count));
    as_one
}

/// Which line of a suspect to read first: a changed one, then one on a trace, then one that few passing tests run,
/// then a decision or one that shares words with the failure.
pub mod lines {
    pub const CHANGED: f32 = 5.0;
    pub const ON_TRACE: f32 = 4.0;
    pub const RARELY_RUN: f32 = 2.0;
    pub const DECIDES: f32 = 0.4;
    pub const MAY_HAVE_RUN: f32 = 0.2;
    /// Against the heaviest line.
    pub const STANDS_OUT: f64 = 0.6;
}
