//! autofl-daemon: knows code and evidence. It never calls a model, holds an API key or runs a command.

mod cache;
mod error;
mod frameworks;
mod graph;
mod index;
mod inputs;
mod languages;
mod names;
mod options;
mod project;
mod ranking;
mod roots;
mod server;
mod service;
mod session;
mod tools;
mod words;

use std::process::ExitCode;

use clap::Parser;
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use options::{LogFormat, Options};
use server::AlreadyRunning;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Indexing frees large buffers all the time. Keeping each for mimalloc's usual second adds an eighth to the peak.
const MILLISECONDS_TO_KEEP_FREED_MEMORY: std::ffi::c_long = 100;

fn main() -> ExitCode {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, MILLISECONDS_TO_KEEP_FREED_MEMORY);
    let options = Options::parse();
    start_log(&options);
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    match server::run(&options) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::from(if error.is::<AlreadyRunning>() { 3 } else { 2 })
        }
    }
}

fn start_log(options: &Options) {
    // Libraries log only trouble: at the debug level, HTTP/2 alone would write a line for each frame.
    let levels =
        Targets::new().with_target(module_path!(), options.log_level).with_default(options.log_level.min(Level::WARN));
    let lines = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    match options.log_format {
        LogFormat::Text => tracing_subscriber::registry().with(lines).with(levels).init(),
        LogFormat::Json => tracing_subscriber::registry().with(lines.json().flatten_event(true)).with(levels).init(),
    }
}
