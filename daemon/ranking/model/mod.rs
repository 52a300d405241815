//! What the model's runs add to the evidence.

mod ballots;
mod fused;
mod paper;
mod signals;

pub use ballots::{Ballots, Run};
pub use fused::fuse;
pub use paper::vote;
