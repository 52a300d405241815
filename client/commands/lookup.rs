//! `resolve` and `search`.

use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use super::{Printing, connect, showing};
use crate::report::{Method, Resolution};
use crate::{daemon, repository, terminal};

#[derive(clap::Args)]
pub struct ResolveArgs {
    /// Such as Cart.total, Cart#total(String) or a line of a model's answer
    #[arg(allow_hyphen_values = true)]
    name: String,
    #[command(flatten)]
    repo: repository::Args,
    #[command(flatten)]
    printing: Printing,
}

#[derive(clap::Args)]
pub struct SearchArgs {
    /// Words or identifiers
    #[arg(required = true)]
    query: Vec<String>,
    #[command(flatten)]
    repo: repository::Args,
    /// Hits to print; 0 is all
    #[arg(long, default_value_t = 10, value_name = "N")]
    top: usize,
    #[command(flatten)]
    printing: Printing,
}

#[derive(Serialize)]
struct Hit {
    #[serde(flatten)]
    method: Method,
    score: f64,
    summary: String,
}

pub async fn resolve(args: ResolveArgs, daemon: &daemon::Args) -> Result<()> {
    let workspace = connect(&args.repo, daemon).await?;
    let resolution = Resolution::from(showing("Indexing", workspace.resolve(&args.name)).await?);
    let prefix = repository::path_prefix(workspace.root());
    let verdict = if resolution.matches.is_empty() { "none: not in this repository" } else { resolution.verdict };
    let line = |method: &Method| format!("  {}  {}", method.signature, method.place(&prefix, method.start_line));
    args.printing.print(&resolution, [verdict.to_owned()].into_iter().chain(resolution.matches.iter().map(line)))
}

pub async fn search(args: SearchArgs, daemon: &daemon::Args) -> Result<()> {
    let workspace = connect(&args.repo, daemon).await?;
    let found = showing("Indexing", workspace.search(&args.query.join(" "), args.top)).await?;
    let hits: Vec<_> = found
        .into_iter()
        .map(|hit| Hit { method: hit.method.unwrap_or_default().into(), score: hit.score, summary: hit.summary })
        .collect();
    if hits.is_empty() {
        terminal::note("No name, signature or Javadoc matches.");
    }
    let prefix = repository::path_prefix(workspace.root());
    let lines = hits.iter().flat_map(|Hit { method, summary, .. }| {
        let heading = format!("{}  {}", method.signature, method.place(&prefix, method.start_line));
        [heading].into_iter().chain((!summary.is_empty()).then(|| format!("    {summary}")))
    });
    args.printing.print(&json!({"hits": hits}), lines)
}
