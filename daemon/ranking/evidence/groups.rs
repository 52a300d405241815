//! Sorts failures by likely cause: two failures belong together if they suspect the same methods.

use rustc_hash::FxHashSet;

use super::scores::Scores;
use super::{Clues, Pool};
use crate::index::MemberId;
use crate::ranking::shares::best_first;
use crate::session::{Failure, Session};

/// Each costs a pass over the candidates. The others join the studied failure that they most resemble.
const MOST_STUDIED: usize = 40;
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

/// The failures to study: one of each test and place of failure, and of each kind before a second of any.
pub fn representatives(session: &Session) -> Vec<usize> {
    let (mut seen, mut kinds) = (FxHashSet::default(), FxHashSet::default());
    let failures = session.failures.iter().enumerate();
    let distinct = failures.filter(|(_, failure)| seen.insert((&failure.class, &failure.method, place_of(failure))));
    let kind = |failure: &'_ Failure| {
        (crash_site(session, failure), crash_site(session, failure).is_none().then(|| failure.class.clone()))
    };
    let (mut chosen, repeats): (Vec<_>, Vec<_>) = distinct.partition(|(_, failure)| kinds.insert(kind(failure)));
    chosen.extend(repeats);
    let mut chosen: Vec<_> = chosen.into_iter().take(MOST_STUDIED).map(|(index, _)| index).collect();
    chosen.sort_unstable();
    chosen
}

/// Largest first. Empty if there seems to be one cause.
pub fn by_cause(pool: &Pool, clues: &[Clues], scores: &Scores) -> Vec<Cause> {
    let session = pool.session;
    let roots: Vec<Vec<f64>> =
        (0..clues.len()).map(|one| scores.shares_for(&[one]).into_iter().map(f64::sqrt).collect()).collect();
    let site = |studied: usize| crash_site(session, clues[studied].failure);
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
        clusters.iter().map(|cluster| Cause { failures: Vec::new(), shares: scores.shares_for(cluster) }).collect();
    for (index, failure) in session.failures.iter().enumerate() {
        let resemblance =
            |&studied: &usize| (clues[studied].index == index, resemblance(session, failure, clues[studied].failure));
        let nearest = (0..clusters.len()).rev().max_by_key(|&cluster| clusters[cluster].iter().map(resemblance).max());
        causes[nearest.unwrap_or(0)].failures.push(index);
    }
    causes.sort_by_key(|cause| std::cmp::Reverse(cause.failures.len()));
    causes
}

/// Even odds that the groups are real or that there is one cause after all. Every group's culprit thus stays high.
pub fn overall(causes: &[Cause], mut as_one: Vec<f64>) -> Vec<f64> {
    for cause in causes {
        as_one.iter_mut().zip(&cause.shares).for_each(|(sum, share)| *sum += share / causes.len() as f64);
    }
    as_one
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

fn place_of(failure: &Failure) -> Option<(Option<MemberId>, u32)> {
    failure.top_frame().map(|frame| (frame.member, frame.line))
}

/// The line of main code that threw.
fn crash_site(session: &Session, failure: &Failure) -> Option<(MemberId, u32)> {
    let (member, line) = place_of(failure)?;
    member.filter(|&member| !session.snapshot.member(member).file.is_test()).map(|member| (member, line))
}

fn resemblance(session: &Session, a: &Failure, b: &Failure) -> [bool; 4] {
    let site = crash_site(session, a);
    [
        site.is_some() && site == crash_site(session, b),
        a.class == b.class && a.method == b.method,
        a.class == b.class,
        a.root_cause().exception == b.root_cause().exception,
    ]
}
