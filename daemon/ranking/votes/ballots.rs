//! Reads the runs' answers as votes.

use std::cmp::Reverse;
use std::ops::RangeInclusive;

use rustc_hash::FxHashSet;

use super::accusations::{self, Accusation, Written};
use crate::index::{Member, MemberId};
use crate::ranking::candidates::can_be_at_fault;
use crate::ranking::leads::Place;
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
    /// Whether its prompt had the evidence's shortlist, and asked for causes of any kind, likeliest first.
    pub saw_shortlist: bool,
    /// The lines that its prompt and its tool calls showed, with their files.
    pub shown: Vec<(String, RangeInclusive<u32>)>,
}

pub struct Ballot<'a> {
    pub run: &'a Testimony,
    pub names: Vec<Written>,
    /// The distinct main methods that it accuses, in its order.
    pub accused: Vec<MemberId>,
}

pub struct Ballots<'a>(pub Vec<Ballot<'a>>);

impl<'a> Ballot<'a> {
    fn of(session: &Session, run: &'a Testimony) -> Self {
        let names = accusations::read(session, &run.answer, &run.explanation, run.saw_shortlist);
        let mut ballot = Self { run, names, accused: Vec::new() };
        let members = ballot.accusations().filter_map(|it| it.place.member());
        ballot.accused = members.filter(|&id| can_be_at_fault(session.snapshot.member(id))).collect();
        ballot
    }

    /// All that it accuses, of any kind, once each and in its order.
    pub fn accusations(&self) -> impl Iterator<Item = &Accusation> {
        let mut seen = FxHashSet::default();
        self.names.iter().filter_map(|name| name.accusation.as_ref()).filter(move |it| seen.insert(&it.place))
    }

    /// A run that names n methods gives each 1/n. Names that it made up count in n, so a scattershot answer weighs less.
    fn papers_vote(&self, member: MemberId) -> f64 {
        let made_up = self.names.iter().filter(|name| name.is_made_up()).count();
        if self.accused.contains(&member) { ((self.accused.len() + made_up) as f64).recip() } else { 0.0 }
    }

    /// The accusations that lift a suspect. Weak models often blame the test, or a field that they were not asked for.
    pub fn counted(&self, session: &Session) -> impl Iterator<Item = &Accusation> {
        self.accusations().filter(move |it| {
            let is_in_test = || session.snapshot.file_at(&it.place.path).is_some_and(|file| file.is_test());
            it.place.member().is_some_and(|id| self.accused.contains(&id)) || self.run.saw_shortlist && !is_in_test()
        })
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

    pub fn counted(&self, session: &Session) -> impl Iterator<Item = &Accusation> {
        self.answered().flat_map(move |ballot| ballot.counted(session))
    }

    pub fn votes(&self, member: MemberId) -> f64 {
        self.0.iter().fold(0.0, |sum, ballot| sum + ballot.papers_vote(member))
    }

    /// For each answer, the method that it names alone. Empty unless there are several answers.
    pub fn sole_choices(&self) -> impl Iterator<Item = Option<MemberId>> {
        let answers = self.answered().filter(|_| self.answered().nth(1).is_some());
        answers.map(|ballot| ballot.accused.first().copied().filter(|_| ballot.accused.len() == 1))
    }

    pub fn named_by(&self, place: &Place) -> Vec<usize> {
        (0..self.0.len()).filter(|&run| self.0[run].accusations().any(|it| it.means(place))).collect()
    }

    /// Most votes first. A tie goes to the method that was named first.
    pub fn accused(&self) -> Vec<MemberId> {
        let mut seen = FxHashSet::default();
        let mut accused: Vec<_> =
            self.0.iter().flat_map(|ballot| &ballot.accused).copied().filter(|&id| seen.insert(id)).collect();
        // Rounded, so that 1/2 + 1/3 + 1/6 ties with 1.
        accused.sort_by_cached_key(|&id| Reverse((self.votes(id) * 1e9).round() as u64));
        accused
    }

    /// The run that argues best for a method: one that names it first, stakes most on it and speaks of it most.
    pub fn advocate(&self, member: Member) -> Option<usize> {
        let place = Place::of_member(member);
        let runs =
            self.named_by(&place).into_iter().rev().filter(|&run| !self.0[run].run.explanation.trim().is_empty());
        runs.min_by_key(|&run| {
            let ballot = &self.0[run];
            let mentions = ballot.run.explanation.matches(member.name()).count();
            let is_first = ballot.accusations().take(1).any(|it| it.means(&place));
            (mentions == 0, !is_first, ballot.accused.len(), Reverse(mentions), run)
        })
    }
}
