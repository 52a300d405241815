//! How soon the index answers: after a restart, after an edit, and at ten times the size.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use autofl::v1::{Method, Verdict};

use crate::calls::{EXACT, FUZZY, p99};
use crate::corpus::{self, Baseline};
use crate::rig::{Client, Rig};
use crate::sandbox::Sandbox;
use crate::table::{Table, median, percentile};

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
        rig.client = Client::new(rig.sandbox.channel().await);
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

/// `memory` is the peak of the cold index that this one is compared with.
pub async fn ten_times(rig: &mut Rig, memory: f64, table: &mut Table) -> Result<()> {
    let sandbox = Sandbox::empty();
    corpus::multiply(&rig.sandbox.repo, &sandbox.repo, 10)?;
    let mut large = Rig::index_from_cold(sandbox, 1).await?;
    table.times("Ten times the corpus: cold index", large.cold_index, rig.cold_index, (12.0, 10.0));
    let large_memory = large.peak_mebibytes().await?;
    let measured = format!("{large_memory:.0} MiB / {memory:.0} MiB");
    table.ratio("Ten times the corpus: peak memory while indexing", &measured, large_memory / memory, (12.0, 10.0));

    let in_copy = |(method, copy): (&Method, usize)| Method {
        signature: format!("copy{copy}.{}", method.signature),
        ..method.clone()
    };
    large.methods = rig.methods.iter().zip((0..10).cycle()).map(in_copy).collect();
    for (kind, calls) in [("snippet, comment and resolve", &EXACT[..]), ("typo and search", &FUZZY)] {
        let (of_large, of_usual) = (p99(&mut large, calls).await?, p99(rig, calls).await?);
        table.times(&format!("Ten times the corpus: {kind} p99"), of_large, of_usual, (2.0, 1.2));
    }
    large.sandbox.stop().await;
    Ok(())
}
