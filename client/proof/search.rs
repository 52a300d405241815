//! Looks among one pool's hunks for the smallest set whose undoing makes the test pass. What it finds is only likely.

use anyhow::Result;

use super::case::Oracle;
use super::edit::Edit;
use super::experiment::{Experiment, Fidelity};
use super::finding::Note;
use super::minimal::{Question, minimal};
use super::pool::{Grain, Pool, union, without};
use super::repair::Repair;
use super::run::{Run, Trouble};
use super::study::{Study, tests_of};
use super::subject::{Seen, Subject, Why};

const MOST_REPAIRS: u32 = 16;
/// A guess that needs more is no small cause.
pub const MOST_REPAIRS_OF_A_GUESS: u32 = 5;
/// Each of these costs a build.
const MOST_SLOW_REPAIRS: u32 = 2;
/// A hunk is needed if the test fails so many more times without it, since one failure may be chance.
const REPEATS_WITHOUT_A_HUNK: u32 = 6;

pub struct Search<'s, 'a, O> {
    pub study: &'s mut Study<'a, O>,
    pub fidelity: Fidelity,
    /// Nearby tests that must go on passing.
    pub guards: Vec<Subject>,
    pub most_repairs: u32,
}

impl<'s, 'a, O: Oracle> Search<'s, 'a, O> {
    pub fn new(study: &'s mut Study<'a, O>, fidelity: Fidelity, guards: Vec<Subject>) -> Self {
        Self { study, fidelity, guards, most_repairs: MOST_REPAIRS }
    }

    /// Whether undoing this costs no more than undoing source does.
    pub fn is_cheap(&self, edit: &Edit) -> bool {
        self.fidelity == Fidelity::Build || !self.needs_build(std::slice::from_ref(edit))
    }

    fn needs_build(&self, edits: &[Edit]) -> bool {
        self.fidelity == Fidelity::Build || self.study.oracle.lowest_fidelity(edits) != Fidelity::Warm
    }

    /// How the subject fares with these edits, or else a guard that does not pass. A state is tried once only.
    pub async fn seen(&mut self, edits: Vec<Edit>) -> Result<Seen> {
        if edits.is_empty() {
            return Ok(Seen::SameFailure);
        }
        let (alone, guarded) = (self.experiment(&edits, &[]), self.experiment(&edits, &self.guards));
        // What does not pass the subject will not with more guards either, so a second search is spared that.
        let in_vain = self.study.tried.get(&alone).filter(|seen| **seen != Seen::Passed);
        if let Some(seen) = in_vain.or(self.study.tried.get(&guarded)) {
            return Ok(seen.clone());
        }
        let run = self.study.run(&guarded).await?;
        let seen = self.judge(&run);
        self.study.tried.extend([(alone, self.study.subject.judge(&run)), (guarded, seen.clone())]);
        Ok(seen)
    }

    fn experiment(&self, edits: &[Edit], guards: &[Subject]) -> Experiment {
        Experiment::new(edits, &tests_of([&self.study.subject].into_iter().chain(guards)), self.fidelity)
    }

    fn judge(&self, run: &Run) -> Seen {
        let mut all = [&self.study.subject].into_iter().chain(&self.guards).map(|it| it.judge(run));
        all.find(|seen| *seen != Seen::Passed).unwrap_or(Seen::Passed)
    }

    /// Undoes the set, and whichever of the groups it takes to compile. Gives the set that was tried last.
    pub async fn repaired(
        &mut self,
        pool: &Pool,
        mut set: Vec<usize>,
        groups: &[Vec<usize>],
    ) -> Result<(Seen, Vec<usize>)> {
        let (mut repair, allowed, mut rounds) = (Repair::new(pool), groups.concat(), 0);
        loop {
            let edits = pool.edits(&set);
            let most_rounds = if self.needs_build(&edits) { MOST_SLOW_REPAIRS } else { self.most_repairs };
            let seen = self.seen(edits).await?;
            let more = match &seen {
                Seen::NotRun(Why::Trouble(Trouble::DoesNotCompile(errors))) if rounds < most_rounds => {
                    repair.companions(errors, &set, &allowed)
                }
                _ => Vec::new(),
            };
            if more.is_empty() {
                return Ok((seen, set));
            }
            let added = groups.iter().filter(|group| group.iter().any(|at| more.binary_search(at).is_ok()));
            set = union(&set, &Vec::from_iter(added.flatten().copied()));
            rounds += 1;
        }
    }

    /// Cuts a set that passes down to the members that it needs, and only then to their hunks.
    pub async fn narrow(&mut self, pool: &Pool, passing: Vec<usize>) -> Result<Vec<usize>> {
        if passing.len() > 1 {
            self.study.oracle.announce(&format!("It passes with {} hunks undone; narrowing them down", passing.len()));
        }
        let members = self.cut_down(pool, &passing, Grain::Member).await?;
        let hunks = self.cut_down(pool, &members, Grain::Hunk).await?;
        let hunks = self.without_spare_clusters(pool, hunks).await?;
        let mut hunks = self.without_lucky_failures(pool, hunks).await?;
        // If the rest of a member makes the test pass too, one of the two may do so only by leaving it half undone.
        for member in pool.groups(&members, Grain::Member) {
            let chosen = without(&member, &without(&member, &hunks));
            let rest = union(&without(&hunks, &member), &without(&member, &chosen));
            if !chosen.is_empty() && chosen != member && self.seen(pool.edits(&rest)).await? == Seen::Passed {
                let both = union(&hunks, &self.cut_down(pool, &rest, Grain::Hunk).await?);
                hunks = if self.seen(pool.edits(&both)).await? == Seen::Passed { both } else { members.clone() };
                self.study.finding.note(Note::EitherPartPasses);
            }
        }
        Ok(hunks)
    }

    async fn cut_down(&mut self, pool: &Pool, passing: &[usize], grain: Grain) -> Result<Vec<usize>> {
        let mut groups = pool.groups(passing, grain);
        // Those that take a build are in the set only because the others were not enough.
        groups.sort_by_cached_key(|group| {
            (pool.candidates[group[0]].is_test, group.iter().all(|&at| self.is_cheap(&pool.candidates[at].edit)))
        });
        let mut undoing = Undoing { search: self, pool, groups: &groups, repairs: Vec::new() };
        let needed = minimal(groups.len(), &mut undoing).await?;
        Ok(undoing.hunks(&needed))
    }

    /// Hunks that need each other to compile can only be left out together.
    async fn without_spare_clusters(&mut self, pool: &Pool, mut set: Vec<usize>) -> Result<Vec<usize>> {
        let mut open = pool.groups(&set, Grain::Hunk);
        while set.len() > 2
            && let Some(group) = open.pop()
        {
            if matches!(self.seen(pool.edits(&without(&set, &group))).await?, Seen::NotRun(_)) {
                let (_, cluster) = self.repaired(pool, group, &pool.groups(&set, Grain::Hunk)).await?;
                let fewer = without(&set, &cluster);
                if self.seen(pool.edits(&fewer)).await? == Seen::Passed {
                    (open, set) = (pool.groups(&fewer, Grain::Hunk), fewer);
                }
            }
        }
        Ok(set)
    }

    async fn without_lucky_failures(&mut self, pool: &Pool, mut set: Vec<usize>) -> Result<Vec<usize>> {
        for group in pool.groups(&set, Grain::Hunk).into_iter().rev() {
            let fewer = without(&set, &group);
            let edits = pool.edits(&fewer);
            if fewer.is_empty()
                || self.study.subject.is_steady()
                || matches!(self.seen(edits.clone()).await?, Seen::NotRun(_))
            {
                continue;
            }
            for _ in 0..REPEATS_WITHOUT_A_HUNK {
                // Luck may hang on both the JVM and the code, as a `Set.of`'s order does, so a warm one will not do.
                let fidelity = self.study.paired_fidelity(&edits);
                let run = self.study.run(&Experiment { fidelity, ..self.experiment(&edits, &self.guards) }).await?;
                if self.judge(&run) == Seen::Passed {
                    self.study.tried.clear();
                    let smaller = self.cut_down(pool, &fewer, Grain::Hunk).await?;
                    set = Box::pin(self.without_lucky_failures(pool, smaller)).await?;
                    return Ok(set);
                }
            }
        }
        Ok(set)
    }
}

/// The warm JVM, if the test fails there as it does in the build, and again on its second run.
pub async fn quickest_fidelity<O: Oracle>(study: &mut Study<'_, O>) -> Result<Fidelity> {
    if study.faithful == Fidelity::Build || study.oracle.lowest_fidelity(&[]) != Fidelity::Warm {
        return Ok(Fidelity::Build);
    }
    if study.fails_when_warm.is_none() {
        // Each of these ends its JVM, so nothing would stay warm.
        let mut is_faithful =
            !study.subject.ends_its_jvm() && study.conditions.iter().all(|it| it.kind.suits_a_warm_jvm());
        for _ in 0..if study.subject.is_steady() { 1 } else { 2 } {
            is_faithful = is_faithful && study.control(Fidelity::Warm).await?.0 == Seen::SameFailure;
        }
        study.fails_when_warm = Some(is_faithful);
    }
    if study.fails_when_warm == Some(false) && study.subject.step.is_some() {
        study.faithful = Fidelity::Build;
    }
    Ok(if study.fails_when_warm == Some(true) { Fidelity::Warm } else { study.faithful })
}

/// Does the test pass with these groups of hunks undone?
struct Undoing<'u, 's, 'a, O> {
    search: &'u mut Search<'s, 'a, O>,
    pool: &'u Pool,
    groups: &'u [Vec<usize>],
    /// The sets that were asked for, each with what it took to compile. A larger set starts from that.
    repairs: Vec<(Vec<usize>, Vec<usize>)>,
}

impl<O> Undoing<'_, '_, '_, O> {
    fn hunks(&self, set: &[usize]) -> Vec<usize> {
        let mut hunks: Vec<_> = set.iter().flat_map(|&at| &self.groups[at]).copied().collect();
        hunks.sort_unstable();
        hunks
    }
}

impl<O: Oracle> Question for Undoing<'_, '_, '_, O> {
    async fn holds(&mut self, set: &[usize]) -> Result<bool> {
        Ok(self.search.seen(self.pool.edits(&self.hunks(set))).await? == Seen::Passed)
    }

    async fn holds_with_more(&mut self, set: Vec<usize>) -> Result<(bool, Vec<usize>)> {
        let known = self.repairs.iter().filter(|(asked, _)| asked.iter().all(|at| set.binary_search(at).is_ok()));
        let start = known.fold(self.hunks(&set), |all, (_, hunks)| union(&all, hunks));
        let (seen, hunks) = self.search.repaired(self.pool, start, self.groups).await?;
        self.repairs.push((set, hunks.clone()));
        let is_undone = |at: &usize| hunks.binary_search(&self.groups[*at][0]).is_ok();
        Ok((seen == Seen::Passed, (0..self.groups.len()).filter(is_undone).collect()))
    }
}
