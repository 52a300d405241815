//! Ranks a session's suspects.
//!
//! The `signals` fill a `matrix` of the `candidates` for each failure, and the `scorer` reads it with fitted weights.
//! `suspects` joins those methods with `leads` of every kind, into the one list. `outcome` weighs the `votes` of model
//! runs on it, and has `chances` turn its shares into chances. Whatever is set by hand and not fitted is in `rules`.

mod assessment;
mod candidates;
mod chances;
mod explanation;
mod fitted;
pub mod focus;
mod groups;
mod job;
mod leads;
mod matrix;
mod outcome;
mod reasons;
mod rules;
mod scorer;
mod shares;
mod shown;
mod signals;
mod suspects;
mod votes;

pub use explanation::Explanation;
pub use job::Job;
pub use leads::{Part, Subject};
pub use matrix::Matrix;
pub use outcome::{Ranker, Ranking};
pub use rules::{HIGH_CHANCE, MEDIUM_CHANCE};
pub use shown::Shown;
pub use suspects::{Proven, Standing, Suspect};
pub use votes::Testimony;
