//! Which change? Looks for the smallest set of hunks whose undoing makes the test pass.

use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use autofl::folders::is_build_file;

use super::bisect::last_good;
use super::candidates::{Candidate, Evidence};
use super::lab::{Engine, Lab};
use super::outcome::Outcome;
use super::shrink::Pool;
use super::undo::Undo;
use crate::history::{Base, Change, Hunk};

/// So many of the likeliest members are tried before anything else, unless that takes longer than a build.
const LIKELIEST: usize = 8;
const LEAST_LIKELIEST: usize = 3;

pub enum Cause {
    Hunks(Vec<Hunk>),
    /// It fails at the base too. True if the test is today's, since the base has none.
    Base {
        is_test_new: bool,
    },
    Unknown,
}

pub struct Search<'s, 'a> {
    pub lab: &'s mut Lab<'a>,
    pub repo: &'s Path,
    pub change: &'s Change,
    pub base: &'s Base,
    pub evidence: &'s Evidence<'s>,
    /// Each failure that was seen with nothing changed.
    pub failures: &'s [Outcome],
}

macro_rules! return_if_found {
    ($found:expr) => {
        if let Some(hunks) = $found.await? {
            return Ok(Cause::Hunks(hunks));
        }
    };
}

impl Search<'_, '_> {
    /// The cheap and likely come first. The tests' own hunks wait until the code has had its chance.
    pub async fn run(&mut self) -> Result<Cause> {
        let pool = Pool(self.evidence.of_commits());
        let (main, tests) = (pool.places(|it| !it.is_test), pool.places(|it| it.is_test));
        self.lab.journal.step("Undoing the likeliest hunks");
        let net = Pool(self.evidence.of_net(Change::net(self.repo, &self.base.commit)?, None));
        return_if_found!(self.likeliest(&pool, &net));

        self.lab.journal.step(&format!("Undoing all since {}", self.base.name));
        let (of_code, set) = net.try_repaired(net.places(|it| !it.is_test && self.is_cheap(it)), self.lab).await?;
        if of_code == Outcome::Passed {
            return self.shrunk(&net, set).await.map(Cause::Hunks);
        }
        // The ranking has looked at the values, so it knows a wrong expectation when it sees one.
        if tests.first().is_some_and(|&at| at < LEAST_LIKELIEST) {
            return_if_found!(self.each(&pool, &tests[..1], true));
        }
        let has_more = net.0.iter().any(|it| !it.is_test && !self.is_cheap(it));
        let (of_code, set) = match has_more && of_code != Outcome::Absent {
            true => net.try_repaired(net.places(|it| !it.is_test), self.lab).await?,
            false => (of_code, set),
        };
        if of_code == Outcome::Passed {
            return self.shrunk(&net, set).await.map(Cause::Hunks);
        }

        if self.base.is_ancestor && self.change.commits.len() > 1 {
            self.lab.journal.step("Bisecting the commits");
            return_if_found!(self.since_last_good());
        }
        let all = net.places(|_| true);
        let at_base =
            if all.len() == set.len() { of_code.clone() } else { self.lab.outcome(&net.undo(&all, self.lab)).await? };
        match &at_base {
            Outcome::Passed => return self.shrunk(&net, all).await.map(Cause::Hunks),
            _ if self.is_as_today(&at_base) || net.0.is_empty() => return Ok(Cause::Base { is_test_new: false }),
            Outcome::Absent if self.is_as_today(&of_code) || set.is_empty() => {
                return Ok(Cause::Base { is_test_new: true });
            }
            Outcome::Absent => {
                self.lab.journal.note("The test is new since the base, and does not run on the base's code.")
            }
            Outcome::Failed(thrown) => self.lab.journal.note(format!("At the base it fails in another way: {thrown}")),
            Outcome::Broken(_) => self.lab.journal.note("The base does not build."),
        }

        self.lab.journal.step("Undoing each other hunk");
        let (ran, idle): (Vec<_>, Vec<_>) = main.iter().partition(|&&at| !pool.0[at].is_idle);
        let (slow, quick): (Vec<_>, Vec<_>) =
            ran.iter().partition(|&&at| self.lab.is_slow(&pool.undo(&[at], self.lab)));
        return_if_found!(self.each(&pool, &quick, false));
        if let Some(set) = pool.first_passing(&quick, self.lab).await? {
            return self.shrunk(&pool, set).await.map(Cause::Hunks);
        }
        for (list, repairs) in [(&slow, false), (&quick, true), (&idle, false), (&tests, true)] {
            return_if_found!(self.each(&pool, list, repairs));
        }
        Ok(Cause::Unknown)
    }

    /// The likeliest hunk of each member. One that takes the real build waits for the quick ones, unless it leads.
    async fn likeliest(&mut self, pool: &Pool, net: &Pool) -> Result<Option<Vec<Hunk>>> {
        let (start, mut list) = (Instant::now(), Vec::<usize>::new());
        for at in pool.places(|it| !it.is_test && !it.is_idle) {
            let is_new = list.len() < LIKELIEST && !list.iter().any(|&it| pool.0[it].shares_member_with(&pool.0[at]));
            list.extend(is_new.then_some(at));
        }
        list.sort_by_key(|&at| at > 0 && self.lab.is_slow(&pool.undo(&[at], self.lab)));
        for (tried, at) in list.into_iter().enumerate() {
            let test_leads = pool.0[0].is_test;
            if tried >= if test_leads { 1 } else { LEAST_LIKELIEST }
                && start.elapsed() > self.lab.build_time / if test_leads { 3 } else { 1 }
            {
                break;
            }
            // A rewritten member is many hunks, which seldom compile or work apart.
            let member = net.places(|it| it.shares_member_with(&pool.0[at]));
            if let Some(found) = self.each(pool, &[at], member.len() <= 1).await? {
                return Ok(Some(found));
            }
            if member.len() > 1
                && let (Outcome::Passed, set) = net.try_repaired(member, self.lab).await?
            {
                return self.shrunk(net, set).await.map(Some);
            }
        }
        Ok(None)
    }

    /// Whether undoing it costs no more than undoing source does.
    fn is_cheap(&self, candidate: &Candidate) -> bool {
        let undo = || Undo::of([&candidate.hunk].into_iter(), |path| self.lab.scratch.today(path));
        !is_build_file(&candidate.hunk.path) && (self.lab.engine == Engine::Build || !self.lab.is_slow(&undo()))
    }

    /// Undoes each by itself or, with `repairs`, with what it needs to compile.
    async fn each(&mut self, pool: &Pool, list: &[usize], repairs: bool) -> Result<Option<Vec<Hunk>>> {
        for &at in list {
            let undo = pool.undo(&[at], self.lab);
            let is_first_time = !self.lab.has_tried(&undo);
            let alone = if undo.0.is_empty() { Outcome::Absent } else { self.lab.outcome(&undo).await? };
            {
                let (innocent, broken) = &mut *self.lab.journal.ruled_out.borrow_mut();
                *innocent += usize::from(is_first_time && alone.is_failure());
                *broken += usize::from(is_first_time && matches!(alone, Outcome::Broken(_)));
            }
            if let (Outcome::Passed, set) =
                if repairs { pool.try_repaired(vec![at], self.lab).await? } else { (alone, vec![at]) }
            {
                return self.shrunk(pool, set).await.map(Some);
            }
        }
        Ok(None)
    }

    async fn since_last_good(&mut self) -> Result<Option<Vec<Hunk>>> {
        let Some((good, next)) = last_good(self.repo, &self.base.commit, self.lab).await? else { return Ok(None) };
        self.lab.journal.note(format!("It last passed at commit {}.", &good[..7]));
        let favoured = self.change.commits.iter().position(|commit| Some(&commit.id) == next.as_ref());
        let pool = Pool(self.evidence.of_net(Change::net(self.repo, &good)?, favoured.map(|at| at as u32)));
        for set in [pool.places(|it| self.is_cheap(it)), pool.places(|_| true)] {
            if self.lab.outcome(&pool.undo(&set, self.lab)).await? == Outcome::Passed {
                return self.shrunk(&pool, set).await.map(Some);
            }
        }
        Ok(None)
    }

    async fn shrunk(&mut self, pool: &Pool, set: Vec<usize>) -> Result<Vec<Hunk>> {
        if set.len() > 1 {
            self.lab.journal.step(&format!("It passes with {} hunks undone; narrowing them down", set.len()));
        }
        self.lab.journal.passes_without.set(set.len());
        Ok(pool.shrink(set, self.lab).await?.into_iter().map(|at| pool.0[at].hunk.clone()).collect())
    }

    /// A message that never varies must be the same to the letter.
    fn is_as_today(&self, outcome: &Outcome) -> bool {
        let varies = self.failures.iter().any(|it| *it != self.failures[0]);
        self.failures.iter().any(|it| if varies { it.is_like(outcome) } else { it == outcome })
    }
}
