//! `--prove`: gives `proof` its case and its oracle, and puts its findings into words.

mod beside;
mod budget;
mod candidates;
mod circumstances;
mod diff;
mod oracle;
mod patch;
mod releases;
mod wording;

use anyhow::Result;
use autofl::v1::{Failure, FailureKind, Run};
use tokio_util::sync::CancellationToken;

use super::bench::{Bench, test_of};
use super::outages;
use super::verdicts::{Proven, Verdicts};
use crate::daemon::Session;
use crate::proof::{self, Case, Finding, Note, Reported, Revision, Step};
use crate::terminal;
use crate::trials::Snapshot;
use budget::Budget;
use candidates::Evidence;
use oracle::{ALL_SUSPECTS, RealOracle};
use wording::Writer;

const SUSPECTS_SHOWN: usize = 3;
/// They say that a class is not the one that its caller was compiled against.
const OF_LINKAGE: [&str; 6] = [
    "NoSuchMethodError",
    "NoSuchFieldError",
    "NoClassDefFoundError",
    "ClassNotFoundException",
    "AbstractMethodError",
    "IncompatibleClassChangeError",
];

/// Those of experiments if it `proves`, and else those that the failures' own words give.
pub async fn verdicts(
    session: &Session,
    bench: &Bench<'_>,
    proves: bool,
    interrupt: &CancellationToken,
) -> Result<Verdicts> {
    if proves && session.opened.failure_count > 0 {
        prove(session, bench, &[], Budget::start(bench, bench.options.prove_budget, interrupt)).await
    } else {
        outages::by_reading(session).await
    }
}

/// If some failure has no verdict, and the model has named a part of the change that was not first, that is tried next.
pub async fn follow_up(
    session: &Session,
    bench: &Bench<'_>,
    first: Verdicts,
    runs: &[Run],
    interrupt: &CancellationToken,
) -> Result<Verdicts> {
    if first.open_failures() == 0 || interrupt.is_cancelled() {
        return Ok(first);
    }
    let [before, after] =
        [session.suspects(&[], &[], ALL_SUSPECTS).await?, session.suspects(runs, &[], ALL_SUSPECTS).await?]
            .map(|listed| listed.suspects.into_iter().find(|it| !it.hunks.is_empty()).map(|it| it.hunks));
    if before == after {
        return Ok(first);
    }
    terminal::note("Trying the model's suspects next.");
    let second = prove(session, bench, runs, Budget::start(bench, bench.options.prove_budget / 2, interrupt)).await?;
    if second.open_failures() < first.open_failures() {
        return Ok(second);
    }
    // The second proof has written over the file.
    first
        .saved_patch
        .iter()
        .filter(|_| !first.patch.is_empty())
        .try_for_each(|file| patch::save(file, &first.patch))?;
    Ok(first)
}

/// Trouble with the experiments is itself a verdict.
async fn prove(session: &Session, bench: &Bench<'_>, runs: &[Run], budget: Budget<'_>) -> Result<Verdicts> {
    let (suspects, failures) = (session.suspects(runs, &[], ALL_SUSPECTS).await?.suspects, session.failures().await?);
    budget.spinner.suspend(|| {
        let time = humantime::format_duration(budget.time);
        terminal::note(&format!("Proving in a scratch copy, for up to {time}. Meanwhile, the likeliest suspects:"));
        for suspect in suspects.iter().take(SUSPECTS_SHOWN) {
            terminal::note(&terminal::excerpt(&format!("- {} at line {}", suspect.name, suspect.start_line), 200));
        }
    });
    bench.kept.lock().await.take();
    let mut trials = match bench.trials(session, &failures, Vec::new()).await {
        Ok(trials) => trials,
        Err(trouble) => return Ok(nothing_tried(&failures, format!("{trouble:#}"))),
    };

    let (snapshot, hunks) = (trials.snapshot.clone(), &session.inputs.change.hunks);
    if !hunks.is_empty() && !session.inputs.is_outdated && session.inputs.breakages.is_empty() {
        let tests = failures.iter().filter_map(|failure| Some(&failure.test.as_ref()?.path));
        trials.borrow_output(&Vec::from_iter(hunks.iter().map(|hunk| &hunk.path).chain(tests).cloned()))?;
    }
    let evidence = Evidence::new(suspects, &session.inputs.change, &snapshot);
    let case = case_of(session, &failures, &evidence, &snapshot)?;
    let mut oracle = RealOracle::new(trials, session, evidence, bench.options, budget);
    let (findings, mut all) = (proof::prove(&case, &mut oracle).await, Vec::new());
    for finding in &findings {
        let mut proven = Writer { session, failures: &failures, trials: &oracle.trials }.write(finding);
        look_into_library(&mut oracle, finding, &failures, &mut proven).await;
        bench.facts.borrow_mut().append(&mut proven.facts);
        all.push(proven);
    }
    let last_good = |note: &Note| if let Note::LastPassedAt(commit) = note { Some(commit.0.clone()) } else { None };
    let found_base = findings.iter().filter(|_| case.change.is_none()).flat_map(|it| &it.notes).find_map(last_good);
    let verdicts = Verdicts { all, found_base, ..patch::undoing(&findings, &oracle.trials)? };
    // A trial that was cut off may have left its JVM in the middle of a request.
    *bench.kept.lock().await = oracle.budget.has_time().then_some(oracle.trials);
    Ok(verdicts)
}

async fn look_into_library(oracle: &mut RealOracle<'_>, finding: &Finding, failures: &[Failure], proven: &mut Proven) {
    let Some(dependency) = &finding.dependency else { return };
    let Failure { root_cause: cause, root_message, .. } = &failures[finding.failures[0] as usize];
    if let Some(test) = finding.test.as_ref().filter(|_| OF_LINKAGE.iter().any(|it| cause.ends_with(it))) {
        let name = oracle.holder_of(root_message).unwrap_or(dependency.resolved.name.clone());
        proven.notes.push(format!("Who asks for {name}:"));
        let paths = oracle.paths_to(&name, test).await;
        proven.notes.extend(paths.unwrap_or_else(|cause| vec![format!("that was not found out: {cause:#}")]));
    }
    if !dependency.classes.is_empty() {
        match oracle.source_diff(dependency).await {
            Ok(diff) => proven.diff += &diff,
            Err(cause) => proven.notes.push(format!("Its sources could not be compared: {cause:#}")),
        }
    }
}

fn case_of(session: &Session, failures: &[Failure], evidence: &Evidence, snapshot: &Snapshot) -> Result<Case> {
    let change = &session.inputs.change;
    let mut steps = session.inputs.breakages.iter().map(|(_, step)| step.clone());
    let mut step_of = |failure: &Failure| (failure.kind() != FailureKind::Unspecified).then(|| steps.next())?;
    let failures = failures.iter().map(|failure| reported(failure, step_of(failure), session)).collect();
    let mut case = Case { failures, is_outdated: session.inputs.is_outdated, ..Case::default() };
    let (Some(base), Some(history)) = (&change.base, &snapshot.history) else { return Ok(case) };
    // A commit may have changed only line ends, which are no hunk.
    if change.is_given || !change.hunks.is_empty() || !history.commits_since(&base.commit)?.is_empty() {
        case.change = Some(evidence.span(&base.commit, base.is_ancestor)?);
    }
    case.older = history.commits_before(&base.commit)?.into_iter().map(Revision).collect();
    Ok(case)
}

fn reported(failure: &Failure, step: Option<Step>, session: &Session) -> Reported {
    // A framework's dump of its state may stand for any failure, and so may a report that names no exception.
    let names = [&failure.exception, &failure.root_cause].into_iter().filter(|name| name.contains('.'));
    let exceptions = names.filter(|_| !failure.message_is_dump).cloned().collect();
    let frame = failure.top_frame.as_ref().filter(|it| it.line > 0).map(|it| format!("{}:{}", it.class_name, it.line));
    let outage = outages::of_failure(failure, session).map(|(outage, _)| outage);
    Reported { test: test_of(failure), step, outage, frame, exceptions, message: failure.root_message.clone() }
}

fn nothing_tried(failures: &[Failure], trouble: String) -> Verdicts {
    let mut proven = Proven { summary: wording::nothing_proven(None), notes: vec![trouble], ..Proven::default() };
    proven.proof.failures = failures.iter().map(|failure| failure.index).collect();
    Verdicts { all: vec![proven], ..Verdicts::default() }
}
