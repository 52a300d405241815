//! Ranks a session's methods by its failures, its coverage and the code, with no model.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::candidates::{Pool, Site, cycle_of};
use super::groups::{self, Group};
use super::matrix::{Matrix, mean};
use super::reasons::Telling;
use super::scorer::Scorer;
use super::shares::{Suspicion, shares};
use super::{candidates, rules, signals};
use crate::error::Result;
use crate::index::{Member, MemberId};
use crate::session::{Failure, Session};

pub const CHANGED: &str = "changed since the tests last passed";

/// Kept for as long as its session, so it holds results and not the matrices behind them.
pub struct Assessment {
    pub suspicion: Suspicion,
    tellings: FxHashMap<MemberId, Telling>,
    /// Why a failure points at a method outright.
    sites: FxHashMap<MemberId, &'static str>,
    pub groups: Vec<Group>,
}

impl Assessment {
    pub fn of(session: &Session) -> Result<Self> {
        let ((pool, clues), scorer) = (candidates::gather(session)?, Scorer::of_evidence(session.mode())?);
        let matrices = signals::measure(&pool, &clues);
        let scores: Vec<_> = matrices.iter().map(|matrix| scorer.scores(matrix)).collect();
        let shares_for = |failures: &[usize]| {
            let mut shares = shares(&mean(failures.iter().map(|&failure| &scores[failure]), pool.candidates.len()));
            let sites = Vec::from_iter(failures.iter().map(|&failure| clues[failure].site.as_ref()));
            rules::favour_site(&mut shares, &shared_site(&pool, &sites));
            shares
        };
        let causes = groups::by_cause(&pool, &clues, shares_for);
        let as_one = shares_for(&Vec::from_iter(0..clues.len()));
        let changed: Vec<_> = pool.candidates.iter().map(|candidate| session.is_changed(candidate.member)).collect();
        let mut shares = rules::favour_changes(rules::mix_causes(as_one, causes.iter().map(|it| &it.shares)), &changed);
        if clues.iter().all(|clues| is_in_generated_cycle(clues.failure)) {
            shares.iter_mut().for_each(|share| *share *= rules::LEFT_BY_GENERATED_CODE);
        }
        let sites = clues.iter().flat_map(|clues| &clues.site);
        let sites =
            sites.flat_map(|site| site.members.iter().filter_map(|&member| Some((member, site.kind.reason()?))));

        let members: Vec<_> = pool.candidates.iter().map(|candidate| candidate.member.id).collect();
        let groups = groups::consolidated(causes).into_iter();
        Ok(Self {
            suspicion: Suspicion::new(&members, &shares),
            sites: sites.collect(),
            tellings: members.into_iter().zip(Telling::of_each(session, &matrices, scorer)).collect(),
            groups: groups
                .map(|it| Group::of(&pool, it.failures, rules::favour_changes(it.shares, &changed)))
                .collect(),
        })
    }

    /// The matrices that `of` scores, one for each studied failure.
    pub fn matrices(session: &Session) -> Result<Vec<Matrix>> {
        candidates::gather(session).map(|(pool, clues)| signals::measure(&pool, &clues))
    }

    /// Roughly the bytes that it holds.
    pub fn weight(&self) -> usize {
        self.tellings.capacity() * size_of::<([MemberId; 3], f64, Telling)>()
    }

    /// Strongest first.
    pub fn reasons(&self, session: &Session, member: Member) -> Vec<String> {
        let mut reasons = self.tellings.get(&member.id).map_or_else(Vec::new, |telling| telling.words(session, member));
        reasons.splice(..0, self.sites.get(&member.id).map(|&reason| reason.into()));
        if session.is_changed(member) {
            reasons.insert(0, CHANGED.into());
        }
        reasons
    }
}

/// The candidates that every one of these sites holds.
fn shared_site(pool: &Pool, sites: &[Option<&Site>]) -> Vec<usize> {
    let Some(sites) = sites.iter().copied().collect::<Option<Vec<_>>>() else { return Vec::new() };
    let members =
        sites.iter().flat_map(|site| &site.members).filter(|id| sites.iter().all(|it| it.members.contains(id)));
    BTreeSet::from_iter(members.filter_map(|id| pool.places.get(id).copied())).into_iter().collect()
}

fn is_in_generated_cycle(failure: &Failure) -> bool {
    let mut cycle = cycle_of(failure.root_cause()).peekable();
    cycle.peek().is_some() && cycle.all(|frame| frame.member.is_none())
}
