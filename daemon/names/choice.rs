//! Picks among candidates, and says how sure the pick is.

use crate::index::MemberId;

pub const MOST_MATCHES: usize = 20;

/// How far a candidate is from what was written. 0 means that all of it fits.
pub type Flaws = usize;

pub const WRONG_CASE: Flaws = 1;
pub const PER_SLIP: Flaws = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// All that the name says fits one thing.
    Exact,
    /// One fits best, though the name is partly wrong or fits others too.
    Likely,
    Ambiguous,
    None,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Resolution<Id = MemberId> {
    pub verdict: Verdict,
    pub matches: Vec<Id>,
}

pub struct Candidate<Id> {
    pub id: Id,
    pub flaws: Flaws,
    /// Breaks ties. Lower is better.
    pub standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Standing {
    pub is_field: bool,
    pub is_uncovered: bool,
    pub is_test: bool,
}

impl<Id: Copy + PartialEq> Resolution<Id> {
    pub fn none() -> Self {
        Self { verdict: Verdict::None, matches: Vec::new() }
    }

    /// The best of the candidates. Ambiguous ones keep their order.
    pub(super) fn among(candidates: &[Candidate<Id>]) -> Self {
        let Some(best) = candidates.iter().min_by_key(|candidate| (candidate.flaws, candidate.standing)) else {
            return Self::none();
        };
        let mut rivals = candidates.iter().filter(|other| other.flaws == best.flaws && other.id != best.id).peekable();
        let is_exact = best.flaws == 0 && rivals.peek().is_none();
        let mut matches = vec![best.id];
        for rival in rivals.filter(|rival| rival.standing == best.standing) {
            if matches.len() < MOST_MATCHES && !matches.contains(&rival.id) {
                matches.push(rival.id);
            }
        }
        let verdict = match matches.len() {
            1 if is_exact => Verdict::Exact,
            1 => Verdict::Likely,
            _ => Verdict::Ambiguous,
        };
        Self { verdict, matches }
    }

    /// The match, if the verdict is exact or likely.
    pub fn single(&self) -> Option<Id> {
        self.matches.first().copied().filter(|_| self.verdict != Verdict::Ambiguous)
    }

    pub(super) fn at_most_likely(self) -> Self {
        Self { verdict: if self.verdict == Verdict::Exact { Verdict::Likely } else { self.verdict }, ..self }
    }

    pub(super) fn or_else(self, next: impl FnOnce() -> Self) -> Self {
        if self.verdict == Verdict::None { next() } else { self }
    }
}
