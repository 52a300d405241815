//! The hunks that one search chooses among, and which of them go together.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::case::Candidate;
use super::edit::Edit;

/// A shorter line, such as a brace, comes and goes by chance.
const SHORTEST_MOVED_LINE: usize = 10;
/// More hunks than this that pass lines among them are a reordered file, which the compiler's errors sort out.
const LARGEST_MOVE: usize = 6;

/// How finely a set of hunks may be cut.
#[derive(Clone, Copy)]
pub enum Grain {
    /// A half-undone method is a program that nobody wrote, and may pass by doing nothing.
    Member,
    /// Single hunks, but both ends of a move: one alone would lose the lines, or have them twice.
    Hunk,
}

/// A set is some places among the candidates, in order.
pub struct Pool {
    /// Likeliest first.
    pub candidates: Vec<Candidate>,
    /// For each candidate, the first of those that go with it at each grain.
    members: Vec<usize>,
    moves: Vec<usize>,
}

impl Pool {
    pub fn new(candidates: Vec<Candidate>) -> Self {
        let mut moves = leaders(candidates.len(), moved_lines(&candidates));
        let mut sizes = vec![0; moves.len()];
        moves.iter().for_each(|&leader| sizes[leader] += 1);
        for (at, leader) in moves.iter_mut().enumerate() {
            if sizes[*leader] > LARGEST_MOVE {
                *leader = at;
            }
        }
        let mut links: Vec<_> = moves.iter().copied().enumerate().collect();
        let mut first_in_member = HashMap::new();
        for (at, candidate) in candidates.iter().enumerate().filter(|(_, it)| it.member.is_some()) {
            links.push((at, *first_in_member.entry((&candidate.edit.path, candidate.member)).or_insert(at)));
        }
        Self { members: leaders(candidates.len(), links), moves, candidates }
    }

    pub fn places(&self, is_wanted: impl Fn(&Candidate) -> bool) -> Vec<usize> {
        (0..self.candidates.len()).filter(|&at| is_wanted(&self.candidates[at])).collect()
    }

    pub fn edits(&self, set: &[usize]) -> Vec<Edit> {
        set.iter().map(|&at| self.candidates[at].edit.clone()).collect()
    }

    /// The parts of a set that go together, the likeliest first, and those of the tests last.
    pub fn groups(&self, set: &[usize], grain: Grain) -> Vec<Vec<usize>> {
        let leaders = match grain {
            Grain::Member => &self.members,
            Grain::Hunk => &self.moves,
        };
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for &at in set {
            groups.entry((self.candidates[leaders[at]].is_test, leaders[at])).or_default().push(at);
        }
        groups.into_values().collect()
    }
}

/// Pairs of hunks of which one alone took a line away, and the other alone put it in.
fn moved_lines(candidates: &[Candidate]) -> Vec<(usize, usize)> {
    let mut ends = HashMap::<_, [Vec<usize>; 2]>::new();
    for (at, candidate) in candidates.iter().enumerate() {
        let (old, new) = (statements(candidate.edit.text()), statements(&candidate.replaced));
        for (end, lines) in [old.difference(&new), new.difference(&old)].into_iter().enumerate() {
            lines.for_each(|&line| ends.entry((line, candidate.is_test)).or_default()[end].push(at));
        }
    }
    let single = |[from, to]: [Vec<usize>; 2]| (from.len() == 1 && to.len() == 1).then(|| (from[0], to[0]));
    ends.into_values().filter_map(single).collect()
}

fn statements(text: &[u8]) -> HashSet<&[u8]> {
    let is_statement = |line: &&[u8]| {
        let not_run = [&b"//"[..], b"/*", b"*", b"@", b"<", b"#", b"import "];
        line.len() >= SHORTEST_MOVED_LINE && !not_run.iter().any(|start| line.starts_with(start))
    };
    text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii).filter(is_statement).collect()
}

/// For each item, the first of all that it is linked to, directly or not.
fn leaders(count: usize, links: Vec<(usize, usize)>) -> Vec<usize> {
    let mut above: Vec<_> = (0..count).collect();
    let top = |above: &[usize], mut at: usize| {
        while above[at] != at {
            at = above[at];
        }
        at
    };
    for (a, b) in links {
        let (a, b) = (top(&above, a), top(&above, b));
        above[a.max(b)] = a.min(b);
    }
    (0..count).map(|at| top(&above, at)).collect()
}

pub fn union(a: &[usize], b: &[usize]) -> Vec<usize> {
    BTreeSet::from_iter(a.iter().chain(b).copied()).into_iter().collect()
}

pub fn without(set: &[usize], left_out: &[usize]) -> Vec<usize> {
    let left_out: HashSet<_> = left_out.iter().collect();
    set.iter().copied().filter(|at| !left_out.contains(at)).collect()
}
