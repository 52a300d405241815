//! For a test that passes alone: which earlier test makes it fail.

use anyhow::Result;

use super::lab::{Build, Engine, Lab};
use super::outcome::{Outcome, Test, Trial};
use super::undo::Undo;
use crate::test_runner::recording::top_level;

/// A failure after the same tests must come so many times, or else it was chance.
const REPEATS: usize = 2;

pub enum Order {
    /// It fails after these, in this order, and none can be left out.
    After(Vec<Test>),
    /// It failed among the others, and then passed among the same.
    Chance,
    /// It fails in its whole module, and not after the same tests when they are chosen by name.
    Unnarrowed,
    Passes,
}

pub async fn examine(lab: &mut Lab<'_>) -> Result<Order> {
    if matches!(lab.build, Build::Command(_)) {
        return Ok(Order::Passes);
    }
    // Libraries can be polluted too, so each trial gets a JVM of its own.
    let (engine, own) =
        (if lab.engine == Engine::Build { Engine::Build } else { Engine::Fresh }, top_level(&lab.test.class));
    let reported = lab.reported_classes().into_iter().take_while(|class| *class != own).chain([own]);
    let classes: Vec<_> = reported.map(|class| Test { class: class.into(), method: None }).collect();
    let mut earlier = tests_before_failure(lab.run(engine, &classes, &Undo::default()).await?, lab);
    // The reports may be incomplete, or their times may have been lost in copying.
    if earlier.is_none() {
        earlier = tests_before_failure(lab.run(Engine::Build, &[], &Undo::default()).await?, lab);
    }
    let Some(rest) = earlier else { return Ok(Order::Passes) };
    if !fails_after(lab, engine, &rest).await? {
        let fails_again = tests_before_failure(lab.run(Engine::Build, &[], &Undo::default()).await?, lab).is_some();
        return Ok(if fails_again { Order::Unnarrowed } else { Order::Chance });
    }

    narrow(lab, engine, rest).await
}

/// For a test that fails whenever Bazel runs it, but whose runner would not run it alone: the tests that it fails after,
/// if it passes without them.
pub async fn behind_bazel(lab: &mut Lab<'_>) -> Result<Option<Vec<Test>>> {
    let Some(trial) = lab.crowded.take() else { return Ok(None) };
    let alone = match lab.leave_bazel(&trial)? {
        true => lab.again(Engine::Fresh, &Undo::default()).await?,
        false => Outcome::Absent,
    };
    let in_bazel = trial.outcome(&lab.test, 1);
    let mut order = Order::Unnarrowed;
    if alone == Outcome::Passed
        && let Some(earlier) = tests_before_failure(trial, lab)
        && fails_after(lab, Engine::Fresh, &earlier).await?
    {
        order = narrow(lab, Engine::Fresh, earlier).await?;
    }
    lab.return_to_bazel();
    if let Order::After(earlier) = order {
        return Ok(Some(earlier));
    }
    if !alone.is_like(&in_bazel) {
        lab.journal.note("Its runner ignores Bazel's test filter, so other tests ran before it in each trial.");
    }
    Ok(None)
}

/// The studied test fails after `rest`.
async fn narrow(lab: &mut Lab<'_>, engine: Engine, mut rest: Vec<Test>) -> Result<Order> {
    // The shortest start of the rest that is enough ends in a test that is needed.
    let mut needed = Vec::new();
    while !rest.is_empty() && (needed.is_empty() || !fails_after(lab, engine, &needed).await?) {
        let (mut low, mut high) = (0, rest.len());
        while high - low > 1 {
            let middle = low.midpoint(high);
            *if fails_after(lab, engine, &[&rest[..middle], &needed].concat()).await? { &mut high } else { &mut low } =
                middle;
        }
        rest.truncate(high);
        needed.splice(..0, rest.pop());
    }
    for _ in 0..REPEATS {
        if needed.is_empty()
            || !fails_after(lab, engine, &needed).await?
            || lab.again(engine, &Undo::default()).await? != Outcome::Passed
        {
            return Ok(Order::Chance);
        }
    }
    Ok(Order::After(needed))
}

async fn fails_after(lab: &mut Lab<'_>, engine: Engine, earlier: &[Test]) -> Result<bool> {
    let tests = [earlier, std::slice::from_ref(&lab.test)].concat();
    Ok(lab.run(engine, &tests, &Undo::default()).await?.outcome(&lab.test, 1).is_failure())
}

/// Those of the same JVM. `None` if the studied test did not fail.
fn tests_before_failure(trial: Trial, lab: &Lab) -> Option<Vec<Test>> {
    let ran = &trial.recording.tests;
    let at = ran.iter().position(|it| lab.test.is(it) && it.outcome == autofl::coverage::Outcome::Failed)?;
    let earlier = ran[..at].iter().filter(|it| it.jvm == ran[at].jvm && !lab.test.is(it));
    let mut tests: Vec<_> = earlier.map(|it| Test { class: it.class.clone(), method: it.method.clone() }).collect();
    tests.dedup();
    Some(tests)
}
