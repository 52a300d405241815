//! Sorts failures by likely cause: two failures belong together if they suspect the same methods.

use std::cmp::Reverse;

use super::candidates::{Clues, Pool, Selection};
use super::rules::{BELIEVABLE_CAUSES, LEADING_SUSPECTS};
use super::shares::best_first;
use crate::index::MemberId;
use crate::languages::facts::package_of;
use crate::session::{Failure, Session};

pub const SUSPECTS_PER_GROUP: usize = 5;

pub struct Group {
    /// Places among the session's failures.
    pub failures: Vec<usize>,
    /// The best for these failures alone, then the other methods that changed.
    pub suspects: Vec<(MemberId, f64)>,
}

pub struct Cause {
    /// Places among the studied failures. Empty if it was too small to be studied.
    pub studied: Vec<usize>,
    /// Places among the session's failures.
    pub failures: Vec<usize>,
    pub shares: Vec<f64>,
}

/// Largest first, or empty if there seems to be one cause. `shares_for` ranks some of the studied failures as one.
/// Failures are joined while the logarithm of the odds for a common cause is at least `least_kinship`.
pub fn by_cause(
    pool: &Pool,
    clues: &[Clues],
    selection: &Selection,
    least_kinship: f64,
    shares_for: impl Fn(&[usize]) -> Vec<f64>,
) -> Vec<Cause> {
    if clues.len() < 2 || pool.candidates.is_empty() {
        return Vec::new();
    }
    let session = pool.session;
    let alone = Vec::from_iter((0..clues.len()).map(|one| shares_for(&[one])));
    let site = |studied: usize| session.crash_site(clues[studied].failure);
    let kinship = |a: usize, b: usize| {
        let overlap: f64 = alone[a].iter().zip(&alone[b]).map(|(a, b)| a * b).sum();
        let overlap = if site(a).is_some() && site(a) == site(b) { 1.0 } else { overlap.max(f64::MIN_POSITIVE) };
        (overlap * pool.candidates.len() as f64).ln()
    };
    let cause = |studied: Vec<usize>| Cause {
        failures: studied.iter().flat_map(|&one| &selection.studied[one]).copied().collect(),
        shares: shares_for(&studied),
        studied,
    };
    let mut found = clusters(clues.len(), least_kinship, kinship);
    if found.len() > BELIEVABLE_CAUSES {
        let common = best_first(&shares_for(&Vec::from_iter(0..clues.len())))[0];
        let suspects_it = |cluster: &Vec<usize>| {
            let leaders = if cluster.iter().any(|&one| site(one).is_some()) { 1 } else { LEADING_SUSPECTS };
            best_first(&shares_for(cluster)).iter().take(leaders).any(|&place| place == common)
        };
        let (joined, apart): (Vec<_>, Vec<_>) = found.into_iter().partition(suspects_it);
        found = apart.into_iter().chain(Some(joined.concat()).filter(|it| !it.is_empty())).collect();
    }
    let mut causes = Vec::from_iter(found.into_iter().map(cause));
    causes.sort_by_key(|cause| Reverse(cause.failures.len()));

    let leaders = Vec::from_iter(causes.iter().map(|it| pool.candidates[best_first(&it.shares)[0]].member.id));
    for alike in &selection.others {
        let (index, failure) = (alike[0], &session.failures[alike[0]]);
        let fits = |&cause: &usize| {
            has_run(session, index, leaders[cause])
                || causes[cause].studied.iter().any(|&one| are_neighbours(session, failure, clues[one].failure))
        };
        match (0..leaders.len()).find(fits) {
            Some(cause) => causes[cause].failures.extend(alike),
            None => causes.push(Cause { studied: Vec::new(), failures: alike.clone(), shares: Vec::new() }),
        }
    }
    causes.iter_mut().for_each(|cause| cause.failures.sort_unstable());
    causes.sort_by_key(|cause| (Reverse(cause.failures.len()), cause.studied.is_empty(), cause.failures[0]));
    if causes.len() < 2 { Vec::new() } else { causes }
}

/// Joins the two clusters whose members have the highest mean kinship, again and again.
fn clusters(count: usize, least: f64, kinship: impl Fn(usize, usize) -> f64) -> Vec<Vec<usize>> {
    let below = Vec::from_iter((0..count).map(|a| Vec::from_iter((0..a).map(|b| kinship(a, b)))));
    let mut clusters = Vec::from_iter((0..count).map(|one| vec![one]));
    loop {
        let mean = |a: &[usize], b: &[usize]| {
            let pairs = a.iter().flat_map(|&a| b.iter().map(move |&b| (a.max(b), a.min(b))));
            pairs.map(|(a, b)| below[a][b]).sum::<f64>() / (a.len() * b.len()) as f64
        };
        let pairs = (0..clusters.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
        let best = pairs.map(|(a, b)| (mean(&clusters[a], &clusters[b]), a, b)).max_by(|a, b| a.0.total_cmp(&b.0));
        let Some((_, later, earlier)) = best.filter(|&(mean, ..)| mean >= least) else { return clusters };
        let joined = clusters.remove(later);
        clusters[earlier].extend(joined);
    }
}

fn has_run(session: &Session, failure: usize, member: MemberId) -> bool {
    let covered = session.coverage.as_ref().and_then(|coverage| coverage.by_failure.get(failure)?.as_ref());
    covered.is_some_and(|ran| ran.contains(&member))
        || session.failures[failure].frames().any(|frame| frame.member == Some(member))
}

/// Tests of one package that end with the same exception, and not in main code.
fn are_neighbours(session: &Session, a: &Failure, b: &Failure) -> bool {
    [a, b].iter().all(|failure| session.crash_site(failure).is_none())
        && a.root_cause().exception == b.root_cause().exception
        && a.class.as_deref().map(package_of) == b.class.as_deref().map(package_of)
}
