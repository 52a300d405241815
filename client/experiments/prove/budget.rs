//! How long a proof may take, and what it is doing meanwhile.

use std::time::Duration;

use anyhow::{Result, bail};
use indicatif::ProgressBar;
use tokio::time::Instant;
use tokio_util::sync::CancellationToken;

use crate::experiments::bench::Bench;
use crate::terminal;

pub struct Budget<'a> {
    bench: &'a Bench<'a>,
    pub time: Duration,
    started: Instant,
    interrupt: &'a CancellationToken,
    pub spinner: ProgressBar,
}

impl<'a> Budget<'a> {
    pub fn start(bench: &'a Bench<'a>, time: Duration, interrupt: &'a CancellationToken) -> Self {
        Self { bench, time, started: Instant::now(), interrupt, spinner: terminal::spinner("Proving") }
    }

    pub async fn bound<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let began = Instant::now();
        tokio::select! {
            biased;
            () = self.interrupt.cancelled() => bail!("It was interrupted."),
            () = tokio::time::sleep(self.time.saturating_sub(self.started.elapsed())) => {
                let (budget, step, last) = (humantime::format_duration(self.time), self.spinner.message(), began.elapsed().as_secs());
                bail!("The budget of {budget} ran out, {last} s into a trial of this step: {step}. --prove-budget allows more.")
            }
            ended = work => ended,
        }
    }

    pub fn has_time(&self) -> bool {
        self.started.elapsed() < self.time && !self.interrupt.is_cancelled()
    }

    pub fn announce(&self, step: &str) {
        self.spinner.suspend(|| terminal::note(step));
        self.spinner.set_message(terminal::one_line(step));
        if let Some(progress) = &self.bench.progress {
            let _ = progress.send(step.into());
        }
    }
}
