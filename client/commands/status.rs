//! `index`, `status` and `stop`.

use std::time::Duration;

use anyhow::{Result, bail};
use autofl::home::Home;
use autofl::text::count;
use autofl::v1::RepositoryStatus;
use serde_json::{Value, json};

use super::{Printing, connect, showing};
use crate::daemon::{self, Daemon};
use crate::repository;
use crate::terminal::{self, one_line};

#[derive(clap::Args)]
pub struct IndexArgs {
    #[command(flatten)]
    repo: repository::Args,
    #[command(flatten)]
    printing: Printing,
}

pub async fn index(args: IndexArgs, daemon: &daemon::Args) -> Result<()> {
    let workspace = connect(&args.repo, daemon).await?;
    let status = showing("Indexing", workspace.index()).await?;
    args.printing.print(&repository_json(&status), repository_lines(&status))
}

pub(super) async fn status(printing: Printing, daemon: &daemon::Args) -> Result<()> {
    let status = Daemon::connect(daemon, "").await?.status().await?;
    let socket = daemon.url().is_none().then(Home::from_env).transpose()?.map(|home| home.socket());
    let json = json!({
        "pid": status.pid,
        "version": status.version,
        "socket": socket.map(|socket| socket.display().to_string()),
        "uptime_seconds": status.uptime_seconds,
        "sessions": status.sessions,
        "repositories": status.repositories.iter().map(repository_json).collect::<Vec<_>>(),
    });
    let uptime = humantime::format_duration(Duration::from_secs(status.uptime_seconds));
    let sessions = count(status.sessions as usize, "session");
    let heading = format!("autofl-daemon {}, process {}, up {uptime}, {sessions}", status.version, status.pid);
    printing.print(&json, [heading].into_iter().chain(status.repositories.iter().flat_map(repository_lines)))
}

pub async fn stop(daemon: &daemon::Args) -> Result<()> {
    if let Some(url) = daemon.url() {
        bail!("{url} is a team daemon, which is stopped on its own machine; unset AUTOFL_DAEMON to stop yours");
    }
    let stopped = daemon::local::stop(&Home::from_env()?).await?;
    terminal::note(if stopped { "The daemon has stopped." } else { "No daemon is running." });
    Ok(())
}

fn repository_json(status: &RepositoryStatus) -> Value {
    let skipped: Vec<_> = status.skipped.iter().map(|file| json!({"path": file.path, "reason": file.reason})).collect();
    json!({
        "repo": status.repo,
        "ready": status.ready,
        "problem": Some(&status.problem).filter(|problem| !problem.is_empty()),
        "files": status.files,
        "classes": status.classes,
        "methods": status.methods,
        "fields": status.fields,
        "parsed_files": status.parsed_files,
        "files_with_syntax_errors": status.files_with_syntax_errors,
        "skipped_count": status.skipped_count,
        "skipped": skipped,
        "polling": status.polling,
        "notices": status.notices,
    })
}

fn repository_lines(status: &RepositoryStatus) -> Vec<String> {
    if !status.problem.is_empty() {
        return vec![one_line(&format!("{}: not indexed: {}", status.repo, status.problem))];
    }
    let counted = |number: u32, noun| count(number as usize, noun);
    let (files, types) = (counted(status.files, "file"), counted(status.classes, "type"));
    let (methods, fields) = (counted(status.methods, "method"), counted(status.fields, "field"));
    let progress = if status.ready { "" } else { " (still indexing)" };
    let mut lines = vec![format!("{}: {files}, {types}, {methods}, {fields}{progress}", status.repo)];
    if status.files_with_syntax_errors > 0 {
        lines.push(format!("  {} indexed around syntax errors", counted(status.files_with_syntax_errors, "file")));
    }
    lines.extend(status.skipped.iter().map(|file| format!("  skipped {}: {}", file.path, file.reason)));
    if let unlisted @ 1.. = (status.skipped_count as usize).saturating_sub(status.skipped.len()) {
        lines.push(format!("  skipped {unlisted} more"));
    }
    lines.extend(status.notices.iter().map(|notice| format!("  {notice}")));
    lines.iter().map(|line| terminal::in_line(line)).collect()
}
