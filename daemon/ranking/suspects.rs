//! One list of causes of every kind: the ranked methods, the leads, and whatever experiments have proven.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::job::Job;
use super::leads::{Lead, Part, Place};
use super::rules::{self, odds};
use super::votes::Accusation;
use crate::error::Result;
use crate::graph::Graph;
use crate::index::{Member, MemberId};

const NEW_CODE: &str = "it is new code that the proven change calls, so the mistake may be in here";

pub struct Suspect<'a> {
    pub place: Place,
    /// The chance that it is the cause.
    pub score: f64,
    lead: Option<&'a Lead>,
    is_ranked: bool,
    /// What an experiment says of it.
    finding: Option<&'static str>,
    /// The odds that the evidence gave it, in the two parts that the fit tells apart.
    of_edits: f64,
    besides: f64,
}

/// What experiments showed of a group of failures.
pub enum Proven {
    /// With these lines of these files put back, the test passes.
    Undoing(Vec<(String, RangeInclusive<u32>)>),
    /// These lines depend on what makes it fail, or this test, as `Class#method`, does.
    Depending(Vec<(String, RangeInclusive<u32>)>, Option<String>),
}

/// What experiments say of the change as a whole.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The tests fail without it too, or pass with it.
    Cleared,
    /// They fail by chance or by order, which the change may or may not have brought about.
    Doubtful,
    Suspected,
}

/// Best first, each with its share. A change that is cleared lends no odds.
pub fn by_evidence(job: &Job, change: Standing) -> Result<Vec<Suspect<'_>>> {
    // Leads come first, so that another call beside this one makes the assessment meanwhile.
    let (leads, evidence) = (job.leads()?, &job.assessment()?.suspicion);
    let mut shares: FxHashMap<_, _> = evidence.iter().collect();
    let (mut suspects, mut of_leads) = (Vec::new(), 0.0);
    for lead in leads {
        let share = lead.place.member().and_then(|id| shares.remove(&id));
        let is_weighed = !lead.signals.is_empty();
        let of_edits = if is_weighed && change != Standing::Cleared { lead.odds } else { 0.0 };
        let besides = share.unwrap_or(0.0) + if is_weighed { 0.0 } else { lead.odds };
        of_leads += if is_weighed { of_edits } else { lead.odds };
        let suspect = Suspect::new(lead.place.clone(), of_edits + besides);
        suspects.push(Suspect { lead: Some(lead), is_ranked: share.is_some(), of_edits, besides, ..suspect });
    }
    let others = evidence.iter().filter(|(id, _)| shares.contains_key(id));
    suspects.extend(others.map(|(id, share)| Suspect::ranked(job.snapshot.member(id), share)));
    // Where the methods' shares sum to less than 1, the rest is for none of them.
    let of_methods = evidence.iter().map(|(_, share)| share).sum::<f64>();
    let unlisted = if of_leads > 0.0 { odds::NONE_OF_THESE * of_leads } else { 1.0 - of_methods };
    let whole = suspects.iter().map(|it| it.score).sum::<f64>() + unlisted;
    suspects.iter_mut().for_each(|suspect| suspect.score /= whole.max(f64::MIN_POSITIVE));
    sort(&mut suspects);
    Ok(suspects)
}

/// What experiments say of the change, and then what they have proven. `proofs` has the largest group's first.
pub fn apply_proofs<'a>(
    job: &'a Job,
    suspects: &mut Vec<Suspect<'a>>,
    proofs: &[Proven],
    change: Standing,
) -> Result<()> {
    match change {
        Standing::Cleared => suspects.retain(|suspect| suspect.parts().is_empty()),
        Standing::Doubtful => suspects.iter_mut().for_each(|suspect| suspect.score *= rules::LEFT_BY_A_FLAKE),
        Standing::Suspected => {}
    }
    put_proven_first(job, suspects, proofs)
}

/// The first suspect that a run means, which is added if there is none.
pub fn entry<'s, 'a>(suspects: &'s mut Vec<Suspect<'a>>, accused: &Accusation) -> &'s mut Suspect<'a> {
    let known = suspects.iter().position(|it| accused.means(&it.place));
    let at = known.unwrap_or_else(|| place_among(suspects, accused.place.clone()));
    &mut suspects[at]
}

pub fn sort(suspects: &mut [Suspect]) {
    suspects.sort_by(|a, b| b.score.total_cmp(&a.score));
}

impl Suspect<'_> {
    fn new(place: Place, score: f64) -> Self {
        Self { place, score, lead: None, is_ranked: false, finding: None, of_edits: 0.0, besides: score }
    }

    pub(super) fn ranked(member: Member, score: f64) -> Self {
        Self { is_ranked: true, ..Self::new(Place::of_member(member), score) }
    }

    /// Whether most of its odds come from its edits.
    pub(super) fn is_owed_to_change(&self) -> bool {
        self.of_edits > self.besides
    }

    /// Those of its edits, and the two parts of its odds.
    pub fn signals(&self) -> BTreeMap<&'static str, f64> {
        let mut signals = BTreeMap::from([("odds.of_edits", self.of_edits), ("odds.besides", self.besides)]);
        for &(signal, value) in self.lead.iter().flat_map(|lead| &lead.signals) {
            *signals.entry(signal).or_default() += value;
        }
        signals
    }

    pub fn member<'s>(&self, job: &'s Job) -> Option<Member<'s>> {
        self.place.member().map(|id| job.snapshot.member(id))
    }

    pub fn main_member<'s>(&self, job: &'s Job) -> Option<Member<'s>> {
        self.member(job).filter(|member| !member.file.is_test())
    }

    pub fn is_called_by_proven(&self) -> bool {
        self.finding == Some(NEW_CODE)
    }

    pub fn is_proven(&self) -> bool {
        self.finding.is_some()
    }

    /// What changed in it, likeliest first.
    pub fn parts(&self) -> &[Part] {
        // A method that is suspected on other grounds owes nothing to the commit that reworded its comment.
        self.lead.filter(|lead| !(lead.is_cosmetic && self.is_ranked)).map_or(&[], |lead| &lead.parts)
    }

    /// Strongest first. Never empty.
    pub(super) fn reasons(&self, job: &Job, of_runs: Vec<String>) -> Result<Vec<String>> {
        let mut reasons: Vec<_> = self.finding.map(String::from).into_iter().chain(of_runs).collect();
        let of_lead = self.lead.map_or(&[][..], |lead| &lead.reasons);
        let is_cosmetic = self.lead.is_some_and(|lead| lead.is_cosmetic);
        let member = self.member(job).filter(|_| self.is_ranked);
        if let Some(member) = member.filter(|_| is_cosmetic || of_lead.is_empty()) {
            reasons.extend(job.assessment()?.reasons(job, member));
        }
        reasons.extend(of_lead.iter().take(if is_cosmetic { 1 } else { of_lead.len() }).cloned());
        if reasons.is_empty() {
            reasons.push(match member {
                _ if !self.parts().is_empty() => "it changed, though nothing ties it to the failure".into(),
                Some(member) if job.is_covered(member.id) => "a test ran it".into(),
                _ => "little points at it, but nothing rules it out".into(),
            });
        }
        Ok(reasons)
    }

    fn changes(&self, path: &str, lines: &RangeInclusive<u32>) -> bool {
        let meets = |part: &Part| {
            part.lines.start <= lines.end().saturating_add(part.lines.is_empty().into())
                && *lines.start() < part.lines.end.max(2)
        };
        *self.place.path == *path && self.parts().iter().any(meets)
    }
}

/// The proven causes share nearly all the suspicion. New code that one of them calls comes next.
fn put_proven_first<'a>(job: &'a Job, suspects: &mut Vec<Suspect<'a>>, proofs: &[Proven]) -> Result<()> {
    let mut proven = Vec::new();
    for proof in proofs {
        let (places, finding): (Vec<_>, _) = match proof {
            Proven::Undoing(undo) => {
                // An older cause is no hunk of the change, and nor are line ends.
                let places = undo.iter().map(|(path, lines)| {
                    let of_hunk = suspects.iter().position(|it| it.changes(path, lines));
                    of_hunk.unwrap_or_else(|| place_among(suspects, Place::at(&job.snapshot, path, lines)))
                });
                let finding = match undo.len() > 1 {
                    true => "proven: the test passes with this and the other hunks undone",
                    false => "proven: the test passes with this change undone",
                };
                (places.collect(), finding)
            }
            Proven::Depending(lines, polluter) => {
                let (polluter, mut places) = (polluter.as_ref().and_then(|test| place_of_test(job, test)), Vec::new());
                // Members may share a line.
                let own = lines.iter().map(|(path, lines)| Place::at(&job.snapshot, path, lines));
                places.extend(own.filter(|place| polluter.as_ref().is_none_or(|test| !test.overlaps(place))));
                let finding = match places.is_empty() {
                    true => "proven: the failing test passes alone, and fails after this one",
                    false => "it holds the line of the condition under which the test fails",
                };
                places.extend(polluter.filter(|_| places.is_empty()));
                (places.into_iter().map(|place| place_among(suspects, place)).collect(), finding)
            }
        };
        for at in places {
            if suspects[at].finding.replace(finding).is_none() {
                proven.push(at);
            }
        }
    }
    if proven.is_empty() {
        return Ok(());
    }
    let mut called = Vec::new();
    for &at in &proven {
        called.extend(new_code_called(job, suspects, at)?.into_iter().filter(|at| !proven.contains(at)));
    }
    called.sort_unstable();
    called.dedup();
    let of_called: f64 = called.iter().map(|&at| suspects[at].score).sum();
    let (for_called, each) = rules::proven_shares(proven.len(), !called.is_empty());
    for (at, suspect) in suspects.iter_mut().enumerate() {
        suspect.score = match proven.iter().position(|&other| other == at) {
            // A hair apart, to keep the proofs' order.
            Some(place) => each - place as f64 * 1e-9,
            None if called.binary_search(&at).is_ok() => {
                suspect.finding = Some(NEW_CODE);
                for_called * suspect.score / of_called.max(f64::MIN_POSITIVE)
            }
            None => suspect.score * rules::LEFT_BY_A_PROOF.min(each),
        };
    }
    sort(suspects);
    Ok(())
}

fn place_of_test(job: &Job, test: &str) -> Option<Place> {
    let (class, method) = test.split_once('#')?;
    let class = job.snapshot.type_qualified(&class.replace('$', "."), "")?;
    class.lineage().flat_map(|it| it.members()).find(|member| member.name() == method).map(Place::of_member)
}

/// It is added if it is not there.
fn place_among(suspects: &mut Vec<Suspect>, place: Place) -> usize {
    suspects.iter().position(|it| it.place == place).unwrap_or_else(|| {
        suspects.push(Suspect::new(place, 0.0));
        suspects.len() - 1
    })
}

/// Places among the suspects.
fn new_code_called(job: &Job, suspects: &[Suspect], caller: usize) -> Result<Vec<usize>> {
    let Some(member) = suspects[caller].member(job) else { return Ok(Vec::new()) };
    let as_new = |(at, it): (usize, &Suspect)| {
        Some((it.member(job).filter(|_| it.lead.is_some_and(|lead| lead.is_new))?.id, at))
    };
    let mut new: FxHashMap<MemberId, usize> = suspects.iter().enumerate().filter_map(as_new).collect();
    let (mut graph, mut found) = (Graph::default(), Vec::new());
    let on_changed_line = |line: u32| suspects[caller].parts().first().is_some_and(|part| part.lines.contains(&line));
    let edges = graph.edges(member)?;
    let mut next =
        Vec::from_iter(edges.iter().filter(|it| it.is_call() && on_changed_line(it.line)).map(|it| it.target));
    while let Some(callee) = next.pop() {
        if let Some(at) = new.remove(&callee.id) {
            found.push(at);
            next.extend(graph.edges(callee)?.iter().map(|edge| edge.target));
        }
    }
    Ok(found)
}
