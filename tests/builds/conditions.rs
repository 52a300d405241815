//! Tests that fail only under some condition, with real Maven.

use serde_json::{Value, json};

use super::proving::{ASSERTION, assert_notes, assert_verdict, expecting, main_file, project, prove, proving};
use super::{QUICK_START, client, locate};
use crate::support::{Outcome, Sandbox};

const TEST: &str = "p.SumTest#adds";
const BY_ZONE: &str = "java.time.Instant.EPOCH.atZone(java.time.ZoneId.systemDefault()).getYear()";

/// `Sum.of` gives this expression, on line 4, and a harmless edit is not yet committed.
fn giving(expected: &str, expression: &str) -> Sandbox {
    let sandbox = project(&[
        ("Sum", &format!("class Sum {{\nstatic Object of() throws Exception {{\nreturn {expression};\n}}\n}}")),
        ("Pass", "class Pass {\nstatic Object on(Object it) {\nreturn it;\n}\n}"),
        ("SumTest", &expecting(expected, "Pass.on(Sum.of())")),
    ]);
    sandbox.commit("Start");
    sandbox.edit(&main_file("Pass"), "return it;", "return (it);");
    sandbox
}

fn write_report_from_honolulu(sandbox: &Sandbox) {
    let message = "expected: &lt;1970&gt; but was: &lt;1969&gt;";
    let report = format!(
        "<testsuite name='p.SumTest'><properties><property name='user.timezone' value='Pacific/Honolulu'/>\
        <property name='user.language' value='de'/></properties><testcase classname='p.SumTest' name='adds'>\
        <failure type='{ASSERTION}'>{ASSERTION}: {message}\n\tat p.SumTest.adds(SumTest.java:4)</failure></testcase></testsuite>"
    );
    sandbox.write("../red/TEST-p.SumTest.xml", report);
}

#[track_caller]
fn assert_condition(proof: &Value, kind: &str, file: &str, line: u32) {
    let (found, place) = (&proof["conditions"], &proof["conditions"][0]["place"]);
    assert_eq!(
        (found.as_array().unwrap().len(), &found[0]["kind"], &place["start_line"]),
        (1, &json!(kind), &json!(line)),
        "{proof:#}"
    );
    assert!(place["path"].as_str().unwrap().ends_with(file), "{proof:#}");
}

fn exit_of_reproduce(sandbox: &Sandbox, proof: &Value) -> Option<i32> {
    let own = client(sandbox).get_program().to_str().unwrap().to_owned();
    let line = proof["reproduce"].as_str().unwrap().replace("autofl-client", &own);
    Outcome::of(sandbox.command("sh").args(["-c", &line]).env("JAVA_TOOL_OPTIONS", QUICK_START)).code
}

#[test]
fn with_no_proof_the_reader_of_a_setting_that_differs_comes_before_a_harmless_hunk() {
    let sandbox = giving("1970", BY_ZONE);
    write_report_from_honolulu(&sandbox);
    let report = Outcome::of(locate(&sandbox).arg("--failures=../red").env("TZ", "UTC")).json();
    assert_eq!(report["suspects"][0]["name"], "p.Sum.of()", "{report:#}");
    assert!(
        report["suspects"][0]["reasons"].to_string().contains("was Pacific/Honolulu where it failed, and is UTC here")
    );
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn of_all_that_differed_the_zone_is_named_with_its_line_and_a_plain_command() {
    let sandbox = giving("1970", BY_ZONE);
    write_report_from_honolulu(&sandbox);
    let report = Outcome::of(locate(&sandbox).args(["--prove", "--failures=../red"]).env("TZ", "UTC")).json();
    let proof = &report["proofs"][0];
    assert_verdict(proof, "environment", Some(false));
    assert_condition(proof, "timezone", "Sum.java", 4);
    assert_eq!(
        (&proof["conditions"][0]["fails"], &proof["conditions"][0]["passes"]),
        (&json!("Pacific/Honolulu"), &json!("UTC"))
    );
    assert_eq!((&proof["divergence"]["passing"], &proof["divergence"]["failing"]), (&json!("1970"), &json!("1969")));
    assert!(proof["reproduce"].as_str().unwrap().starts_with("TZ=Pacific/Honolulu mvn"), "{proof:#}");
    assert_eq!(report["suspects"][0]["name"], "p.Sum.of()");
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn a_change_that_brings_chance_in_is_yours_and_its_command_checks_the_fix() {
    let sandbox = giving("true", "true");
    let by_chance = "return new java.util.Random().nextInt(40) > 0;";
    sandbox.edit(&main_file("Sum"), "return true;", by_chance);
    let proof = &prove(&sandbox, &[TEST], &[])["proofs"][0];
    assert_verdict(proof, "flaky", Some(true));
    assert_condition(proof, "seed", "Sum.java", 4);
    assert_eq!(proof["undo"], json!([{"path": main_file("Sum"), "start_line": 4, "end_line": 4}]));
    assert_eq!(exit_of_reproduce(&sandbox, proof), Some(1));
    sandbox.edit(&main_file("Sum"), by_chance, "return true;");
    assert_eq!(exit_of_reproduce(&sandbox, proof), Some(0));
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn each_kind_of_condition_is_narrowed_to_its_line() {
    let late = "new Object() { volatile int n; int get() throws Exception {\n\
        new Thread(() -> {\nn = 1; }).start();\nThread.sleep(150); return n; } }.get()";
    for (expected, expression, verdict, kind, line) in [
        (
            "\"[a, b]\"",
            "new java.util.HashSet<>(java.util.List.of(\"a\", \"b\")).toString()",
            "flaky",
            "iteration_order",
            4,
        ),
        ("1", late, "flaky", "delay", 6),
        ("\"I\"", "\"i\".toUpperCase()", "environment", "locale", 4),
        ("2", "\"\\u00e9\".getBytes(java.nio.charset.Charset.defaultCharset()).length", "environment", "charset", 4),
        ("true", "java.time.LocalDate.now().getYear() > 2020", "passes", "", 0),
        (
            "true",
            "java.time.LocalDate.now().getYear() < java.time.LocalDate.now().plusDays(-400).getYear()",
            "already_failing",
            "",
            0,
        ),
        ("false", "System.getenv(\"DEPLOY_TOKEN\") == null", "environment", "variable", 4),
    ] {
        let sandbox = giving(expected, expression);
        let outcome = Outcome::of(
            proving(&sandbox, &[TEST], ASSERTION).env("DEPLOY_TOKEN", "s3cr3t-value").env("LC_ALL", "C.UTF-8"),
        );
        let proof = &outcome.json()["proofs"][0];
        assert_verdict(proof, verdict, (verdict != "passes").then_some(false));
        assert!(!outcome.stdout.contains("s3cr3t") && !outcome.stderr.contains("s3cr3t"));
        match verdict {
            "passes" => assert_notes(proof, "Ruled out, of what it reads: timezone"),
            "already_failing" => assert_eq!(proof["conditions"], json!([])),
            _ => assert_condition(proof, kind, "Sum.java", line),
        }
    }
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn a_delay_makes_two_loops_lose_an_update_every_time() {
    let counting = "new Object() { int[] counts = new int[3];\n\
        void add(int at) { set(at, Integer.sum(counts[at], 1)); }\n\
        void set(int at, int count) { counts[at] = count; }\n\
        int total() { java.util.stream.IntStream.range(0, 3000).parallel().forEach(n -> add(n % 3));\n\
        return counts[0] + counts[1] + counts[2]; } }.total()";
    let sandbox = giving("3000", counting);
    let command = json!({"reproduce": format!("autofl-client reproduce {TEST} --under delay:shared=3")});
    for _ in 0..5 {
        assert_eq!(exit_of_reproduce(&sandbox, &command), Some(1));
    }
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn what_is_left_behind_is_named_for_a_second_run_and_for_a_test_that_needs_another() {
    let count = "class Count {\nstatic int calls, other;\nstatic int next() {\nother++;\nreturn ++calls;\n}\n}";
    let sandbox = giving("1", "Count.next()");
    sandbox.write(&main_file("Count"), format!("package p;\n{count}"));
    sandbox.commit("Count");
    sandbox.edit(&main_file("Pass"), "(it);", "it;");
    let proof = &prove(&sandbox, &[TEST], &[])["proofs"][0];
    assert_verdict(proof, "order", Some(false));
    assert_condition(proof, "state", "Count.java", 6);
    assert_eq!((&proof["polluter"], &proof["conditions"][0]["name"]), (&json!(TEST), &json!("p.Count.calls")));
    assert_eq!(exit_of_reproduce(&sandbox, proof), Some(1));

    sandbox.edit("src/test/java/p/SumTest.java", "assertEquals(1,", "assertEquals(2,");
    sandbox.write(
        "src/test/java/p/CountTest.java",
        "package p;\nclass CountTest { @org.junit.jupiter.api.Test void counts() { Count.next(); } }",
    );
    sandbox.commit("Lean on another test");
    sandbox.edit(&main_file("Pass"), "return it;", "return (it);");
    let proof = &prove(&sandbox, &[TEST], &[])["proofs"][0];
    assert_verdict(proof, "order", Some(false));
    assert!(
        proof["summary"].as_str().unwrap().contains("fails alone, and passes after p.CountTest#counts"),
        "{proof:#}"
    );
}
