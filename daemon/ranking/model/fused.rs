//! Adds the runs' signals to the evidence.

use super::Ballots;
use super::signals::Panel;
use crate::error::Result;
use crate::index::MemberId;
use crate::ranking::Evidence;
use crate::ranking::evidence::Signals;
use crate::ranking::shares::{best_first, put_first, shares};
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
    let (weights, panel) = (&Weights::get()?.runs, Panel::of(session, evidence, ballots)?);
    let unforeseen = accused.iter().filter(|&&id| evidence.suspicion(id) == 0.0);
    let suspects: Vec<_> = evidence.candidates().iter().chain(unforeseen).copied().collect();

    let signals_of = |&id: &MemberId| {
        let floor = if accused.contains(&id) { LEAST_SHARE_OF_NAMED } else { f64::MIN_POSITIVE };
        let of_evidence = ("evidence", evidence.suspicion(id).max(floor).ln() as f32);
        panel.signals(session.snapshot.member(id)).chain([of_evidence]).collect()
    };
    let mut signals: Vec<Signals> = suspects.iter().map(signals_of).collect();
    let score = |signals: &Signals| signals.iter().map(|(name, value)| weights.of(name) * value).sum();
    let mut shares = shares(&signals.iter().map(score).collect::<Vec<_>>());
    // The weights come from old models, and must not bury the sure answer of a better one.
    if let Some(place) = ballots.unanimous().and_then(|chosen| suspects.iter().position(|&id| id == chosen)) {
        put_first(&mut shares, place);
    }
    Ok(best_first(&shares)
        .into_iter()
        .map(|place| (suspects[place], shares[place], std::mem::take(&mut signals[place])))
        .collect())
}
