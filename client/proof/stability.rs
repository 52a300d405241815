//! Is it the code at all? The test is run alone with nothing changed, which also shows which engine is faithful.

use std::time::{Duration, Instant};

use anyhow::Result;

use super::lab::{Engine, Lab};
use super::outcome::{HUNG, Outcome};
use super::undo::Undo;

const MOST_RUNS: usize = 200;
/// Beyond the fewest runs, they go on for this share of a build's time. A test that passes must show a rare failure.
const SHARE_IF_FAILING: f64 = 0.2;
const SHARE_IF_PASSING: f64 = 1.5;

pub enum Alone {
    Flaky,
    Passes,
    /// With each failure that was seen.
    Fails(Vec<Outcome>),
}

/// `first` is what the real build gave. Unless `was_alone`, other tests ran with it.
pub async fn examine(lab: &mut Lab<'_>, mut first: Outcome, mut was_alone: bool) -> Result<Alone> {
    let time = lab.build_time.mul_f64(if first.is_failure() { SHARE_IF_FAILING } else { SHARE_IF_PASSING });
    let mut seen = loop {
        let engine = lab.engine;
        if engine == Engine::Build && !was_alone {
            (first, was_alone) = (lab.again(engine, &Undo::default()).await?, true);
        }
        let fewest = match &first {
            Outcome::Failed(thrown) if thrown == HUNG => 1,
            Outcome::Passed => 4,
            _ => 2,
        };
        let seen = repeat(lab, engine, fewest, time).await?;
        // In a warm JVM, a first run that differs from all the others only shows that a library keeps state.
        let telling = &seen[usize::from(engine == Engine::Warm).min(seen.len() - 1)..];
        if is_mixed(telling) || engine == Engine::Build || seen.iter().all(|it| it.is_like(&first)) {
            break seen;
        }
        lab.use_engine(if lab.engine == Engine::Warm { Engine::Fresh } else { Engine::Build });
    };
    seen.extend((was_alone || !is_mixed(&[&seen[..], &[first.clone()]].concat())).then_some(first));
    seen.iter().for_each(|outcome| count(lab, outcome));
    Ok(match () {
        () if is_mixed(&seen) => Alone::Flaky,
        () if seen.iter().any(Outcome::is_failure) => Alone::Fails(seen),
        () => Alone::Passes,
    })
}

/// Runs it some more with nothing changed. True if it passed any time.
pub async fn ever_passes(lab: &mut Lab<'_>, fewest: usize) -> Result<bool> {
    let seen = repeat(lab, lab.engine, fewest, lab.build_time.mul_f64(SHARE_IF_FAILING / 4.0)).await?;
    seen.iter().for_each(|outcome| count(lab, outcome));
    Ok(seen.contains(&Outcome::Passed))
}

async fn repeat(lab: &mut Lab<'_>, engine: Engine, fewest: usize, time: Duration) -> Result<Vec<Outcome>> {
    let (mut seen, mut start) = (Vec::new(), Instant::now());
    while seen.len() < fewest || start.elapsed() < time && seen.len() < MOST_RUNS && engine != Engine::Build {
        seen.push(lab.again(engine, &Undo::default()).await?);
        // The first run includes the JVM's start.
        start = if seen.len() == 1 { Instant::now() } else { start };
        if !matches!(seen[0], Outcome::Passed | Outcome::Failed(_)) || seen[0] == Outcome::Failed(HUNG.into()) {
            break;
        }
    }
    Ok(seen)
}

fn is_mixed(seen: &[Outcome]) -> bool {
    seen.contains(&Outcome::Passed) && seen.iter().any(Outcome::is_failure)
}

fn count(lab: &Lab, outcome: &Outcome) {
    let mut finding = lab.journal.finding.borrow_mut();
    finding.passes += u32::from(*outcome == Outcome::Passed);
    finding.fails += u32::from(outcome.is_failure());
}
