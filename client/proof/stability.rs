//! Is it the code at all? The test is run alone with nothing changed, which also shows which fidelity is faithful.

use std::time::Duration;

use anyhow::Result;

use super::case::Oracle;
use super::experiment::{Fidelity, Test};
use super::finding::{Note, Tally, Verdict};
use super::run::Failure;
use super::study::Study;
use super::subject::Seen;

/// Beyond so many, runs go on while they have cost less than a build.
const FEWEST_RUNS: u32 = 5;
const MOST_RUNS: u32 = 14;
const MOST_WARM_REPEATS: u32 = 200;

pub enum Alone {
    Flaky,
    /// With the tests that it has been seen to fail after, if it has.
    Passes(Vec<Test>),
    Fails,
    /// It was not run to its end.
    Unknown,
}

pub async fn examine<O: Oracle>(study: &mut Study<'_, O>) -> Result<Alone> {
    study.oracle.announce(&format!("Running {} alone", study.subject.test));
    let (test, in_first) = (study.subject.test.clone(), study.subject.judge(study.first));
    let company = study.first.before(&test);
    let mut in_new_jvm = None;
    if study.faithful == Fidelity::NewJvm {
        let (seen, _) = study.control(Fidelity::NewJvm).await?;
        if seen == in_first {
            study.finding.unchanged.add(&in_first);
            study.finding.unchanged.add(&seen);
            return conclude(study, seen, Vec::new()).await;
        }
        // That may be chance, the other tests, or a JVM that does not imitate the build's.
        study.finding.unchanged.add(&seen);
        if !matches!(seen, Seen::NotRun(_)) && repeat(study).await? {
            return Ok(Alone::Flaky);
        }
        in_new_jvm = Some(seen);
    } else if company.is_empty() {
        study.finding.unchanged.add(&in_first);
        return conclude(study, in_first, Vec::new()).await;
    }

    let (in_build, run) = study.control(Fidelity::Build).await?;
    let still_before = run.before(&test);
    if in_new_jvm == Some(Seen::Passed) && in_build.is_failure() && !still_before.is_empty() {
        study.finding.note(Note::NeverAlone);
        return Ok(Alone::Passes(still_before));
    }
    if in_new_jvm.as_ref() != Some(&in_build) {
        study.faithful = Fidelity::Build;
        study.finding.unchanged = Tally::default();
    }
    study.finding.unchanged.add(&in_build);
    if still_before == company {
        study.finding.unchanged.add(&in_first);
    }
    let failed_after = if in_first.is_failure() { company } else { Vec::new() };
    conclude(study, in_build, failed_after).await
}

async fn conclude<O: Oracle>(study: &mut Study<'_, O>, alone: Seen, failed_after: Vec<Test>) -> Result<Alone> {
    if study.finding.unchanged.is_mixed() {
        return Ok(Alone::Flaky);
    }
    Ok(match alone {
        Seen::SameFailure => Alone::Fails,
        // In company it only echoed another test's failure, as after a class that could not be initialized.
        Seen::OtherFailure(failure) => {
            study.subject.failure = Some(failure);
            Alone::Fails
        }
        Seen::NotRun(why) => {
            study.finding.note(Note::NotRun(why));
            Alone::Unknown
        }
        Seen::Passed => Alone::Passes(failed_after),
    })
}

/// For a test that has passed so far.
pub async fn fails_now_and_then<O: Oracle>(study: &mut Study<'_, O>) -> Result<bool> {
    Ok(repeat(study).await? || flips_when_warm(study).await?)
}

/// Runs it some more with nothing changed, each time in a new JVM. True if it has now both passed and failed.
pub async fn repeat<O: Oracle>(study: &mut Study<'_, O>) -> Result<bool> {
    if study.subject.failure == Some(Failure::Hung) || study.subject.is_steady() {
        return Ok(study.finding.unchanged.is_mixed());
    }
    let (Tally { passes, fails }, mut spent) = (study.finding.unchanged, Duration::ZERO);
    for done in passes + fails..MOST_RUNS {
        let is_enough = done >= FEWEST_RUNS && spent >= study.build_time();
        if study.finding.unchanged.is_mixed() || is_enough {
            break;
        }
        let (seen, run) = study.control(study.faithful).await?;
        study.finding.unchanged.add(&seen);
        spent += run.time;
    }
    Ok(study.finding.unchanged.is_mixed())
}

/// For a test of which nothing else can be shown.
pub async fn rule_out_chance<O: Oracle>(study: &mut Study<'_, O>) -> Result<()> {
    if repeat(study).await? {
        study.finding.verdict = Verdict::Flaky;
    }
    Ok(())
}

/// A warm JVM can show a rare failure. One change of outcome only shows that a library keeps state, so it takes two.
async fn flips_when_warm<O: Oracle>(study: &mut Study<'_, O>) -> Result<bool> {
    if study.faithful == Fidelity::Build || study.oracle.lowest_fidelity(&[]) != Fidelity::Warm {
        return Ok(false);
    }
    let (mut tally, mut spent) = (study.finding.unchanged, Duration::ZERO);
    for _ in 0..MOST_WARM_REPEATS {
        let (seen, run) = study.control(Fidelity::Warm).await?;
        let passes_again = seen == Seen::Passed && tally.fails > 0 && tally.passes > study.finding.unchanged.passes;
        tally.add(&seen);
        if passes_again {
            study.finding.unchanged = tally;
            return Ok(true);
        }
        spent += run.time;
        if spent >= study.build_time() / 2 || matches!(seen, Seen::NotRun(_)) {
            break;
        }
    }
    Ok(false)
}
