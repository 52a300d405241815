//! What the model's runs add to the evidence.

mod ballots;
mod paper;
mod signals;

pub use ballots::{Ballots, Testimony};
pub use paper::vote;
pub use signals::{measure, signal_names};
