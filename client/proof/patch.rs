//! One patch undoes all the proven changes, which were each proven alone.

use super::case::{Oracle, edits_of};
use super::experiment::{Check, Experiment, Fidelity};
use super::finding::{Finding, Note};
use super::subject::Subject;

/// If they do not work together, each joins the patch only if it works with those before it.
pub async fn check(oracle: &mut impl Oracle, findings: &mut [Finding]) {
    let proven: Vec<_> = (0..findings.len()).filter(|&at| !findings[at].undo_in_patch().is_empty()).collect();
    if proven.len() < 2 || work_together(oracle, findings, &proven).await {
        return;
    }
    let mut joined = vec![proven[0]];
    for &at in &proven[1..] {
        joined.push(at);
        if joined == proven || !work_together(oracle, findings, &joined).await {
            findings[at].note(Note::LeftOutOfPatch);
            joined.pop();
        }
    }
}

/// Out of budget, they stay together unchecked.
async fn work_together(oracle: &mut impl Oracle, findings: &[Finding], chosen: &[usize]) -> bool {
    let mut edits = Vec::new();
    for edit in edits_of(chosen.iter().flat_map(|&at| findings[at].undo_in_patch())) {
        if !edits.contains(&edit) {
            edits.push(edit);
        }
    }
    let of_tests = chosen.iter().filter(|&&at| findings[at].step.is_none());
    let tests: Vec<_> = of_tests.filter_map(|&at| findings[at].test.clone()).collect();
    for step in chosen.iter().filter_map(|&at| findings[at].step.clone()) {
        let experiment = Experiment { edits: edits.clone(), ..Experiment::of(Check::Step(step), Fidelity::Build) };
        if oracle.run(&experiment).await.is_ok_and(|run| run.trouble.is_some()) {
            return false;
        }
    }
    if tests.is_empty() {
        return true;
    }
    let Ok(run) = oracle.run(&Experiment::new(&edits, &tests, Fidelity::Build)).await else { return true };
    tests.iter().all(|test| Subject::passing_rows(test, &run).is_some())
}
