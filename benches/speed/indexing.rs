//! How soon the index answers: from cold, after a restart and after an edit.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use autofl::v1::Verdict;

use crate::corpus::{self, Baseline};
use crate::rig::Rig;
use crate::sandbox::Sandbox;
use crate::table::{Table, median, percentile};

/// Times `index` with no daemon running and no index, but with the sources in the page cache.
pub fn cold(sandbox: &Sandbox) -> Result<Duration> {
    sandbox.run(&["stop"]);
    std::fs::remove_dir_all(sandbox.home.root()).ok();
    corpus::ripgrep(sandbox)?;
    corpus::time(sandbox.client().args(["index", "--repo"]).arg(&sandbox.repo))
}

/// The programs take turns, so that a machine that slows down for a while slows all of them.
pub fn cold_beside_baseline(sandbox: &Sandbox) -> Result<(Baseline, Duration)> {
    let (mut ctags, mut ripgrep, mut ours) = (Vec::new(), Vec::new(), Vec::new());
    for _ in 0..5 {
        sandbox.run(&["stop"]);
        for _ in 0..3 {
            ripgrep.push(corpus::ripgrep(sandbox)?);
        }
        ctags.push(corpus::ctags(sandbox)?);
        ours.push(cold(sandbox)?);
    }
    Ok((Baseline { ctags: median(ctags), ripgrep: median(ripgrep) }, median(ours)))
}

/// The answer counts only if it shows an edit made while no daemon ran.
pub async fn restart(rig: &mut Rig, baseline: &Baseline, table: &mut Table) -> Result<()> {
    let mut samples = Vec::new();
    for round in 0..5 {
        rig.peak_mebibytes().await?;
        rig.sandbox.stop().await;
        let method = format!("addedWhileStopped{round}");
        corpus::append_method(&rig.files[round], &method)?;
        let began = Instant::now();
        let answer = rig.sandbox.run(&["resolve", "--repo", ".", "--format", "json", &method]);
        samples.push(began.elapsed());
        ensure!(answer.json()["verdict"] == "exact", "the edit was missed: {answer:?}");
        rig.reconnect().await;
    }
    table.times("Restart to first correct answer, against ctags", median(samples), baseline.ctags, (0.15, 0.05));
    Ok(())
}

/// Only the watcher can make these edits visible: nothing asks the daemon to catch up.
pub async fn saved_edit(rig: &mut Rig, baseline: &Baseline, table: &mut Table) -> Result<()> {
    let mut samples = Vec::new();
    for round in 0..100 {
        let method = format!("addedWhileRunning{round}");
        corpus::append_method(&rig.files[round], &method)?;
        let began = Instant::now();
        while rig.resolve(&method).await?.verdict() != Verdict::Exact {
            ensure!(began.elapsed() < Duration::from_secs(30), "{method} never became visible");
            tokio::time::sleep(Duration::from_millis(1)).await;
        }
        samples.push(began.elapsed());
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    table.times("Saved edit to visible, p95, against ctags", percentile(samples, 95), baseline.ctags, (0.03, 0.01));
    Ok(())
}
