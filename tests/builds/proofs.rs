//! `--prove`, with real Maven and real Gradle.

use std::fs;

use serde_json::json;

use super::locate;
use super::proving::{
    assert_notes, assert_undoes, assert_verdict, expecting, files_in, project, proof_of, prove, prove_failing, wrap,
};
use crate::support::{Outcome, Sandbox, fixture};

const TEST: &str = "src/test/java/p/SumTest.java";

#[test]
fn an_inlined_constant_is_proven_and_nothing_of_the_user_s_changes() {
    let sandbox = project(&[
        ("Rates", "class Rates {\nstatic final int BASE = 20;\n\nstatic final int SPARE = 1;\n}"),
        ("Fees", "class Fees { static final int FEE = Rates.BASE + 1; }"),
        ("Sum", "class Sum {\nstatic int calls;\nstatic int of() {\nreturn Fees.FEE * 2 + calls++;\n}\n}"),
        ("SumTest", &expecting("42", "Sum.of()")),
    ]);
    sandbox.commit("Green");
    sandbox.edit("src/main/java/p/Rates.java", "20", "30");
    sandbox.edit("src/main/java/p/Rates.java", "= 1", "= 62");
    let id = sandbox.commit("Raise <b>rates</b>");
    sandbox.edit("src/main/java/p/Sum.java", "Fees.FEE * 2", "2 * Fees.FEE");
    sandbox.write("target/surefire-reports/TEST-p.SumTest.xml", "<testsuite/>");
    let before = files_in(&sandbox.repo);

    let outputs = ["txt", "md", "sarif", "html", "patch"].map(|extension| format!("--output=../r.{extension}"));
    let report = prove(
        &sandbox,
        &["p.SumTest#adds"],
        &[&["--since=HEAD~"], &outputs.each_ref().map(String::as_str)[..]].concat(),
    );
    let proof = &report["proofs"][0];
    assert_undoes(proof, &[("Rates.java", 3)]);
    assert_eq!((&proof["commit"]["id"], &proof["failures"], &proof["notes"]), (&json!(id), &json!([0]), &json!([])));
    assert_eq!(report["suspects"][0]["name"], "p.Rates.BASE");
    assert_eq!(files_in(&sandbox.repo), before);
    for extension in ["txt", "md", "sarif", "html"] {
        let text = fs::read_to_string(sandbox.root.join(format!("r.{extension}"))).unwrap();
        let lead = text.split_once("fails because of this line").unwrap();
        assert!(!lead.0.contains("Suspects") && lead.1.contains("-static final int BASE = 20;"), "{text}");
    }
    sandbox.git(&["apply", "../r.patch"]);
    assert!(
        fs::read_to_string(sandbox.repo.join("src/main/java/p/Rates.java"))
            .unwrap()
            .contains("20;\n\nstatic final int SPARE = 62")
    );
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn a_failure_that_is_not_the_change_s_is_told_apart() {
    let outside = tempfile::tempdir().unwrap();
    let mark = outside.path().join("mark");
    let toggle = format!("var mark = new java.io.File({mark:?}); assertTrue(mark.delete() || !mark.createNewFile());");
    let sandbox = project(&[
        ("Shared", "class Shared { static boolean dirty; static int one() {\nreturn 1;\n} }"),
        (
            "ATest",
            "class ATest { @Test void idles() {} @Test void soils() { Shared.dirty = true; } @Test void rests() {} }",
        ),
        ("BTest", "class BTest { @Test void needsClean() { assertFalse(Shared.dirty); } }"),
        (
            "CTest",
            &format!("class CTest {{ @Test void toggles() throws Exception {{ {toggle} }} @Test void fine() {{}} }}"),
        ),
        ("SumTest", &expecting("2", "Shared.one()")),
    ]);
    sandbox.edit(
        "pom.xml",
        "3.5.4</version>",
        "3.5.4</version><configuration><runOrder>alphabetical</runOrder></configuration>",
    );
    sandbox.commit("Red already");
    sandbox.edit("src/main/java/p/Shared.java", "return 1", "return 2 - 1");
    let tests = ["p.BTest#needsClean", "p.CTest#toggles", "p.CTest#fine", "p.SumTest#adds"];
    let report = prove(&sandbox, &tests, &[]);
    let of = |test: &str| proof_of(&report, test);
    assert_eq!(
        tests.map(|test| of(test)["verdict"].as_str().unwrap()),
        ["order", "flaky", "passes", "already_failing"],
        "{report:#}"
    );
    assert_eq!(
        (&of(tests[0])["polluter"], &report["suspects"][0]["name"]),
        (&json!("p.ATest#soils"), &json!("p.ATest.soils()"))
    );
    assert!(of(tests[1])["passes"].as_u64() > Some(0) && of(tests[1])["fails"].as_u64() > Some(0));
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn two_causes_are_found_among_a_thousand_hunks_that_need_each_other() {
    const CLASSES: usize = 50;
    let sandbox = project(&[("SumTest", &expecting("500", "C0.all()"))]);
    let write = |name: &str, faults: &[(usize, usize)]| {
        for class in 0..CLASSES {
            let value = |at| {
                if faults.contains(&(class, at)) {
                    "3 - 1"
                } else if name == "old" {
                    "1"
                } else {
                    "2 - 1"
                }
            };
            let methods = String::from_iter(
                (0..10).map(|at| format!("static int {name}{at}() {{ return {}; }}\n// {at}\n", value(at))),
            );
            let calls =
                String::from_iter((0..10).map(|at| format!("+ C{}.{name}{at}()\n// {at}\n", (class + 1) % CLASSES)));
            let rest = if class + 1 < CLASSES { format!("C{}.all()", class + 1) } else { "0".into() };
            let text = format!(
                "package p;\nclass C{class} {{\n{methods}static int all() {{\nreturn {rest}\n{calls};\n}}\n}}\n"
            );
            sandbox.write(&format!("src/main/java/p/C{class}.java"), text);
        }
    };
    write("old", &[]);
    sandbox.commit("Green");
    write("fresh", &[(17, 3), (41, 8)]);
    let report = prove(&sandbox, &["p.SumTest#adds"], &[]);
    assert_eq!(report["change"]["hunks"], 1000);
    assert_undoes(&report["proofs"][0], &[("C16.java", 31), ("C17.java", 9), ("C40.java", 41), ("C41.java", 19)]);
    assert_notes(&report["proofs"][0], "calls new code");
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn trials_that_loop_exit_or_skip_the_test_prove_nothing() {
    let old = "class Sum {\nstatic int of() {\nwhile (Math.abs(1) > 0) {}\n// a\nSystem.exit(3);\n// b\nreturn 42;\n}\n// c\n}";
    let test = expecting("42", "Sum.of()");
    let sandbox = project(&[("Sum", old), ("SumTest", &test.replace("@Test", "@Disabled\n@Test"))]);
    sandbox.commit("Green");
    for gone in ["while (Math.abs(1) > 0) {}\n", "System.exit(3);\n"] {
        sandbox.edit("src/main/java/p/Sum.java", gone, "");
    }
    sandbox.edit(
        "src/main/java/p/Sum.java",
        "return 42;\n}\n// c\n",
        "return product();\n}\n// c\nstatic int product() {\nreturn 6 * 9;\n}\n",
    );
    sandbox.edit(TEST, "@Disabled\n", "");
    // Until the test has passed, a loop is waited for as long as this.
    let report = prove(&sandbox, &["p.SumTest#adds"], &["--test-timeout=25s"]);
    // Line 6 alone would make it pass, in a method that nobody wrote: the test has never passed on a whole one.
    assert_verdict(&report["proofs"][0], "unknown", None);
    assert_notes(&report["proofs"][0], "No undo was found");
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn a_renamed_resource_a_dependency_and_an_expectation_are_proven() {
    let code = "getClass().getResource(\"/rate.txt\") == null ? \"\" : org.apache.commons.lang3.StringUtils.abbreviate(\"abcdefgh\", \"\", 4)";
    let sandbox = project(&[("SumTest", &expecting("\"abcd\"", code))]);
    let library = "<dependency><groupId>org.apache.commons</groupId><artifactId>commons-lang3</artifactId>\n<version>3.17.0</version>\n</dependency>";
    sandbox.edit("pom.xml", "</dependencies>", &format!("{library}</dependencies>"));
    sandbox.write("src/main/resources/rate.txt", "1\n");
    sandbox.commit("Green");

    sandbox.git(&["mv", "src/main/resources/rate.txt", "src/main/resources/rates.txt"]);
    assert_undoes(&prove(&sandbox, &["p.SumTest#adds"], &["-o", "../r.patch"])["proofs"][0], &[("rates.txt", 1)]);
    sandbox.git(&["apply", "../r.patch"]);
    assert!(sandbox.repo.join("src/main/resources/rate.txt").exists());
    sandbox.git(&["reset", "--hard"]);

    sandbox.edit("pom.xml", "3.17.0", "3.6");
    let downloads = dirs::home_dir().unwrap().join(".m2/repository/org/apache/commons/commons-lang3/3.6");
    let was_there = downloads.exists();
    assert_undoes(&prove(&sandbox, &["p.SumTest#adds"], &[])["proofs"][0], &[("pom.xml", 21)]);
    assert_eq!(downloads.exists(), was_there);
    sandbox.git(&["reset", "--hard"]);

    sandbox.edit(TEST, "\"abcd\"", "\"abc\"");
    let proof = &prove(&sandbox, &["p.SumTest#adds"], &[])["proofs"][0];
    assert_undoes(proof, &[("SumTest.java", 4)]);
    assert!(proof["notes"].to_string().contains("The test itself changed"), "{proof:#}");
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn a_command_of_the_user_s_own_proves_too_and_no_base_is_explained() {
    let sandbox = project(&[
        ("Sum", "class Sum {\nstatic int of() { return 42; }\n}"),
        ("SumTest", &expecting("42", "Sum.of()")),
    ]);
    sandbox.commit("Green");
    sandbox.edit("src/main/java/p/Sum.java", "42", "24");
    assert_undoes(
        &prove(&sandbox, &["p.SumTest#adds"], &["--test-command", "mvn -B -q test"])["proofs"][0],
        &[("Sum.java", 3)],
    );
    let proof = &prove(&sandbox, &["p.SumTest#adds"], &["--since=none"])["proofs"][0];
    assert!(proof["verdict"] == "unknown" && proof["notes"].to_string().contains("with --since"), "{proof:#}");
}

#[test]
#[ignore = "needs Gradle; run with --ignored"]
fn every_framework_runs_in_the_worker_under_either_tool() {
    let (sandbox, ratio) = (Sandbox::copy_of(&fixture("builds/frameworks")), "core/src/main/java/calc/Ratio.java");
    let red = fs::read_to_string(sandbox.repo.join(ratio)).unwrap();
    let line = red.lines().nth(4).unwrap();
    sandbox.edit(ratio, line, &line.replace("return ", "return whole == 0 ? 0 : "));
    let builds = sandbox.root.join("builds");
    for (wrapper, tool) in [("mvnw", "mvn"), ("gradlew", "gradle")] {
        wrap(&sandbox, wrapper, &format!("echo >>'{}'\nexec {tool} \"$@\"", builds.display()));
    }
    sandbox.commit("Green");
    sandbox.write(ratio, &red);
    let check = |test: &str| {
        fs::write(&builds, "").unwrap();
        let proof = &prove_failing(&sandbox, &[test], "java.lang.ArithmeticException", &[])["proofs"][0];
        assert_undoes(proof, &[("Ratio.java", 5)]);
        // Today's code, the base and the undo, and perhaps one more once Maven has had to download.
        assert!((3..=4).contains(&fs::read(&builds).unwrap().len()), "{proof:#}");
    };
    for test in ["four.TableTest#parameterized", "five.FiveTest$Inner#nested", "ng.NgTest#parameterized"] {
        check(test);
    }
    sandbox.git(&["rm", "--quiet", "*pom.xml"]);
    sandbox.git(&["commit", "--message", "Gradle"]);
    check("five.FiveTest#parameterized");
}

#[test]
fn the_budget_ends_with_what_is_known() {
    let sandbox = project(&[("SumTest", &expecting("1", "2"))]);
    sandbox.write("red.txt", "--- p.SumTest::adds\njava.lang.AssertionError\n");
    let report = Outcome::of(locate(&sandbox).args(["--failures=red.txt", "--prove", "--prove-budget=1ms"])).json();
    assert!(
        report["proofs"][0]["verdict"] == "unknown" && report["proofs"].to_string().contains("ran out"),
        "{report:#}"
    );
    assert!(sandbox.run(&["locate", "-o", "a.patch"]).stderr.contains("add --prove"));
}
