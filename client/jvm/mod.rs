//! The client's half of `agent/`: building it, talking to its worker, and reading what it records.

pub mod agent;
mod jdk;
mod recording;
mod worker;

pub use jdk::Jdk;
pub use recording::{Jvm, Keep, NO_MATCH, Recording};
pub use worker::{QUICK_START, Reply, Worker};
