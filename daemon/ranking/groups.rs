//! Sorts failures by likely cause: two failures belong together if they suspect the same methods.

use super::candidates::{Clues, Pool};
use super::shares::best_first;
use crate::index::MemberId;
use crate::session::{Failure, Session};

/// Two lists of suspects are alike from this Bhattacharyya coefficient up.
const ALIKE: f64 = 0.5;
const SUSPECTS_PER_GROUP: usize = 5;
/// More groups than this are more likely one deep fault, seen through many tests.
const BELIEVABLE_CAUSES: usize = 3;
const LEADING_SUSPECTS: usize = 3;
/// In a small project, even a method that nothing points at can come third.
const LEAD_OVER_MEDIAN: f64 = 3.0;

pub struct Group {
    /// Places among the session's failures.
    pub failures: Vec<usize>,
    pub suspects: Vec<(MemberId, f64)>,
}

impl Group {
    pub(super) fn of(pool: &Pool, failures: Vec<usize>, shares: Vec<f64>) -> Self {
        let best = best_first(&shares).into_iter().take(SUSPECTS_PER_GROUP);
        Self { failures, suspects: best.map(|place| (pool.candidates[place].member.id, shares[place])).collect() }
    }
}

pub struct Cause {
    pub failures: Vec<usize>,
    pub shares: Vec<f64>,
}

impl Cause {
    fn leaders(&self) -> Vec<usize> {
        let order = best_first(&self.shares);
        let stands_out = |&place: &usize| self.shares[place] >= LEAD_OVER_MEDIAN * self.shares[order[order.len() / 2]];
        order.iter().copied().take(LEADING_SUSPECTS).filter(stands_out).collect()
    }
}

/// Largest first, or empty if there seems to be one cause. `shares_for` ranks some of the studied failures as one.
pub fn by_cause(pool: &Pool, clues: &[Clues], shares_for: impl Fn(&[usize]) -> Vec<f64>) -> Vec<Cause> {
    let session = pool.session;
    let roots: Vec<Vec<f64>> =
        (0..clues.len()).map(|one| shares_for(&[one]).into_iter().map(f64::sqrt).collect()).collect();
    let site = |studied: usize| session.crash_site(clues[studied].failure);
    let are_alike = |a: usize, b: usize| {
        (site(a).is_some() && site(a) == site(b))
            || roots[a].iter().zip(&roots[b]).map(|(a, b)| a * b).sum::<f64>() >= ALIKE
    };
    let mut clusters: Vec<Vec<usize>> = Vec::new();
    for studied in 0..clues.len() {
        let likeness = |cluster: &Vec<usize>| cluster.iter().filter(|&&other| are_alike(studied, other)).count();
        match clusters
            .iter_mut()
            .rev()
            .filter(|cluster| 2 * likeness(cluster) >= cluster.len())
            .max_by_key(|cluster| likeness(cluster))
        {
            Some(cluster) => cluster.push(studied),
            None => clusters.push(vec![studied]),
        }
    }
    if clusters.len() < 2 {
        return Vec::new();
    }

    let mut causes: Vec<_> =
        clusters.iter().map(|cluster| Cause { failures: Vec::new(), shares: shares_for(cluster) }).collect();
    for (index, failure) in session.failures.iter().enumerate() {
        let resemblance = |&studied: &usize| {
            (
                clues[studied].index == failure.echo_of.unwrap_or(index),
                resemblance(session, failure, clues[studied].failure),
            )
        };
        let nearest = (0..clusters.len()).rev().max_by_key(|&cluster| clusters[cluster].iter().map(resemblance).max());
        causes[nearest.unwrap_or(0)].failures.push(index);
    }
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.failures.len()));
    causes
}

/// While there are too many groups, joins a small one to a larger, if they share a leading suspect.
pub fn consolidated(mut causes: Vec<Cause>) -> Vec<Cause> {
    while causes.len() > BELIEVABLE_CAUSES {
        let leaders: Vec<_> = causes.iter().map(Cause::leaders).collect();
        let mut pairs = (0..causes.len()).rev().flat_map(|small| (0..small).map(move |large| (large, small)));
        let overlap = |&(a, b): &(usize, usize)| leaders[a].iter().any(|suspect| leaders[b].contains(suspect));
        let Some((large, small)) = pairs.find(overlap) else { break };
        let small = causes.remove(small);
        let large = &mut causes[large];
        let part = small.failures.len() as f64 / (small.failures.len() + large.failures.len()) as f64;
        large.shares.iter_mut().zip(small.shares).for_each(|(share, other)| *share += part * (other - *share));
        large.failures.extend(small.failures);
        large.failures.sort_unstable();
        causes.sort_by_key(|cause| std::cmp::Reverse(cause.failures.len()));
    }
    causes
}

fn resemblance(session: &Session, a: &Failure, b: &Failure) -> [bool; 4] {
    let site = session.crash_site(a);
    [
        site.is_some() && site == session.crash_site(b),
        a.class == b.class && a.method == b.method,
        a.class == b.class,
        a.root_cause().exception == b.root_cause().exception,
    ]
}
