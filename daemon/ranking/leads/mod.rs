//! Suspects of every kind that the change or the failures' messages point at, each with its odds and its reasons.
//!
//! The change is cut into `edits`, one for each place that a hunk touches. Each failure has `symptoms` and a `trail`
//! through the code, and the `ties` between those and an edit multiply its odds. `pointers` need no change.

mod edits;
mod file_edits;
mod place;
mod pointers;
mod settings;
mod source_edits;
mod steps;
mod symptoms;
mod terms;
mod ties;
mod trail;
mod vocabulary;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use file_edits::FileText;
pub use place::{Part, Place, Subject};

use super::candidates::{Selection, gathered};
use super::rules::odds;
use super::scorer::Scorer;
use super::shares::Suspicion;
use crate::error::Result;
use crate::frameworks::spring;
use crate::graph::Graph;
use crate::languages;
use crate::project::{self, Modules};
use crate::session::{Failure, Session};
use edits::{Edit, Nature};
use symptoms::Symptoms;
use ties::{Comparison, Ties};
use trail::Trail;

/// Each costs a search along calls and a pass over the edits.
const MOST_FAILURES: usize = 8;
const MOST_REASONS: usize = 4;
const METHOD: &str = "method";

pub struct Lead {
    pub place: Place,
    /// Against all the ranked methods together, which have 1.
    pub odds: f64,
    /// Strongest first.
    pub reasons: Vec<String>,
    /// What changed in it, likeliest first.
    pub parts: Vec<Part>,
    /// Whether the change brought all of it.
    pub is_new: bool,
    /// Whether only its comments or layout changed.
    pub is_cosmetic: bool,
    /// These two are of all its edits.
    size: usize,
    turns: usize,
    /// What the weights read of its likeliest edit; values of one name add up. Empty if they had no part in its odds.
    pub signals: Vec<(&'static str, f64)>,
}

/// `suspicion` gives the evidence's view of the methods. It is asked late, since another thread may be working it out.
pub fn gather<'a>(
    session: &'a Session,
    scorer: &Scorer,
    mut graph: Graph<'a>,
    suspicion: impl FnOnce() -> Result<&'a Suspicion>,
) -> Result<Vec<Lead>> {
    let modules = Modules::of(&session.repo);
    let symptoms = telling(session).map(|failure| Symptoms::of(session, failure, &mut graph));
    let symptoms = symptoms.collect::<Result<Vec<_>>>()?;
    let homes: Vec<_> = symptoms.iter().map(|it| modules.holding(it.path)).collect();
    let mut needed = FxHashMap::default();
    homes.iter().for_each(|&home| _ = needed.entry(home).or_insert_with(|| modules.needed_by(home)));
    let nearby = needed.values().flatten().flatten().map(String::as_str).chain(homes.iter().copied());
    let resources = project::resources_of(&session.repo, std::collections::BTreeSet::from_iter(nearby).into_iter());

    let edits = edits_of(session, &symptoms, &modules)?;
    let mut trails = Vec::new();
    for symptoms in symptoms.iter().filter(|_| !edits.is_empty() || !session.settings.is_empty()) {
        trails.push(Trail::follow(session, symptoms, &mut graph, search_budget(trails.len()))?);
    }
    let suspicion = suspicion()?;
    let mut pointed = pointers::find(session, &symptoms, suspicion, &resources, &mut graph)?;
    let comparison = Comparison::new(session, &edits, &pointed);
    let mut ties = Vec::new();
    for ((symptoms, home), trail) in symptoms.iter().zip(homes).zip(&trails) {
        ties.push(comparison.ties(symptoms, trail, &resources, &modules, needed[home].as_ref())?);
    }
    let priors = edits::priors(session, &edits);
    let tied = edits.par_iter().enumerate().filter(|_| !symptoms.is_empty());
    let mut changed: Vec<_> =
        tied.map(|(at, edit)| lead(edit, priors[at], ties.iter().map(|ties| &ties[at]), scorer)).collect();
    let (of_steps, error_lines) = steps::leads(session, &edits, &priors);
    pointed.extend(error_lines);
    changed.extend(of_steps);
    let mut leads = by_place(changed);
    weigh_methods(session, &mut leads, suspicion, scorer);
    pointed.extend(trails.first().map_or(Ok(Vec::new()), |trail| settings::readers(session, trail, &leads))?);
    // Freeing a large change's edits takes long enough to notice.
    rayon::spawn(move || drop(edits));
    Ok(with_pointed(leads, pointed))
}

/// At least one for each hunk.
fn edits_of(session: &Session, symptoms: &[Symptoms], modules: &Modules) -> Result<Vec<Edit>> {
    let (mut edits, mut first) = (Vec::new(), 0);
    for hunks in session.change.hunks.chunk_by(|a, b| a.path == b.path) {
        let numbered: Vec<_> = (first..).zip(hunks).collect();
        first += hunks.len();
        match languages::of_file(&*hunks[0].path) {
            Some(language) => edits.extend(source_edits::of(session, language, &numbered)?),
            None => edits.extend(file_edits::of(session, &numbered, symptoms, modules)),
        }
    }
    Ok(edits)
}

/// The first failure's search goes furthest.
fn search_budget(earlier: usize) -> usize {
    1500 / (1 + earlier.min(2))
}

/// Those that only repeat that an earlier test's context failed say nothing.
fn telling(session: &Session) -> impl Iterator<Item = &Failure> {
    let mut studied = Selection::of(session).studied;
    studied.sort_by_key(|alike| std::cmp::Reverse(alike.len()));
    let tests = studied.into_iter().map(|alike| &session.failures[alike[0]]).filter(|failure| failure.step.is_none());
    let (echoes, own): (Vec<_>, Vec<_>) = tests.partition(|failure| spring::is_echo(&failure.outermost().message));
    let own = if own.is_empty() { echoes } else { own };
    let step = own.len().div_ceil(MOST_FAILURES).max(1);
    own.into_iter().step_by(step)
}

fn signals_of(ties: &Ties) -> impl Iterator<Item = (&'static str, f64)> {
    let part = |place| odds::part_of_tie(place, ties.iter().map(|(_, tie)| tie.factor));
    ties.iter().enumerate().map(move |(place, (signal, tie))| (*signal, part(place) * tie.factor.ln()))
}

/// `ties` has a list for each failure.
fn lead<'a>(edit: &Edit, prior: f64, ties: impl ExactSizeIterator<Item = &'a Ties> + Clone, scorer: &Scorer) -> Lead {
    let weighed = |(signal, value): (&str, f64)| f64::from(scorer.weight(signal)) * value;
    let strengths = Vec::from_iter(ties.clone().map(|ties| signals_of(ties).map(weighed).sum::<f64>().exp()));
    let best = ties.clone().zip(&strengths).max_by(|a, b| a.1.total_cmp(b.1));
    let mut best = Vec::from_iter(best.into_iter().flat_map(|(ties, _)| ties).map(|(_, tie)| tie));
    best.sort_by(|a, b| b.factor.ln().abs().total_cmp(&a.factor.ln().abs()));
    let reasons = edit.notes.iter().cloned().chain(best.into_iter().filter_map(|tie| tie.reason.clone()));
    let (strength, failures) = (odds::across_failures(strengths.into_iter()), ties.len() as f64);
    let (odds, signals) = match edit.nature {
        Nature::NewFailingTest => (odds::NEW_FAILING_TEST, Vec::new()),
        Nature::BesideNewTest => (odds::beside_new_test(strength), Vec::new()),
        _ => {
            let own = std::iter::once(("changed", 1.0)).chain(edit.is_in_method.then_some((METHOD, 1.0)));
            let means = ties.flat_map(signals_of).map(|(signal, value)| (signal, value / failures));
            (own.clone().map(weighed).sum::<f64>().exp() * prior * strength, own.chain(means).collect())
        }
    };
    let lead = Lead::new(edit.place.clone(), odds, reasons.collect(), vec![edit.part.clone()]);
    Lead {
        is_new: edit.is_new,
        is_cosmetic: edit.nature == Nature::Cosmetic,
        size: edit.size,
        turns: edit.turns,
        signals,
        ..lead
    }
}

impl Lead {
    fn new(place: Place, odds: f64, reasons: Vec<String>, parts: Vec<Part>) -> Self {
        Self { place, odds, reasons, parts, is_new: false, is_cosmetic: false, size: 0, turns: 0, signals: Vec::new() }
    }

    /// One that needs no change.
    fn pointed(place: Place, odds: f64, reason: String) -> Self {
        Self::new(place, odds, vec![reason], Vec::new())
    }
}

/// A changed method counts by what the evidence thinks of it, by how much of it changed, and by how much of its logic
/// did, against the other methods of its commit. So a commit of one line loses nothing to a rewrite.
fn weigh_methods(session: &Session, leads: &mut [Lead], suspicion: &Suspicion, scorer: &Scorer) {
    let methods = leads.iter_mut().filter(|lead| lead.signals.iter().any(|it| it.0 == METHOD));
    for commit in gathered(methods.collect(), |lead| session.change.hunks[lead.parts[0].hunk].commit) {
        let usual = commit.iter().map(|lead| lead.turns).sum::<usize>() as f64 / commit.len() as f64;
        for (id, lead) in commit.into_iter().filter_map(|lead| Some((lead.place.member()?, lead))) {
            for (signal, factor) in [
                ("method.share", odds::of_share(suspicion.of(id))),
                ("method.size", odds::of_size(lead.size)),
                ("method.logic", odds::of_turns(lead.turns, usual)),
                ("method.slip", odds::of_slip(lead.size)),
            ] {
                lead.odds *= factor.powf(scorer.weight(signal).into());
                lead.signals.push((signal, factor.ln()));
            }
        }
    }
}

/// One lead for each place. The likeliest edit of a place speaks for it.
fn by_place(mut changed: Vec<Lead>) -> Vec<Lead> {
    changed.sort_by(|a, b| b.odds.total_cmp(&a.odds));
    let merge = |mut first: Lead, lead: Lead| {
        first.odds += lead.odds * odds::FURTHER_EDIT;
        first.is_new |= lead.is_new;
        first.size += lead.size;
        first.turns += lead.turns;
        let is_known = |part: &Part| first.parts.iter().any(|own| own.hunk == part.hunk);
        first.parts.extend(Vec::from_iter(lead.parts.into_iter().filter(|part| !is_known(part))));
        first
    };
    gathered(changed, |lead| lead.place.clone()).into_iter().filter_map(|same| same.into_iter().reduce(merge)).collect()
}

/// Likeliest first. A pointer adds nothing where a likelier change lies, whose ties have counted it.
fn with_pointed(mut leads: Vec<Lead>, mut pointed: Vec<Lead>) -> Vec<Lead> {
    pointed.retain(|it| !leads.iter().any(|lead| lead.place.overlaps(&it.place) && lead.odds > it.odds));
    for lead in pointed {
        match leads.iter_mut().find(|it| it.place == lead.place) {
            Some(changed) => {
                changed.reasons.retain(|reason| !lead.reasons.contains(reason));
                changed.reasons.splice(..0, lead.reasons);
                changed.odds += lead.odds;
            }
            None => leads.push(lead),
        }
    }
    leads.iter_mut().for_each(|lead| lead.reasons.truncate(MOST_REASONS));
    leads.sort_by(|a, b| b.odds.total_cmp(&a.odds));
    leads
}
