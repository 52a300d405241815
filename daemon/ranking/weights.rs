//! The fitted weights. `benches/accuracy` writes `weights.json`; nobody edits it.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::error::{Error, Result};
use crate::session::{CoverageKind, Session};

/// Names a file to use in place of the built-in weights, which is how they are cross-validated.
const OVERRIDE: &str = "AUTOFL_WEIGHTS";

/// What is known of the code that ran. Each mode has its own weights.
#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Spectrum,
    FailingOnly,
    NoCoverage,
}

impl Mode {
    pub fn of(session: &Session) -> Self {
        match session.coverage.as_ref().map(|coverage| coverage.kind) {
            Some(CoverageKind::Spectrum) => Self::Spectrum,
            Some(CoverageKind::FailingOnly) => Self::FailingOnly,
            _ => Self::NoCoverage,
        }
    }
}

#[derive(Deserialize)]
pub struct Table(HashMap<String, f32>);

impl Table {
    /// A signal that has not been fitted counts for nothing.
    pub fn of(&self, signal: &str) -> f32 {
        self.0.get(signal).copied().unwrap_or(0.0)
    }
}

#[derive(Deserialize)]
pub struct Weights {
    spectrum: Table,
    failing_only: Table,
    no_coverage: Table,
    pub runs: Table,
}

impl Weights {
    pub fn get() -> Result<&'static Self> {
        static WEIGHTS: LazyLock<Result<Weights>> = LazyLock::new(Weights::load);
        WEIGHTS.as_ref().map_err(Error::clone)
    }

    pub fn evidence(&self, mode: Mode) -> &Table {
        match mode {
            Mode::Spectrum => &self.spectrum,
            Mode::FailingOnly => &self.failing_only,
            Mode::NoCoverage => &self.no_coverage,
        }
    }

    fn load() -> Result<Self> {
        let Some(path) = std::env::var_os(OVERRIDE) else {
            return serde_json::from_str(include_str!("weights.json"))
                .map_err(|cause| Error::Internal(cause.to_string()));
        };
        let read = || anyhow::Ok(serde_json::from_slice(&std::fs::read(&path)?)?);
        read().map_err(|cause| {
            Error::Invalid(format!("cannot read weights from {}: {cause}; unset {OVERRIDE}", path.display()))
        })
    }
}
