//! The signals that model runs give a suspect. Each is averaged over the runs that answered.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::accusations::Accusation;
use super::ballots::{Ballot, Ballots};
use crate::error::Result;
use crate::graph::Graph;
use crate::index::{Member, MemberId};
use crate::ranking::candidates::{Bag, Corpus, Profile};
use crate::ranking::leads::Place;
use crate::ranking::matrix::Matrix;
use crate::ranking::shares::Suspicion;
use crate::ranking::signals::relative;
use crate::session::Session;
use crate::words::identifiers;

/// Only so many of the evidence's best are compared with an explanation.
const MOST_COMPARED: usize = 100;
/// Reading more methods than this earns no more trust.
const FULL_READING: usize = 10;

/// The signal that stands for all those of the evidence.
const EVIDENCE: &str = "evidence";

type Measure = fn(&Opinion, &Conduct, &Place, Option<Member>) -> f32;

const SIGNALS: &[(&str, Measure)] = &[
    ("vote", |run, _, place, _| run.vote(place)),
    ("vote_with_care", |run, all, place, _| run.vote(place) * all.precision * all.care),
    ("vote_with_diligence", |run, all, place, _| run.vote(place) * all.precision.powi(2) * all.diligence),
    ("callee_of_named", |run, _, place, member| {
        f32::from(member.is_some_and(|it| run.callees.contains(&it.id)) && run.vote(place) == 0.0)
    }),
    ("namesake_of_named", |run, _, place, member| {
        let is_namesake = member.is_some_and(|it| run.accused.iter().any(|other| other.name() == it.name()));
        f32::from(is_namesake && run.vote(place) == 0.0)
    }),
    ("class_in_explanation", |run, _, _, member| {
        f32::from(member.is_some_and(|it| run.spoken_of.contains(it.home_name())))
    }),
    ("code_like_explanation", |run, _, _, member| {
        member.and_then(|it| run.likeness.get(&it.id)).copied().unwrap_or(0.0)
    }),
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
    counted: Vec<&'a Accusation>,
    accused: Vec<Member<'a>>,
    callees: FxHashSet<MemberId>,
    spoken_of: FxHashSet<&'a str>,
    /// How well each leading suspect's code matches the code that the explanation quotes.
    likeness: FxHashMap<MemberId, f32>,
}

pub fn signal_names() -> impl Iterator<Item = &'static str> {
    SIGNALS.iter().map(|&(name, _)| name).chain([EVIDENCE])
}

/// A row for each suspect, which comes with its share of the evidence. `evidence` is the ranked methods' own.
pub fn measure(session: &Session, evidence: &Suspicion, ballots: &Ballots, rows: &[(&Place, f64)]) -> Result<Matrix> {
    let opinions = opinions(session, evidence, ballots)?;
    let conduct = Conduct::of(&opinions, evidence);
    let of_runs = SIGNALS.iter().map(|&(name, measure)| {
        let values = rows.iter().map(|(place, _)| {
            let member = place.member().map(|id| session.snapshot.member(id));
            mean(opinions.iter().map(|run| measure(run, &conduct, place, member)))
        });
        (name, Rc::new(values.collect()))
    });
    let shares = rows.iter().map(|(_, share)| share.max(f64::MIN_POSITIVE).ln() as f32).collect();
    let suspects = rows.iter().map(|(place, _)| place.member()).collect();
    Ok(Matrix { suspects, columns: of_runs.chain([(EVIDENCE, Rc::new(shares))]).collect() })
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
            spoken_of: identifiers(explanation).collect(),
            likeness: leaders.iter().copied().zip(relative(code.scores(&quoted))).collect(),
            counted: ballot.counted(session).collect(),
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
            read.count() as f32 / run.accused.len().max(1) as f32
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
    /// Its share among all that the run accuses and that exists.
    fn vote(&self, place: &Place) -> f32 {
        f32::from(self.counted.iter().any(|it| it.means(place))) / self.counted.len().max(1) as f32
    }
}

fn mean(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0f32), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}
