//! Ranks a session's methods by its failures, its coverage and the code, with no model.

mod bag;
mod clues;
mod groups;
mod pool;
mod profile;
mod queries;
mod reach;
mod scenario;
mod scores;
mod test_run;

use rustc_hash::FxHashMap;

pub use bag::{Bag, Corpus};
pub use clues::Clues;
pub use groups::Group;
pub use pool::{Candidate, Pool, can_be_at_fault};
pub use profile::{Profile, Shape};
pub use reach::Reach;
pub use scenario::Statement;
use scores::{Scores, Telling};

use super::shares::{best_first, normalized};
use super::weights::{Mode, Weights};
use crate::error::Result;
use crate::graph::Graph;
use crate::index::{Member, MemberId};
use crate::session::Session;

/// How many methods the searches along calls may visit, shared among the failures.
const REACH_BUDGET: usize = 1200;
const LEAST_REACH_BUDGET: usize = 150;
/// An assumption, not a fit: told what changed, the odds that the fault is in it rather than in other code.
const ODDS_OF_A_CHANGE: f64 = 3.0;

/// Kept for as long as its session, so it holds results and not the signals behind them.
pub struct Evidence {
    /// Most suspicious first.
    candidates: Vec<MemberId>,
    verdicts: FxHashMap<MemberId, (f64, Telling)>,
    pub groups: Vec<Group>,
}

/// The value of each signal that is not 0.
pub type Signals = Vec<(&'static str, f32)>;

impl Evidence {
    pub fn of(session: &Session) -> Result<Self> {
        let (pool, clues) = investigate(session)?;
        let scores = Scores::of(&pool, &clues, Weights::get()?.evidence(Mode::of(session)));
        let groups = groups::by_cause(&pool, &clues, &scores);
        let shares = favour_changes(&pool, groups::overall(&groups, scores.shares_for_all()));
        let id = |place: usize| pool.candidates[place].member.id;
        Ok(Self {
            candidates: best_first(&shares).into_iter().map(id).collect(),
            verdicts: scores
                .telling()
                .enumerate()
                .map(|(place, telling)| (id(place), (shares[place], telling)))
                .collect(),
            groups: groups::consolidated(groups)
                .into_iter()
                .map(|group| Group::of(&pool, group.failures, favour_changes(&pool, group.shares)))
                .collect(),
        })
    }

    /// Measures everything again, for fitting weights.
    pub fn signals(session: &Session) -> Result<FxHashMap<MemberId, Signals>> {
        let (pool, clues) = investigate(session)?;
        let scores = Scores::of(&pool, &clues, Weights::get()?.evidence(Mode::of(session)));
        Ok(pool.places.iter().map(|(&id, &place)| (id, scores.signals(place))).collect())
    }

    /// Most suspicious first.
    pub fn candidates(&self) -> &[MemberId] {
        &self.candidates
    }

    /// Roughly the bytes that it holds.
    pub fn weight(&self) -> usize {
        size_of_val(&self.candidates[..]) + self.verdicts.capacity() * size_of::<(MemberId, (f64, Telling))>()
    }

    /// A method's share of the suspicion; 0 if it is no candidate.
    pub fn suspicion(&self, member: MemberId) -> f64 {
        self.verdicts.get(&member).map_or(0.0, |&(share, _)| share)
    }

    /// Strongest first.
    pub fn reasons(&self, session: &Session, member: Member) -> Vec<String> {
        let mut reasons =
            self.verdicts.get(&member.id).map_or_else(Vec::new, |(_, telling)| telling.words(session, member));
        if session.is_changed(member) {
            reasons.insert(0, "changed since the tests last passed".into());
        }
        reasons
    }
}

fn investigate(session: &Session) -> Result<(Pool<'_>, Vec<Clues<'_>>)> {
    let covered = pool::covered(session);
    let mut graph = covered.as_ref().map_or_else(Graph::default, |members| Graph::among(members.iter().copied()));
    let studied = groups::representatives(session);
    let budget = match &covered {
        Some(members) => members.len() + REACH_BUDGET,
        None => (REACH_BUDGET / studied.len().isqrt().max(1)).max(LEAST_REACH_BUDGET),
    };
    let gather = |index: usize| Clues::gather(&session.snapshot, index, &session.failures[index], &mut graph, budget);
    let clues = studied.into_iter().map(gather).collect::<Result<Vec<_>>>()?;
    let members = covered.map_or_else(|| pool::inferred(session, &clues), Ok)?;
    let members = if members.is_empty() || clues.is_empty() { pool::last_resort(session) } else { members };
    Ok((Pool::new(session, members, &mut graph)?, clues))
}

/// The fewer methods changed, the more it says of each.
fn favour_changes(pool: &Pool, shares: Vec<f64>) -> Vec<f64> {
    let changed: Vec<_> = pool.candidates.iter().map(|candidate| pool.session.is_changed(candidate.member)).collect();
    let count = changed.iter().filter(|&&changed| changed).count();
    let boost = (ODDS_OF_A_CHANGE * (changed.len() - count) as f64 / count.max(1) as f64).max(ODDS_OF_A_CHANGE);
    normalized(
        shares.into_iter().zip(changed).map(|(share, changed)| if changed { share * boost } else { share }).collect(),
    )
}
