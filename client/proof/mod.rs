//! `--prove`: shows the cause of a failure by experiment, in a scratch copy.
//!
//! The `lab` runs trials, in a warm worker where that is faithful and else through the real build. `stability` asks
//! whether the code is to blame at all, and `search` which hunks are. `patching` gives the lab to a model.

mod bisect;
mod candidates;
mod classes;
mod finding;
mod inquiry;
mod lab;
mod maven_repository;
mod order;
mod outcome;
mod patching;
mod quick;
mod repair;
mod scratch;
mod search;
mod setup;
mod shrink;
mod stability;
mod undo;
mod wording;

use anyhow::Result;
use autofl::home::Home;
use autofl::v1::Ranker;
use tokio_util::sync::CancellationToken;

pub use finding::Finding;
pub use patching::{Patcher, Patching, with_patch};
pub use undo::Undo;

use crate::daemon::{RankOptions, Session};
use crate::terminal;
use crate::test_runner::Options;
use crate::test_runner::guard::Guard;
use inquiry::Inquiry;

const ALL_SUSPECTS: RankOptions = RankOptions { ranker: Ranker::Fused, top: 5000, with_source: 0, with_signals: false };
const SUSPECTS_SHOWN: usize = 3;

/// One finding for each group of failures, the largest first. Trouble with the experiments is itself a finding.
pub async fn prove(session: &Session, options: &Options, interrupt: &CancellationToken) -> Result<Vec<Finding>> {
    let deadline = tokio::time::sleep(options.prove_budget);
    let suspects = session.suspects(&[], &[], ALL_SUSPECTS).await?.suspects;
    let groups = session.rank(&[], RankOptions { top: 1, ..ALL_SUSPECTS }).await?.groups;
    let budget = humantime::format_duration(options.prove_budget);
    terminal::note(&format!("Proving in a scratch copy, for up to {budget}. Meanwhile, the likeliest suspects:"));
    for suspect in suspects.iter().take(SUSPECTS_SHOWN) {
        terminal::note(&terminal::excerpt(&format!("- {} at line {}", suspect.name, suspect.start_line), 200));
    }

    let mut inquiry = Inquiry::new(session, options, session.failures().await?, groups, suspects);
    let guard = Guard::start(&Home::from_env()?)?;
    let ending = tokio::select! {
        outcome = inquiry.conduct(&guard) => outcome.err().map(|trouble| format!("{trouble:#}")),
        () = deadline => Some(format!("The budget of {budget} ran out; --prove-budget allows more.")),
        () = interrupt.cancelled() => Some("It was interrupted.".into()),
    };
    Ok(inquiry.conclude(ending))
}
