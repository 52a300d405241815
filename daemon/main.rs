//! autofl-daemon: knows code and evidence. It never calls a model, holds an API key or runs a command.

mod cache;
mod error;
mod graph;
mod index;
mod inputs;
mod java;
mod names;
mod options;
mod ranking;
mod roots;
mod server;
mod service;
mod session;
mod tools;

use std::process::ExitCode;

use clap::Parser;

use options::{LogFormat, Options};
use server::AlreadyRunning;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    let options = Options::parse();
    let log = tracing_subscriber::fmt().with_writer(std::io::stderr).with_max_level(options.log_level);
    match options.log_format {
        LogFormat::Text => log.with_target(false).init(),
        LogFormat::Json => log.json().flatten_event(true).init(),
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    match server::run(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::from(if error.is::<AlreadyRunning>() { 3 } else { 2 })
        }
    }
}
