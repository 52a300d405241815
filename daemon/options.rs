//! The daemon's command line.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, ValueEnum};
use humantime::parse_duration;

/// Indexes Java repositories and ranks the methods that may have made a test fail.
///
/// autofl-client starts one when it needs to. Run it yourself to share it with a team.
/// It keeps its state and its socket in AUTOFL_HOME, and logs to stderr.
#[derive(Parser)]
#[command(name = "autofl-daemon", version = autofl::VERSION, after_help = "Exit codes: 0 stopped; 2 error; 3 another daemon has this AUTOFL_HOME.")]
pub struct Options {
    /// Exit when idle, as a daemon that a client started does
    #[arg(long)]
    pub on_demand: bool,
    /// How long an on-demand daemon waits with no call and no session
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = parse_duration, env = "AUTOFL_IDLE_TIMEOUT")]
    pub idle_timeout: Duration,
    /// Poll for edits instead of watching, as NFS and some container mounts need
    #[arg(long, env = "AUTOFL_POLL", value_parser = clap::builder::FalseyValueParser::new())]
    pub poll: bool,
    /// How to write the log
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    pub log_format: LogFormat,
    /// error, warn, info or debug, which logs every call
    #[arg(long, value_name = "LEVEL", default_value = "info", env = "AUTOFL_LOG")]
    pub log_level: tracing::Level,
    #[command(flatten, next_help_heading = "Sharing")]
    pub sharing: Sharing,
    #[command(flatten, next_help_heading = "Limits")]
    pub limits: Limits,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Args)]
pub struct Sharing {
    /// Also serve on TCP, such as 0.0.0.0:7411. Off loopback this needs a token and TLS
    #[arg(long, value_name = "ADDRESS", requires = "roots")]
    pub listen: Option<SocketAddr>,
    /// Read nothing outside this folder; repeatable
    #[arg(long = "root", value_name = "DIR")]
    pub roots: Vec<PathBuf>,
    /// The tokens that TCP callers may present, one a line [default: the one in AUTOFL_TOKEN]
    #[arg(long, value_name = "FILE", requires = "listen")]
    pub token_file: Option<PathBuf>,
    /// The certificate chain, in PEM
    #[arg(long, value_name = "FILE", requires_all = ["listen", "tls_key"])]
    pub tls_cert: Option<PathBuf>,
    /// The certificate's private key, in PEM
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    pub tls_key: Option<PathBuf>,
    /// Serve Prometheus metrics at http://ADDRESS/metrics
    #[arg(long, value_name = "ADDRESS")]
    pub metrics: Option<SocketAddr>,
}

#[derive(Args, Clone, Copy)]
pub struct Limits {
    /// Sessions open at once
    #[arg(long, value_name = "N", default_value_t = 10_000)]
    pub max_sessions: usize,
    /// Mebibytes for the failures, coverage and rankings of all sessions together
    #[arg(long, value_name = "MIB", default_value_t = 1024)]
    pub max_session_memory: usize,
    /// Slow calls of one kind that may wait for their turn
    #[arg(long, value_name = "N", default_value_t = 2_000)]
    pub max_queued: usize,
    /// Repositories in memory at once
    // Each costs an inotify instance, of which a user has 128 by default.
    #[arg(long, value_name = "N", default_value = "32")]
    pub max_repositories: std::num::NonZeroUsize,
    /// How long an unused session lasts
    #[arg(long, value_name = "TIME", default_value = "1h", value_parser = parse_duration)]
    pub session_timeout: Duration,
    /// How long an unused repository stays in memory
    #[arg(long, value_name = "TIME", default_value = "1h", value_parser = parse_duration)]
    pub keep_in_memory: Duration,
    /// How long an unused repository's index stays on disk
    #[arg(long, value_name = "TIME", default_value = "30d", value_parser = parse_duration)]
    pub keep_on_disk: Duration,
    /// How long calls may take to finish once the daemon is told to stop
    #[arg(long, value_name = "TIME", default_value = "10s", value_parser = parse_duration)]
    pub shutdown_grace: Duration,
}
