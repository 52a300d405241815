//! Takes the failures in turn, from the first build of their tests to a verdict on each.

use std::cmp::Reverse;
use std::collections::HashMap;

use anyhow::Result;
use autofl::text::some_of;

use super::base::OldBuilds;
use super::case::{Case, Lack, Oracle, Reported};
use super::experiment::{Experiment, Fidelity, Test};
use super::finding::{Finding, Note, Verdict};
use super::run::{Failure, Run, Trouble};
use super::stability::{self, Alone};
use super::study::Study;
use super::subject::{Seen, Subject, Why};
use super::{change, divergence, older, patch, settings, steps};

/// More would not fit in one argument of a build.
pub const MOST_TESTS_AT_ONCE: usize = 200;

/// A test, and its failures with their places.
type Reports<'a> = (Test, Vec<(u32, &'a Reported)>);

/// Every failure is in one finding. Those with the most failures come first.
pub async fn prove(case: &Case, oracle: &mut impl Oracle) -> Vec<Finding> {
    let mut findings = Vec::<Finding>::new();
    let all = async {
        for (step, failures) in steps::by_step(case) {
            steps::prove(case, oracle, step, failures, &mut findings).await?;
        }
        for batch in by_test(case).chunks(MOST_TESTS_AT_ONCE) {
            prove_batch(case, oracle, batch, &mut findings).await?;
        }
        anyhow::Ok(())
    };
    let stop = all.await.err().map(|reason| Note::Stopped(format!("{reason:#}")));
    findings.retain(|finding| !finding.failures.is_empty());
    for finding in &mut findings {
        // The test that was studied may have left for a finding of its own.
        let tests = Vec::from_iter(finding.failures.iter().map(|&at| &case.failures[at as usize].test));
        if finding.step.is_none() && !tests.contains(&&finding.test) {
            finding.test.clone_from(tests[0]);
        }
    }
    let mut is_open = vec![true; case.failures.len()];
    findings.iter().flat_map(|it| &it.failures).for_each(|&at| is_open[at as usize] = false);
    let open = (0..case.failures.len() as u32).filter(|&at| is_open[at as usize]);
    let (untried, bare): (Vec<_>, Vec<_>) =
        open.partition(|&at| case.failures[at as usize].test.is_some() || case.failures[at as usize].step.is_some());
    for (failures, note) in [(untried, stop), (bare, Some(Note::BareTrace))] {
        if !failures.is_empty() {
            findings.push(Finding { failures, notes: Vec::from_iter(note), ..Finding::default() });
        }
    }
    steps::settle_outages(case, &mut findings);
    let is_change = |it: &Finding| matches!(it.verdict, Verdict::Change(_));
    findings.sort_by_key(|it| (Reverse(it.failures.len()), !is_change(it)));
    patch::check(oracle, &mut findings).await;
    findings
}

fn by_test(case: &Case) -> Vec<Reports<'_>> {
    let (mut tests, mut places) = (Vec::<Reports>::new(), HashMap::new());
    for (reported, at) in case.failures.iter().zip(0..) {
        let Some(test) = &reported.test else { continue };
        let place = *places.entry(test).or_insert_with(|| {
            tests.push((test.clone(), Vec::new()));
            tests.len() - 1
        });
        tests[place].1.push((at, reported));
    }
    tests
}

async fn prove_batch(
    case: &Case,
    oracle: &mut impl Oracle,
    batch: &[Reports<'_>],
    findings: &mut Vec<Finding>,
) -> Result<()> {
    let mut old_builds = OldBuilds::default();
    let (first, mut open, mut builds) = first_build(case, oracle, batch, &mut old_builds).await?;
    set_aside_what_is_not_reproduced(case, &first, &mut open, findings);
    // Those that fail come first, the quickest to run first. Within a JVM, a later failure may only echo an earlier.
    open.sort_by_cached_key(|it| {
        let place = first.ran.iter().position(|ran| it.test.covers(&ran.test));
        (it.failure.is_none(), first.jvm_of(&it.test).map(|jvm| first.time_of_jvm(jvm)), place)
    });
    old_builds.put_old_failures_last(case, oracle, &mut open).await?;
    let mut old_failures = Vec::new();
    while !open.is_empty() {
        let mut study = Study::new(oracle, case, &first, open.remove(0), &mut open);
        study.finding.trials = std::mem::take(&mut builds);
        let examined = examine(&mut study, &mut old_builds).await;
        study.finding.note_end(&examined);
        if matches!(study.finding.verdict, Verdict::AlreadyFailing { .. }) {
            old_failures.push((findings.len(), study.faithful, [vec![study.subject], study.included].concat()));
        }
        findings.push(study.finding);
        examined?;
    }

    // Whether it is the user's change matters most, so older causes get what is left of the budget.
    for (at, faithful, mut open) in old_failures {
        let mut older_builds = OldBuilds::default();
        while !open.is_empty() {
            let mut study = Study::new(oracle, case, &first, open.remove(0), &mut open);
            (study.faithful, study.finding.unchanged) = (faithful, findings[at].unchanged);
            study.has_tried_relief = true;
            let examined = older::examine(&mut study, &mut older_builds).await;
            add_older_cause(findings, at, study.finding);
            examined?;
        }
    }
    Ok(())
}

/// The failures that an older cause explains leave the finding at `at` for one of their own.
fn add_older_cause(findings: &mut Vec<Finding>, at: usize, mut older: Finding) {
    let (Verdict::AlreadyFailing { test_is_new, .. }, Verdict::Change(cause)) = (&findings[at].verdict, &older.verdict)
    else {
        findings[at].trials += older.trials;
        if findings[at].test == older.test {
            findings[at]
                .notes
                .extend(older.notes.into_iter().filter(|it| matches!(it, Note::LastPassedAt(_) | Note::NeverPassed)));
        }
        return;
    };
    older.verdict = Verdict::AlreadyFailing { test_is_new: *test_is_new, cause: cause.clone() };
    older.trials += findings[at].trials;
    findings[at].failures.retain(|failure| !older.failures.contains(failure));
    findings.push(older);
}

/// Also gives the subjects, and how many builds it took. The base may be built meanwhile.
async fn first_build(
    case: &Case,
    oracle: &mut impl Oracle,
    batch: &[Reports<'_>],
    old_builds: &mut OldBuilds,
) -> Result<(Run, Vec<Subject>, u32)> {
    let tests: Vec<_> = batch.iter().map(|(test, _)| test.clone()).collect();
    oracle.announce(&format!("Building, and running {}", some_of(&tests)));
    let today = Experiment::new(&[], &tests, Fidelity::Build);
    let (mut builds, mut run) = (1, old_builds.run_beside_base(case, oracle, &today).await?);
    loop {
        let subjects =
            Vec::from_iter(batch.iter().flat_map(|(test, reports)| Subject::of_reports(test, reports, &run)));
        let differs = subjects.iter().any(|it| other_failure(case, it).is_some());
        let lacks_artifacts = differs || matches!(run.trouble, Some(Trouble::Broke(_)));
        let lacks_tests = subjects.iter().any(|it| it.judge(&run) == Seen::NotRun(Why::Absent));
        let is_tried_again = lacks_tests && oracle.build_further(Lack::Tests)
            || lacks_artifacts && oracle.build_further(Lack::Artifacts);
        if !is_tried_again {
            return Ok((run, subjects, builds));
        }
        (*old_builds, builds, run) = (OldBuilds::default(), builds + 1, oracle.run(&today).await?);
    }
}

/// How it fails here, if no report names that exception. A report may name the one that it echoes, or none.
fn other_failure<'s>(case: &Case, subject: &'s Subject) -> Option<&'s Failure> {
    let failure = subject.failure.as_ref()?;
    let Failure::Threw { exception, cause, .. } = failure else { return None };
    let names_none = subject.failures.iter().any(|&at| case.failures[at as usize].exceptions.is_empty());
    let is_named = case.failures.iter().any(|it| !it.exceptions.is_empty() && it.may_be(exception, cause));
    (!names_none && !is_named).then_some(failure)
}

/// Nothing can be shown of a test that did not run, or that fails here for some other reason than it did for the user.
fn set_aside_what_is_not_reproduced(case: &Case, first: &Run, open: &mut Vec<Subject>, findings: &mut Vec<Finding>) {
    open.retain(|subject| {
        let note = match (subject.judge(first), other_failure(case, subject)) {
            (Seen::NotRun(why), _) => Note::NotRun(why),
            (_, Some(failure)) if !case.is_outdated => Note::FailsOtherwise(failure.clone()),
            _ => return true,
        };
        match findings.iter_mut().find(|it| it.notes == [note.clone()]) {
            Some(alike) => alike.failures.extend(&subject.failures),
            None => {
                let (failures, test) = (subject.failures.clone(), Some(subject.test.clone()));
                findings.push(Finding { failures, test, notes: vec![note], trials: 1, ..Finding::default() });
            }
        }
        false
    });
}

async fn examine<O: Oracle>(study: &mut Study<'_, O>, old_builds: &mut OldBuilds) -> Result<()> {
    if let Some(failure) = other_failure(study.case, &study.subject) {
        study.finding.note(Note::FailsOtherwise(failure.clone()));
    }
    if study.subject.failure == Some(Failure::Hung) {
        // Waiting for it once more would show nothing. The base tells how long it takes when it passes.
        study.finding.note(Note::Hangs);
        study.finding.unchanged.fails += 1;
        return change::examine(study, old_builds).await;
    }
    match stability::examine(study).await? {
        // With no change known, history may be searched at great cost for what only the date has brought.
        Alone::Fails
            if study.case.change.is_none()
                && !older::passes_lately(study).await?
                && settings::of_failing(study, false).await? => {}
        Alone::Fails => change::examine(study, old_builds).await?,
        Alone::Passes(earlier) => settings::of_passing(study, earlier).await?,
        Alone::Flaky => study.finding.verdict = Verdict::Flaky,
        Alone::Unknown => return Ok(()),
    }
    match study.finding.verdict {
        Verdict::Flaky if study.finding.setting.is_none() => settings::of_flaky(study).await?,
        Verdict::Unknown | Verdict::AlreadyFailing { .. } if study.finding.unchanged.passes == 0 => {
            let fails_at_base = matches!(study.finding.verdict, Verdict::AlreadyFailing { test_is_new: false, .. });
            if !settings::of_failing(study, fails_at_base).await? {
                divergence::examine_frames(study).await?;
            }
        }
        _ => {}
    }
    Ok(())
}
