//! One failure to be explained, and how it fared in a run. Each row of a parameterized test is a subject of its own.

use std::collections::HashMap;
use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::case::Reported;
use super::experiment::Test;
use super::run::{CompileError, Failure, Outcome, Ran, Run, Trouble};
use super::step::Step;

#[derive(Clone, Debug, PartialEq)]
pub enum Seen {
    Passed,
    SameFailure,
    OtherFailure(Failure),
    NotRun(Why),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Why {
    /// The test is skipped, or is not there.
    Absent,
    /// Its method ran without this row.
    RowGone,
    /// It was ended before it was done, and may only be slow.
    TimedOut,
    Trouble(Trouble),
}

/// A row's name, and how many earlier rows have the same.
type Row = (String, usize);

#[derive(Clone, Debug)]
pub struct Subject {
    pub test: Test,
    /// Places among the case's failures.
    pub failures: Vec<u32>,
    /// How it fails with nothing changed. `None` until it has.
    pub failure: Option<Failure>,
    /// Whether the row came with the change, so that the test passes without it.
    pub row_is_new: bool,
    /// Set if it is no test, with how that fails with nothing changed.
    pub step: Option<(Step, Option<Trouble>)>,
    pub(super) row: Option<Row>,
    /// The rows that fail too, and are other subjects.
    pub(super) other_rows: Vec<Row>,
    /// Whether the class failed outside any test.
    pub(super) is_set_up: bool,
    pub(super) message_varies: bool,
}

impl Seen {
    pub fn is_failure(&self) -> bool {
        matches!(self, Self::SameFailure | Self::OtherFailure(_))
    }
}

impl Subject {
    /// The test with all its rows.
    pub fn whole(test: Test) -> Self {
        let (failures, other_rows) = (Vec::new(), Vec::new());
        let (row_is_new, is_set_up, message_varies) = (false, false, false);
        Self { test, failures, failure: None, row_is_new, step: None, row: None, other_rows, is_set_up, message_varies }
    }

    /// It goes by the step's title.
    pub fn of_step(step: Step, failures: Vec<u32>, first: &Run) -> Self {
        let test = Test::class(&step.title());
        Self { failures, step: Some((step, first.trouble.clone())), ..Self::whole(test) }
    }

    /// Whether it ends alike in every run, so that chance need not be ruled out.
    pub fn is_steady(&self) -> bool {
        self.step.as_ref().is_some_and(|(step, _)| step.is_steady())
    }

    pub fn ends_its_jvm(&self) -> bool {
        matches!(self.failure, Some(Failure::Hung | Failure::Died))
    }

    /// The same failure, or the same exception from the same line in other words, as another release may give.
    pub fn is_much_the_same(&self, seen: &Seen) -> bool {
        match (seen, &self.failure) {
            (
                Seen::OtherFailure(Failure::Threw { cause, frames, .. }),
                Some(Failure::Threw { cause: own, frames: own_frames, .. }),
            ) => {
                let in_test = |frames: &[String]| frames.iter().find(|it| it.starts_with(&self.test.class)).cloned();
                cause == own && in_test(frames) == in_test(own_frames)
            }
            _ => *seen == Seen::SameFailure,
        }
    }

    /// The test without the rows that fail in this run. `None` if no other passes there.
    pub fn passing_rows(test: &Test, run: &Run) -> Option<Self> {
        let mut subject = Self::whole(test.clone());
        let failing = subject.rows(run).into_iter().filter(|(_, ran)| ran.failure().is_some());
        subject.other_rows = failing.map(|(row, _)| row).collect();
        (subject.judge(run) == Seen::Passed).then_some(subject)
    }

    /// Gives each of one test's reported failures the row that fails in the same words, or else the next that fails.
    pub fn of_reports(test: &Test, reports: &[(u32, &Reported)], run: &Run) -> Vec<Self> {
        let mut whole = Self { failures: reports.iter().map(|(at, _)| *at).collect(), ..Self::whole(test.clone()) };
        let rows = whole.rows(run);
        let failing: Vec<_> = rows.iter().filter_map(|(row, ran)| Some((row, ran.failure()?))).collect();
        let set_up_failed = rows.iter().any(|(_, ran)| ran.test.method.is_none() && ran.failure().is_some());
        if rows.len() < 2 || failing.is_empty() || set_up_failed || test.method.is_none() {
            whole.failure = failing.first().map(|(_, failure)| (*failure).clone());
            whole.is_set_up = set_up_failed && test.method.is_none();
            return vec![whole];
        }

        let mut row_of = vec![None; reports.len()];
        for by_message in [true, false] {
            for (at, (_, report)) in reports.iter().enumerate() {
                let is_free = |row: &usize| !row_of.contains(&Some(*row));
                let fits = |row: &usize| !by_message || has_message(failing[*row].1, &report.message);
                row_of[at] = row_of[at].or_else(|| (0..failing.len()).filter(is_free).find(fits));
            }
        }
        let subject = |(&(at, _), own): (&(u32, &Reported), Option<usize>)| {
            let others = (0..failing.len()).filter(|&other| Some(other) != own);
            Self {
                failures: vec![at],
                failure: own.map(|own| failing[own].1.clone()),
                row: own.map(|own| failing[own].0.clone()),
                other_rows: others.map(|other| failing[other].0.clone()).collect(),
                ..whole.clone()
            }
        };
        reports.iter().zip(row_of).map(subject).collect()
    }

    pub fn judge(&self, run: &Run) -> Seen {
        if let Some((_, own)) = &self.step {
            return judge_step(own.as_ref(), run.trouble.as_ref());
        }
        let rows = self.rows(run);
        if let Some(failure) = self.failure_among(&rows) {
            return match &self.failure {
                Some(own) if is_same(own, failure, self.message_varies) => Seen::SameFailure,
                _ if *failure == Failure::Hung => Seen::NotRun(Why::TimedOut),
                _ => Seen::OtherFailure(failure.clone()),
            };
        }
        if let Some((_, ran)) = rows.iter().find(|(row, _)| self.row.as_ref() == Some(row)) {
            return if ran.outcome == Outcome::Passed { Seen::Passed } else { Seen::NotRun(Why::Absent) };
        }
        let has_run = |ran: &Ran| ran.outcome == Outcome::Passed || self.is_set_up && ran.outcome != Outcome::Skipped;
        let some_passed = rows.iter().any(|(_, ran)| has_run(ran));
        let is_one_invocation = self.row.is_none() && self.test.method.is_some() && rows.len() == 1;
        match &run.trouble {
            _ if some_passed && is_one_invocation => Seen::Passed,
            Some(trouble) => Seen::NotRun(Why::Trouble(trouble.clone())),
            None if !some_passed => Seen::NotRun(Why::Absent),
            None if self.row.is_some() && !self.row_is_new => Seen::NotRun(Why::RowGone),
            None => Seen::Passed,
        }
    }

    /// Takes note of a run with nothing changed, in which the message may differ from the last time.
    pub fn learn(&mut self, run: &Run) {
        let Some(now) = self.failure_among(&self.rows(run)) else { return };
        match &self.failure {
            Some(own) => self.message_varies |= !is_same(own, now, false) && is_same(own, now, true),
            None if *now != Failure::Hung => self.failure = Some(now.clone()),
            None => {}
        }
    }

    /// A row that fails under a name not seen before may be this one.
    fn failure_among<'r>(&self, rows: &[(Row, &'r Ran)]) -> Option<&'r Failure> {
        let has_own_row = rows.iter().any(|(row, _)| self.row.as_ref() == Some(row));
        let counts = |(row, ran): &&(Row, &Ran)| match ran.test.method {
            None => true,
            Some(_) if self.is_set_up => false,
            Some(_) if has_own_row => self.row.as_ref() == Some(row),
            Some(_) => !self.other_rows.contains(row),
        };
        rows.iter().filter(counts).find_map(|(_, ran)| ran.failure())
    }

    /// A row's number is no part of its name, since a change may put another row before it.
    fn rows<'r>(&self, run: &'r Run) -> Vec<(Row, &'r Ran)> {
        static NUMBER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[\d+\] "));
        let (mut rows, mut namesakes) = (Vec::new(), HashMap::<String, usize>::new());
        for ran in run.ran.iter().filter(|ran| self.test.covers(&ran.test)) {
            let name = without_addresses(&NUMBER.replace(&ran.name, ""));
            let earlier = namesakes.entry(name.clone()).or_default();
            rows.push(((name, *earlier), ran));
            *earlier += 1;
        }
        rows
    }
}

/// Code that has other errors is half undone, and says nothing of these.
fn judge_step(own: Option<&Trouble>, now: Option<&Trouble>) -> Seen {
    static PLACE: LazyLock<Regex> =
        LazyLock::new(|| pattern(r":\[?\d+[,:\d\]]*|\[\d+,\d+\]|/tmp\S*|\d+(\.\d+)? ?m?s\b"));
    let words = |text: &str| PLACE.replace_all(text, "").into_owned();
    let is_same = |a: &CompileError, b: &CompileError| {
        a.path == b.path
            && if a.symbols.is_empty() { a.complaint == b.complaint } else { a.symbols.first() == b.symbols.first() }
    };
    match (own, now) {
        (_, None) => Seen::Passed,
        (Some(Trouble::DoesNotCompile(own)), Some(Trouble::DoesNotCompile(errors)))
            if errors.iter().any(|error| own.iter().any(|it| is_same(it, error))) =>
        {
            Seen::SameFailure
        }
        (Some(Trouble::Failed { step: own, message: own_words, .. }), Some(Trouble::Failed { step, message, .. }))
            if own == step =>
        {
            let (exception, cause, frames) = (step.clone(), step.clone(), Vec::new());
            let other = Failure::Threw { exception, cause, message: message.clone(), frames };
            if words(own_words) == words(message) { Seen::SameFailure } else { Seen::OtherFailure(other) }
        }
        (_, Some(trouble)) => Seen::NotRun(Why::Trouble(trouble.clone())),
    }
}

fn has_message(failure: &Failure, reported: &str) -> bool {
    matches!(failure, Failure::Threw { message, .. } if reported.trim().starts_with(message.trim()))
}

fn is_same(a: &Failure, b: &Failure, message_varies: bool) -> bool {
    match (a, b) {
        (Failure::Threw { cause, message, .. }, Failure::Threw { cause: other_cause, message: other, .. }) => {
            cause == other_cause && (message_varies || without_addresses(message) == without_addresses(other))
        }
        _ => a == b,
    }
}

pub fn without_addresses(text: &str) -> String {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(@|0x)[0-9a-f]{4,}"));
    ADDRESS.replace_all(text, "$1").into_owned()
}
