//! What the tests share.

pub mod api;
mod sandbox;

pub use sandbox::{Outcome, Sandbox, fixture};
