//! What an undo does to the rest of the build. One that passes by breaking something else is not the cause.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;

use super::case::{Oracle, Revision};
use super::edit::Edit;
use super::experiment::{Check, Experiment, Fidelity, Test, top_level};
use super::finding::Note;
use super::pool::union;
use super::repair::Repair;
use super::run::{Failure, Run, Trouble};
use super::strategy::Found;
use super::study::{Study, tests_of};
use super::subject::{Seen, Subject};

const MOST_REPAIRS: u32 = 4;
const MOST_EXAMINED: usize = 50;
const MOST_GUARDS: usize = 5;
const LEAST_TIME: Duration = Duration::from_secs(10);
/// One that ran out of time may only be slow. It was broken if today it passes so many times sooner.
const SLOWDOWN_OF_A_HANG: u32 = 4;

pub struct Neighbours {
    /// The real build with the undo.
    pub run: Run,
    /// The tests that pass today, and not with the undo.
    pub broken: Vec<Subject>,
}

/// Nearby tests get as long as the first build took.
pub fn time_for<O: Oracle>(study: &Study<'_, O>) -> Duration {
    study.build_time().max(LEAST_TIME)
}

/// Builds the undo with the failing tests and those near it. Hunks that other modules need to compile are added to it.
pub async fn build<O: Oracle>(study: &mut Study<'_, O>, found: &mut Found) -> Result<Neighbours> {
    let (test, time) = (study.subject.test.clone(), time_for(study));
    let mut tests = study.failing_tests();
    if study.subject.step.is_none() {
        tests.extend(study.oracle.neighbours(&test, &found.pool.edits(&found.set), time).await?);
        // Older runners run nothing for a list that mixes classes and methods.
        tests = BTreeSet::from_iter(tests.iter().map(|it| Test::class(top_level(&it.class)))).into_iter().collect();
    } else if let Some(run) = study.passed_build(&found.pool.edits(&found.set)) {
        return Ok(Neighbours { run, broken: Vec::new() });
    }
    let (mut repair, all) = (Repair::new(&found.pool), found.pool.places(|_| true));
    let (mut set, mut rounds) = (found.set.clone(), 0);
    let run = loop {
        let edits = found.pool.edits(&set);
        let files = BTreeSet::from_iter(edits.iter().map(|edit| edit.path.clone())).into_iter().collect();
        let check = Check::TestsAndUsers { tests: tests.clone(), files, time };
        let run = study.run(&Experiment { edits, ..Experiment::of(check, Fidelity::Build) }).await?;
        let Some(Trouble::DoesNotCompile(errors)) = &run.trouble else {
            found.set = set;
            break run;
        };
        let more = repair.companions(errors, &set, &all);
        if more.is_empty() || rounds == MOST_REPAIRS {
            study.finding.note(Note::NeighboursNotRun(Trouble::DoesNotCompile(errors.clone())));
            break study.run(&Experiment::new(&found.pool.edits(&found.set), &tests, Fidelity::Build)).await?;
        }
        (set, rounds) = (union(&set, &more), rounds + 1);
    };
    if let Some(trouble) = &run.trouble {
        study.finding.note(Note::NeighboursNotRun(trouble.clone()));
    }

    Ok(Neighbours { broken: broken_in(study, &run, time).await?, run })
}

/// Each test of the run had so much `time`.
async fn broken_in<O: Oracle>(study: &mut Study<'_, O>, run: &Run, time: Duration) -> Result<Vec<Subject>> {
    // Another row of a failing test is a neighbour too.
    let failed = run.ran.iter().filter(|ran| ran.failure().is_some()).map(|ran| &ran.test);
    let mut suspected: Vec<_> = BTreeSet::from_iter(failed).into_iter().take(MOST_EXAMINED).cloned().collect();
    let fails_today = |test: &Test| study.first.ran.iter().any(|ran| ran.test == *test && ran.failure().is_some());
    suspected.retain(|test| Subject::passing_rows(test, study.first).is_some() || !fails_today(test));
    let has_hung = |test: &Test| run.ran.iter().any(|ran| ran.test == *test && ran.failure() == Some(&Failure::Hung));
    let (hung, failed): (Vec<_>, Vec<_>) = suspected.into_iter().partition(has_hung);

    let to_start = if study.faithful == Fidelity::Build { study.build_time() } else { Duration::ZERO };
    let quickly = Check::TestsWithin { tests: hung.clone(), time: to_start + time / SLOWDOWN_OF_A_HANG };
    let mut broken = Vec::new();
    for (tests, check) in [(failed.clone(), Check::Tests(failed)), (hung, quickly)] {
        if !tests.is_empty() {
            let today = study.run(&Experiment::of(check, study.faithful)).await?;
            let passing = tests.iter().filter_map(|test| Subject::passing_rows(test, &today));
            broken.extend(passing.filter(|subject| subject.judge(run) != Seen::Passed));
        }
    }
    Ok(broken)
}

/// Those of the broken tests that count against the undo: they pass at the base, and did not change with the code.
pub async fn objecting<O: Oracle>(
    study: &mut Study<'_, O>,
    base: &Revision,
    undo: &[Edit],
    mut broken: Vec<Subject>,
) -> Result<Vec<Subject>> {
    let changes = study.changes_since(base)?;
    let files: BTreeSet<_> = broken.iter().flat_map(|it| study.oracle.files_of(&it.test)).collect();
    let is_untouched = |path: &String| undo.iter().all(|edit| edit.path != *path);
    let own_hunks = changes.edits(|it| files.contains(&it.edit.path) && is_untouched(&it.edit.path));
    if !own_hunks.is_empty() {
        let run = rerun(study, &[undo, &own_hunks].concat(), &tests_of(&broken)).await?;
        let is_old_test = |it: &Subject| {
            let own = study.oracle.files_of(&it.test);
            own_hunks.iter().all(|edit| !own.contains(&edit.path))
        };
        broken.retain(|it| is_old_test(it) || it.judge(&run).is_failure());
    }
    if !broken.is_empty() {
        let run = rerun(study, &changes.edits(|_| true), &tests_of(&broken)).await?;
        broken.retain(|it| it.judge(&run) == Seen::Passed);
    }
    broken.truncate(MOST_GUARDS);
    Ok(broken)
}

async fn rerun<O: Oracle>(study: &mut Study<'_, O>, edits: &[Edit], tests: &[Test]) -> Result<Run> {
    study.run(&Experiment::new(edits, tests, study.faithful)).await
}
