//! A second build that compiles while the first runs. Its tests wait their turn, since both may want the same port.

use std::fs;
use std::pin::pin;

use anyhow::Result;

use crate::proof::{Experiment, Run, Trouble};
use crate::trials::{Observation, Trials};

/// Gives the other's run too, unless there is no core for it or nothing fails in the first.
pub async fn run(trials: &mut Trials, first: &Experiment, other: &Experiment) -> Result<(Observation, Option<Run>)> {
    let has_core = std::thread::available_parallelism().is_ok_and(|cores| cores.get() > 1);
    let Some(mut twin) = has_core.then(|| trials.twin()).transpose()?.flatten() else {
        return Ok((trials.run(first).await?, None));
    };
    let gate = twin.real.settings.gate.clone();
    let (mut own, mut beside) = (pin!(trials.run(first)), pin!(twin.run(other)));
    let (seen, early) = tokio::select! {
        biased;
        seen = &mut own => (seen?, None),
        early = &mut beside => (own.await?, Some(early)),
    };
    if !seen.recording.has_failure() && !matches!(seen.run.trouble, Some(Trouble::DoesNotCompile(_))) {
        return Ok((seen, None));
    }
    gate.map_or(Ok(()), fs::remove_file)?;
    let ended = if let Some(early) = early { early } else { beside.await };
    Ok((seen, ended.ok().map(|other| other.run)))
}
