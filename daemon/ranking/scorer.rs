//! Scores a matrix by fitted weights. `benches/accuracy` writes `weights.json`.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use serde::Deserialize;

use super::chances::Calibration;
use super::matrix::{Column, Matrix, add};
use super::{signals, votes};
use crate::error::{Error, Result};
use crate::session::CoverageMode;

/// Names a file to use in place of the built-in weights, which is how they are cross-validated.
const OVERRIDE: &str = "AUTOFL_WEIGHTS";

/// Of an edit. The first is 1 for all. Each other is the logarithm of what ties of that kind do to its odds.
pub const EDIT_SIGNALS: [&str; 12] = [
    "changed",
    "nearness",
    "module",
    "dangling",
    "age",
    "pointer",
    "concern",
    "name",
    "values",
    "words",
    "expectation",
    "ranked",
];
/// Of a line, among its member's.
pub const LINE_SIGNALS: [&str; 8] = [
    "on_trace",
    "just_before_a_frame",
    "up_to_the_last_frame",
    "rarely_run",
    "rarest",
    "shared_words",
    "decides",
    "length",
];

/// It has a weight for each of its signals, and no other.
#[derive(Deserialize)]
pub struct Scorer(BTreeMap<String, f32>);

impl Scorer {
    pub fn weight(&self, signal: &str) -> f32 {
        self.0[signal]
    }

    pub fn weights<const N: usize>(&self, signals: [&str; N]) -> [f32; N] {
        signals.map(|signal| self.weight(signal))
    }

    pub fn scores(&self, matrix: &Matrix) -> Column {
        let mut scores = vec![0.0; matrix.suspects.len()];
        matrix.columns.iter().for_each(|(signal, values)| add(&mut scores, values, self.weight(signal)));
        scores
    }

    fn check(&self, signals: impl Iterator<Item = &'static str>) -> anyhow::Result<()> {
        let (signals, weighed): (BTreeSet<_>, _) = (signals.collect(), self.0.keys().map(String::as_str).collect());
        match signals.symmetric_difference(&weighed).next() {
            Some(name) if signals.contains(name) => anyhow::bail!("the signal {name} has no weight"),
            Some(name) => anyhow::bail!("the weight {name} has no signal"),
            None => Ok(()),
        }
    }
}

#[derive(Deserialize)]
pub struct Model {
    pub weights: Scorer,
    pub chance: Calibration,
}

#[derive(Deserialize)]
pub struct Fitted {
    spectrum: Model,
    failing_only: Model,
    no_coverage: Model,
    pub runs: Model,
    pub edits: Scorer,
    pub lines: Scorer,
    /// From here up, failures are taken to have one cause.
    pub least_kinship: f64,
}

impl Fitted {
    pub fn get() -> Result<&'static Self> {
        static FITTED: LazyLock<Result<Fitted>> = LazyLock::new(|| match std::env::var_os(OVERRIDE) {
            None => Fitted::parse(include_bytes!("weights.json")).map_err(|cause| Error::Internal(cause.to_string())),
            Some(path) => std::fs::read(&path).map_err(Into::into).and_then(|it| Fitted::parse(&it)).map_err(|cause| {
                Error::Invalid(format!("cannot read weights from {}: {cause}; unset {OVERRIDE}", path.display()))
            }),
        });
        FITTED.as_ref().map_err(Error::clone)
    }

    fn parse(json: &[u8]) -> anyhow::Result<Self> {
        let fitted: Self = serde_json::from_slice(json)?;
        for mode in [CoverageMode::Spectrum, CoverageMode::FailingOnly, CoverageMode::NoCoverage] {
            fitted.of_mode(mode).weights.check(signals::of_mode(mode).map(|signal| signal.name))?;
        }
        fitted.runs.weights.check(votes::signal_names())?;
        fitted.edits.check(EDIT_SIGNALS.into_iter())?;
        fitted.lines.check(LINE_SIGNALS.into_iter())?;
        Ok(fitted)
    }

    pub fn of_mode(&self, mode: CoverageMode) -> &Model {
        match mode {
            CoverageMode::Spectrum => &self.spectrum,
            CoverageMode::FailingOnly => &self.failing_only,
            CoverageMode::NoCoverage => &self.no_coverage,
        }
    }
}
