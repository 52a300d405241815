//! Ranks a session's methods by its failures, its coverage and the code, with no model.

use rustc_hash::FxHashMap;

use super::groups::{self, Group};
use super::matrix::{Matrix, mean};
use super::reasons::Telling;
use super::scorer::Scorer;
use super::shares::{Suspicion, shares};
use super::{candidates, rules, signals};
use crate::error::Result;
use crate::index::{Member, MemberId};
use crate::session::Session;

pub const CHANGED: &str = "changed since the tests last passed";

/// Kept for as long as its session, so it holds results and not the matrices behind them.
pub struct Assessment {
    pub suspicion: Suspicion,
    tellings: FxHashMap<MemberId, Telling>,
    pub groups: Vec<Group>,
}

impl Assessment {
    pub fn of(session: &Session) -> Result<Self> {
        let ((pool, clues), scorer) = (candidates::gather(session)?, Scorer::of_evidence(session.mode())?);
        let matrices = signals::measure(&pool, &clues);
        let scores: Vec<_> = matrices.iter().map(|matrix| scorer.scores(matrix)).collect();
        let shares_for = |failures: &[usize]| {
            let mut shares = shares(&mean(failures.iter().map(|&failure| &scores[failure]), pool.candidates.len()));
            let slips = failures.iter().map(|&failure| pool.places.get(&clues[failure].slipped_in?).copied());
            rules::put_first_if_unanimous(&mut shares, slips);
            shares
        };
        let causes = groups::by_cause(&pool, &clues, shares_for);
        let as_one = shares_for(&Vec::from_iter(0..clues.len()));
        let changed: Vec<_> = pool.candidates.iter().map(|candidate| session.is_changed(candidate.member)).collect();
        let shares = rules::favour_changes(rules::mix_causes(as_one, causes.iter().map(|it| &it.shares)), &changed);

        let members: Vec<_> = pool.candidates.iter().map(|candidate| candidate.member.id).collect();
        let groups = groups::consolidated(causes).into_iter();
        Ok(Self {
            suspicion: Suspicion::new(&members, &shares),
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
        if session.is_changed(member) {
            reasons.insert(0, CHANGED.into());
        }
        reasons
    }
}
