//! What the model's runs add to the evidence.

mod accusations;
mod ballots;
mod judgement;
mod paper;
mod signals;

pub use accusations::Accusation;
pub use ballots::{Ballot, Ballots, Testimony};
pub use judgement::Judgement;
pub use paper::vote;
pub use signals::{measure, signal_names};
