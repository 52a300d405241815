//! Ranks a session's methods by its failures, its coverage and the code, with no model.

use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

use super::candidates::{Clues, Pool, Selection, Site, cycle_of};
use super::chances::Curve;
use super::fitted::Fitted;
use super::groups::{self, Cause, Group, SUSPECTS_PER_GROUP};
use super::matrix::{Column, Matrix, mean};
use super::reasons;
use super::scorer::Scorer;
use super::shares::{Suspicion, best_first, shares};
use super::{candidates, rules, signals};
use crate::error::Result;
use crate::graph::KnownEdges;
use crate::index::{Member, MemberId};
use crate::session::Session;

/// Further down, only the traces and the coverage are told of.
const MOST_EXPLAINED: usize = 50;

/// Kept for as long as its session, so it holds results and not the matrices behind them.
pub struct Assessment {
    pub suspicion: Suspicion,
    /// From that to chances.
    pub curve: Curve,
    reasons: FxHashMap<MemberId, Vec<String>>,
    pub groups: Vec<Group>,
}

/// The candidates, scored for each studied failure.
struct Scored<'a> {
    pool: Pool<'a>,
    clues: Vec<Clues<'a>>,
    selection: Selection,
    matrices: Vec<Matrix>,
    scores: Vec<Column>,
    passing_on: Vec<(usize, Vec<usize>)>,
    fitted: &'static Fitted,
}

impl Assessment {
    pub fn of<'a>(session: &'a Session, edges: KnownEdges<'a>) -> Result<Self> {
        let (scored, scorer) = (Scored::of(session, edges)?, &Fitted::get()?.of_mode(session.mode()).weights);
        let Scored { pool, clues, selection, .. } = &scored;
        let all = Vec::from_iter(0..clues.len());
        let causes = groups::by_cause(pool, clues, selection, scored.fitted.least_kinship, |it| scored.shares(it));
        let of_causes = causes.iter().filter(|it| !it.studied.is_empty()).map(|it| (it.failures.len(), &it.shares[..]));
        let mut shares = rules::mix_causes(scored.shares(&all), of_causes);
        if clues.iter().all(|clues| is_outside_methods(clues)) {
            shares.iter_mut().for_each(|share| *share *= rules::LEFT_TO_BYSTANDERS);
        }
        let order = best_first(&shares);
        let members = Vec::from_iter(pool.candidates.iter().map(|candidate| candidate.member.id));
        let groups = Vec::from_iter(causes.iter().map(|cause| scored.group(cause)));

        let of_groups = groups.iter().flat_map(|group| group.suspects.iter().take(SUSPECTS_PER_GROUP));
        let of_groups = of_groups.filter_map(|(id, _)| pool.places.get(id));
        let explained = BTreeSet::from_iter(order.iter().take(MOST_EXPLAINED).chain(of_groups).copied());
        let tell = reasons::teller(pool, clues, &scored.matrices, scorer);
        let reasons: FxHashMap<_, _> = explained.into_iter().map(|it| (members[it], tell(it))).collect();
        let curve = order.first().map_or(Curve::PLAIN, |&first| match scored.curve(&all, first) {
            curve if reasons[&members[first]].is_empty() => curve.at_most(rules::UNGROUNDED),
            curve => curve,
        });
        Ok(Self { suspicion: Suspicion::new(&members, &shares), curve, reasons, groups })
    }

    /// The matrices that `of` scores, one for each studied failure.
    pub fn matrices(session: &Session) -> Result<Vec<Matrix>> {
        Ok(Scored::of(session, KnownEdges::default())?.matrices)
    }

    /// Roughly the bytes that it holds.
    pub fn weight(&self) -> usize {
        let rows = self.suspicion.best_first.len() + self.groups.iter().map(|it| it.suspects.len()).sum::<usize>();
        rows * size_of::<([MemberId; 3], f64)>() + 512 * self.reasons.len()
    }

    /// Strongest first.
    pub fn reasons(&self, session: &Session, member: Member) -> Vec<String> {
        self.reasons.get(&member.id).cloned().unwrap_or_else(|| reasons::plain(session, member))
    }
}

impl<'a> Scored<'a> {
    fn of(session: &'a Session, edges: KnownEdges<'a>) -> Result<Self> {
        let (selection, fitted) = (Selection::of(session), Fitted::get()?);
        let (pool, clues) = candidates::gather(session, &selection, edges)?;
        let matrices = signals::measure(&pool, &clues);
        let scorer: &Scorer = &fitted.of_mode(session.mode()).weights;
        let scores = matrices.iter().map(|matrix| scorer.scores(matrix)).collect();
        Ok(Self { passing_on: pool.handlers_that_pass_on(), pool, clues, selection, matrices, scores, fitted })
    }

    /// How many failures a studied one stands for.
    fn count(&self, studied: usize) -> usize {
        self.selection.studied[studied].len()
    }

    /// If these studied failures have one cause.
    fn shares(&self, studied: &[usize]) -> Vec<f64> {
        let scores = studied.iter().map(|&one| (self.count(one), &self.scores[one]));
        let mut shares = shares(&mean(scores, self.pool.candidates.len()));
        self.passing_on.iter().for_each(|(handler, workers)| rules::pass_on(&mut shares, *handler, workers));
        if let Some((_, places)) = self.shared_site(studied) {
            rules::favour_site(&mut shares, &places);
        }
        shares
    }

    /// One of their sites, and the candidates that all of them hold.
    fn shared_site(&self, studied: &[usize]) -> Option<(&Site, Vec<usize>)> {
        let sites = studied.iter().map(|&one| self.clues[one].site.as_ref()).collect::<Option<Vec<_>>>()?;
        let members = sites.first()?.members.iter().filter(|id| sites.iter().all(|it| it.members.contains(id)));
        let places = BTreeSet::from_iter(members.filter_map(|id| self.pool.places.get(id).copied()));
        Some((sites[0], places.into_iter().collect()))
    }

    /// The fitted curve has seen no sites but crashes.
    fn curve(&self, studied: &[usize], first: usize) -> Curve {
        let is_by_rule = |(site, places): (&Site, Vec<_>)| !site.is_crash() && places.contains(&first);
        if self.shared_site(studied).is_some_and(is_by_rule) {
            return Curve::PLAIN;
        }
        let whole: usize = studied.iter().map(|&one| self.count(one)).sum();
        self.fitted.of_mode(self.pool.session.mode()).chance.curve(|signal| {
            let values = studied.iter().map(|&one| self.count(one) as f32 * self.matrices[one].value(signal, first));
            values.sum::<f32>() / whole.max(1) as f32
        })
    }

    fn group(&self, cause: &Cause) -> Group {
        let (session, failures) = (self.pool.session, cause.failures.clone());
        if cause.studied.is_empty() {
            let site = session.crash_site(&session.failures[failures[0]]);
            return Group { failures, suspects: Vec::from_iter(site.map(|(id, _)| (id, rules::UNSTUDIED_CRASH))) };
        }
        let (mut best, member) = (best_first(&cause.shares), |place: usize| self.pool.candidates[place].member);
        let others = best.split_off(SUSPECTS_PER_GROUP.min(best.len()));
        best.extend(others.into_iter().filter(|&it| session.is_changed(member(it))));
        let mut suspects = Vec::from_iter(best.iter().map(|&it| (member(it).id, cause.shares[it])));
        self.curve(&cause.studied, best[0]).apply(suspects.iter_mut().map(|(_, share)| share));
        Group { failures, suspects }
    }
}

/// Whether a step of the build or a start-up failed, or the stack overflowed, where no written method was running.
fn is_outside_methods(clues: &Clues) -> bool {
    let mut cycle = cycle_of(clues.failure.root_cause()).peekable();
    clues.failure.step.is_some()
        || clues.failure.is_at_start_up() && clues.frames.is_empty()
        || cycle.peek().is_some() && cycle.all(|frame| frame.member.is_none())
}
