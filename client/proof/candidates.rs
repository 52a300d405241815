//! Hunks in the order that they are worth trying.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use autofl::v1::{Cause, CauseKind};

use crate::history::{Before, Hunk};
use crate::test_runner::sources::source_set;

const MEMBERS: [CauseKind; 4] = [CauseKind::Method, CauseKind::Constructor, CauseKind::Initializer, CauseKind::Field];

pub struct Candidate {
    pub hunk: Hunk,
    /// Whether it belongs to the tests.
    pub is_test: bool,
    /// It lies inside a method that the test never ran.
    pub is_idle: bool,
    /// The lines, from 0, of the member that it lies in.
    member: Option<Range<u32>>,
    score: f64,
}

impl Candidate {
    pub fn shares_member_with(&self, other: &Self) -> bool {
        self.member.is_some() && self.member == other.member && self.hunk.path == other.hunk.path
    }
}

/// What is known of the hunks before any trial.
pub struct Evidence<'a> {
    suspects: HashMap<&'a str, Vec<&'a Cause>>,
    /// The change's own, by which the suspects number theirs.
    hunks: &'a [Hunk],
    ran: &'a BTreeMap<String, BTreeSet<u32>>,
}

impl<'a> Evidence<'a> {
    pub fn new(all: &'a [Cause], hunks: &'a [Hunk], ran: &'a BTreeMap<String, BTreeSet<u32>>) -> Self {
        let mut suspects = HashMap::<_, Vec<_>>::new();
        all.iter().for_each(|suspect| suspects.entry(suspect.path.as_str()).or_default().push(suspect));
        Self { suspects, hunks, ran }
    }

    /// The change's hunks that can be undone by themselves, best first.
    pub fn of_commits(&self) -> Vec<Candidate> {
        let score = |number: usize, hunk: &Hunk| {
            let shares = self.in_file(hunk).filter_map(|it| {
                Some(it.score / (1 + it.hunks.iter().position(|&own| own as usize == number)?) as f64)
            });
            shares.fold(0.0, f64::max)
        };
        let intact = self.hunks.iter().enumerate().filter(|(_, hunk)| hunk.overwritten.is_none());
        sorted(intact.map(|(number, hunk)| self.candidate(hunk.clone(), score(number, hunk))))
    }

    /// Hunks against some commit, best first. Each takes the commit of the likeliest hunk that it overlaps.
    pub fn of_net(&self, hunks: Vec<Hunk>, favoured_commit: Option<u32>) -> Vec<Candidate> {
        sorted(hunks.into_iter().map(|hunk| {
            let own = self.in_file(&hunk).flat_map(|it| {
                it.hunks
                    .iter()
                    .zip(1..)
                    .map(|(&number, place)| (it.score / f64::from(place), &self.hunks[number as usize]))
            });
            let overlapping = own.filter(|(_, other)| other.touches(&hunk) || !matches!(hunk.before, Before::Lines(_)));
            let lifted = overlapping.map(|(score, other)| {
                (
                    score + f64::from(u8::from(favoured_commit.is_some() && other.commit == favoured_commit)),
                    other.commit,
                )
            });
            let (score, commit) = lifted.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default();
            self.candidate(Hunk { commit, ..hunk }, score)
        }))
    }

    fn in_file(&self, hunk: &Hunk) -> impl Iterator<Item = &'a Cause> + use<'a, '_> {
        self.suspects.get(hunk.path.as_str()).into_iter().flatten().copied()
    }

    fn candidate(&self, hunk: Hunk, score: f64) -> Candidate {
        let is_test = self
            .in_file(&hunk)
            .next()
            .map_or_else(|| source_set(&hunk.path).is_some_and(|set| set != "main"), |it| it.test);
        let has_run = |method: &Cause| {
            self.ran
                .get(&hunk.path)
                .is_some_and(|lines| lines.range(method.start_line..=method.end_line).next().is_some())
        };
        // A method's annotations matter whether or not it runs.
        let is_idle_in = |method: &Cause| {
            let is_inside = method.start_line <= hunk.lines.start && hunk.lines.end < method.end_line;
            method.kind() == CauseKind::Method
                && is_inside
                && method.diff.lines().all(|it| it.starts_with("@@") || !it.contains('@'))
                && !has_run(method)
        };
        let is_idle = !self.ran.is_empty() && self.in_file(&hunk).any(is_idle_in);
        let members = self.in_file(&hunk).filter(|it| MEMBERS.contains(&it.kind()));
        let member = members
            .map(|it| it.start_line.saturating_sub(1)..it.end_line)
            .filter(|lines| lines.start < hunk.lines.end && hunk.lines.start < lines.end)
            .min_by_key(|lines| lines.start);
        Candidate { hunk, is_test, is_idle, member, score }
    }
}

fn sorted(candidates: impl Iterator<Item = Candidate>) -> Vec<Candidate> {
    let mut candidates: Vec<_> = candidates.filter(|it| it.hunk.before != Before::Opaque(None)).collect();
    candidates.sort_by(|a, b| a.is_idle.cmp(&b.is_idle).then(b.score.total_cmp(&a.score)));
    candidates
}
