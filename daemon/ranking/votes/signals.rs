//! The signals that model runs give a method. Each is averaged over the runs that answered.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::ballots::{Ballot, Ballots};
use crate::error::Result;
use crate::graph::Graph;
use crate::index::{Member, MemberId};
use crate::ranking::candidates::{Bag, Corpus, Profile};
use crate::ranking::matrix::Matrix;
use crate::ranking::rules::LEAST_SHARE_OF_NAMED;
use crate::ranking::shares::Suspicion;
use crate::ranking::signals::relative;
use crate::session::Session;

/// Only so many of the evidence's best are compared with an explanation.
const MOST_COMPARED: usize = 100;
/// Reading more methods than this earns no more trust.
const FULL_READING: usize = 10;

/// The signal that stands for all those of the evidence.
const EVIDENCE: &str = "evidence";

type Measure = fn(&Opinion, &Conduct, Member) -> f32;

const SIGNALS: &[(&str, Measure)] = &[
    ("vote", |run, _, member| run.vote(member)),
    ("vote_with_care", |run, all, member| run.vote(member) * all.precision * all.care),
    ("vote_with_diligence", |run, all, member| run.vote(member) * all.precision.powi(2) * all.diligence),
    ("callee_of_named", |run, _, member| flag(run.callees.contains(&member.id) && run.vote(member) == 0.0)),
    ("namesake_of_named", |run, _, member| {
        flag(run.vote(member) == 0.0 && run.accused.iter().any(|other| other.name() == member.name()))
    }),
    ("class_in_explanation", |run, _, member| flag(run.spoken_of.contains(member.home_name()))),
    ("code_like_explanation", |run, _, member| run.likeness.get(&member.id).copied().unwrap_or(0.0)),
];

/// How the runs went about their work, on average. It tells a strong model from a weak one without its name.
struct Conduct {
    /// The share of their names that are candidates: a model that invents names is guessing.
    precision: f32,
    /// The share of their votes that went to methods that they had read.
    care: f32,
    /// The logarithm of how many methods they read.
    diligence: f32,
}

/// One run's view, ready for look-ups.
struct Opinion<'a> {
    ballot: &'a Ballot<'a>,
    accused: Vec<Member<'a>>,
    callees: FxHashSet<MemberId>,
    spoken_of: FxHashSet<&'a str>,
    /// How well each leading suspect's code matches the code that the explanation quotes.
    likeness: FxHashMap<MemberId, f32>,
}

pub fn signal_names() -> impl Iterator<Item = &'static str> {
    SIGNALS.iter().map(|&(name, _)| name).chain([EVIDENCE])
}

/// A row for each of the evidence's suspects, and then for each other method that a run named.
pub fn measure(session: &Session, evidence: &Suspicion, ballots: &Ballots) -> Result<Matrix> {
    let (accused, opinions) = (ballots.accused(), opinions(session, evidence, ballots)?);
    let unforeseen = accused.iter().filter(|&&id| evidence.of(id) == 0.0);
    let suspects: Rc<[_]> = evidence.best_first.iter().chain(unforeseen).copied().collect();
    let column = |value: &dyn Fn(MemberId) -> f32| Rc::new(suspects.iter().map(|&id| value(id)).collect());
    let conduct = Conduct::of(&opinions, evidence);
    let of_runs = SIGNALS.iter().map(|&(name, measure)| {
        (name, column(&|id| mean(opinions.iter().map(|run| measure(run, &conduct, session.snapshot.member(id))))))
    });
    let floor = |id| if accused.contains(&id) { LEAST_SHARE_OF_NAMED } else { f64::MIN_POSITIVE };
    let columns = of_runs.chain([(EVIDENCE, column(&|id| evidence.of(id).max(floor(id)).ln() as f32))]).collect();
    Ok(Matrix { suspects, columns })
}

/// Of the runs that answered.
fn opinions<'a>(session: &'a Session, evidence: &Suspicion, ballots: &'a Ballots) -> Result<Vec<Opinion<'a>>> {
    let snapshot = &*session.snapshot;
    let mut graph = Graph::among(evidence.best_first.iter().map(|&id| snapshot.member(id)));
    let mut leaders: Vec<_> =
        evidence.best_first.iter().copied().take(MOST_COMPARED).chain(ballots.accused()).collect();
    leaders.sort_unstable();
    leaders.dedup();
    let profiles = leaders.iter().map(|&id| Profile::of(snapshot.member(id))).collect::<Result<Vec<_>>>()?;
    let code = Corpus::of(profiles.iter().map(|profile| &profile.code));

    let opinion = |ballot: &'a Ballot| {
        let accused: Vec<_> = ballot.accused.iter().map(|&id| snapshot.member(id)).collect();
        let mut callees = FxHashSet::default();
        for &member in &accused {
            callees.extend(graph.edges(member)?.iter().map(|edge| edge.target.id));
        }
        let explanation = &ballot.run.explanation;
        let quoted = Bag::of_weighted(explanation.split('`').skip(1).step_by(2).map(|code| (code, 1.0)));
        Ok(Opinion {
            spoken_of: explanation
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .filter(|word| !word.is_empty())
                .collect(),
            likeness: leaders.iter().copied().zip(relative(code.scores(&quoted))).collect(),
            ballot,
            accused,
            callees,
        })
    };
    ballots.answered().map(opinion).collect()
}

impl Conduct {
    fn of(runs: &[Opinion], evidence: &Suspicion) -> Self {
        let precision = |run: &Opinion| {
            let plausible = run.accused.iter().filter(|member| evidence.of(member.id) > 0.0);
            plausible.count() as f32 / run.ballot.names.len().max(1) as f32
        };
        let care = |run: &Opinion| {
            let read = run.accused.iter().filter(|member| run.ballot.run.read.contains(&member.signature()));
            read.map(|&member| run.vote(member)).sum()
        };
        let diligence = |run: &Opinion| {
            let read = run.ballot.run.read.iter().collect::<FxHashSet<_>>().len();
            (read.min(FULL_READING) as f32).ln_1p()
        };
        Self {
            precision: mean(runs.iter().map(precision)),
            care: mean(runs.iter().map(care)),
            diligence: mean(runs.iter().filter(|run| !run.accused.is_empty()).map(diligence)),
        }
    }
}

impl Opinion<'_> {
    fn vote(&self, member: Member) -> f32 {
        self.ballot.vote(member.id) as f32
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0f32), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}

fn flag(holds: bool) -> f32 {
    u8::from(holds).into()
}
