//! Ranks a session's suspects.
//!
//! The `signals` fill a `matrix` of the `candidates` for each failure, and the `scorer` reads it with fitted weights.
//! The `votes` of model runs make a second matrix. Whatever is set by hand and not fitted is in `rules`.

mod assessment;
mod candidates;
pub mod focus;
mod groups;
mod job;
mod matrix;
mod outcome;
mod reasons;
mod rules;
mod scorer;
mod shares;
mod signals;
mod votes;

pub use job::Job;
pub use matrix::Matrix;
pub use outcome::{Ranker, Ranking};
pub use rules::Band;
pub use votes::Testimony;
