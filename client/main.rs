//! The command line: it gathers failures, lets a model investigate through the daemon, and writes reports.
//! It leaves the parsing of source and the ranking to the daemon.

mod builds;
mod commands;
mod conditions;
mod config;
mod daemon;
mod experiments;
mod history;
mod investigation;
mod jvm;
mod llm;
mod network;
mod processes;
mod proof;
mod report;
mod repository;
mod templates;
mod terminal;
mod trials;

use std::process::ExitCode;

/// As much as the main thread has, since a proof may run on another.
const STACK_BYTES: usize = 8 << 20;

fn main() -> ExitCode {
    terminal::honour_no_color();
    let cli = commands::Cli::from_command_line();
    run(cli).unwrap_or_else(|error| {
        terminal::error(&error);
        ExitCode::from(terminal::EXIT_ERROR)
    })
}

fn run(cli: commands::Cli) -> anyhow::Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().thread_stack_size(STACK_BYTES).enable_all().build()?;
    let outcome = runtime.block_on(cli.run());
    // Dropping the runtime would wait for a blocked read of stdin.
    runtime.shutdown_background();
    outcome
}
