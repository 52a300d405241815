//! Turns scores into shares of suspicion.

use rustc_hash::FxHashMap;

use crate::index::MemberId;

/// The softmax: shares that sum to 1.
pub fn shares(scores: &[f32]) -> Vec<f64> {
    let best = scores.iter().copied().fold(f32::MIN, f32::max);
    normalized(scores.iter().map(|score| f64::from(score - best).exp()).collect())
}

pub fn normalized(mut masses: Vec<f64>) -> Vec<f64> {
    let total: f64 = masses.iter().sum();
    masses.iter_mut().for_each(|mass| *mass /= total);
    masses
}

/// Places from the largest share to the smallest. Ties keep their order.
pub fn best_first(shares: &[f64]) -> Vec<usize> {
    let mut order: Vec<_> = (0..shares.len()).collect();
    order.sort_by(|&a, &b| shares[b].total_cmp(&shares[a]));
    order
}

/// Some methods, each with its share.
pub struct Suspicion {
    pub best_first: Vec<MemberId>,
    shares: FxHashMap<MemberId, f64>,
}

impl Suspicion {
    pub fn new(members: &[MemberId], shares: &[f64]) -> Self {
        let best_first = best_first(shares).into_iter().map(|place| members[place]).collect();
        Self { best_first, shares: members.iter().copied().zip(shares.iter().copied()).collect() }
    }

    /// 0 for a method that is not among them.
    pub fn of(&self, member: MemberId) -> f64 {
        self.shares.get(&member).copied().unwrap_or(0.0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (MemberId, f64)> {
        self.best_first.iter().map(|&member| (member, self.of(member)))
    }
}
