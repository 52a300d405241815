//! Tries sets of hunks from one pool, and cuts a set that passes down to one that needs every hunk.

use anyhow::Result;

use super::candidates::Candidate;
use super::lab::Lab;
use super::outcome::Outcome;
use super::repair::Repair;
use super::undo::Undo;

const MOST_REPAIRS: u32 = 12;
/// By the real build, each round of repair costs a build.
const MOST_SLOW_REPAIRS: u32 = 2;

/// Hunks, best first. A set is some places among them.
pub struct Pool(pub Vec<Candidate>);

impl Pool {
    pub fn undo(&self, set: &[usize], lab: &Lab) -> Undo {
        Undo::of(set.iter().map(|&at| &self.0[at].hunk), |path| lab.scratch.today(path))
    }

    pub fn places(&self, is_wanted: impl Fn(&Candidate) -> bool) -> Vec<usize> {
        (0..self.0.len()).filter(|&at| is_wanted(&self.0[at])).collect()
    }

    /// Undoes the set, and whatever else it takes to compile. Gives the set that was tried last.
    pub async fn try_repaired(&self, mut set: Vec<usize>, lab: &mut Lab<'_>) -> Result<(Outcome, Vec<usize>)> {
        let (mut round, mut repair) = (0, Repair::default());
        loop {
            let undo = self.undo(&set, lab);
            let outcome = if undo.0.is_empty() { Outcome::Absent } else { lab.outcome(&undo).await? };
            let more = match &outcome {
                Outcome::Broken(errors)
                    if round < if lab.is_slow(&undo) { MOST_SLOW_REPAIRS } else { MOST_REPAIRS } =>
                {
                    repair.companions(errors, &self.0, &set, &lab.scratch)
                }
                _ => Vec::new(),
            };
            if more.is_empty() {
                return Ok((outcome, set));
            }
            set.extend(more);
            round += 1;
        }
    }

    /// Tries ever longer starts of the list, until one passes.
    pub async fn first_passing(&self, list: &[usize], lab: &mut Lab<'_>) -> Result<Option<Vec<usize>>> {
        let lengths = std::iter::successors(Some(2), |&length| (length < list.len()).then_some(2 * length));
        for length in lengths {
            if let (Outcome::Passed, set) = self.try_repaired(list[..length.min(list.len())].into(), lab).await? {
                return Ok(Some(set));
            }
        }
        Ok(None)
    }

    /// The test passes with `passing` undone. The shortest start of it that is enough ends in a hunk that is needed.
    pub async fn shrink(&self, mut passing: Vec<usize>, lab: &mut Lab<'_>) -> Result<Vec<usize>> {
        passing.sort_by_key(|&at| (self.0[at].is_test, at));
        let (mut needed, mut rest) = (Vec::new(), passing.clone());
        while passing.len() > 1 && !rest.is_empty() {
            let (mut low, mut high) = (0, rest.len());
            while high - low > 1 {
                // The likeliest come first, so short starts are tried before halves.
                let middle = low.midpoint(high).min(4 * low + 1);
                match self.try_repaired([&needed, &rest[..middle]].concat(), lab).await? {
                    (Outcome::Passed, set) => {
                        (high, passing) = (middle, if set.len() < passing.len() { set } else { passing })
                    }
                    _ => low = middle,
                }
            }
            rest.truncate(high);
            needed.extend(rest.pop());
            if let (Outcome::Passed, set) = self.try_repaired(needed.clone(), lab).await? {
                passing = if set.len() < passing.len() { set } else { passing };
                break;
            }
        }
        self.without_spare(passing, lab).await
    }

    /// Delta debugging: leaves out ever smaller pieces, until no single hunk can go.
    async fn without_spare(&self, mut set: Vec<usize>, lab: &mut Lab<'_>) -> Result<Vec<usize>> {
        set.sort_by_key(|&at| (self.0[at].is_test, at));
        let mut size = set.len() / 2;
        while size > 0 && set.len() > 1 {
            let (before, mut end) = (set.len(), set.len());
            while end > 0 && set.len() > 1 {
                let start = end.saturating_sub(size);
                let fewer = [&set[..start], &set[end..]].concat();
                if !fewer.is_empty() && lab.outcome(&self.undo(&fewer, lab)).await? == Outcome::Passed {
                    set = fewer;
                }
                end = start;
            }
            size = if size == 1 && set.len() < before { 1 } else { size / 2 };
        }
        Ok(set)
    }
}
