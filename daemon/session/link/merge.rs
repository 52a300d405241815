//! Counts each failure once, though it was retried or several reports tell of it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::index::FileId;
use crate::session::Failure;

/// What one report says of one failure.
pub struct Account {
    pub failure: Failure,
    /// The test's name as reported.
    pub name: String,
    /// The name is not shared by several invocations, so a repeat of it is a retry.
    pub is_one_invocation: bool,
    pub detail: Detail,
    pub report: String,
}

/// How much of a trace a report gives, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Detail {
    NoFrames,
    Abridged,
    /// Surefire dropped every frame outside the test's class.
    Trimmed,
    Frames(usize),
}

/// A class, a method, and the file that tells twins in two modules apart.
type TestKey = (Option<String>, Option<String>, Option<FileId>);

#[derive(Default)]
pub struct Merged {
    /// The fullest account of each failure.
    pub accounts: Vec<Account>,
    by_test: FxHashMap<TestKey, Vec<usize>>,
}

impl Merged {
    /// Adds the accounts of one report.
    pub fn add(&mut self, report: Vec<Account>) {
        let mut told = FxHashSet::default();
        for new in report {
            let known = self.by_test.entry(new.key()).or_default();
            let same = known.iter().copied().find(|index| new.repeats(&self.accounts[*index], told.contains(index)));
            told.insert(same.unwrap_or(self.accounts.len()));
            match same {
                Some(index) => self.accounts[index].absorb(new),
                None => {
                    known.push(self.accounts.len());
                    self.accounts.push(new);
                }
            }
        }
    }

    /// Fills in abridged traces from a report that may be from another run, and so adds no failure.
    pub fn complete(&mut self, report: Vec<Account>) {
        for new in report {
            let is_abridged_from = |old: &Account| {
                old.detail == Detail::Abridged
                    && same_invocation(&old.name, &new.name)
                    && old.failure.root_cause().exception == new.failure.root_cause().exception
                    && old.failure.top_frame().is_none_or(|top| new.failure.frames().any(|frame| frame == top))
            };
            let mut known = self.by_test.get(&new.key()).into_iter().flatten();
            if let Some(&index) = known.find(|&&index| is_abridged_from(&self.accounts[index])) {
                self.accounts[index].absorb(new);
            }
        }
    }
}

impl Account {
    fn key(&self) -> TestKey {
        let Failure { class, method, test, .. } = &self.failure;
        (class.clone(), method.clone(), test.filter(|_| method.is_some()).map(|test| test.file))
    }

    /// Whether this tells of the same failure as an earlier account of its test.
    fn repeats(&self, old: &Self, in_same_report: bool) -> bool {
        let (new_failure, old_failure) = (&self.failure, &old.failure);
        let same_place = || {
            new_failure.root_cause().exception == old_failure.root_cause().exception
                && new_failure.frames().eq(old_failure.frames())
        };
        match (&new_failure.class, &new_failure.method) {
            _ if new_failure.ending.is_some() != old_failure.ending.is_some() && new_failure.method.is_none() => false,
            (None, None) => same_place() && (new_failure.ending.is_none() || !in_same_report),
            (_, None) => !in_same_report || same_place(),
            _ if in_same_report => {
                self.is_one_invocation && self.name == old.name || self.name.is_empty() && same_place()
            }
            _ => same_invocation(&self.name, &old.name),
        }
    }

    /// Keeps the fuller trace, and whatever else only one of the two has.
    fn absorb(&mut self, mut other: Self) {
        if other.detail > self.detail {
            std::mem::swap(self, &mut other);
        }
        let (kept, lesser) = (&mut self.failure, other.failure);
        if kept.output.is_empty() && kept.logged.is_empty() {
            (kept.output, kept.logged) = (lesser.output, lesser.logged);
        }
        if kept.reported_as.is_empty() {
            kept.reported_as = lesser.reported_as;
        }
    }
}

/// Each tool spells an invocation its own way, so only two different indexes of one spelling tell them apart.
fn same_invocation(a: &str, b: &str) -> bool {
    let without_digits = |name: &str| name.replace(|letter: char| letter.is_ascii_digit(), "");
    a == b || without_digits(a) != without_digits(b)
}
