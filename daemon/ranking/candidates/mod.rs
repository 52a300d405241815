//! Gathers the methods to rank, and what each failure points at.

mod bag;
mod clues;
mod failing_test;
mod pool;
mod profile;
mod queries;
mod reach;
mod site;
mod steps;
mod studied;

pub use bag::{Bag, Corpus};
pub use clues::Clues;
pub use failing_test::{FailingTest, frames_of};
pub use pool::{Candidate, Pool, can_be_at_fault};
pub use profile::Profile;
pub use reach::Reach;
pub use site::{Site, cycle_of};
pub use steps::Step;
pub use studied::{Selection, gathered};

use crate::error::Result;
use crate::graph::{Graph, KnownEdges};
use crate::session::Session;

/// How many methods the searches along calls may visit, shared among the failures.
const REACH_BUDGET: usize = 1200;
const LEAST_REACH_BUDGET: usize = 150;

pub fn gather<'a>(
    session: &'a Session,
    selection: &Selection,
    edges: KnownEdges<'a>,
) -> Result<(Pool<'a>, Vec<Clues<'a>>)> {
    let covered = pool::covered(session);
    let mut graph =
        covered.as_ref().map_or_else(|| Graph::knowing(edges), |members| Graph::among(members.iter().copied()));
    let studied = Vec::from_iter(selection.studied.iter().map(|alike| alike[0]));
    let budget = match &covered {
        Some(members) => members.len() + REACH_BUDGET,
        None => (REACH_BUDGET / studied.len().isqrt().max(1)).max(LEAST_REACH_BUDGET),
    };
    let gather = |index: usize| Clues::gather(session, index, &mut graph, budget);
    let clues = studied.into_iter().map(gather).collect::<Result<Vec<_>>>()?;
    let members = covered.map_or_else(|| pool::inferred(session, &clues), Ok)?;
    let members = if members.is_empty() || clues.is_empty() { pool::last_resort(session) } else { members };
    Ok((Pool::new(session, members, &mut graph)?, clues))
}
