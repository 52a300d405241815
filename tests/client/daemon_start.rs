//! Starting, replacing and stopping the user's own daemon.

use std::os::unix::fs::PermissionsExt;
use std::sync::Arc;

use autofl::v1::{GetStatusRequest, GetStatusResponse, ShutdownRequest, ShutdownResponse};
use rustix::process::Signal;
use tokio::sync::Notify;
use tokio_stream::wrappers::UnixListenerStream;

use super::*;

#[test]
fn clients_that_start_at_once_share_one_daemon() {
    let sandbox = Sandbox::empty();
    let pids: Vec<_> = std::thread::scope(|scope| {
        let clients: Vec<_> = (0..8).map(|_| scope.spawn(|| daemon_pid(&sandbox))).collect();
        clients.into_iter().map(|client| client.join().unwrap()).collect()
    });
    assert_eq!(pids, [pids[0]; 8]);
}

#[test]
fn where_the_cache_cannot_be_written_the_temporary_folder_is_the_home() {
    let sandbox = Sandbox::with_files(&[("a-file", "")]);
    let run = |arguments: &[&str]| {
        let mut client = sandbox.client();
        client.env_remove("AUTOFL_HOME").env_remove("XDG_CACHE_HOME").env("HOME", sandbox.repo.join("a-file"));
        Outcome::of(client.env("TMPDIR", &sandbox.root).args(arguments))
    };
    let (status, stop) = (run(&["status", "--format=json"]), run(&["stop"]));
    assert_says(status.stdout, &format!("{}/autofl-", sandbox.root.display()));
    assert_says(stop.stderr, "has stopped");
}

#[test]
fn a_stale_socket_is_survived_and_stop_stops() {
    let sandbox = Sandbox::empty();
    let killed = daemon_pid(&sandbox);
    signal(killed, Signal::KILL);
    assert!(sandbox.home.socket().exists());
    assert_ne!(daemon_pid(&sandbox), killed);

    assert_says(sandbox.run(&["stop"]).stderr, "has stopped");
    assert!(std::os::unix::net::UnixStream::connect(sandbox.home.socket()).is_err());
    let again = sandbox.run(&["stop"]);
    assert_eq!((again.code, again.stderr.as_str()), (Some(0), "No daemon is running.\n"));
}

#[tokio::test(flavor = "multi_thread")]
async fn a_daemon_of_another_version_is_replaced() {
    let sandbox = Sandbox::empty();
    sandbox.home.prepare().unwrap();
    let listener = UnixListenerStream::new(tokio::net::UnixListener::bind(sandbox.home.socket()).unwrap());
    let asked_to_exit = Arc::new(Notify::new());
    let asked = asked_to_exit.clone();
    let old_status = || GetStatusResponse { version: "0.0.1+old".into(), ..GetStatusResponse::default() };
    let routes = axum::Router::new()
        .route("/autofl.v1.AutoflService/GetStatus", unary::<GetStatusRequest, _>(old_status))
        .route(
            "/autofl.v1.AutoflService/Shutdown",
            unary::<ShutdownRequest, _>(move || {
                asked.notify_one();
                ShutdownResponse {}
            }),
        );
    let server = tonic::transport::Server::builder().add_routes(routes.into());
    let old =
        tokio::spawn(server.serve_with_incoming_shutdown(listener, async move { asked_to_exit.notified().await }));

    assert_eq!(sandbox.run(&["status", "--format", "json"]).json()["version"], autofl::VERSION);
    old.await.unwrap().unwrap();
}

/// One gRPC method of a daemon of another version.
fn unary<Q, A>(answer: impl Fn() -> A + Clone + Send + Sync + 'static) -> axum::routing::MethodRouter
where
    Q: prost::Message + Default + 'static,
    A: prost::Message + 'static,
{
    axum::routing::post(move |request: axum::extract::Request| async move {
        let method =
            tower::service_fn(move |_: tonic::Request<Q>| std::future::ready(Ok(tonic::Response::new(answer()))));
        tonic::server::Grpc::new(tonic_prost::ProstCodec::default()).unary(method, request).await
    })
}

#[test]
fn a_daemon_that_is_missing_or_cannot_start_is_explained() {
    let sandbox = Sandbox::empty();
    let lone_client = sandbox.root.join("autofl-client");
    assert!(Command::new("cp").arg(env!("CARGO_BIN_EXE_autofl-client")).arg(&lone_client).status().unwrap().success());
    let mut status = Command::new(&lone_client);
    status.arg("status").env_clear().env("AUTOFL_HOME", sandbox.home.root()).env("PATH", &sandbox.repo);
    assert_refused(&mut status, "autofl-daemon is neither beside this program nor on PATH");

    std::os::unix::fs::symlink(which::which("false").unwrap(), sandbox.repo.join("autofl-daemon")).unwrap();
    assert_refused(&mut status, "the daemon did not start (exit status: 1)");

    std::fs::set_permissions(sandbox.home.socket().parent().unwrap(), PermissionsExt::from_mode(0o777)).unwrap();
    assert_refused(&mut status, "chmod 700");
}

#[path = "../../common/fingerprint.rs"]
mod fingerprint;

#[test]
fn a_build_with_other_weights_has_another_version() {
    let copy = Sandbox::empty();
    let mut cp = Command::new("cp");
    cp.current_dir(env!("CARGO_MANIFEST_DIR")).arg("-R").args(fingerprint::SOURCES).arg(&copy.repo);
    assert!(cp.status().unwrap().success());
    let is_this_version = || autofl::VERSION.ends_with(&fingerprint::of(&copy.repo).unwrap());
    assert!(is_this_version());

    let weights = "daemon/ranking/weights.json";
    copy.write(weights, std::fs::read_to_string(copy.repo.join(weights)).unwrap().replacen("0.", "1.", 1));
    assert!(!is_this_version());
}
