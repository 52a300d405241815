//! How long to wait for a test. One that fails at once may take long to pass, and the other way round.

use std::collections::HashSet;
use std::time::Duration;

use crate::proof::{Failure, Outcome, Run, Test};

/// A trial may take so many times as long as the slowest pass, or as the failure that is to be proven.
const FACTOR: u32 = 4;
const FACTOR_OF_A_FAILURE: u32 = 2;
const LEAST: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Patience {
    passed: HashSet<Test>,
    /// Of all the tests in one JVM, with their set-up.
    slowest: Duration,
    /// With no edit. A test may wait long for what never comes, or fill the heap first.
    slowest_failure: Duration,
}

impl Patience {
    /// `None` if it is not known how long these take to pass.
    pub fn limit_for(&self, tests: &[Test]) -> Option<Duration> {
        let is_known = !tests.is_empty() && tests.iter().all(|test| self.passed.contains(test));
        is_known.then(|| self.limit())
    }

    /// Enough for any that has passed, to pass or to fail as it does today.
    pub fn limit(&self) -> Duration {
        (self.slowest * FACTOR).max(self.slowest_failure * FACTOR_OF_A_FAILURE).max(LEAST)
    }

    pub fn learn(&mut self, run: &Run, is_edited: bool) {
        let longest = |jvms: HashSet<usize>| jvms.into_iter().map(|jvm| run.time_of_jvm(jvm)).max().unwrap_or_default();
        let ended = run.ran.iter().filter(|ran| !is_edited && ran.failure().is_some_and(|it| *it != Failure::Hung));
        self.slowest_failure = self.slowest_failure.max(longest(ended.map(|ran| ran.jvm).collect()));

        let failed: HashSet<_> = run.ran.iter().filter(|ran| ran.failure().is_some()).map(|ran| &ran.test).collect();
        let passed = run.ran.iter().filter(|ran| ran.outcome == Outcome::Passed && !failed.contains(&ran.test));
        let telling = passed
            .filter(|ran| run.trouble.is_none() && (self.passed.insert(ran.test.clone()) || ran.time > self.slowest));
        let jvms = telling.map(|ran| ran.jvm).collect();
        self.slowest = self.slowest.max(longest(jvms));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::proof::Ran;

    #[test]
    fn a_test_that_passes_at_once_is_still_given_the_time_that_it_takes_to_fail() {
        let (tests, mut patience) = ([Test::named("p.SumTest#adds")], Patience::default());
        let mut learn = |outcome, seconds, is_edited| {
            let time = Duration::from_secs(seconds);
            let ran = vec![Ran { test: tests[0].clone(), name: String::new(), outcome, jvm: 0, time }];
            patience.learn(&Run { ran, ..Run::default() }, is_edited);
            patience.limit_for(&tests).map(|limit| limit.as_secs())
        };
        assert_eq!(learn(Outcome::Failed(Failure::Died), 20, false), None);
        assert_eq!(learn(Outcome::Passed, 1, true), Some(40));
        assert_eq!(learn(Outcome::Failed(Failure::Died), 35, true), Some(40));
        assert_eq!(learn(Outcome::Failed(Failure::Hung), 40, false), Some(40));
    }
}
