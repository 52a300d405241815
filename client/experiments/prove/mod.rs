//! `--prove`: gives `proof` its case and its oracle, and puts its findings into words.

mod beside;
mod candidates;
mod diff;
mod oracle;
mod patch;
mod wording;

use anyhow::Result;
use autofl::v1::Failure;
use tokio_util::sync::CancellationToken;

use super::bench::{Bench, test_of};
use super::verdicts::{Proven, Verdicts};
use crate::daemon::Session;
use crate::proof::{self, Case, Note, Reported, Revision};
use crate::terminal;
use crate::trials::Snapshot;
use candidates::Evidence;
use oracle::{ALL_SUSPECTS, RealOracle};
use wording::Writer;

const SUSPECTS_SHOWN: usize = 3;

/// Trouble with the experiments is itself a verdict.
pub async fn prove(session: &Session, bench: &Bench<'_>, interrupt: &CancellationToken) -> Result<Verdicts> {
    let (started, budget) = (tokio::time::Instant::now(), bench.options.prove_budget);
    let (suspects, failures) = (session.suspects(&[], &[], ALL_SUSPECTS).await?.suspects, session.failures().await?);
    let time = humantime::format_duration(budget);
    terminal::note(&format!("Proving in a scratch copy, for up to {time}. Meanwhile, the likeliest suspects:"));
    for suspect in suspects.iter().take(SUSPECTS_SHOWN) {
        terminal::note(&terminal::excerpt(&format!("- {} at line {}", suspect.name, suspect.start_line), 200));
    }
    let mut trials = match bench.trials(session, &failures, Vec::new()).await {
        Ok(trials) => trials,
        Err(trouble) => return Ok(nothing_tried(&failures, format!("{trouble:#}"))),
    };

    let (snapshot, hunks) = (trials.snapshot.clone(), &session.inputs.change.hunks);
    if !hunks.is_empty() && !session.inputs.is_outdated {
        let tests = failures.iter().filter_map(|failure| Some(&failure.test.as_ref()?.path));
        trials.borrow_output(&Vec::from_iter(hunks.iter().map(|hunk| &hunk.path).chain(tests).cloned()))?;
    }
    let evidence = Evidence::new(suspects, &session.inputs.change, &snapshot);
    let case = case_of(session, &failures, &evidence, &snapshot)?;
    let mut oracle = RealOracle::new(trials, session, evidence, bench.options, started, interrupt);
    let findings = proof::prove(&case, &mut oracle).await;

    let writer = Writer { session, failures: &failures, trials: &oracle.trials };
    let all = findings.iter().map(|finding| writer.write(finding)).collect();
    let last_good = |note: &Note| if let Note::LastPassedAt(commit) = note { Some(commit.0.clone()) } else { None };
    let found_base = findings.iter().filter(|_| case.change.is_none()).flat_map(|it| &it.notes).find_map(last_good);
    Ok(Verdicts { all, found_base, ..patch::undoing(&findings, &oracle.trials)? })
}

fn case_of(session: &Session, failures: &[Failure], evidence: &Evidence, snapshot: &Snapshot) -> Result<Case> {
    let change = &session.inputs.change;
    let failures = failures.iter().map(reported).collect();
    let mut case = Case { failures, is_outdated: session.inputs.is_outdated, ..Case::default() };
    let (Some(base), Some(history)) = (&change.base, &snapshot.history) else { return Ok(case) };
    // A commit may have changed only line ends, which are no hunk.
    if change.is_given || !change.hunks.is_empty() || !history.commits_since(&base.commit)?.is_empty() {
        case.change = Some(evidence.span(&base.commit, base.is_ancestor)?);
    }
    case.older = history.commits_before(&base.commit)?.into_iter().map(Revision).collect();
    Ok(case)
}

fn reported(failure: &Failure) -> Reported {
    // A framework's dump of its state may stand for any failure, and so may a report that names no exception.
    let names = [&failure.exception, &failure.root_cause].into_iter().filter(|name| name.contains('.'));
    let exceptions = names.filter(|_| !failure.message_is_dump).cloned().collect();
    Reported { test: test_of(failure), exceptions, message: failure.root_message.clone() }
}

fn nothing_tried(failures: &[Failure], trouble: String) -> Verdicts {
    let mut proven = Proven { summary: wording::nothing_proven(None), notes: vec![trouble], ..Proven::default() };
    proven.proof.failures = failures.iter().map(|failure| failure.index).collect();
    Verdicts { all: vec![proven], ..Verdicts::default() }
}
