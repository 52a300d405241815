//! Turns shares of suspicion into chances of being the cause, which leave room for none of them.

use std::collections::BTreeMap;

use serde::Deserialize;

/// A share this near to 0 or 1 says no more for being nearer. A lone candidate has it all, on no evidence.
const SUREST_SHARE: f64 = 0.98;

/// A logistic curve for the chance that the first suspect is the cause.
#[derive(Deserialize)]
pub struct Calibration {
    bias: f64,
    /// The weight of the logarithm of the odds that the first suspect's share gives.
    log_odds: f64,
    /// Of the first suspect.
    pub signals: BTreeMap<String, f64>,
    /// How often the cause is among the others, if it is not the first.
    among_others: f64,
}

/// The curve for one first suspect.
#[derive(Clone, Copy)]
pub struct Curve {
    bias: f64,
    log_odds: f64,
    among_others: f64,
    most: f64,
}

impl Calibration {
    pub fn curve(&self, signal: impl Fn(&str) -> f32) -> Curve {
        let lift: f64 = self.signals.iter().map(|(name, weight)| weight * f64::from(signal(name))).sum();
        Curve { bias: self.bias + lift, log_odds: self.log_odds, among_others: self.among_others, most: 1.0 }
    }
}

impl Curve {
    /// Takes each share for the chance, short of certainty.
    pub const PLAIN: Self = Self { bias: 0.0, log_odds: 1.0, among_others: 1.0, most: 1.0 };

    pub fn at_most(self, most: f64) -> Self {
        Self { most, ..self }
    }

    /// For a first suspect with this share. Lifting it would set one of several equals above the others.
    pub fn chance(self, first: f64) -> f64 {
        let share = first.min(SUREST_SHARE);
        let odds = (self.bias + self.log_odds * (share / (1.0 - share)).ln()).exp();
        (odds / (1.0 + odds)).min(self.most).min(first)
    }

    /// The shares come best first, and keep their order.
    pub fn apply<'a>(self, mut shares: impl Iterator<Item = &'a mut f64>) {
        let Some(first) = shares.next().filter(|first| **first > 0.0) else { return };
        let (share, chance) = (first.min(SUREST_SHARE), self.chance(*first));
        let of_others = (self.among_others * (1.0 - chance) / (1.0 - share)).min(chance / *first);
        *first = chance;
        shares.for_each(|share| *share = (*share * of_others).min(chance));
    }
}
