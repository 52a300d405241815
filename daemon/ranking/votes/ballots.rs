//! Reads the runs' answers as votes.

use rustc_hash::FxHashSet;

use crate::index::{Member, MemberId};
use crate::names::{self, Resolution, Verdict};
use crate::ranking::candidates::can_be_at_fault;
use crate::session::Session;

/// What one model run did and said.
pub struct Testimony {
    pub explanation: String,
    /// Empty if the run failed.
    pub answer: String,
    /// The signatures of the methods that its tool calls showed.
    pub read: Vec<String>,
    /// The signatures of those that they only listed.
    pub listed: Vec<String>,
}

pub struct Ballot<'a> {
    pub run: &'a Testimony,
    /// Each name as written and as resolved.
    pub names: Vec<(String, Resolution)>,
    /// The distinct methods that it accuses, in its order.
    pub accused: Vec<MemberId>,
}

pub struct Ballots<'a>(pub Vec<Ballot<'a>>);

impl<'a> Ballot<'a> {
    fn of(session: &Session, run: &'a Testimony) -> Self {
        let names = names::read_answer(session, &run.answer);
        let sure = names.iter().filter(|(_, found)| matches!(found.verdict, Verdict::Exact | Verdict::Likely));
        let mut seen = FxHashSet::default();
        let members = sure.filter_map(|(_, found)| found.matches.first().copied());
        let accused = members.filter(|&id| can_be_at_fault(session.snapshot.member(id)) && seen.insert(id)).collect();
        Self { run, names, accused }
    }

    /// A run that names n methods gives each 1/n. Names that it made up count in n, so a scattershot answer weighs less.
    fn papers_vote(&self, member: MemberId) -> f64 {
        let made_up = self.names.iter().filter(|(_, found)| found.verdict == Verdict::None).count();
        if self.accused.contains(&member) { ((self.accused.len() + made_up) as f64).recip() } else { 0.0 }
    }

    /// The member's share among the methods that the run accuses and that exist.
    pub fn vote(&self, member: MemberId) -> f64 {
        if self.accused.contains(&member) { (self.accused.len() as f64).recip() } else { 0.0 }
    }
}

impl<'a> Ballots<'a> {
    pub fn of(session: &Session, runs: &'a [Testimony]) -> Self {
        Self(runs.iter().map(|run| Ballot::of(session, run)).collect())
    }

    /// The runs that came to an answer, right or wrong.
    pub fn answered(&self) -> impl Iterator<Item = &Ballot<'a>> {
        self.0.iter().filter(|ballot| !ballot.run.answer.trim().is_empty())
    }

    pub fn votes(&self, member: MemberId) -> f64 {
        self.0.iter().fold(0.0, |sum, ballot| sum + ballot.papers_vote(member))
    }

    /// For each answer, the method that it names alone. Empty unless there are several answers.
    pub fn sole_choices(&self) -> impl Iterator<Item = Option<MemberId>> {
        let answers = self.answered().filter(|_| self.answered().nth(1).is_some());
        answers.map(|ballot| ballot.accused.first().copied().filter(|_| ballot.accused.len() == 1))
    }

    pub fn named_by(&self, member: MemberId) -> Vec<usize> {
        (0..self.0.len()).filter(|&run| self.0[run].accused.contains(&member)).collect()
    }

    /// Most votes first. A tie goes to the method that was named first.
    pub fn accused(&self) -> Vec<MemberId> {
        let mut seen = FxHashSet::default();
        let mut accused: Vec<_> =
            self.0.iter().flat_map(|ballot| &ballot.accused).copied().filter(|&id| seen.insert(id)).collect();
        // Rounded, so that 1/2 + 1/3 + 1/6 ties with 1.
        accused.sort_by_cached_key(|&id| std::cmp::Reverse((self.votes(id) * 1e9).round() as u64));
        accused
    }

    /// The run that argues best for a method: the one that staked most on it, and then speaks of it most.
    pub fn advocate(&self, member: Member) -> Option<usize> {
        let runs =
            self.named_by(member.id).into_iter().rev().filter(|&run| !self.0[run].run.explanation.trim().is_empty());
        runs.min_by_key(|&run| {
            let ballot = &self.0[run];
            let mentions = ballot.run.explanation.matches(member.name()).count();
            (mentions == 0, ballot.accused.len(), std::cmp::Reverse(mentions), run)
        })
    }
}
