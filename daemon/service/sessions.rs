//! The calls that open a session and tell of its failures.

use std::sync::Arc;

use autofl::text::first_chars;
use autofl::v1 as api;
use futures_util::stream;

use super::paging::{DEFAULT_SIZE, Window};
use super::{Daemon, Stream, wire};
use crate::error::{Error, Result};
use crate::frameworks::spring;
use crate::session::{
    Change, Commit, Failure, Hunk, HunkKind, Opened, Request, Session, Setting, Step, Thrown, describe,
};

const MAX_FLAKY_TESTS: usize = 1_000;
const MOST_BREAKAGES: usize = 100;
const MOST_HUNKS: usize = 20_000;
const MAX_MESSAGE_CHARS: usize = 2_000;

pub async fn open(daemon: &Daemon, request: api::OpenSessionRequest) -> Result<api::OpenSessionResponse> {
    let (failures, coverage) = (daemon.sources(request.failures)?, daemon.sources(request.coverage)?);
    let change = read_change(request.hunks, request.commits)?;
    let of_steps = request.breakages.into_iter().take(MOST_BREAKAGES).map(of_step).collect();
    let setting = |it: api::Condition| Setting { kind: it.kind, there: it.fails, here: it.passes };
    let settings = request.differences.into_iter().take(MOST_BREAKAGES).map(setting).collect();
    let synced =
        daemon.with_repository(request.repo, |root, repository| Ok((root, repository.sync()?, repository.status())));
    let (repo, snapshot, status) = synced.await?;

    let store = request.use_stored_coverage.then(|| daemon.coverage.clone());
    let opened = daemon.read(move |opener| {
        let stored_coverage = store.and_then(|store| store.source(&repo));
        let line_maps = request.line_maps;
        let request = Request { repo, failures, of_steps, settings, coverage, stored_coverage, change, line_maps };
        Session::open(snapshot, request, opener)
    });
    let Opened { session, mut flaky_tests, warnings } = opened.await?;
    flaky_tests.truncate(MAX_FLAKY_TESTS);
    Ok(api::OpenSessionResponse {
        failure_count: session.failures.len() as u32,
        flaky_tests,
        coverage: Some(wire::coverage(session.coverage.as_ref())),
        warnings: wire::warnings(&[status.notices, warnings].concat()),
        session_id: daemon.sessions.add(session)?,
    })
}

fn read_change(files: Vec<api::FileHunks>, commits: Vec<api::Commit>) -> Result<Change> {
    let count: usize = files.iter().map(|file| file.hunks.len()).sum();
    if count > MOST_HUNKS {
        return Err(Error::Invalid(format!("the change has {count} hunks; send {MOST_HUNKS} at most")));
    }
    let mut hunks = Vec::new();
    for file in files {
        let path: Arc<str> = file.path.into();
        hunks.extend(file.hunks.into_iter().map(|hunk| Hunk {
            kind: match hunk.kind() {
                api::HunkKind::Unspecified => HunkKind::Lines,
                api::HunkKind::Deleted => HunkKind::Deleted,
                api::HunkKind::Renamed => HunkKind::Renamed,
                api::HunkKind::Opaque => HunkKind::Opaque,
            },
            commit: hunk.commit.map(|place| place as usize).filter(|&place| place < commits.len()),
            removed: hunk.removed,
            overwritten: hunk.added,
            path: path.clone(),
            lines: hunk.start.max(1)..hunk.start.max(1).saturating_add(hunk.count),
        }));
    }
    let commit = |api::Commit { id, author, subject }| Commit { id, author, subject };
    Ok(Change { hunks, commits: commits.into_iter().map(commit).collect() })
}

fn of_step(breakage: api::Breakage) -> Failure {
    let step = Step {
        is_compilation: breakage.kind() == api::FailureKind::Compile,
        is_check: breakage.kind() == api::FailureKind::Check,
        places: breakage.places.into_iter().take(MOST_BREAKAGES).map(|it| (it.path, it.start_line.max(1))).collect(),
        names: breakage.names.into_iter().take(MOST_BREAKAGES).collect(),
    };
    let thrown = vec![Thrown { message: breakage.message, ..Thrown::default() }];
    Failure { reported_as: breakage.step, thrown, step: Some(step), ..Failure::default() }
}

/// A stream that ends when the daemon stops, and frees the session when it is dropped.
pub async fn hold(daemon: &Arc<Daemon>, request: api::HoldSessionRequest) -> Result<Stream<api::HoldSessionResponse>> {
    struct Held(Arc<Daemon>, String);
    impl Drop for Held {
        fn drop(&mut self) {
            self.0.sessions.remove(&self.1);
        }
    }
    daemon.sessions.get(&request.session_id)?;
    Ok(Box::pin(stream::unfold(Held(daemon.clone(), request.session_id), async |held| {
        held.0.stopping.cancelled().await;
        None
    })))
}

pub async fn close(daemon: &Daemon, request: api::CloseSessionRequest) -> Result<api::CloseSessionResponse> {
    daemon.sessions.remove(&request.session_id);
    Ok(api::CloseSessionResponse {})
}

pub async fn list_failures(daemon: &Daemon, request: api::ListFailuresRequest) -> Result<api::ListFailuresResponse> {
    let session = daemon.sessions.get(&request.session_id)?;
    let window = Window::of(request.page, DEFAULT_SIZE)?;
    let (failures, next_page_token) = window.cut(0..session.failures.len(), |index| Ok(failure(&session, index)))?;
    Ok(api::ListFailuresResponse { failures, next_page_token })
}

pub async fn describe_failure(
    daemon: &Daemon,
    request: api::DescribeFailureRequest,
) -> Result<api::DescribeFailureResponse> {
    let (session, index) = (daemon.sessions.get(&request.session_id)?, request.index as usize);
    let Some(described) = session.failures.get(index) else {
        return Err(Error::Invalid(format!("there is no failure {index}; the session has {}", session.failures.len())));
    };
    Ok(api::DescribeFailureResponse {
        failure: Some(failure(&session, index)),
        test_source: describe::minimized_test(&session.snapshot, described, request.paper)?,
        trace: describe::folded_trace(&session.snapshot, described),
        output: described.output.clone(),
    })
}

fn failure(session: &Session, index: usize) -> api::Failure {
    let (failure, snapshot) = (&session.failures[index], &session.snapshot);
    let top_frame = failure.top_frame().map(|frame| api::Frame {
        class_name: frame.class.clone(),
        method: frame.method.clone(),
        line: frame.line,
        path: frame.file.map(|file| snapshot.file(file).path()).or(frame.unindexed.as_deref()).unwrap_or("").into(),
        member: frame.member.map(|member| wire::method(snapshot.member(member))),
    });
    let of_step = failure.step.as_ref().and_then(|step| step.places.first()).cloned();
    let top_frame = top_frame.or(of_step.map(|(path, line)| api::Frame { path, line, ..Default::default() }));
    let kind = match &failure.step {
        None => api::FailureKind::Unspecified,
        Some(step) if step.is_compilation => api::FailureKind::Compile,
        Some(step) if step.is_check => api::FailureKind::Check,
        Some(_) => api::FailureKind::Build,
    };
    api::Failure {
        kind: kind.into(),
        index: index as u32,
        class_name: failure.class.clone(),
        method: failure.method.clone(),
        reported_as: failure.reported_as.clone(),
        exception: failure.outermost().exception.clone(),
        root_cause: failure.root_cause().exception.clone(),
        message: first_chars(&failure.outermost().message, MAX_MESSAGE_CHARS).into(),
        root_message: first_chars(&failure.root_cause().message, MAX_MESSAGE_CHARS).into(),
        message_is_dump: spring::is_dump(&failure.outermost().message),
        top_frame,
        test: failure.test.map(|test| wire::method(snapshot.member(test))),
    }
}
