//! Puts in words the signals that lift a candidate most above the others. Each is a fact that a reader can check.

use super::candidates::{Clues, Pool};
use super::matrix::Matrix;
use super::scorer::Scorer;
use super::signals::{self, Reason, place_on_trace, who_ran};
use crate::index::Member;
use crate::session::Session;

const MOST_REASONS: usize = 4;

/// Gives the reasons for the candidate at a place, strongest first. Of signals that come to the same fact, one speaks.
pub fn teller(pool: &Pool, clues: &[Clues], matrices: &[Matrix], scorer: &Scorer) -> impl Fn(usize) -> Vec<String> {
    let total = |number: usize| matrices.iter().flat_map(|it| it.columns[number].1.iter()).sum::<f32>();
    let numbers = 0..signals::of_mode(pool.session.mode()).count();
    // Each signal's mean over the candidates, summed over the failures.
    let usual = Vec::from_iter(numbers.map(|number| total(number) / pool.candidates.len() as f32));
    move |place| {
        let (session, candidate) = (pool.session, &pool.candidates[place]);
        let mut lifts = Vec::new();
        for (number, signal) in signals::of_mode(session.mode()).enumerate() {
            let values = matrices.iter().map(|matrix| matrix.columns[number].1[place]);
            let lift = scorer.weight(signal.name) * (values.clone().sum::<f32>() - usual[number]);
            let strongest = values.zip(clues).rev().max_by(|a, b| a.0.total_cmp(&b.0));
            lifts.extend(strongest.filter(|_| lift >= 0.0).map(|(value, clues)| (lift, signal, value, clues)));
        }
        // Nothing lifts an only candidate, and then what the run showed must not be crowded out by names.
        lifts.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.is_observed().cmp(&a.1.is_observed())));

        let sites = clues.iter().flat_map(|clues| &clues.site);
        let mut sites = sites.filter(|site| site.members.contains(&candidate.member.id));
        let mut reasons = Vec::from_iter(sites.find_map(|site| site.kind.reason()).map(String::from));
        let mut topics = Vec::new();
        for (_, signal, value, clues) in lifts {
            let words = match signal.reason {
                _ if reasons.len() == MOST_REASONS => break,
                Reason::OfSession(words) => words(session, candidate.member),
                Reason::OfFailure(least, fact) if value >= least && !topics.contains(&fact.topic) => {
                    (fact.words)(pool, clues, candidate).inspect(|_| topics.push(fact.topic))
                }
                _ => None,
            };
            reasons.extend(words.filter(|words| !reasons.contains(words)));
        }
        reasons
    }
}

/// What can be said without the signals.
pub fn plain(session: &Session, member: Member) -> Vec<String> {
    place_on_trace(session, member).into_iter().chain(who_ran(session, member)).collect()
}
