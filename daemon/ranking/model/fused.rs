//! Adds the runs' signals to the evidence.

use super::Ballots;
use super::signals::{Opinion, SIGNALS};
use crate::error::Result;
use crate::index::MemberId;
use crate::ranking::Evidence;
use crate::ranking::evidence::Signals;
use crate::ranking::shares::{best_first, shares};
use crate::ranking::weights::Weights;
use crate::session::Session;

/// However little the evidence thinks of a method that a run names, the runs can still lift it.
const LEAST_SHARE_OF_NAMED: f64 = 0.002;

/// Each suspect with its share of the suspicion and the runs' signals, most suspicious first.
pub fn fuse(session: &Session, evidence: &Evidence, ballots: &Ballots) -> Result<Vec<(MemberId, f64, Signals)>> {
    let accused = ballots.accused();
    if accused.is_empty() {
        return Ok(evidence.candidates().iter().map(|&id| (id, evidence.suspicion(id), Signals::new())).collect());
    }
    let (weights, opinions) = (&Weights::get()?.runs, Opinion::all(session, evidence, ballots)?);
    let unforeseen = accused.iter().filter(|&&id| evidence.suspicion(id) == 0.0);
    let suspects: Vec<_> = evidence.candidates().iter().chain(unforeseen).copied().collect();

    let signals_of = |&id: &MemberId| {
        let member = session.snapshot.member(id);
        let floor = if accused.contains(&id) { LEAST_SHARE_OF_NAMED } else { f64::MIN_POSITIVE };
        let mean = |measure: &super::signals::Measure| {
            opinions.iter().map(|opinion| measure(opinion, member)).sum::<f32>() / opinions.len() as f32
        };
        let of_runs = SIGNALS.iter().map(|(name, measure)| (*name, mean(measure))).filter(|&(_, value)| value != 0.0);
        of_runs.chain([("evidence", evidence.suspicion(id).max(floor).ln() as f32)]).collect()
    };
    let mut signals: Vec<Signals> = suspects.iter().map(signals_of).collect();
    let score = |signals: &Signals| signals.iter().map(|(name, value)| weights.of(name) * value).sum();
    let shares = shares(&signals.iter().map(score).collect::<Vec<_>>());
    Ok(best_first(&shares)
        .into_iter()
        .map(|place| (suspects[place], shares[place], std::mem::take(&mut signals[place])))
        .collect())
}
