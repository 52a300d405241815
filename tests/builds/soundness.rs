//! Red builds that invite a wrong verdict.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use super::locate;
use super::proving::{
    assert_notes, assert_undoes, assert_verdict, expecting, main_file, maven_test, project, proof_of, prove, proving,
    wrap, write_class,
};
use crate::support::{Outcome, Sandbox};

#[track_caller]
fn assert_no_hunk_is_suspected(report: &Value) {
    assert!(report["suspects"].as_array().unwrap().iter().all(|it| it["changed"] == false), "{report:#}");
}

#[track_caller]
fn assert_the_patch_mends(sandbox: &Sandbox) {
    sandbox.git(&["apply", "../undo.patch"]);
    let build = maven_test(sandbox);
    assert_eq!(build.code, Some(0), "{build:#?}");
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn half_a_refactoring_is_not_the_cause() {
    let late = "class Late {\nstatic int count(int... days) {\nint late = 0;\n// each\n\
                for (int day : days) if (day > Grace.days()) late++;\n// all\nreturn late;\n}\n}";
    let test = "class LateTest {\n@Test void spares() { assertEquals(0, Late.count(3)); }\n\
                @Test void wasRed() { assertEquals(0, Late.count(9)); }\n}";
    let sandbox =
        project(&[("Late", late), ("Grace", "class Grace {\nstatic int days() { return 5; }\n}"), ("LateTest", test)]);
    sandbox.commit("Start");
    // With either of the last two hunks undone, nothing is ever late.
    sandbox.edit(&main_file("Late"), "// each", "// each\nint found = 0;\n");
    sandbox.commit("Prepare");
    sandbox.edit(&main_file("Late"), "late++", "found++");
    sandbox.edit(&main_file("Late"), "return late", "return found");
    sandbox.edit(&main_file("Grace"), "5", "2");

    let report = prove(&sandbox, &["p.LateTest#spares", "p.LateTest#wasRed"], &[]);
    assert_undoes(proof_of(&report, "p.LateTest#spares"), &[("Grace.java", 3)]);
    assert_verdict(proof_of(&report, "p.LateTest#wasRed"), "already_failing", Some(false));
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn a_nearby_test_that_runs_out_of_time_is_broken_only_if_it_is_quick_today() {
    for (body, is_broken) in
        [("Sum.of(); Thread.sleep(40_000);", false), ("while (Sum.of() == 1) Thread.sleep(50);", true)]
    {
        let sum = "class Sum {\nstatic int of() {\nreturn 1;\n}\n}";
        let sandbox = project(&[("Sum", sum), ("SumTest", &expecting("1", "Sum.of()"))]);
        sandbox.commit("Green");
        sandbox.edit(&main_file("Sum"), "1", "2");
        write_class(
            &sandbox,
            "WaitTest",
            &format!("class WaitTest {{ @Test void waits() throws Exception {{ {body} }} }}"),
        );

        let proof = &prove(&sandbox, &["p.SumTest#adds"], &[])["proofs"][0];
        assert_undoes(proof, &[("Sum.java", 4)]);
        assert_notes(proof, "did not all build and run");
        assert_eq!(proof["notes"].to_string().contains("breaks 1 nearby test"), is_broken, "{proof:#}");
    }
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn a_test_that_fails_in_every_second_jvm_is_flaky_whatever_the_pom_says() {
    let outside = tempfile::tempdir().unwrap();
    let coin = format!(
        "class Coin {{ static boolean heads() throws Exception {{\n\
         var mark = new java.io.File({:?});\n\
         if (System.getProperty(\"coin\") == null) System.setProperty(\"coin\", \"\" + (mark.delete() || !mark.createNewFile()));\n\
         return Boolean.getBoolean(\"coin\");\n}} }}",
        outside.path().join("mark")
    );
    let sandbox = project(&[("Coin", &coin), ("SumTest", &expecting("true", "Coin.heads()"))]);
    sandbox.commit("Start");
    sandbox.edit("pom.xml", "<version>1.0</version>", "<version>1.1</version>");
    assert_verdict(&prove(&sandbox, &["p.SumTest#adds"], &[])["proofs"][0], "flaky", None);
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn the_base_has_its_own_modes_and_line_ends() {
    let test = "class BaseTest {\n\
        @Test void runs() { assertTrue(new java.io.File(\"tool.sh\").canExecute()); }\n\
        @Test void reads() throws Exception { assertEquals(4, java.nio.file.Files.size(java.nio.file.Path.of(\"data/rows.csv\"))); }\n}";
    let sandbox = project(&[("BaseTest", test)]);
    wrap(&sandbox, "tool.sh", "true");
    sandbox.write("data/rows.csv", "a\nb\n");
    sandbox.commit("Green");
    fs::set_permissions(sandbox.repo.join("tool.sh"), PermissionsExt::from_mode(0o644)).unwrap();
    sandbox.write("data/rows.csv", "a\r\nb\r\n");
    sandbox.commit("Red");

    let tests = ["p.BaseTest#runs", "p.BaseTest#reads"];
    let report = prove(&sandbox, &tests, &["--since=HEAD~", "--output=../undo.patch"]);
    for (test, cause) in tests.into_iter().zip([("tool.sh", 1), ("rows.csv", 1)]) {
        assert_undoes(proof_of(&report, test), &[cause]);
    }
    let suspects = Vec::from_iter((0..2).map(|at| report["suspects"][at]["path"].as_str().unwrap_or_default()));
    assert!(suspects.contains(&"tool.sh") && suspects.contains(&"data/rows.csv"), "{report:#}");
    assert_the_patch_mends(&sandbox);
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn no_trial_finds_what_another_left_and_the_copy_has_the_original_s_path() {
    let test = "class SumTest {\n@Test void adds() throws Exception {\n\
        var cache = java.nio.file.Path.of(\"target/cache\");\n\
        if (!cache.toFile().exists()) java.nio.file.Files.writeString(cache, Home.folder().exists() + \"\");\n\
        assertEquals(\"true\", java.nio.file.Files.readString(cache));\n}\n}";
    let home = "class Home {\nstatic java.io.File folder() {\nreturn new java.io.File(new java.io.File(\"\").toURI().getPath());\n}\n}";
    let mut sandbox = project(&[("SumTest", test), ("Home", home)]);
    let spaced = sandbox.root.join("my repo");
    fs::rename(&sandbox.repo, &spaced).unwrap();
    sandbox.repo = spaced;
    sandbox.commit("Green");
    sandbox.edit(&main_file("Home"), "getPath", "getRawPath");
    assert_ne!(maven_test(&sandbox).code, Some(0));

    let report = prove(&sandbox, &["p.SumTest#adds"], &["--output=../undo.patch"]);
    assert_undoes(&report["proofs"][0], &[("Home.java", 4)]);
    assert_notes(&report["proofs"][0], "target/cache");
    assert_the_patch_mends(&sandbox);
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn rows_and_tests_that_fail_in_the_same_words_each_get_their_own_verdict() {
    let fee = "class Fee {\nstatic void check(int size) {\nif (size == 1 || size > 9) throw new IllegalStateException(\"no\");\n}\n}";
    let test = "class FeeTest {\n@Test void old() { Fee.check(1); }\n@Test void broken() { Fee.check(7); }\n\
        @org.junit.jupiter.params.ParameterizedTest @org.junit.jupiter.params.provider.ValueSource(ints = {1, 2, 8})\n\
        void rows(int size) { Fee.check(size); }\n}";
    let sandbox = project(&[("Fee", fee), ("FeeTest", test)]);
    sandbox.commit("Partly red");
    sandbox.edit(&main_file("Fee"), "> 9", "> 5");
    maven_test(&sandbox);

    let report = Outcome::of(locate(&sandbox).args(["--prove", "--prove-budget=20m"])).json();
    let (old, broken) = (proof_of(&report, "p.FeeTest#old"), proof_of(&report, "p.FeeTest#broken"));
    assert_verdict(old, "already_failing", Some(false));
    assert_undoes(broken, &[("Fee.java", 4)]);
    assert_eq!([old, broken].map(|proof| proof["failures"].as_array().unwrap().len()), [2, 2], "{report:#}");
}

#[test]
#[ignore = "waits for a slow test; run with --ignored"]
fn a_slow_pass_is_waited_for_and_a_hang_is_named() {
    let outside = tempfile::tempdir().unwrap();
    // Only its first pass is slow, which is the one that no earlier run can foretell.
    let slow = format!(
        "class Slow {{\nstatic int start() throws Exception {{\nif (false) return 0;\n// then\n\
         if (new java.io.File({:?}).createNewFile()) Thread.sleep(11_000);\nreturn 1;\n}}\n}}",
        outside.path().join("mark")
    );
    let sandbox = project(&[("Slow", &slow), ("SumTest", &expecting("1", "Slow.start()"))]);
    sandbox.commit("Green");
    sandbox.edit(&main_file("Slow"), "(false)", "(true)");
    assert_undoes(&prove(&sandbox, &["p.SumTest#adds"], &[])["proofs"][0], &[("Slow.java", 4)]);

    sandbox.edit(&main_file("Slow"), "return 0;", "Thread.sleep(600_000);");
    let mut command = proving(&sandbox, &["p.SumTest#adds"], "Timeout");
    let hung = Outcome::of(command.arg("--test-timeout=25s")).json();
    assert_undoes(&hung["proofs"][0], &[("Slow.java", 4)]);
    assert_notes(&hung["proofs"][0], "It hangs");
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn once_it_passes_here_no_hunk_is_put_forward() {
    let sandbox = project(&[
        ("Sum", "class Sum {\nstatic int of() { return 42; }\n}"),
        ("SumTest", &expecting("42", "Sum.of()")),
    ]);
    sandbox.commit("Green");
    sandbox.edit(&main_file("Sum"), "42", "6 * 7");
    let report = prove(&sandbox, &["p.SumTest#adds"], &[]);
    assert_verdict(&report["proofs"][0], "passes", None);
    assert_no_hunk_is_suspected(&report);
    assert_ne!(report["confidence"]["band"], "high");
}
