//! The calls about the daemon and its indexes.

use autofl::v1 as api;

use super::Daemon;
use crate::error::{Error, Result};
use crate::index::Status;

pub async fn of_daemon(daemon: &Daemon, _: api::GetStatusRequest) -> Result<api::GetStatusResponse> {
    Ok(api::GetStatusResponse {
        pid: std::process::id(),
        version: autofl::VERSION.into(),
        uptime_seconds: daemon.started.elapsed().as_secs(),
        sessions: daemon.sessions.count() as u32,
        repositories: daemon.registry.statuses().into_iter().map(of_repository).collect(),
    })
}

pub fn shutdown(daemon: &Daemon, on_unix_socket: bool) -> Result<api::ShutdownResponse> {
    if !on_unix_socket {
        return Err(Error::Forbidden("a team daemon is stopped on its own machine, by its operator".into()));
    }
    daemon.stopping.cancel();
    Ok(api::ShutdownResponse {})
}

pub async fn index(daemon: &Daemon, request: api::IndexRequest) -> Result<api::IndexResponse> {
    let status = daemon.with_repository(request.repo, |_, repository| repository.sync().map(|_| repository.status()));
    Ok(api::IndexResponse { status: Some(of_repository(status.await?)) })
}

fn of_repository(status: Status) -> api::RepositoryStatus {
    let counts = status.counts();
    api::RepositoryStatus {
        repo: status.root.to_string_lossy().into(),
        ready: status.snapshot.is_some(),
        problem: status.problem,
        files: counts.files,
        classes: counts.classes,
        methods: counts.methods,
        fields: counts.fields,
        parsed_files: status.parsed_files,
        files_with_syntax_errors: counts.files_with_syntax_errors,
        skipped_count: status.skipped_count,
        skipped: status.skipped.into_iter().map(|(path, reason)| api::SkippedFile { path, reason }).collect(),
        polling: status.polling,
        notices: status.notices,
    }
}
