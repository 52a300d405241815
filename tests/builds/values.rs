//! Real values for the reader, the model and a coding agent.

use serde_json::json;

use super::agent::Agent;
use super::proving::{ASSERTION, assert_verdict, expecting, main_file, project, write_class};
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

fn prove_with(model: &ModelServer, sandbox: &Sandbox) -> Outcome {
    let arguments =
        ["locate", "--prove", "--failures=../red.txt", "--format=json", "--model=any", "--base-url", &model.url];
    Outcome::of(client(sandbox).args(arguments).env("AUTOFL_API_KEY", "a-key"))
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn the_model_hears_the_proof_inspects_a_line_and_is_contradicted() {
    let server = ModelServer::start(|_, request| match request.turn() {
        0 => Answer::calls(&[("inspect", r#"{"place": "Price.java:6"}"#)]),
        _ => Answer::text("`free(14)` returns 7, so too few days are paid.\n\nCulprit: Days.java:4"),
    });
    let outcome = prove_with(&server, &red_price());
    let first =
        json!({"path": main_file("Days"), "line": 4, "name": "free(14) returned", "passing": "2", "failing": "14"});
    assert_eq!(outcome.json()["proofs"][0]["divergence"], first, "{outcome:#?}");

    let requests = server.requests();
    assert_eq!(requests.len(), 2, "one run is enough after a proof, and its explanation names the culprit");
    assert!(requests[0].task().contains("static long free(long days)"), "{}", requests[0].task());
    assert!(!requests[0].task().contains("get_failure"), "that tool is not offered after a proof");
    let run = &outcome.json()["runs"][0];
    assert_eq!(
        (&run["explanation"], &run["unresolved"]),
        (&json!("`free(14)` returns 7, so too few days are paid."), &json!([]))
    );
    assert!(requests[0].task().contains("free(14) returned 14, and 2 in the passing run"), "{}", requests[0].task());
    assert!(
        requests[1].last_content().contains("days = 14, password = ***, paid = 0"),
        "{}",
        requests[1].last_content()
    );
    assert!(!outcome.json()["proofs"].to_string().contains("hunter22"));
    assert_warns(&outcome, "the model says that free(14) returns 7, but in a run it returned 14");
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn the_model_s_suspect_is_tried_next_when_the_search_finds_nothing() {
    // The new test needs all these edits, which outrank the wrong one, so no undo of many hunks passes.
    let parts = |value| String::from_iter((0..9).map(|n| format!("static int adds{n}() {{\nreturn {value};\n}}\n\n")));
    let sum = format!("class Sum {{\n{}}}", parts(0));
    let sandbox = project(&[("Sum", &sum), ("Far", "class Far {\nstatic int rest = 0;\n}")]);
    sandbox.commit("Green");
    sandbox.edit(&main_file("Sum"), &parts(0), &(parts(100) + "static int none() {\nreturn 0;\n}\n"));
    sandbox.edit(&main_file("Far"), "= 0", "= 5");
    let calls = String::from_iter((0..9).map(|n| format!("Sum.adds{n}() + ")));
    let far = r#"Class.forName("p.F" + "ar").getDeclaredFields()[0].getInt(null)"#;
    let test = expecting("900", &format!("{calls}Sum.none() + {far}"));
    write_class(&sandbox, "SumTest", &test);

    let server = ModelServer::start(|_, request| match request.turn() {
        0 => Answer::calls(&[("read_file", r#"{"path": "src/main/java/p/Far.java"}"#)]),
        1 => Answer::text("`Far.rest` is 5 at line 3, and is added to the sum."),
        _ => Answer::text("Far.java:3"),
    });
    sandbox.write("../red.txt", format!("--- p.SumTest::adds\n{ASSERTION}\n"));
    let outcome = prove_with(&server, &sandbox);
    assert!(outcome.stderr.contains("Trying the model's suspects next"), "{outcome:#?}");
    let proof = &outcome.json()["proofs"][0];
    assert_verdict(proof, "change", Some(true));
    assert_eq!(proof["undo"], json!([{"path": main_file("Far"), "start_line": 3, "end_line": 3}]));
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn an_agent_collects_a_proof_and_then_inspects_and_reruns_its_edits_with_no_build() {
    let sandbox = red_price();
    let mut agent = Agent::start(&sandbox, &["--allow-run"]);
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
    agent.end();
}

#[test]
fn an_agent_s_default_answer_is_short_and_says_how_to_get_the_rest() {
    let long = |n| format!("static int part{n}() {{ return {}0; }}\n", "Integer.signum(1) + ".repeat(9));
    let names = Vec::from_iter((0..12).map(|n| format!("Sum{}{n}", "OfAVeryLongName".repeat(12))));
    let classes = Vec::from_iter(names.iter().map(|name| format!("class {name} {{\n{}}}", long(0))));
    let test = expecting("0", &Vec::from_iter(names.iter().map(|name| format!("{name}.part0()"))).join(" + "));
    let files = names.iter().zip(&classes).map(|(name, text)| (&**name, &**text)).chain([("SumTest", &*test)]);
    let sandbox = project(&Vec::from_iter(files));
    sandbox.write("../red.txt", format!("--- p.SumTest::adds\n{ASSERTION}\n"));

    let mut agent = Agent::start(&sandbox, &[]);
    let short = agent.call("locate", json!({"failures": "../red.txt"}));
    assert!(short.starts_with("Is it your change?") && short.ends_with("for the whole report.\n"), "{short}");
    let whole = agent.call("locate", json!({"failures": "../red.txt", "top": 10}));
    assert!(short.len() < 4600 && whole.len() > 4600, "{} and {} bytes", short.len(), whole.len());
    agent.end();
}

#[test]
fn inspect_is_refused_unless_tests_may_run() {
    super::assert_error(&red_price().run(&["tool", "inspect", "Days.free"]), &["pass --allow-run"]);
}
