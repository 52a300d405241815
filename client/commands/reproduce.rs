//! `reproduce`: one test, under the conditions that a proof has found.

use std::process::ExitCode;

use anyhow::Result;

use super::{EXIT_NOTHING, connect, showing};
use crate::experiments::{self, Bench};
use crate::proof::{Condition, Kind, Test};
use crate::{conditions, daemon, repository, terminal};

#[derive(clap::Args)]
#[group(skip)]
#[command(group(clap::ArgGroup::new("running").args(["test"])))]
pub struct Args {
    /// The test, as Class#method
    test: String,
    /// A condition, such as timezone=Asia/Tokyo or clock=2030-01-31T12:00:00Z; repeatable
    #[arg(long, value_name = "KIND=VALUE", value_parser = |text: &str| conditions::read(text))]
    under: Vec<Condition>,
    /// A test that runs first, in the same JVM; repeatable
    #[arg(long, value_name = "TEST")]
    after: Vec<String>,
    #[command(flatten)]
    repo: repository::Args,
    #[command(flatten)]
    options: experiments::Options,
}

pub async fn run(mut args: Args, daemon: &daemon::Args) -> Result<ExitCode> {
    let (workspace, test) = (connect(&args.repo, daemon).await?, Test::named(&args.test));
    args.under.extend(args.after.iter().map(|earlier| Condition::new(Kind::After, "", earlier)));
    let bench = Bench::new(&args.options, workspace.root());
    let running = experiments::reproduce(&bench, &workspace, &test, &args.under);
    let failure = showing(&format!("Running {test} in a scratch copy"), running).await?;
    terminal::print_lines([failure.as_ref().map_or(format!("{test} passes."), |it| format!("{test} fails: {it}"))])?;
    Ok(if failure.is_some() { EXIT_NOTHING.into() } else { ExitCode::SUCCESS })
}
