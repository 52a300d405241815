//! `run`: the user's own build, and `locate` if it is red.

use std::process::ExitCode;

use anyhow::Result;

use super::evidence::RedBuild;
use super::locate;
use crate::daemon;
use crate::processes::{Log, pass_through};
use crate::terminal;

/// As a shell ends when it cannot find a program.
const EXIT_NOT_STARTED: u8 = 127;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    locate: locate::Args,
    /// The build, with its arguments
    #[arg(last = true, required = true, value_name = "COMMAND")]
    command: Vec<String>,
}

/// It ends as the build did, whatever becomes of the explanation.
pub async fn run(Args { locate, command }: Args, daemon: &daemon::Args) -> Result<ExitCode> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("build.log");
    let mut log = Log::create(&file)?;
    // The clock of files runs a little behind that of the system.
    let started = file.metadata()?.modified()?;
    let ended = match pass_through(&command, &mut log).await {
        Ok(ended) => ended,
        Err(cause) => {
            terminal::error(&cause);
            return Ok(EXIT_NOT_STARTED.into());
        }
    };
    if ended.code != 0 && !ended.is_cancelled {
        let output = log.text();
        terminal::note("");
        let red = RedBuild { command, output, started, code: ended.code };
        if let Err(cause) = locate::run(locate, daemon, Some(red)).await {
            terminal::error(&cause);
        }
    }
    Ok(ended.code.into())
}
