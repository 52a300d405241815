//! Ten times the corpus, against the corpus.

use anyhow::Result;

use crate::calls::{CALLS, latency};
use crate::rig::Rig;
use crate::sandbox::Sandbox;
use crate::table::{Table, median, percentile};
use crate::{corpus, indexing};

const COPIES: usize = 10;
/// The two daemons take turns, each answering so many calls in a row.
const CALLS_IN_A_ROW: usize = 100;

/// `memory` is the peak of the cold index that this one is compared with.
pub async fn ten_times(usual: &mut Rig, memory: f64, table: &mut Table) -> Result<()> {
    let sandbox = Sandbox::empty();
    corpus::multiply(&usual.sandbox.repo, &sandbox.repo, COPIES)?;
    let (mut of_large, mut of_usual) = (Vec::new(), Vec::new());
    for _ in 0..3 {
        of_usual.push(indexing::cold(&usual.sandbox)?);
        of_large.push(indexing::cold(&sandbox)?);
        of_usual.push(indexing::cold(&usual.sandbox)?);
    }
    table.times("Ten times the corpus: cold index", median(of_large), median(of_usual), (12.0, 10.0));
    usual.reconnect().await;

    let mut large = Rig::new(sandbox).await;
    let large_memory = large.peak_mebibytes().await?;
    let measured = format!("{large_memory:.0} MiB / {memory:.0} MiB");
    table.ratio("Ten times the corpus: peak memory while indexing", &measured, large_memory / memory, (12.0, 10.0));

    large.samples = usual.samples.iter().zip((0..COPIES).cycle()).map(|(it, copy)| it.in_copy(copy)).collect();
    let turns: Vec<_> = (0..usual.samples.len()).collect();
    for (call, name, _) in CALLS {
        let mut latencies = [Vec::new(), Vec::new()];
        [&large, &*usual].iter().try_for_each(|rig| corpus::read_through(rig.sandbox.home.root()))?;
        for turns in turns.chunks(CALLS_IN_A_ROW) {
            for (rig, latencies) in [&mut large, usual].into_iter().zip(&mut latencies) {
                for &turn in turns {
                    latencies.push(latency(rig, call, turn).await?);
                }
            }
        }
        let [of_large, of_usual] = latencies.map(|latencies| percentile(latencies, 99));
        table.times(&format!("Ten times the corpus: {}, p99", name.to_lowercase()), of_large, of_usual, (2.0, 1.2));
    }
    large.judge_typos("Ten times the corpus: typos", table);
    large.sandbox.stop().await;
    Ok(())
}
