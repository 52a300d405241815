//! The ranking of the AutoFL paper.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::ballots::Ballots;
use crate::index::MemberId;
use crate::ranking::shares::Suspicion;
use crate::session::Session;

/// The named methods by their votes. The other candidates follow by the failing tests that ran them, then by how
/// often they came up in tool traffic, and then, where the paper leaves it open, by the evidence.
pub fn vote(session: &Session, evidence: &Suspicion, ballots: &Ballots) -> Vec<(MemberId, f64)> {
    let mut traffic = FxHashMap::<&str, usize>::default();
    for signature in ballots.0.iter().flat_map(|ballot| ballot.run.read.iter().chain(&ballot.run.listed)) {
        *traffic.entry(signature).or_default() += 1;
    }
    let failing_tests =
        |id| session.coverage.as_ref().and_then(|coverage| coverage.members.get(&id)).map_or(0, |hits| hits.failing);
    let accused = ballots.accused();
    let mut others: Vec<_> = evidence.best_first.iter().copied().filter(|id| !accused.contains(id)).collect();
    others.sort_by_cached_key(|&id| {
        Reverse((failing_tests(id), traffic.get(session.snapshot.member(id).signature().as_str()).copied()))
    });
    accused.into_iter().chain(others).map(|id| (id, ballots.votes(id))).collect()
}
