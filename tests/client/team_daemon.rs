//! The client's side of a daemon on TCP.

use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use super::*;

const TOKEN: &str = "a-token-for-this-test-only";

fn free_address() -> String {
    TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string()
}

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
    let address = free_address();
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
fn a_folder_of_coverage_reads_as_it_does_on_a_local_daemon() {
    let (mut host, here) = (shop(), shop());
    let address = free_address();
    serve(&mut host, &address);
    let remote = format!("--daemon http://{address} --remote-repo {}", host.repo_name());
    let per_test = |method: &str, outcome: &str| {
        let head = "{\"autofl_coverage\":1}\n{\"file\":0,\"path\":\"com/acme/shop/Coupons.java\"}";
        let test = serde_json::json!({"class": "com.acme.shop.CartTest", "method": method, "outcome": outcome, "lines": {"0": [10]}});
        format!("{head}\n{test}\n")
    };
    here.write("failure.txt", "--- com.acme.shop.CartTest::totals\njava.lang.AssertionError\n");
    here.write("jvms/1.jsonl", per_test("totals", "failed"));
    here.write("jvms/2.jsonl", per_test("knownCode", "passed"));
    here.write("jvms/unrelated.xml", "<project/>");
    here.write("sfl/txt/matrix.txt", "1 -\n1 +\n");
    here.write("sfl/txt/spectra.csv", "name\ncom.acme.shop$Coupons#percentFor(java.lang.String):10\n");
    let tests = "com.acme.shop.CartTest#totals,FAIL,1,\ncom.acme.shop.CartTest#knownCode,PASS,1,\n";
    here.write("sfl/txt/tests.csv", format!("name,outcome,runtime,stacktrace\n{tests}"));
    here.write("sfl/txt/ochiai.ranking.csv", "name;suspiciousness_value\n");

    for folder in ["jvms", "sfl"] {
        let [on_host, local] = [remote.as_str(), ""].map(|daemon| {
            let arguments = format!("locate --format json --failures failure.txt --coverage {folder} {daemon}");
            report_of(here.client().args(arguments.split_whitespace()).env("AUTOFL_TOKEN", TOKEN))
        });
        assert_eq!(
            (&on_host["coverage"]["kind"], &on_host["coverage"]["passing_tests"]),
            (&"spectrum".into(), &1.into())
        );
        assert_eq!(on_host, local);
    }
}

#[test]
fn a_daemon_that_is_not_there_is_an_error_and_none_is_started() {
    let sandbox = shop();
    let closed = free_address();
    assert_refused(&mut locate(&sandbox, &format!("--daemon http://{closed}")), "no connection to the daemon");
    assert_refused(&mut locate(&sandbox, &format!("--daemon {closed}")), "is not a URL");
    assert_refused(sandbox.client().arg("stop").env("AUTOFL_DAEMON", format!("http://{closed}")), "on its own machine");
    assert!(!sandbox.home.root().exists());
}
