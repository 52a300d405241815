//! What a person should know of a rerun.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use autofl::text::some_of;
use autofl::v1::Failure;

use crate::experiments::bench::test_of;
use crate::jvm::Recording;
use crate::proof::{Outcome, Ran, Trouble, top_level};
use crate::terminal::excerpt;
use crate::trials::Observation;

const QUOTED_WIDTH: usize = 300;

/// Fails if the run gave nothing to go on. If it found a failure before it went wrong, that becomes a warning.
pub fn of_first_run(seen: &Observation) -> Result<Vec<String>> {
    let mut warnings = Vec::from_iter(listing("coverage is partial", seen.recording.notes.clone()));
    if let Some(problem) = &seen.problem {
        let problem = format!("{problem}\nThe output is in {}", seen.log.display());
        if !seen.recording.has_failure() {
            bail!(problem);
        }
        warnings.push(problem);
    }
    Ok(warnings)
}

/// Nothing that happens to the nearby tests is an error: the failing ones are recorded already.
pub fn of_nearby(seen: &Observation) -> Vec<String> {
    let mut warnings = Vec::new();
    if let Some(Trouble::TimedOut(limit)) = seen.run.trouble {
        let budget = humantime::format_duration(limit);
        warnings.push(format!("the nearby tests were cut off after {budget}; --test-budget allows more"));
    } else if seen.run.ran.is_empty() {
        warnings.push(format!("none of the nearby tests ran; see {}", seen.log.display()));
    }
    let red = seen.recording.failed().map(|ran| ran.test.to_string());
    warnings.extend(listing("nearby tests also fail, and are left out of the ranking", red.collect()));
    warnings
}

/// Names the earlier failures that passed in this run and, if it was to run them all, those that it left out.
pub fn not_reproduced(earlier: &[Failure], recording: &Recording, was_to_run_all: bool) -> Vec<String> {
    let (mut passed, mut absent) = (BTreeSet::new(), BTreeSet::new());
    for test in earlier.iter().filter_map(test_of) {
        let is_same = |ran: &&Ran| {
            let methods = test.method.as_ref().zip(ran.test.method.as_ref());
            top_level(&ran.test.class) == top_level(&test.class) && methods.is_none_or(|(then, now)| then == now)
        };
        if recording.failed().any(|ran| is_same(&ran)) {
            continue;
        }
        if recording.ran.iter().filter(is_same).any(|ran| ran.outcome == Outcome::Passed) {
            passed.insert(test.to_string());
        } else if was_to_run_all {
            absent.insert(test.to_string());
        }
    }
    let passed = listing(
        "failed earlier and passed now, so fixed, flaky or dependent on other tests, which --prove tells apart",
        passed,
    );
    passed.into_iter().chain(listing("failed earlier, but did not run now", absent)).collect()
}

/// Names the earlier failures whose tests now fail for another cause.
pub fn failing_differently(earlier: &[Failure], now: &[Failure]) -> Option<String> {
    let place = |failure: &Failure| {
        // The stack, the memory or the time runs out at another frame each time.
        let is_by_chance =
            ["StackOverflow", "OutOfMemory", "Timeout", "TimedOut"].iter().any(|it| failure.root_cause.contains(it));
        failure
            .top_frame
            .as_ref()
            .filter(|_| !is_by_chance)
            .map(|frame| (frame.class_name.clone(), frame.method.clone()))
    };
    let differs = |then: &&Failure| {
        let is_same_test =
            |it: &&Failure| it.class_name == then.class_name && (it.method == then.method || it.method.is_none());
        let is_alike = |it: &Failure| {
            it.root_cause == then.root_cause && place(then).is_none_or(|at| place(it).is_none_or(|it| it == at))
        };
        let mut again = now.iter().filter(is_same_test).peekable();
        !then.root_cause.is_empty() && again.peek().is_some() && !again.any(is_alike)
    };
    let then = earlier.iter().find(differs)?;
    let again = now.iter().find(|it| it.class_name == then.class_name)?;
    let name = test_of(then)?;
    Some(format!(
        "{name} failed differently in the rerun ({}: {})",
        again.root_cause,
        excerpt(&again.root_message, QUOTED_WIDTH)
    ))
}

fn listing(heading: &str, items: BTreeSet<String>) -> Option<String> {
    (!items.is_empty()).then(|| format!("{heading}: {}", some_of(items)))
}
