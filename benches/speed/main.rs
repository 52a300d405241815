//! Measures the real binaries on the JDK's source and prints the table of docs/performance.md.

mod calls;
mod corpus;
mod indexing;
mod load;
mod locate;
mod rig;
mod sample;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/support/sandbox.rs"]
mod sandbox;
mod scale;
mod table;

#[path = "../../tests/index/crashes.rs"]
mod crashes;
#[path = "../../tests/index/generated.rs"]
mod generated;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, ValueEnum};

use rig::Rig;
use sandbox::Sandbox;
use table::Table;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Part {
    /// Restart and saved edits
    Index,
    /// Snippets, names and search, idle and during re-indexing
    Calls,
    /// Whole `locate` commands
    Locate,
    /// 1,000 sessions
    Load,
    /// Ten times the corpus
    Scale,
    /// kill -9 while indexing and importing
    Crashes,
}

/// Needs unzip, Universal Ctags and ripgrep. Exits with 1 if a measure misses its bound.
#[derive(Parser)]
struct Options {
    /// The parts to run [default: all]
    parts: Vec<Part>,
    /// A zip file of Java sources
    #[arg(long, default_value = "/usr/lib/jvm/openjdk-17/src.zip")]
    sources: PathBuf,
    /// How many times to kill the daemon
    #[arg(long, default_value_t = 200)]
    rounds: u64,
    /// Passed by `cargo bench`
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn wants(&self, part: Part) -> bool {
        self.parts.is_empty() || self.parts.contains(&part)
    }
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<ExitCode> {
    let options = Options::parse();
    let mut table = Table::begin();
    if options.parts != [Part::Crashes] {
        measure(&options, &mut table).await?;
    }
    if options.wants(Part::Crashes) {
        let early = crashes::kill_while_working(options.rounds).await;
        let seen = format!("{} rounds, {early} of them while indexing; nothing lost", options.rounds);
        table.fact("`kill -9` while indexing and importing", &seen);
    }
    Ok(if table.all_held() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

async fn measure(options: &Options, table: &mut Table) -> Result<()> {
    let sandbox = Sandbox::empty();
    corpus::unpack(&options.sources, &sandbox.repo)?;
    let (baseline, cold_index) = indexing::cold_beside_baseline(&sandbox)?;
    let mut rig = Rig::new(sandbox).await;
    table.times("Cold index, against ctags", cold_index, baseline.ctags, (1.3, 1.0));
    let indexing_memory = rig.peak_mebibytes().await?;
    rig.sample_methods().await?;
    if options.wants(Part::Index) {
        indexing::restart(&mut rig, &baseline, table).await?;
        indexing::saved_edit(&mut rig, &baseline, table).await?;
    }
    if options.wants(Part::Calls) {
        calls::idle(&mut rig, &baseline, table).await?;
        calls::while_indexing(&mut rig, table).await?;
    }
    if options.wants(Part::Locate) {
        locate::without_model(&mut rig, &baseline, table).await?;
        locate::five_runs(&mut rig, table).await?;
    }
    if options.wants(Part::Load) {
        load::thousand_sessions(&mut rig, table).await?;
    }
    table.mebibytes("Peak memory", rig.peak_mebibytes().await?, (600.0, 300.0));
    if options.wants(Part::Locate) {
        locate::with_a_large_change(&mut rig, table).await?;
    }
    // Last, since the system goes on writing and freeing its gigabytes for a while.
    if options.wants(Part::Scale) {
        scale::ten_times(&mut rig, indexing_memory, table).await?;
    }
    rig.sandbox.stop().await;
    Ok(())
}
