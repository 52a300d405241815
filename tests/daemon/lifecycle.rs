//! Starting, stopping and tidying up.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::{Child, Stdio};

use autofl::v1::{IndexRequest, ListFailuresRequest, ShutdownRequest, UploadRequest};
use rustix::process::{Pid, Signal, kill_process};
use tokio_stream::wrappers::ReceiverStream;
use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;

use super::{log, one_failure, scratch_files, status};
use crate::support::api::{Api, eventually};
use crate::support::{Outcome, Sandbox};

async fn start(sandbox: &Sandbox, args: &[&str]) -> (Child, Api) {
    let daemon = sandbox.daemon().args(args).stderr(Stdio::null()).spawn().unwrap();
    (daemon, Api::new(sandbox.channel().await))
}

async fn exit_code(daemon: &mut Child) -> Option<i32> {
    eventually("the daemon exits", async || daemon.try_wait().unwrap()).await.code()
}

#[tokio::test]
async fn one_daemon_holds_a_home_and_a_killed_one_is_replaced() {
    let mut sandbox = Sandbox::empty();
    let mut api = sandbox.serve(&[]).await;
    let first = status(&mut api).await.pid;
    assert_eq!(fs::read_to_string(sandbox.home.lock_file()).unwrap().trim(), first.to_string());
    for private in [sandbox.home.socket(), sandbox.home.root().join("run")] {
        assert_eq!(private.metadata().unwrap().permissions().mode() & 0o077, 0);
    }

    let second = Outcome::of(&mut sandbox.daemon());
    assert_eq!(second.code, Some(3), "{second:?}");
    assert_eq!(status(&mut api).await.pid, first);

    sandbox.kill_daemons();
    assert!(sandbox.home.socket().exists());
    assert_ne!(status(&mut sandbox.serve(&[]).await).await.pid, first);
}

#[tokio::test]
async fn health_and_both_versions_of_reflection_answer() {
    let mut sandbox = Sandbox::empty();
    sandbox.serve(&[]).await;
    let channel = sandbox.channel().await;
    for service in ["", "autofl.v1.AutoflService"] {
        let health = HealthClient::new(channel.clone()).check(HealthCheckRequest { service: service.into() }).await;
        assert_eq!(health.unwrap().into_inner().status(), ServingStatus::Serving);
    }
    macro_rules! check_reflection {
        ($version:ident) => {
            let request = tonic_reflection::pb::$version::ServerReflectionRequest {
                host: String::new(),
                message_request: Some(
                    tonic_reflection::pb::$version::server_reflection_request::MessageRequest::ListServices("".into()),
                ),
            };
            let mut client =
                tonic_reflection::pb::$version::server_reflection_client::ServerReflectionClient::new(channel.clone());
            let mut answers = client.server_reflection_info(tokio_stream::once(request)).await.unwrap().into_inner();
            assert!(format!("{:?}", answers.message().await).contains("autofl.v1.AutoflService"));
        };
    }
    check_reflection!(v1);
    check_reflection!(v1alpha);
}

#[tokio::test]
async fn a_call_under_way_finishes_after_sigterm() {
    let sandbox = Sandbox::empty();
    let (mut daemon, mut api) = start(&sandbox, &["--shutdown-grace", "2m"]).await;
    let (chunks, stream) = tokio::sync::mpsc::channel(1);
    let upload = tokio::spawn(async move { api.upload(ReceiverStream::new(stream)).await });
    eventually("the upload begins", async || (scratch_files(&sandbox) == 1).then_some(())).await;

    kill_process(Pid::from_child(&daemon), Signal::TERM).unwrap();
    eventually("the socket is gone", async || (!sandbox.home.socket().exists()).then_some(())).await;
    chunks.send(UploadRequest { chunk: b"the rest".into() }).await.unwrap();
    drop(chunks);
    assert!(!upload.await.unwrap().unwrap().into_inner().upload_id.is_empty());
    assert_eq!(exit_code(&mut daemon).await, Some(0));
}

#[tokio::test]
async fn a_stalled_call_does_not_keep_the_daemon_alive() {
    let sandbox = Sandbox::empty();
    let (mut daemon, mut api) = start(&sandbox, &["--shutdown-grace", "100ms"]).await;
    let mut stalled = api.clone();
    tokio::spawn(async move { stalled.upload(tokio_stream::pending::<UploadRequest>()).await });
    eventually("the upload begins", async || (scratch_files(&sandbox) == 1).then_some(())).await;
    api.shutdown(ShutdownRequest {}).await.unwrap();
    assert_eq!(exit_code(&mut daemon).await, Some(0));
}

#[tokio::test]
async fn an_on_demand_daemon_exits_when_idle_or_when_its_home_is_deleted() {
    let sandbox = Sandbox::empty();
    let mut idle =
        sandbox.daemon().args(["--on-demand", "--idle-timeout", "100ms"]).stderr(Stdio::null()).spawn().unwrap();
    assert_eq!(exit_code(&mut idle).await, Some(0));
    assert!(!sandbox.home.socket().exists());

    let (mut homeless, _api) = start(&sandbox, &["--on-demand"]).await;
    fs::remove_dir_all(sandbox.home.root()).unwrap();
    assert_eq!(exit_code(&mut homeless).await, Some(0));
}

#[tokio::test]
async fn unused_sessions_and_repositories_are_freed() {
    let mut sandbox = Sandbox::shop();
    let mut api = sandbox.serve(&["--session-timeout", "200ms", "--keep-in-memory", "200ms"]).await;
    let session_id = api.open_session(one_failure(&sandbox)).await.unwrap().into_inner().session_id;
    let is_empty = |status: autofl::v1::GetStatusResponse| status.sessions == 0 && status.repositories.is_empty();
    eventually("all is freed", async || is_empty(status(&mut api).await).then_some(())).await;

    let expired = api.list_failures(ListFailuresRequest { session_id, page: None }).await.unwrap_err();
    assert_eq!(expired.code(), Code::NotFound);
    let again = api.index(IndexRequest { repo: sandbox.repo_name() }).await.unwrap().into_inner();
    let again = again.status.unwrap();
    assert_eq!((again.files, again.parsed_files), (8, 0), "{}", log(&sandbox));
}
