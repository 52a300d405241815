//! Reads the fitted weights, and checks them against the signals. `benches/accuracy` writes `weights.json`.

use std::sync::LazyLock;

use serde::Deserialize;

use super::chances::Calibration;
use super::scorer::Scorer;
use super::{signals, votes};
use crate::error::{Error, Result};
use crate::session::CoverageMode;

/// Names a file to use in place of the built-in weights, which is how they are cross-validated.
const OVERRIDE: &str = "AUTOFL_WEIGHTS";

/// Of a changed place. `changed` and `method` are 1 or 0. Each other is the logarithm of a rule's factor.
#[rustfmt::skip]
const EDIT_SIGNALS: [&str; 20] = [
    "changed", "seen", "nearness", "module", "dangling", "age", "pointer", "concern", "name", "values", "words",
    "expectation", "method", "method.nearness", "method.values", "method.words", "method.share", "method.size",
    "method.logic", "method.slip",
];
/// Of a line, among its member's.
pub const LINE_SIGNALS: [&str; 7] =
    ["on_trace", "just_before_a_frame", "up_to_the_last_frame", "rarely_run", "rarest", "decides", "length"];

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
    pub edits: Model,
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
        fitted.edits.weights.check(EDIT_SIGNALS.into_iter())?;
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
