//! Real values for the reader, the model and a coding agent.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::{Value, json};

use super::proving::{ASSERTION, expecting, main_file, project};
use super::{assert_warns, client};
use crate::support::model::{Answer, ModelServer};
use crate::support::{Outcome, Sandbox};

/// The fault is on line 4 of `Days`, and its value passes through `Price`.
fn red_price() -> Sandbox {
    let days = "class Days {\nstatic long free(long days) {\nreturn days / 7;\n}\n}";
    let price = "class Price {\npublic String toString() { throw new Error(); }\nlong of(long days, String password) {\n\
        long paid = days - Days.free(days);\nreturn paid * 10;\n}\n}";
    let test = expecting("120", "new Price().of(14, \"hunter22\")");
    let sandbox = project(&[("Days", days), ("Price", price), ("SumTest", &test)]);
    sandbox.commit("Green");
    sandbox.edit(&main_file("Days"), "days / 7", "days / 7 * 7");
    sandbox.write("../red.txt", format!("--- p.SumTest::adds\n{ASSERTION}\n"));
    sandbox
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn the_model_hears_the_proof_inspects_a_line_and_is_contradicted() {
    let server = ModelServer::start(|_, request| match request.turn() {
        0 => Answer::calls(&[("inspect", r#"{"place": "Price.java:6"}"#)]),
        1 => Answer::text("`free(14)` returns 7, so too few days are paid."),
        _ => Answer::text("Days.free"),
    });
    let arguments =
        ["locate", "--prove", "--failures=../red.txt", "--format=json", "--model=any", "--base-url", &server.url];
    let outcome = Outcome::of(client(&red_price()).args(arguments).env("AUTOFL_API_KEY", "a-key"));
    let first =
        json!({"path": main_file("Days"), "line": 4, "name": "free(14) returned", "passing": "2", "failing": "14"});
    assert_eq!(outcome.json()["proofs"][0]["divergence"], first, "{outcome:#?}");

    let requests = server.requests();
    assert_eq!(requests.len(), 3, "one run is enough after a proof");
    assert!(requests[0].task().contains("free(14) returned 14, and 2 in the passing run"), "{}", requests[0].task());
    assert!(
        requests[1].last_content().contains("days = 14, password = ***, paid = 0"),
        "{}",
        requests[1].last_content()
    );
    assert!(!outcome.json()["proofs"].to_string().contains("hunter22"));
    assert_warns(&outcome, "the model says that free(14) returns 7, but in a run it returned 14");
}

struct Agent {
    server: Child,
    output: Lines<BufReader<ChildStdout>>,
    progress: Vec<Value>,
}

impl Agent {
    fn ask(&mut self, method: &str, params: Value) -> Value {
        let request = json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params});
        writeln!(self.server.stdin.as_ref().unwrap(), "{request}").unwrap();
        loop {
            let message: Value = serde_json::from_str(&self.output.next().unwrap().unwrap()).unwrap();
            if message["method"] != "notifications/progress" {
                return message["result"].clone();
            }
            self.progress.push(message["params"]["message"].clone());
        }
    }

    fn call(&mut self, name: &str, arguments: Value) -> String {
        let result =
            self.ask("tools/call", json!({"name": name, "arguments": arguments, "_meta": {"progressToken": 7}}));
        result["content"][0]["text"].as_str().unwrap().into()
    }
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn an_agent_collects_a_proof_and_then_inspects_and_reruns_its_edits_with_no_build() {
    let sandbox = red_price();
    let mut server =
        client(&sandbox).args(["mcp", "--allow-run"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut agent =
        Agent { output: BufReader::new(server.stdout.take().unwrap()).lines(), server, progress: Vec::new() };
    let me = json!({"name": "test", "version": "1"});
    agent.ask("initialize", json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": me}));
    writeln!(
        agent.server.stdin.as_ref().unwrap(),
        "{}",
        json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
    )
    .unwrap();

    assert!(agent.call("prove", json!({"failures": "../red.txt", "background": true})).starts_with("Started"));
    let answer =
        std::iter::repeat_with(|| agent.call("collect", json!({}))).find(|it| !it.starts_with("Still")).unwrap();
    assert!(answer.starts_with("Is it your change? Yes."), "{answer}");
    assert!(agent.progress.contains(&json!("Confirming that with the real build")), "{:?}", agent.progress);

    let builds = || super::log(&sandbox, "trials.log").lines().filter(|line| line.starts_with("Build")).count();
    let before = builds();
    assert!(
        agent.call("inspect", json!({"place": "Days.free"})).starts_with("Days.free(days = 14) returned 14 at line 4")
    );
    sandbox.edit(&main_file("Days"), "days / 7 * 7", "days / 0x7");
    assert_eq!(agent.call("rerun", json!({})), "1 test passed.");
    assert!(agent.call("inspect", json!({"place": "Price.java:6", "names": "paid"})).starts_with("paid = 12\n"));
    assert_eq!(builds(), before);
    drop(agent.server.stdin.take());
    assert!(agent.server.wait().unwrap().success());
}

#[test]
fn inspect_is_refused_unless_tests_may_run() {
    super::assert_error(&red_price().run(&["tool", "inspect", "Days.free"]), &["pass --allow-run"]);
}
