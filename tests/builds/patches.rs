//! `--try-patches` and `mcp --allow-run`, with real Maven and real Gradle.

use std::fs;

use serde_json::{Value, json};

use super::agent::Agent;
use super::proving::{expecting, files_in, project};
use super::{assert_error, assert_warns, client};
use crate::support::model::{Answer, ModelServer};
use crate::support::{Outcome, Sandbox};

const SUM: &str = "src/main/java/p/Sum.java";
const WRONG: &str = "return a - b;";
const GRADLE_BUILD: &str = "plugins { id 'java' }
repositories { mavenCentral() }
dependencies {
    testImplementation 'org.junit.jupiter:junit-jupiter:5.11.4'
    testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.11.4'
}
test { useJUnitPlatform() }
";

fn red_sum() -> Sandbox {
    let sandbox = project(&[
        ("SumTest", &expecting("5", "Sum.of(3, 2)")),
        (
            "OtherTest",
            "class OtherTest { @Test void keeps() { assertEquals(1, Sum.of(1, 0)); } @Test void red() { fail(); } }",
        ),
    ]);
    sandbox
        .write(SUM, format!("package p;\r\nclass Sum {{\r\nstatic int of(int a, int b) {{\r\n{WRONG}\r\n}}\r\n}}\r\n"));
    sandbox.write("../red.txt", "--- p.SumTest::adds\norg.opentest4j.AssertionFailedError\n");
    sandbox.commit("Red");
    sandbox
}

/// A model that tries each replacement of the faulty statement in turn. Gives what it was told of each.
fn try_patches(sandbox: &Sandbox, edits: &[(&str, &str)], arguments: &[&str]) -> (Outcome, Vec<String>) {
    let edit = |&(path, new): &(&str, &str)| json!({"edits": [{"path": path, "old_text": WRONG, "new_text": new}]});
    let calls = Vec::from_iter(edits.iter().map(edit));
    let server = ModelServer::start(move |_, request| match calls.get(request.turn()) {
        Some(call) => Answer::calls(&[("try_patch", &call.to_string())]),
        None => Answer::text("Sum.of"),
    });
    let mut command = client(sandbox);
    command.args([
        "locate",
        "--failures=../red.txt",
        "--format=json",
        "--runs=1",
        "--model=any",
        "--base-url",
        &server.url,
    ]);
    command.env("AUTOFL_API_KEY", "a-key-that-is-secret");
    let outcome = Outcome::of(command.args(arguments));
    (outcome, server.requests().iter().skip(1).take(edits.len()).map(|request| request.last_content()).collect())
}

#[test]
fn a_model_tests_its_patches_and_the_one_that_breaks_nothing_is_reported() {
    let sandbox = red_sum();
    let before = files_in(&sandbox.repo);
    let tries = [
        ("SumTest.java", "", "is not main code"),
        ("../pom.xml", "", "There is no source file"),
        (SUM, "return c;", "src/main/java/p/Sum.java:4: error: cannot find symbol"),
        (
            SUM,
            "System.out.println(a + \" \" + System.getenv(\"AUTOFL_API_KEY\"));\nreturn 0;",
            "but was: <0>\nIt printed:\n3 null",
        ),
        (SUM, "System.exit(0); return 5;", "its JVM ended"),
        (SUM, "return 5;", "it breaks 1 nearby test:\np.OtherTest#keeps"),
        ("Sum.java", "return a + b;", "It breaks none of 1 passing test nearby"),
        (SUM, "int sum = a + b;\nreturn sum;", "passes in the real build"),
    ];
    let (outcome, told) =
        try_patches(&sandbox, &tries.map(|(path, new, _)| (path, new)), &["--try-patches", "-o../fix.patch"]);
    assert_eq!(told.len(), tries.len(), "{outcome:#?}");
    for (told, (.., expected)) in told.iter().zip(tries) {
        assert!(told.contains(expected), "no {expected:?} in {told}\n{outcome:#?}");
    }
    let proof = &outcome.json()["proofs"][0];
    assert_eq!((&proof["verdict"], &proof["failures"], &proof["trials"]), (&json!("patch"), &json!([0]), &json!(6)));
    assert!(proof["notes"][0].as_str().unwrap().contains("a way to pass, not where the fault is"));
    assert_eq!(proof["patch"], fs::read_to_string(sandbox.root.join("fix.patch")).unwrap());
    assert_eq!(files_in(&sandbox.repo), before);
    assert_eq!(fs::read_dir(sandbox.home.root().join("scratch")).unwrap().count(), 0);

    sandbox.git(&["apply", "../fix.patch"]);
    assert!(fs::read_to_string(sandbox.repo.join(SUM)).unwrap().contains("{\r\nreturn a + b;\r\n}"));
}

#[test]
fn only_the_flag_lets_a_model_run_code() {
    let sandbox = red_sum();
    sandbox.write("autofl.toml", "try_patches = true\n");
    let (outcome, told) = try_patches(&sandbox, &[(SUM, "return a + b;")], &[]);
    assert!(told[0].starts_with("There is no tool `try_patch`"), "{told:?}");
    assert_warns(&outcome, "`try_patches` is ignored");
    assert_warns(&try_patches(&sandbox, &[], &["--try-patches"]).0, "the model tried no patch");
    assert_error(&try_patches(&sandbox, &[], &["--try-patches", "--prompt=paper"]).0, &["--prompt guided"]);
    assert_error(&sandbox.run(&["locate", "--try-patches"]), &["needs a model"]);
}

#[test]
#[ignore = "needs Gradle; run with --ignored"]
fn a_patch_gives_the_verdict_where_no_change_explains_a_gradle_build() {
    let sandbox = red_sum();
    fs::remove_file(sandbox.repo.join("pom.xml")).unwrap();
    sandbox.write("settings.gradle", "");
    sandbox.write("build.gradle", GRADLE_BUILD);
    sandbox.commit("Use Gradle");
    let (outcome, _) = try_patches(&sandbox, &[(SUM, "return a + b;")], &["--try-patches", "--prove"]);
    assert_eq!(outcome.json()["proofs"].as_array().unwrap().len(), 1);
    assert_eq!(outcome.json()["proofs"][0]["verdict"], "patch", "{outcome:#?}");
}

/// The answers to some requests, each a method and its parameters.
fn mcp(sandbox: &Sandbox, arguments: &[&str], requests: &[(&str, Value)]) -> Vec<Value> {
    let mut agent = Agent::start(sandbox, arguments);
    let answers = requests.iter().map(|(method, params)| agent.ask(method, params.clone())).collect();
    agent.end();
    answers
}

#[test]
fn an_agent_may_run_and_prove_only_when_allowed() {
    let sandbox = red_sum();
    sandbox.edit(SUM, WRONG, "return a + b;");
    sandbox.commit("Green");
    sandbox.edit(SUM, "return a + b;", WRONG);
    let call = |name| ("tools/call", json!({"name": name, "arguments": {"failures": "../red.txt"}}));
    let requests = [("tools/list", json!({})), call("locate"), call("prove"), call("run_tests")];

    let refused = mcp(&sandbox, &[], &requests);
    assert!(!refused[0].to_string().contains("\"prove\"") && refused[2..].iter().all(|it| it["error"].is_object()));
    let source = &refused[1]["result"]["structuredContent"]["suspects"][0]["source"];
    assert_eq!(source[1], json!({"line": 4, "text": WRONG}), "{refused:#?}");

    let allowed = mcp(&sandbox, &["--allow-run", "--test-budget=0s"], &requests);
    let hints = Vec::from_iter((0..3).map(|at| &allowed[0]["result"]["tools"][at]["annotations"]["readOnlyHint"]));
    assert_eq!(hints, [true, false, false]);
    assert_eq!(allowed[2]["result"]["structuredContent"]["proofs"][0]["verdict"], "change", "{allowed:#?}");
    assert_eq!(allowed[3]["result"]["structuredContent"]["coverage"]["kind"], "failing_only");
}
