//! The traces in a log that have no test's name above them.

use std::collections::VecDeque;
use std::hash::BuildHasher;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Trace;
use super::report::MAX_LOGGED_TRACES;

const MAX_TRACES: usize = 1_000;
const MAX_BYTES: usize = 16 << 20;

#[derive(Default)]
pub struct BareTraces {
    /// The first of each shape. Messages may differ, as they often hold an id or a time.
    pub distinct: Vec<Trace>,
    /// The last few, alike or not.
    pub recent: VecDeque<Trace>,
    shapes: FxHashSet<u64>,
    bytes: usize,
}

impl BareTraces {
    pub fn add(&mut self, trace: Trace) {
        let shape: Vec<_> = trace.chain.iter().map(|thrown| (&thrown.exception, &thrown.frames)).collect();
        if !self.is_full() && self.shapes.insert(FxBuildHasher.hash_one(shape)) {
            self.bytes += trace.weight();
            self.distinct.push(trace.clone());
        }
        if self.recent.len() == MAX_LOGGED_TRACES {
            self.recent.pop_front();
        }
        self.recent.push_back(trace);
    }

    pub fn is_full(&self) -> bool {
        self.distinct.len() == MAX_TRACES || self.bytes >= MAX_BYTES
    }
}
