//! The one list that a caller gets: the evidence's suspects, with what the runs said and what experiments showed.

use rustc_hash::FxHashMap;

use super::assessment::Assessment;
use super::chances::Curve;
use super::fitted::Fitted;
use super::focus::{self, Line, MOST_FOCUS_LINES};
use super::groups::{Group, SUSPECTS_PER_GROUP};
use super::job::Job;
use super::leads::Place;
use super::matrix::Matrix;
use super::rules::judgement::LEFT_TO_EVIDENCE;
use super::rules::{self, LEAST_SHARE_OF_NAMED};
use super::shares::{best_first, normalized, shares};
use super::suspects::{self, Proven, Standing, Suspect, entry, sort};
use super::votes::{self, Ballots, Judgement, Testimony};
use crate::error::Result;
use crate::index::{Member, MemberId};

#[derive(Clone, Copy, PartialEq)]
pub enum Ranker {
    Fused,
    /// The same, but no run is taken for a judgement.
    Weighed,
    Paper,
}

pub struct Ranking<'a> {
    pub job: &'a Job,
    pub ranker: Ranker,
    pub ballots: Ballots<'a>,
    pub judgement: Judgement,
    /// Best first, each with its chance, or with its share of the votes.
    pub suspects: Vec<Suspect<'a>>,
    /// The members of main code, in the order of the evidence alone.
    by_evidence: Vec<MemberId>,
    /// What the scorer read, if the runs took part in the scores.
    fused: Option<Matrix>,
    /// Whether the order is the paper's.
    pub is_by_votes: bool,
}

impl<'a> Ranking<'a> {
    /// With no answer to count, the paper's ranker gives the evidence's ranking too.
    pub fn of(
        job: &'a Job,
        ranker: Ranker,
        runs: &'a [Testimony],
        proofs: &[Proven],
        change: Standing,
    ) -> Result<Self> {
        let (suspects, ballots) = (suspects::by_evidence(job, change)?, Ballots::of(job, runs));
        let by_evidence = suspects.iter().filter_map(|it| Some(it.main_member(job)?.id)).collect();
        let is_by_votes = ranker == Ranker::Paper && ballots.answered().next().is_some();
        let judgement = Judgement::default();
        let mut ranking = Self { job, ranker, ballots, judgement, suspects, by_evidence, fused: None, is_by_votes };
        if is_by_votes {
            ranking.count_votes()?;
        } else {
            ranking.weigh()?;
        }
        suspects::apply_proofs(job, &mut ranking.suspects, proofs, change)?;
        Ok(ranking)
    }

    fn count_votes(&mut self) -> Result<()> {
        let (job, answers) = (self.job, self.ballots.answered().count() as f64);
        let voted = votes::vote(job, &job.assessment()?.suspicion, &self.ballots).into_iter();
        self.suspects = voted.map(|(id, votes)| Suspect::ranked(job.snapshot.member(id), votes / answers)).collect();
        Ok(())
    }

    fn weigh(&mut self) -> Result<()> {
        let mut curve = self.curve_of_evidence()?;
        if self.ranker == Ranker::Fused {
            let first = self.suspects.first().map(|first| (&first.place, curve.chance(first.score)));
            self.judgement = Judgement::of(self.job, &self.ballots, first);
        }
        if self.ballots.counted(self.job).next().is_some() {
            curve = self.weigh_runs()?;
        }
        curve.apply(self.suspects.iter_mut().map(|suspect| &mut suspect.score));
        if self.judgement.stands() {
            self.suspects.iter_mut().for_each(|suspect| suspect.score *= LEFT_TO_EVIDENCE);
            for (accused, share) in &self.judgement.accused {
                entry(&mut self.suspects, accused).score += share * (1.0 - LEFT_TO_EVIDENCE);
            }
            sort(&mut self.suspects);
        }
        Ok(())
    }

    /// That of the evidence which put the first suspect there.
    fn curve_of_evidence(&self) -> Result<Curve> {
        let assessment = self.job.assessment()?;
        Ok(match self.suspects.first() {
            Some(first) if first.is_owed_to_change() => Fitted::get()?.edits.chance.curve(|_| 0.0),
            Some(first) if first.place.member() == assessment.suspicion.best_first.first().copied() => assessment.curve,
            _ => Curve::PLAIN,
        })
    }

    /// Scores the list again, by its shares and the runs' signals.
    fn weigh_runs(&mut self) -> Result<Curve> {
        let (model, whole) = (&Fitted::get()?.runs, self.suspects.iter().map(|it| it.score).sum::<f64>());
        for accused in self.ballots.counted(self.job) {
            let named = entry(&mut self.suspects, accused);
            named.score = named.score.max(LEAST_SHARE_OF_NAMED);
        }
        let rows = Vec::from_iter(self.suspects.iter().map(|it| (&it.place, it.score)));
        let matrix = votes::measure(self.job, &self.job.assessment()?.suspicion, &self.ballots, &rows)?;
        let mut shares = shares(&model.weights.scores(&matrix));
        let choices =
            self.ballots.sole_choices().map(|id| matrix.suspects.iter().position(|it| it.is_some() && *it == id));
        rules::put_first_if_unanimous(&mut shares, choices);
        let leader = &self.suspects[best_first(&shares)[0]].place;
        if !self.judgement.stands() && !self.ballots.may_put_first(self.job, leader) {
            rules::keep_first(&mut shares);
        }
        let curve = model.chance.curve(|signal| matrix.value(signal, best_first(&shares)[0]));
        let whole = if whole > 0.0 { whole } else { LEAST_SHARE_OF_NAMED };
        self.suspects.iter_mut().zip(shares).for_each(|(suspect, share)| suspect.score = whole * share);
        sort(&mut self.suspects);
        self.fused = Some(matrix);
        Ok(curve)
    }

    /// The suspects that are members of main code.
    pub fn members(&self) -> impl Iterator<Item = (Member<'a>, &Suspect<'a>)> {
        self.suspects.iter().filter_map(|suspect| Some((suspect.main_member(self.job)?, suspect)))
    }

    /// What the scores were made from: the runs' matrix if they took part, or else one for each studied failure.
    pub fn matrices(&self) -> Result<Vec<Matrix>> {
        self.fused.clone().map_or_else(|| Assessment::matrices(self.job), |matrix| Ok(vec![matrix]))
    }

    /// A group's best suspects. All that lifts one in the list lifts it here, but brings in none of another cause.
    pub fn of_group(&self, group: &Group) -> Result<Vec<(Member<'a>, &Suspect<'a>, f64)>> {
        let (evidence, own) = (&self.job.assessment()?.suspicion, FxHashMap::from_iter(group.suspects.iter().copied()));
        let listed = Vec::from_iter(self.members().filter(|(member, _)| own.contains_key(&member.id)));
        let lifted = listed.iter().map(|(member, suspect)| {
            let share = evidence.of(member.id);
            own[&member.id] * if self.is_by_votes || share == 0.0 { 1.0 } else { suspect.score / share }
        });
        let lifted = normalized(lifted.map(|it| it.max(f64::MIN_POSITIVE)).collect());
        let overall = listed.iter().map(|(_, it)| it.score).sum::<f64>();
        let whole = group.suspects.iter().map(|&(_, share)| share).sum::<f64>().max(overall);
        let best = best_first(&lifted).into_iter().take(SUSPECTS_PER_GROUP);
        Ok(best.map(|at| (listed[at].0, listed[at].1, whole * lifted[at])).collect())
    }

    /// All a member's lines, and those to read first: a judge's, else a short hunk's, else the likeliest.
    pub fn lines(&self, member: Member, suspect: &Suspect) -> Result<(Vec<Line>, Vec<u32>)> {
        let (place, (lines, likeliest)) = (&suspect.place, focus::on(self.job, member)?);
        let hunk = suspect.parts().first().map(|it| it.lines.start..it.lines.end.max(it.lines.start.saturating_add(1)));
        let changed = hunk.filter(|lines| lines.len() <= MOST_FOCUS_LINES).into_iter().flatten();
        let choices = [self.judgement.lines_of(place), changed.filter(|it| place.lines.contains(it)).collect()];
        Ok((lines, choices.into_iter().find(|lines| !lines.is_empty()).unwrap_or(likeliest)))
    }

    /// In plain words, strongest first. Never empty.
    pub fn reasons(&self, suspect: &Suspect) -> Result<Vec<String>> {
        suspect.reasons(self.job, self.reasons_of_runs(&suspect.place))
    }

    fn reasons_of_runs(&self, place: &Place) -> Vec<String> {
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
        let of_evidence = *self.by_evidence.first()?;
        let has_more_votes = |other: &MemberId| self.ballots.votes(*other) > self.ballots.votes(of_evidence);
        let of_runs = match self.judgement.accused.first() {
            Some((first, _)) => first.place.member().filter(|&first| first != of_evidence)?,
            None => self.ballots.accused().first().copied().filter(has_more_votes)?,
        };
        let place = match self.by_evidence.iter().position(|&id| id == of_runs) {
            Some(place) => format!("puts it at number {}", place + 1),
            None => "does not suspect it".into(),
        };
        let [of_runs, of_evidence] = [of_runs, of_evidence].map(|id| self.job.snapshot.member(id).signature());
        Some(format!("The model favours {of_runs}. The evidence alone {place}, and favours {of_evidence}."))
    }
}
