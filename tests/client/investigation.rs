//! The method: prompts, both stages, the call budget, the runs and their vote.

use std::process::Stdio;
use std::sync::{Barrier, mpsc};
use std::time::Duration;

use rustix::process::Signal;
use serde_json::json;

use super::*;

#[test]
fn a_run_reads_explains_and_names_with_a_stable_prefix() {
    let (report, requests) = investigate("--ranker paper", |place, request| solve(place, request).with_usage(900, 10));
    assert_solved(&report);
    for expected in ["paysWithUnknownCode", "// error occurred here", "Coupons.java:10", CULPRIT] {
        assert_says(requests[0].task(), expected);
    }
    assert_says(requests[1].last_content(), "percentByCode.get(code)");
    assert_eq!(requests.iter().map(Request::may_call).collect::<Vec<_>>(), [true, true, false]);
    for pair in requests.windows(2) {
        assert!(pair[1].messages().starts_with(pair[0].messages()));
        assert_eq!(pair[0].body["tools"], pair[1].body["tools"]);
    }
    assert_eq!(report["runs"][0]["calls"][0]["read"], json!([CULPRIT]));
    assert_eq!(report["explanation"], format!("The fault is in {CULPRIT}."));
    assert_eq!(
        report["usage"],
        json!({"input_tokens": 2700, "output_tokens": 30, "cached_tokens": 0, "estimated": false})
    );
}

#[test]
fn the_paper_prompt_has_four_tools_and_no_hints() {
    let (report, requests) = investigate("--prompt paper", solve);
    assert_solved(&report);
    let tools = column(&column(&requests[0].body["tools"], "function"), "name");
    assert_eq!(tools, json!(["get_covered_classes", "get_covered_methods", "get_code_snippet", "get_comments"]));
    assert!(!requests[0].task().contains(CULPRIT));
    assert!(requests[0].task().trim_end().ends_with("`get_covered_classes` function."));
}

#[test]
fn the_vote_is_the_papers() {
    let [m1, m2, m3, m4] = ["Cart.add(int)", "Cart.total(String)", "Receipt.close()", "Receipt.record(int)"];
    let answers = [vec![m1, m2], vec![m2], vec![m2, m3], vec![m3], vec![m2, m4], vec!["Nowhere.nothing()"]];
    let arguments = "--runs 6 --concurrency 1 --max-calls 0 --ranker paper --top 4";
    let (report, _) = investigate(arguments, move |place, _| Answer::text(&answers[place / 2].join("\n")));
    assert_eq!(
        column(&report["ranking"], "signature"),
        json!([m2, m3, m1, m4].map(|name| format!("com.acme.shop.{name}")))
    );
    assert_eq!(report["ranking"][1]["score"], 1.5);
    assert_eq!(report["ranking"][0]["named_by"], json!([0, 1, 2, 4]));
    assert_eq!(report["runs"][5]["unresolved"], json!(["Nowhere.nothing()"]));
}

#[test]
fn runs_go_at_once_and_take_the_failures_in_turn() {
    let sandbox = shop();
    let failure = |test, line| {
        format!(
            "--- com.acme.shop.CartTest::{test}\njava.lang.AssertionError\n\tat com.acme.shop.CartTest.{test}(CartTest.java:{line})\n"
        )
    };
    sandbox.write("report.xml", failure("knownCode", 18) + &failure("unknownCode", 23));
    // No request is answered until all five runs have sent one.
    let all_runs = Barrier::new(5);
    let server = ModelServer::start(move |place, request| {
        all_runs.wait();
        solve(place, request)
    });
    let report = report_of(&mut ask(&sandbox, &server, "--runs 5 --model-timeout 20"));
    assert_solved(&report);
    assert_eq!(column(&report["runs"], "failures"), json!([[0], [1], [0], [1], [0]]));

    let together = report_of(&mut ask(&sandbox, &server, "--tests-per-run 3 --dry-run"));
    for test in ["CartTest.knownCode", "CartTest.unknownCode"] {
        assert_says(&together["messages"][1], test);
    }
}

#[test]
fn the_budget_ends_a_model_that_never_stops_calling() {
    let (report, requests) = investigate("--max-calls 3", |place, request| match request.may_call() {
        true => Answer::calls(&[("get_covered_classes", "{}"), ("get_covered_classes", "")]),
        false => solve(place, request),
    });
    assert_solved(&report);
    assert_eq!(column(&report["runs"][0]["calls"], "is_error"), json!([false, false, false]));
    assert_says(requests[2].last_content(), "not run");
    assert_eq!(requests.len(), 4);
}

#[test]
fn bad_calls_are_explained_to_the_model() {
    let (report, requests) = investigate("", |place, request| match place {
        0 => Answer::calls(&[("fix_it", "{}"), ("get_code_snippet", "{\"signa"), ("get_comments", "{}")]),
        _ => solve(place, request),
    });
    assert_solved(&report);
    assert_eq!(column(&report["runs"][0]["calls"], "is_error"), json!([true, true, true]));
    assert_says(&requests[1].messages()[3], "get_code_snippet");
    assert_says(&requests[1].messages()[5], "signature");

    let huge = json!({"signature": "x".repeat(100_000)}).to_string();
    let (report, requests) = investigate("", move |place, request| match place {
        0 => Answer::calls(&[("get_comments", &huge)]),
        _ => solve(place, request),
    });
    assert_solved(&report);
    assert_says(requests[1].last_content(), "far too long");
}

#[test]
fn a_failed_run_is_reported_and_the_others_count() {
    let (report, requests) = investigate("--runs 2 --concurrency 1", |place, request| match place {
        1 => Answer::error(400, "", "broke off"),
        _ => solve(place, request),
    });
    assert_eq!(requests.len(), 5);
    assert_eq!(column(&report["runs"], "answer"), json!([null, CULPRIT]));
    assert_eq!(report["runs"][0]["calls"][0]["read"], json!([CULPRIT]));
    assert_eq!(culprit_in(&report)["named_by"], json!([1]));
    assert_says(&report["warnings"], "1 of 2 runs failed: the model's server answered 400: broke off");
}

#[test]
fn when_every_run_fails_the_evidence_ranks() {
    let (report, _) = investigate("--runs 3 --ranker paper", |_, _| Answer::error(404, "", "no such model"));
    assert_eq!(report["ranking"], report_of(&mut locate(&shop(), "--format json"))["ranking"]);
    assert_says(
        &report["warnings"],
        "3 of 3 runs failed: the model's server answered 404: no such model; check --model",
    );
}

#[test]
fn a_daemon_restart_loses_no_turn() {
    let sandbox = shop();
    let pid = daemon_pid(&sandbox);
    let server = ModelServer::start(move |place, request| {
        if place == 0 {
            signal(pid, Signal::KILL);
        }
        solve(place, request)
    });
    // From stdin, which cannot be read a second time.
    let mut command = sandbox.client();
    command.args(["locate", "--failures", "-", "--format", "json", "--model", "m", "--base-url", &server.url]);
    let report = report_of(command.stdin(std::fs::File::open(sandbox.repo.join("report.xml")).unwrap()));
    assert_solved(&report);
    assert_eq!(server.requests().len(), 2 * 3);
    assert_says(&report["warnings"], "reopened");
    assert_ne!(daemon_pid(&sandbox), pid);
    assert_eq!(sandbox.run(&["status", "--format", "json"]).json()["sessions"], 0);
}

#[test]
fn ctrl_c_reports_what_is_known() {
    let (stuck, is_stuck) = mpsc::channel();
    let server = ModelServer::start(move |place, request| {
        if place == 4 {
            stuck.send(()).unwrap();
            std::thread::sleep(Duration::from_secs(60));
        }
        solve(place, request)
    });
    let sandbox = shop();
    let client = ask(&sandbox, &server, "--runs 3 --concurrency 1")
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    is_stuck.recv_timeout(Duration::from_secs(30)).unwrap();
    signal(client.id() as i32, Signal::INT);
    let report: Value = serde_json::from_slice(&client.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(column(&report["runs"], "error"), json!([null, "interrupted", "interrupted"]));
    assert_eq!(report["runs"][1]["calls"][0]["name"], "get_code_snippet");
    assert_eq!(culprit_in(&report)["named_by"], json!([0]));
}

#[test]
fn a_dry_run_prints_the_request_that_a_real_one_sends_and_transcripts_keep() {
    let (sandbox, server) = (shop(), ModelServer::start(solve));
    let printed = report_of(&mut ask(&sandbox, &server, "--dry-run"));
    assert!(server.requests().is_empty());

    report_of(&mut ask(&sandbox, &server, "--transcripts logs/today"));
    assert_eq!(server.requests()[0].body, printed);
    let saved: Value =
        serde_json::from_slice(&std::fs::read(sandbox.repo.join("logs/today/run-1.json")).unwrap()).unwrap();
    let roles = json!(["system", "user", "assistant", "tool", "assistant", "user", "assistant"]);
    assert_eq!(column(&saved["messages"], "role"), roles);
}

#[test]
fn changes_since_a_revision_are_marked_and_shown_to_the_model() {
    let sandbox = shop();
    sandbox.commit("green");
    let cart = "src/main/java/com/acme/shop/Cart.java";
    sandbox.write(cart, std::fs::read_to_string(sandbox.repo.join(cart)).unwrap().replace("/ 100", "/ 10"));
    let server = ModelServer::start(solve);
    let report = report_of(&mut ask(&sandbox, &server, "--since HEAD"));
    let changed: Value =
        report["ranking"].as_array().unwrap().iter().filter(|one| one["changed"] == true).cloned().collect();
    assert_eq!(column(&changed, "signature"), json!(["com.acme.shop.Cart.total(String)"]));
    assert_says(server.requests()[0].task(), "+        return cents - cents * percent / 10;");

    assert_refused(&mut locate(&sandbox, "--since nowhere"), "--since nowhere is no commit");
    assert_refused(&mut locate(&sandbox, "--since=--output=written"), "is no commit");
    assert!(!sandbox.repo.join("written").exists());
}
