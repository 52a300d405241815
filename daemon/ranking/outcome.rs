//! The ranking that a caller gets: the evidence's, with what the runs said.

use super::assessment::Assessment;
use super::chances::Curve;
use super::fitted::Fitted;
use super::groups::Group;
use super::job::Job;
use super::leads::Place;
use super::matrix::Matrix;
use super::rules::judgement::LEFT_TO_EVIDENCE;
use super::rules::{self, Band};
use super::shares::{self, Suspicion};
use super::votes::{self, Ballots, Judgement, Testimony};
use crate::error::Result;
use crate::index::{Member, MemberId};
use crate::session::Session;

#[derive(Clone, Copy, PartialEq)]
pub enum Ranker {
    Fused,
    /// The same, but no run is taken for a judgement.
    Weighed,
    Paper,
}

pub struct Ranking<'a> {
    pub session: &'a Session,
    pub assessment: &'a Assessment,
    pub ranker: Ranker,
    pub ballots: Ballots<'a>,
    pub judgement: Judgement,
    /// Most suspicious first, each with its chance, or its votes.
    pub suspects: Vec<(MemberId, f64)>,
    /// The same before the judgement, with shares.
    pub weighed: Vec<(MemberId, f64)>,
    /// From those shares to chances.
    pub curve: Curve,
    /// What the scorer read, if the runs took part in the scores.
    fused: Option<Matrix>,
    /// The top suspect's chance, or its share of the votes.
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
        let of_runs = &Fitted::get()?.runs;
        let (weighed, whole, fused) = if is_by_votes {
            (votes::vote(job, evidence, &ballots), answers as f64, None)
        } else if ballots.accused().is_empty() {
            (evidence.iter().collect(), 1.0, None)
        } else {
            let matrix = votes::measure(job, evidence, &ballots)?;
            let mut shares = shares::shares(&of_runs.weights.scores(&matrix));
            let places = ballots.sole_choices().map(|choice| matrix.suspects.iter().position(|&id| Some(id) == choice));
            rules::put_first_if_unanimous(&mut shares, places);
            (Suspicion::new(&matrix.suspects, &shares).iter().collect(), 1.0, Some(matrix))
        };
        let judgement = if ranker == Ranker::Fused { Judgement::of(job, &ballots) } else { Judgement::default() };
        let curve = fused.as_ref().map_or(assessment.curve, |matrix| {
            let first = matrix.suspects.iter().position(|&id| id == weighed[0].0).unwrap_or(0);
            of_runs.chance.curve(|signal| matrix.value(signal, first))
        });
        let mut suspects = weighed.clone();
        if !is_by_votes {
            curve.apply(suspects.iter_mut().map(|(_, share)| share));
        }
        let suspects = judged(job, suspects, &judgement);
        let confidence = suspects.first().map_or(0.0, |(_, score)| score / whole);
        Ok(Self {
            session: job,
            assessment,
            ranker,
            ballots,
            judgement,
            suspects,
            weighed,
            curve,
            fused,
            confidence,
            is_by_votes,
        })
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
            let fused = self.fused.as_ref().and_then(|_| self.suspects.iter().find(|&&(other, _)| other == id));
            fused.map_or(1.0, |(_, score)| score / self.assessment.suspicion.of(id).max(f64::MIN_POSITIVE))
        };
        let whole: f64 = group.suspects.iter().map(|&(_, share)| share).sum();
        let lifted = shares::normalized(group.suspects.iter().map(|&(id, share)| share * lift(id)).collect());
        shares::best_first(&lifted).into_iter().map(|place| (group.suspects[place].0, whole * lifted[place])).collect()
    }

    /// In plain words, strongest first. Never empty.
    pub fn reasons(&self, member: Member) -> Vec<String> {
        let mut reasons = self.reasons_of_runs(&Place::of_member(member));
        reasons.extend(self.assessment.reasons(self.session, member));
        if reasons.is_empty() {
            let ran = self.session.is_covered(member.id);
            reasons.push(if ran { "a test ran it" } else { "little points at it, but nothing rules it out" }.into());
        }
        reasons
    }

    pub fn reasons_of_runs(&self, place: &Place) -> Vec<String> {
        let who = match (self.ballots.named_by(place).len(), self.ballots.answered().count()) {
            (0, _) => return Vec::new(),
            (1, 1) => "the model".into(),
            (naming, all) => format!("{naming} of {all} runs"),
        };
        let accusations = self.ballots.0.iter().flat_map(|ballot| ballot.accusations());
        let missing = accusations.filter(|it| it.means(place)).find_map(|it| it.missing.as_deref());
        let lacks = missing
            .map(|name| format!("the model says that it lacks {}", if name.is_empty() { "a method" } else { name }));
        [format!("named by {who}")].into_iter().chain(lacks).collect()
    }

    /// A sentence, if the runs' favourite is not the evidence's.
    pub fn disagreement(&self) -> Option<String> {
        let of_evidence = *self.assessment.suspicion.best_first.first()?;
        let of_runs = match self.judgement.stands() {
            true => self.judgement.accused[0].0.place.member().filter(|&first| first != of_evidence)?,
            false => *self
                .ballots
                .accused()
                .first()
                .filter(|&&it| self.ballots.votes(it) > self.ballots.votes(of_evidence))?,
        };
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

/// A ranking holds members of main code only, so the judgement's share for anything else is left out.
fn judged(session: &Session, mut suspects: Vec<(MemberId, f64)>, judgement: &Judgement) -> Vec<(MemberId, f64)> {
    if judgement.stands() {
        suspects.iter_mut().for_each(|(_, share)| *share *= LEFT_TO_EVIDENCE);
        for (accused, share) in &judgement.accused {
            let Some(id) = accused.place.member().filter(|&id| !session.snapshot.member(id).file.is_test()) else {
                continue;
            };
            match suspects.iter_mut().find(|(other, _)| *other == id) {
                Some((_, own)) => *own += share * (1.0 - LEFT_TO_EVIDENCE),
                None => suspects.push((id, share * (1.0 - LEFT_TO_EVIDENCE))),
            }
        }
        suspects.sort_by(|a, b| b.1.total_cmp(&a.1));
    }
    suspects
}
