//! How long to wait for a test. One that fails at once may take long to pass, so only a pass tells.

use std::collections::HashSet;
use std::time::Duration;

use crate::proof::{Outcome, Run, Test};

/// A trial may take so many times as long as the slowest one that came to its end.
const FACTOR: u32 = 4;
const LEAST: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Patience {
    passed: HashSet<Test>,
    /// Of all the tests in one JVM, with their set-up.
    slowest: Duration,
}

impl Patience {
    /// `None` if it is not known how long these take to pass.
    pub fn limit_for(&self, tests: &[Test]) -> Option<Duration> {
        let is_known = !tests.is_empty() && tests.iter().all(|test| self.passed.contains(test));
        is_known.then(|| self.limit())
    }

    /// Enough for any that has passed.
    pub fn limit(&self) -> Duration {
        (self.slowest * FACTOR).max(LEAST)
    }

    pub fn learn(&mut self, run: &Run) {
        let failed: HashSet<_> = run.ran.iter().filter(|ran| ran.failure().is_some()).map(|ran| &ran.test).collect();
        let passed = run.ran.iter().filter(|ran| ran.outcome == Outcome::Passed && !failed.contains(&ran.test));
        for ran in passed.filter(|_| run.trouble.is_none()) {
            if self.passed.insert(ran.test.clone()) || ran.time > self.slowest {
                self.slowest = self.slowest.max(run.time_of_jvm(ran.jvm));
            }
        }
    }
}
