//! Ranks a session's suspects.
//!
//! `evidence` gathers the candidates and sums their `signals` by the fitted `weights`. `model` adds what the runs
//! said. `focus` picks the lines to read.

mod evidence;
pub mod focus;
mod model;
mod shares;
mod signals;
mod weights;

pub use evidence::{Evidence, Group, Signals};
pub use model::{Ballots, Run};

use crate::error::Result;
use crate::index::{Member, MemberId};
use crate::session::Session;

/// The shares of suspicion from which the top suspect is called likely, and very likely.
const MEDIUM_CONFIDENCE: f64 = 0.25;
const HIGH_CONFIDENCE: f64 = 0.6;

#[derive(Clone, Copy, PartialEq)]
pub enum Ranker {
    Fused,
    Paper,
}

pub enum Band {
    Low,
    Medium,
    High,
}

pub struct Suspect {
    pub member: MemberId,
    pub score: f64,
    /// Those that the runs gave it.
    pub signals: Signals,
}

pub struct Ranking<'a> {
    pub session: &'a Session,
    pub evidence: &'a Evidence,
    pub ballots: Ballots<'a>,
    /// Most suspicious first.
    pub suspects: Vec<Suspect>,
    /// The top suspect's share of the suspicion, or of the votes.
    pub confidence: f64,
}

impl<'a> Ranking<'a> {
    /// With no answer to count, the paper's ranker gives the evidence's ranking too.
    pub fn of(session: &'a Session, ranker: Ranker, runs: &'a [Run]) -> Result<Self> {
        let (evidence, ballots) = (session.evidence()?, Ballots::of(session, runs));
        let answers = ballots.answered().count();
        let (suspects, whole): (Vec<_>, _) = if ranker == Ranker::Paper && answers > 0 {
            let votes = model::vote(session, evidence, &ballots).into_iter();
            (votes.map(|(member, score)| Suspect { member, score, signals: Signals::new() }).collect(), answers as f64)
        } else {
            let shares = model::fuse(session, evidence, &ballots)?.into_iter();
            (shares.map(|(member, score, signals)| Suspect { member, score, signals }).collect(), 1.0)
        };
        let confidence = suspects.first().map_or(0.0, |top| top.score / whole);
        Ok(Self { session, evidence, ballots, suspects, confidence })
    }

    pub fn top(&self) -> Option<Member<'a>> {
        self.suspects.first().map(|top| self.session.snapshot.member(top.member))
    }

    pub fn band(&self) -> Option<Band> {
        self.top().map(|_| match self.confidence {
            HIGH_CONFIDENCE.. => Band::High,
            MEDIUM_CONFIDENCE.. => Band::Medium,
            _ => Band::Low,
        })
    }

    /// A group's best suspects. The runs' signals reorder them, but bring in no suspect of another cause.
    pub fn of_group(&self, group: &Group) -> Vec<(MemberId, f64)> {
        let lift = |id: MemberId| {
            let fused = self.suspects.iter().find(|suspect| suspect.member == id && !suspect.signals.is_empty());
            fused.map_or(1.0, |suspect| suspect.score / self.evidence.suspicion(id).max(f64::MIN_POSITIVE))
        };
        let whole: f64 = group.suspects.iter().map(|&(_, share)| share).sum();
        let lifted = shares::normalized(group.suspects.iter().map(|&(id, share)| share * lift(id)).collect());
        shares::best_first(&lifted).into_iter().map(|place| (group.suspects[place].0, whole * lifted[place])).collect()
    }

    /// In plain words, strongest first. Never empty.
    pub fn reasons(&self, member: Member) -> Vec<String> {
        let mut reasons = self.evidence.reasons(self.session, member);
        match (self.ballots.named_by(member.id).len(), self.ballots.answered().count()) {
            (0, _) => {}
            (1, 1) => reasons.insert(0, "named by the model".into()),
            (naming, all) => reasons.insert(0, format!("named by {naming} of {all} runs")),
        }
        if reasons.is_empty() {
            let ran = self.session.is_covered(member.id);
            reasons.push(if ran { "a test ran it" } else { "nothing points at it, but nothing rules it out" }.into());
        }
        reasons
    }

    /// A sentence, if the runs' favourite is not the evidence's.
    pub fn disagreement(&self) -> Option<String> {
        let (of_runs, of_evidence) = (*self.ballots.accused().first()?, *self.evidence.candidates().first()?);
        if self.ballots.votes(of_evidence) >= self.ballots.votes(of_runs) {
            return None;
        }
        let signature = |id| self.session.snapshot.member(id).signature();
        let place = match self.evidence.candidates().iter().position(|&id| id == of_runs) {
            Some(place) => format!("puts it at number {}", place + 1),
            None => "does not suspect it".into(),
        };
        Some(format!(
            "The model favours {}. The evidence alone {place}, and favours {}.",
            signature(of_runs),
            signature(of_evidence)
        ))
    }
}
