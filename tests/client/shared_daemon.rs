//! The client's side of a daemon on TCP.

use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use super::*;

const TOKEN: &str = "a-token-for-this-test-only";

/// Starts or restarts the host's daemon.
fn serve(host: &mut Sandbox, address: &str) {
    host.kill_daemons();
    let (tokens, repo) = (host.write("../tokens", TOKEN), host.repo_name());
    let arguments = ["--listen", address, "--root", &repo, "--token-file", tokens.to_str().unwrap()];
    tokio::runtime::Runtime::new().unwrap().block_on(host.serve(&arguments));
}

#[test]
fn a_job_outlives_the_restart_and_sends_its_large_inputs_again() {
    let (mut host, here) = (shop(), shop());
    let address = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    serve(&mut host, &address);
    let remote = format!("--daemon http://{address} --remote-repo {} --coverage coverage", host.repo_name());
    let rows = "src/main/java/com/acme/shop/Coupons.java,10,1,0\n".repeat(100_000);
    here.write("coverage/spectrum.csv", format!("path,line,failing,passing\n{rows}"));

    let host = Arc::new(Mutex::new(host));
    let restarting = host.clone();
    let server = ModelServer::start(move |place, request| {
        if place == 0 {
            serve(&mut restarting.lock().unwrap(), &address);
        }
        solve(place, request)
    });
    let report = report_of(ask(&here, &server, &remote).env("AUTOFL_TOKEN", TOKEN));
    assert_solved(&report);
    assert_says(&report["warnings"], "reopened");
    assert_eq!((server.requests().len(), &report["coverage"]["kind"]), (3, &"spectrum".into()));
    assert!(!here.home.root().exists());
    host.lock().unwrap().kill_daemons();
}

#[test]
fn a_daemon_that_is_not_there_is_an_error_and_none_is_started() {
    let sandbox = shop();
    let closed = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    assert_refused(&mut locate(&sandbox, &format!("--daemon http://{closed}")), "no connection to the daemon");
    assert_refused(&mut locate(&sandbox, &format!("--daemon {closed}")), "is not a URL");
    assert_refused(sandbox.client().arg("stop").env("AUTOFL_DAEMON", format!("http://{closed}")), "on its own machine");
    assert!(!sandbox.home.root().exists());
}
