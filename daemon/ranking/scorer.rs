//! Scores a matrix by weights.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::matrix::{Column, Matrix, add};

/// It has a weight for each of its signals, and no other.
#[derive(Deserialize)]
pub struct Scorer(BTreeMap<String, f32>);

impl Scorer {
    pub fn weight(&self, signal: &str) -> f32 {
        self.0[signal]
    }

    pub fn scores(&self, matrix: &Matrix) -> Column {
        let mut scores = vec![0.0; matrix.suspects.len()];
        matrix.columns.iter().for_each(|(signal, values)| add(&mut scores, values, self.weight(signal)));
        scores
    }

    pub fn check(&self, signals: impl Iterator<Item = &'static str>) -> anyhow::Result<()> {
        let (signals, weighed): (BTreeSet<_>, _) = (signals.collect(), self.0.keys().map(String::as_str).collect());
        match signals.symmetric_difference(&weighed).next() {
            Some(name) if signals.contains(name) => anyhow::bail!("the signal {name} has no weight"),
            Some(name) => anyhow::bail!("the weight {name} has no signal"),
            None => Ok(()),
        }
    }
}
