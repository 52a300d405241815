//! Cuts a failure down to what explains it, for a prompt or a report.

mod test_source;
mod trace;

pub use test_source::minimized_test;
pub use trace::folded_trace;
