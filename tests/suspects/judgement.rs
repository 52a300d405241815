//! When a model's answer comes first, what it may name, and the tools that it finds those things with.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::json;

use super::*;
use crate::support::model::{Answer, ModelServer};

const RATES: &str = "src/main/java/p/Rates.java";
const FAR: &str = "p.Rates.spare(int)";
const FAILURES: &str = "--- p.BigTillTest::adds
java.lang.IllegalStateException: no rate
\tat p.Till.total(Till.java:5)
\tat p.TillTest.adds(TillTest.java:11)
--- p.TillTest::rounds
java.lang.AssertionError: expected 3
\tat p.TillTest.rounds(TillTest.java:14)
";

fn till() -> Sandbox {
    let sandbox = Sandbox::with_files(&[
        (
            RATES,
            "package p;\nclass Rates {\n  static final int BASE = Integer.parseInt(\"2\");\n  static int count = 0;\n  \
             static int spare(int n) {\n    count++;\n    return n - BASE;\n  }\n  Runnable job() {\n    \
             return new Runnable() {\n      public void run() {\n        System.out.println(count);\n      }\n    };\n  }\n}\n",
        ),
        (
            "src/main/java/p/Till.java",
            "package p;\nclass Till {\n  /** Adds the tax to a price. */\n  int total(int n) {\n    \
             throw new IllegalStateException(\"no rate\");\n  }\n  /** A price. */\n  int price() { return 1; }\n  \
             /** Works out, for some buyer in some land, the tax and the discount of a price. */\n  int due() { return 2; }\n}\n",
        ),
        (
            "src/test/java/p/TillTest.java",
            "package p;\nclass TillTest {\n  @Test void adds() {\n\n    // Nothing costs nothing.\n    assertEquals(0, 0);\n\n    \
             Till till = new Till();\n\n    assertNotNull(till);\n    assertEquals(3, till.total(1));\n  }\n  \
             @Test void rounds() {\n    assertEquals(3, new Till().total(2));\n    assertTrue(later());\n  }\n}\n",
        ),
        ("src/test/java/p/BigTillTest.java", "package p;\nclass BigTillTest extends TillTest {}\n"),
        ("src/main/resources/till.yml", "till:\r\n  rate: 0\r\n  password: hunter2\r\n"),
        ("../failures.txt", FAILURES),
    ]);
    sandbox.commit("Open");
    sandbox
}

fn tool(sandbox: &Sandbox, name: &str, argument: &str) -> String {
    let outcome = Outcome::of(sandbox.client().args(["tool", name, argument, "--failures=../failures.txt"]));
    assert_eq!(outcome.stderr.lines().find(|line| line.starts_with("error")), None);
    outcome.stdout
}

/// A model that makes these calls, explains so, and answers so.
fn model(calls: &[(&'static str, &str)], explanation: &'static str, answer: &'static str) -> ModelServer {
    let calls = Vec::from_iter(calls.iter().map(|&(name, it)| (name, json!({"argument": it}).to_string())));
    ModelServer::start(move |_, request| match request.turn() {
        _ if request.asks_for_culprits() => Answer::text(answer),
        0 if !calls.is_empty() => Answer::calls(&Vec::from_iter(calls.iter().map(|(name, it)| (*name, it.as_str())))),
        _ => Answer::text(explanation),
    })
}

fn ask(sandbox: &Sandbox, model: &ModelServer, arguments: &str) -> Outcome {
    let common = ["locate", "--failures=../failures.txt", "--model=any", "--base-url", &model.url, "-o../r.txt"];
    Outcome::of(sandbox.client().args(common).arg("--format=json").args(arguments.split_whitespace()))
}

fn text(sandbox: &Sandbox) -> String {
    std::fs::read_to_string(sandbox.root.join("r.txt")).unwrap().replace("\n  ", " ")
}

#[test]
fn a_run_that_read_and_explains_its_answer_comes_first_in_its_own_order() {
    let sandbox = till();
    let judge = model(&[("get_code_snippet", FAR)], "Line 7 subtracts.", "Rates.spare\nTill.price\nTill.total");
    let report = ask(&sandbox, &judge, "").json();
    let first = &report["ranking"][0];
    assert_eq!((&first["signature"], &first["focus_lines"]), (&json!(FAR), &json!([7])), "{report:#}");
    assert_eq!((&report["suspects"][0]["name"], &report["runs"][0]["doubt"]), (&json!(FAR), &Value::Null));
    assert_has(text(&sandbox), "The model's explanation Line 7");

    for (arguments, why) in [
        ("", "no second run confirms it"),
        ("--ranker=weighed", "the ranker is `weighed`"),
        ("--prompt=paper", "not shown the evidence's"),
    ] {
        let report = ask(&sandbox, &judge, &format!("--runs=1 {arguments}")).json();
        assert_eq!(report["suspects"][0]["name"], "p.Till.total(int)");
        assert_has(&report["why_not_first"], why);
    }
}

#[test]
fn a_lone_judge_comes_first_where_the_evidence_is_unsure() {
    let sandbox = till();
    sandbox.write("../failures.txt", "--- p.OtherTest::works\njava.lang.AssertionError\n");
    let judge = model(&[("get_code_snippet", "Till.price")], "Line 8 is wrong.", "Till.price");
    let alone = sandbox.run(&["locate", "--failures=../failures.txt", "--no-llm", "--format=json"]).json();
    assert_ne!(alone["suspects"][0]["name"], "p.Till.price()");
    assert_eq!(ask(&sandbox, &judge, "--runs=1").json()["suspects"][0]["name"], "p.Till.price()");
}

#[test]
fn judges_that_give_no_line_decide_only_if_every_answer_agrees() {
    let sandbox = till();
    let first_after = |strays: usize| {
        let answers = AtomicUsize::new(0);
        let server = ModelServer::start(move |_, request| match request.turn() {
            _ if request.asks_for_culprits() => {
                Answer::text(if answers.fetch_add(1, Ordering::Relaxed) < strays { "No.idea()" } else { FAR })
            }
            0 => Answer::calls(&[("get_code_snippet", r#"{"signature": "Rates.spare"}"#)]),
            _ => Answer::text("spare is wrong."),
        });
        ask(&sandbox, &server, "--runs=5").json()["suspects"][0]["name"].clone()
    };
    assert_eq!([0, 1].map(first_after), [FAR, "p.Till.total(int)"]);
}

#[test]
fn a_guess_stays_one_signal_and_the_report_says_why() {
    let sandbox = till();
    for (calls, explanation, answer, why) in [
        (&[][..], "spare is wrong on line 7.", "Rates.spare", "did not read"),
        (&[("get_comments", FAR)], "spare is wrong.", "Rates.spare", "did not read"),
        (&[("get_code_snippet", FAR)], "Something is wrong.", "Rates.spare", "does not speak of"),
        (&[("get_code_snippet", FAR)], "spare is wrong.", "Rates.spare\nLedger.balanceAll()", "does not exist"),
    ] {
        let report = ask(&sandbox, &model(calls, explanation, answer), "--runs=1").json();
        assert_eq!(report["suspects"][0]["name"], "p.Till.total(int)");
        assert_has(&report["runs"][0]["doubt"], why);
        assert_has(text(&sandbox), "Why that is not first");
        assert_has(text(&sandbox), why);
    }
}

#[test]
fn a_model_can_name_a_cause_of_any_kind() {
    let sandbox = till();
    let calls = [("read_file", "Rates.java"), ("read_file", "till.yml")];
    for (explanation, answer, place) in [
        ("BASE is wrong.", "p.Rates.BASE", "field p.Rates.BASE:3-3"),
        ("BASE is parsed wrongly.", "p.Rates.<clinit>()", "field p.Rates.BASE:3-3"),
        (
            "The rate in till.yml is 0.",
            "1. `resources/till.yml:2`\nTill.total",
            "resource src/main/resources/till.yml:2-2",
        ),
        ("run prints.", "src/main/java/p/Rates.java:12", "method p.Rates$1.run():11-13"),
        ("Rates has no equals.", "missing p.Rates.equals(Object)", "class p.Rates:2-2"),
        ("Rates lacks one.", "A missing method in class Rates", "class p.Rates:2-2"),
    ] {
        let report = ask(&sandbox, &model(&calls, explanation, answer), "").json();
        assert_eq!(places(&report)[0], place, "{report:#}");
        assert_eq!((&report["runs"][0]["unresolved"], &report["why_not_first"]), (&json!([]), &Value::Null));
        assert_eq!(answer.contains("equals"), text(&sandbox).contains("it lacks equals(Object)"));
    }
}

#[test]
fn runs_stop_once_the_first_two_agree_unless_they_were_counted_out() {
    let sandbox = till();
    let runs = |model, arguments| ask(&sandbox, model, arguments).json()["runs"].as_array().unwrap().len();
    let (sure, lost) = (model(&[("get_code_snippet", FAR)], "spare is wrong.", FAR), model(&[], "Hm.", "No.idea()"));
    assert_eq!(["", "--runs=5", "--prompt=paper", "--ranker=paper"].map(|it| runs(&sure, it)), [2, 5, 5, 5]);
    assert_eq!(runs(&lost, ""), 5);
    let torn = ModelServer::start(|_, request| {
        Answer::blaming(
            if request.task().starts_with("The test `p.TillTest.adds") { FAR } else { "Till.total" },
            request,
        )
    });
    assert_eq!(runs(&torn, ""), 5);
}

#[test]
fn the_prompt_names_the_other_failures_and_the_subclass_and_has_no_litter() {
    let (sandbox, server) = (till(), model(&[], "Hm.", FAR));
    for prompt in ["guided", "paper"] {
        ask(&sandbox, &server, &format!("--runs=1 --prompt={prompt}"));
    }
    let requests = server.requests();
    let (guided, paper) = (requests[0].task(), requests[2].task());
    assert_has(guided, "ran as a test of `p.BigTillTest`");
    assert_has(guided, "2. `p.TillTest.rounds`: java.lang.AssertionError: expected 3");
    assert_has(guided, " 3 :   @Test void adds() {\n 8 :     Till till = new Till();\n11 :");
    assert!(paper.contains("Nothing costs nothing") && !paper.contains("rounds") && !paper.contains("BigTill"));
    assert_eq!(requests[2].body["tools"].as_array().unwrap().len(), 4);
}

#[test]
fn the_tools_show_failures_text_fields_and_files() {
    let sandbox = till();
    for (name, argument, expected) in [
        ("get_failure", "2", "14 !     assertEquals(3, new Till().total(2));\n15 :     assertTrue(later());"),
        ("get_failure", "BigTillTest#adds", "no rate\n  at p.Till.total(Till.java:5)"),
        ("get_failure", "absent", "2. p.TillTest.rounds  java.lang.AssertionError: expected 3"),
        ("find_text", "rate", "Till.java:5  in total(int)  [on the trace]\n    throw new"),
        ("find_text", "rate", "src/main/resources/till.yml:2\n    rate: 0"),
        ("find_text", "hunter2", "No line"),
        (
            "get_field_uses",
            "Rates.count",
            "Written by:\np.Rates.spare(int)  src/main/java/p/Rates.java:6\n    count++;\nRead by",
        ),
        ("get_field_uses", "Rates.count", "p.Rates$1.run()  src/main/java/p/Rates.java:12"),
        ("read_file", "till.yml:2-9", "3 lines\n2 :   rate: 0\n3 :   password: ***"),
        ("read_file", "Rates.java:900-901", "has only 16 lines"),
        ("read_file", "../failures.txt", "There is no file"),
        ("read_file", ".git/config", "There is no file"),
        ("get_code_snippet", "Rates.<clinit>()", "p.Rates.BASE"),
        ("search_code", "price tax discount", ":\np.Till.due()"),
    ] {
        assert_has(tool(&sandbox, name, argument), expected);
    }
}

#[test]
fn the_diff_is_masked_and_no_tool_shows_an_untracked_resource() {
    let sandbox = till();
    sandbox.edit(RATES, "n - BASE", "n + BASE");
    sandbox.edit("src/main/resources/till.yml", "hunter2", "swordfish");
    sandbox.write("src/main/resources/local.properties", "rate=private words\n");
    assert_has(tool(&sandbox, "get_diff", "Rates.java"), "@@ line 7 @@\n-    return n - BASE;\n+    return n + BASE;");
    for (name, argument) in [("get_diff", ""), ("find_text", "rate"), ("read_file", "local.properties")] {
        let text = tool(&sandbox, name, argument);
        assert!(!["hunter2", "swordfish", "private words"].iter().any(|secret| text.contains(secret)), "{text}");
        assert_has(text, if name == "find_text" { "till.yml:2" } else { "Git does not track" });
    }
    let bare = sandbox.run(&["tool", "read_file", "local.properties"]);
    assert_eq!(bare.stdout, "Git does not track src/main/resources/local.properties, so its text is not shown.\n");
}
