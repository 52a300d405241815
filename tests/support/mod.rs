//! What the tests share.

pub mod api;
pub mod model;
mod sandbox;

pub use sandbox::{Outcome, Sandbox, fixture};
