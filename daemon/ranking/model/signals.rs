//! The signals that model runs give a method. Each is averaged over the runs that answered.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Ballots;
use super::ballots::Ballot;
use crate::error::Result;
use crate::graph::Graph;
use crate::index::{Member, MemberId};
use crate::ranking::Evidence;
use crate::ranking::evidence::{Bag, Corpus, Profile};
use crate::ranking::signals::relative;
use crate::session::Session;

/// Only so many of the evidence's best are compared with an explanation.
const MOST_COMPARED: usize = 100;

pub type Measure = fn(&Opinion, Member) -> f32;

pub const SIGNALS: &[(&str, Measure)] = &[
    ("vote", |opinion, member| opinion.vote(member)),
    ("named", |opinion, member| flag(opinion.vote(member) > 0.0)),
    ("named_first", |opinion, member| flag(opinion.ballot.accused.first() == Some(&member.id))),
    ("vote_with_agreement", |opinion, member| opinion.vote(member) * opinion.agreement),
    ("vote_with_precision", |opinion, member| opinion.vote(member) * opinion.precision),
    ("vote_after_reading", |opinion, member| opinion.vote(member) * flag(opinion.read.contains(&member.id))),
    ("vote_with_diligence", |opinion, member| opinion.vote(member) * (opinion.read.len() as f32).ln_1p()),
    ("read_not_named", |opinion, member| flag(opinion.read.contains(&member.id) && opinion.vote(member) == 0.0)),
    ("callee_of_named", |opinion, member| flag(opinion.callees.contains(&member.id) && opinion.vote(member) == 0.0)),
    ("class_of_named", |opinion, member| flag(opinion.accused.iter().any(|other| other.file.id == member.file.id))),
    ("namesake_of_named", |opinion, member| {
        flag(opinion.vote(member) == 0.0 && opinion.accused.iter().any(|other| other.name() == member.name()))
    }),
    ("in_explanation", |opinion, member| opinion.spoken_of.weight_of_token(member.name())),
    ("class_in_explanation", |opinion, member| opinion.spoken_of.weight_of_token(member.owner().name())),
    ("code_like_explanation", |opinion, member| opinion.likeness.get(&member.id).map_or(0.0, |likeness| likeness.0)),
    ("name_like_explanation", |opinion, member| opinion.likeness.get(&member.id).map_or(0.0, |likeness| likeness.1)),
];

/// One run's view, ready for look-ups.
pub struct Opinion<'a> {
    ballot: &'a Ballot<'a>,
    accused: Vec<Member<'a>>,
    read: FxHashSet<MemberId>,
    callees: FxHashSet<MemberId>,
    spoken_of: Bag,
    /// How well each leading suspect's code, and its name, match the explanation.
    likeness: FxHashMap<MemberId, (f32, f32)>,
    /// How far the other runs named the same methods, from 0 to 1. One half for a lone run.
    agreement: f32,
    /// The share of its names that are candidates: a model that invents names is guessing.
    precision: f32,
}

impl<'a> Opinion<'a> {
    pub fn all(session: &'a Session, evidence: &Evidence, ballots: &'a Ballots) -> Result<Vec<Self>> {
        let snapshot = &*session.snapshot;
        let candidates = || evidence.candidates().iter().map(|&id| snapshot.member(id));
        let mut graph = Graph::among(candidates());
        let mut leaders = ballots.accused();
        leaders.extend(
            evidence.candidates().iter().take(MOST_COMPARED).filter(|id| !leaders.contains(id)).collect::<Vec<_>>(),
        );
        let profiles = leaders.iter().map(|&id| Profile::of(snapshot.member(id))).collect::<Result<Vec<_>>>()?;
        let code = Corpus::of(profiles.iter().map(|profile| &profile.tokens));
        let names = Corpus::of(profiles.iter().map(|profile| &profile.name));
        let opinion = |ballot: &'a Ballot| {
            let accused: Vec<_> = ballot.accused.iter().map(|&id| snapshot.member(id)).collect();
            let mut callees = FxHashSet::default();
            for &member in &accused {
                callees.extend(graph.edges(member)?.iter().map(|edge| edge.target.id));
            }
            let shown = |member: &Member| {
                ballot
                    .run
                    .read
                    .iter()
                    .any(|signature| signature.contains(member.name()) && *signature == member.signature())
            };
            let quoted = ballot.run.explanation.split('`').skip(1).step_by(2).map(|code| (code, 1.0));
            let of_code = relative(code.scores(&Bag::of_tokens(quoted)));
            let of_names = relative(names.scores(&Bag::of_distinct(&ballot.run.explanation)));
            let plausible = ballot.accused.iter().filter(|&&id| evidence.suspicion(id) > 0.0).count();
            Ok(Self {
                read: candidates().chain(accused.iter().copied()).filter(shown).map(|member| member.id).collect(),
                spoken_of: Bag::of_tokens([(ballot.run.explanation.as_str(), 1.0)]),
                likeness: leaders.iter().copied().zip(of_code.into_iter().zip(of_names)).collect(),
                agreement: agreement(ballot, ballots),
                precision: plausible as f32 / ballot.names.len().max(1) as f32,
                ballot,
                accused,
                callees,
            })
        };
        ballots.answered().map(opinion).collect()
    }

    fn vote(&self, member: Member) -> f32 {
        self.ballot.vote(member.id) as f32
    }
}

fn agreement(ballot: &Ballot, ballots: &Ballots) -> f32 {
    let overlap = |other: &Ballot| ballot.accused.iter().map(|&id| ballot.vote(id).min(other.vote(id))).sum::<f64>();
    let overlaps: Vec<_> = ballots.answered().filter(|other| !std::ptr::eq(*other, ballot)).map(overlap).collect();
    if overlaps.is_empty() { 0.5 } else { (overlaps.iter().sum::<f64>() / overlaps.len() as f64) as f32 }
}

fn flag(holds: bool) -> f32 {
    u8::from(holds).into()
}
