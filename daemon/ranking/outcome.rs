//! The ranking that a caller gets: the evidence's, with what the runs said.

use super::assessment::Assessment;
use super::groups::Group;
use super::job::Job;
use super::matrix::Matrix;
use super::rules::{self, Band};
use super::scorer::Scorer;
use super::shares::{self, Suspicion};
use super::votes::{self, Ballots, Testimony};
use crate::error::Result;
use crate::index::{Member, MemberId};
use crate::session::Session;

pub const NAMED_BY: &str = "named by";

#[derive(Clone, Copy, PartialEq)]
pub enum Ranker {
    Fused,
    Paper,
}

pub struct Ranking<'a> {
    pub session: &'a Session,
    pub assessment: &'a Assessment,
    pub ballots: Ballots<'a>,
    /// Most suspicious first.
    pub suspects: Vec<(MemberId, f64)>,
    /// What the scorer read, if the runs took part in the scores.
    fused: Option<Matrix>,
    /// The top suspect's share of the suspicion, or of the votes.
    pub confidence: f64,
    /// Whether the scores are the paper's votes.
    pub is_by_votes: bool,
}

impl<'a> Ranking<'a> {
    /// With no answer to count, the paper's ranker gives the evidence's ranking too.
    pub fn of(job: &'a Job, ranker: Ranker, runs: &'a [Testimony]) -> Result<Self> {
        let (assessment, ballots) = (job.assessment()?, Ballots::of(job, runs));
        let (evidence, answers) = (&assessment.suspicion, ballots.answered().count());
        let is_by_votes = ranker == Ranker::Paper && answers > 0;
        let (suspects, whole, fused) = if is_by_votes {
            (votes::vote(job, evidence, &ballots), answers as f64, None)
        } else if ballots.accused().is_empty() {
            (evidence.iter().collect(), 1.0, None)
        } else {
            let matrix = votes::measure(job, evidence, &ballots)?;
            let mut shares = shares::shares(&Scorer::of_votes()?.scores(&matrix));
            let places = ballots.sole_choices().map(|choice| matrix.suspects.iter().position(|&id| Some(id) == choice));
            rules::put_first_if_unanimous(&mut shares, places);
            (Suspicion::new(&matrix.suspects, &shares).iter().collect(), 1.0, Some(matrix))
        };
        let confidence = suspects.first().map_or(0.0, |(_, score)| score / whole);
        Ok(Self { session: job, assessment, ballots, suspects, fused, confidence, is_by_votes })
    }

    /// What the scores were made from: the runs' matrix if they took part, or else one for each studied failure.
    pub fn matrices(&self) -> Result<Vec<Matrix>> {
        self.fused.clone().map_or_else(|| Assessment::matrices(self.session), |matrix| Ok(vec![matrix]))
    }

    pub fn top(&self) -> Option<Member<'a>> {
        self.suspects.first().map(|&(top, _)| self.session.snapshot.member(top))
    }

    pub fn band(&self) -> Option<Band> {
        self.top().map(|_| rules::band(self.confidence))
    }

    /// A group's best suspects. The runs' signals reorder them, but bring in no suspect of another cause.
    pub fn of_group(&self, group: &Group) -> Vec<(MemberId, f64)> {
        let lift = |id: MemberId| {
            let fused = self.suspects.iter().find(|&&(other, _)| other == id && self.fused.is_some());
            fused.map_or(1.0, |(_, score)| score / self.assessment.suspicion.of(id).max(f64::MIN_POSITIVE))
        };
        let whole: f64 = group.suspects.iter().map(|&(_, share)| share).sum();
        let lifted = shares::normalized(group.suspects.iter().map(|&(id, share)| share * lift(id)).collect());
        shares::best_first(&lifted).into_iter().map(|place| (group.suspects[place].0, whole * lifted[place])).collect()
    }

    /// In plain words, strongest first. Never empty.
    pub fn reasons(&self, member: Member) -> Vec<String> {
        let mut reasons = self.assessment.reasons(self.session, member);
        match (self.ballots.named_by(member.id).len(), self.ballots.answered().count()) {
            (0, _) => {}
            (1, 1) => reasons.insert(0, format!("{NAMED_BY} the model")),
            (naming, all) => reasons.insert(0, format!("{NAMED_BY} {naming} of {all} runs")),
        }
        if reasons.is_empty() {
            let ran = self.session.is_covered(member.id);
            reasons.push(if ran { "a test ran it" } else { "nothing points at it, but nothing rules it out" }.into());
        }
        reasons
    }

    /// A sentence, if the runs' favourite is not the evidence's.
    pub fn disagreement(&self) -> Option<String> {
        let (of_runs, of_evidence) = (*self.ballots.accused().first()?, *self.assessment.suspicion.best_first.first()?);
        if self.ballots.votes(of_evidence) >= self.ballots.votes(of_runs) {
            return None;
        }
        let signature = |id| self.session.snapshot.member(id).signature();
        let place = match self.assessment.suspicion.best_first.iter().position(|&id| id == of_runs) {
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
