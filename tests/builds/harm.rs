//! What a proof and its patch must leave alone.

use std::fs;

use super::proving::{
    ASSERTION, assert_notes, assert_undoes, expecting, files_in, main_file, maven_test, project, proof_of, prove,
    proving, wrap,
};
use super::{log, run_tests};
use crate::support::Outcome;

#[test]
fn neither_a_hook_s_variables_nor_a_home_in_the_checkout_lead_git_to_the_user_s_repository() {
    let sandbox = project(&[("SumTest", &expecting("1", "2"))]);
    sandbox.commit("Start");
    sandbox.git(&["remote", "add", "origin", "../origin.git"]);
    sandbox.git(&["update-ref", "refs/remotes/origin/main", "HEAD"]);
    let (git_dir, seen) = (sandbox.repo.join(".git"), sandbox.root.join("seen"));
    let before = files_in(&git_dir);

    let build =
        format!("git describe --all origin/main >'{}'; git remote remove origin; git tag built", seen.display());
    let lost_copy = format!("{build}; rm -rf .git; git remote remove origin; git tag lost");
    let inside = sandbox.repo.join("autofl");
    for (name, value, build) in [("GIT_DIR", &git_dir, &build), ("AUTOFL_HOME", &inside, &lost_copy)] {
        let _ = fs::remove_file(&seen);
        let mut command = proving(&sandbox, &["p.SumTest#adds"], ASSERTION);
        let outcome = Outcome::of(command.env(name, value).args(["--test-command", build]));
        Outcome::of(sandbox.client().env(name, value).arg("stop"));
        assert!(fs::read_to_string(&seen).is_ok_and(|it| it.contains("main")), "{outcome:#?}");
        assert_eq!(files_in(&git_dir), before, "with {name}");
    }
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn the_patch_undoes_every_cause_and_a_move_whole_and_keeps_what_the_user_typed_meanwhile() {
    let fees = "class Fees {\nstatic int late() {\nreturn 5;\n}\n\n\
                static int total() {\nint total = 1;\ntotal = total + 2;\n// then\n// and\n// last\ntotal *= 10;\nreturn total;\n}\n}";
    let test = "class FeesTest {\n@Test void late() { assertEquals(5, Fees.late()); }\n\
                @Test void total() { assertTrue(Fees.total() >= 30); }\n}";
    let sandbox = project(&[("Fees", fees), ("FeesTest", test)]);
    let file = sandbox.repo.join(main_file("Fees"));
    let types = format!("grep -q Typed {file:?} || {{ echo // Typed | cat - {file:?} >typed; cat typed >{file:?}; }}");
    wrap(&sandbox, "mvnw", &format!("{types}\nexec mvn \"$@\""));
    sandbox.commit("Green");
    let green = fs::read_to_string(&file).unwrap();
    sandbox.edit(&main_file("Fees"), "return 5", "return 6");
    sandbox.edit(&main_file("Fees"), "total = total + 2;\n", "");
    sandbox.edit(&main_file("Fees"), "return total", "total = total + 2;\nreturn total");
    sandbox.edit(&main_file("Fees"), "class Fees", "\n\n\n\nclass Fees");

    let report = prove(&sandbox, &["p.FeesTest#late", "p.FeesTest#total"], &["--output=../undo.patch"]);
    assert_undoes(proof_of(&report, "p.FeesTest#late"), &[("Fees.java", 8)]);
    sandbox.git(&["apply", "../undo.patch"]);
    assert_eq!(fs::read_to_string(file).unwrap(), format!("// Typed\n{}", green.replace("class", "\n\n\n\nclass")));
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn the_patch_keeps_later_modules_compiling_and_the_tests_that_it_breaks_are_named() {
    let test = "class FeeTest {\n@Test void old() { assertEquals(5, Fee.due()); }\n\n\
                @Test void kept() { assertEquals(10, 2 * Fee.due()); }\n}";
    let fee = "public class Fee {\npublic static int base() { return 5; }\nstatic int due() { return base(); }\n}";
    let sandbox = project(&[("Fee", fee), ("FeeTest", test)]);
    let module = |name: &str, more: &str| {
        let parent = "<groupId>com.example</groupId><artifactId>rentals</artifactId><version>1.0</version>";
        let head = format!("<modelVersion>4.0.0</modelVersion><parent>{parent}</parent>");
        sandbox.write(
            &format!("{name}/pom.xml"),
            format!("<project>{head}<artifactId>{name}</artifactId>{more}</project>"),
        );
    };
    let core = "<groupId>com.example</groupId><artifactId>core</artifactId><version>1.0</version>";
    module("core", "");
    module("web", &format!("<dependencies><dependency>{core}</dependency></dependencies>"));
    let modules = "<packaging>pom</packaging><modules><module>core</module><module>web</module></modules>";
    sandbox.edit("pom.xml", "<properties>", &format!("{modules}<properties>"));
    fs::rename(sandbox.repo.join("src"), sandbox.repo.join("core/src")).unwrap();
    let page = "web/src/main/java/w/Page.java";
    sandbox.write(page, "package w;\nclass Page {\nint shown = p.Fee.base();\n}\n");
    sandbox.commit("Green");
    sandbox.write(
        &format!("core/{}", main_file("Fee")),
        format!("package p; \n{}\n", fee.replace("base", "flat").replace('5', "6")),
    );
    sandbox.edit(page, "base", "flat");
    sandbox.edit("core/src/test/java/p/FeeTest.java", "10", "12");

    let report = prove(&sandbox, &["p.FeeTest#old"], &["--output=../undo.patch"]);
    assert_undoes(&report["proofs"][0], &[("Fee.java", 3), ("Page.java", 3)]);
    assert_notes(&report["proofs"][0], "breaks 1 nearby test that passed: p.FeeTest#kept");
    sandbox.git(&["apply", "../undo.patch"]);
    sandbox.git(&["restore", "core/src/test"]);
    assert_eq!(maven_test(&sandbox).code, Some(0));
}

#[test]
#[ignore = "runs many builds; run with --ignored"]
fn in_ci_a_patch_that_shows_a_secret_is_not_published() {
    let code = "new String(getClass().getResourceAsStream(\"/app.properties\").readAllBytes()).contains(\"=20\")";
    let (sandbox, settings) = (project(&[("SumTest", &expecting("true", code))]), "src/main/resources/app.properties");
    sandbox.write(settings, "db.password=hunter2-hunter2\nrate=20\n");
    sandbox.commit("Green");
    sandbox.edit(settings, "=20", "=30");
    let mut command = proving(&sandbox, &["p.SumTest#adds"], ASSERTION);
    let outcome = Outcome::of(command.env("CI", "true").arg("--output=../undo.patch"));
    assert_undoes(&outcome.json()["proofs"][0], &[("app.properties", 2)]);
    let published = fs::read_to_string(sandbox.root.join("undo.patch")).unwrap_or_default() + &outcome.stdout;
    assert!(!published.contains("hunter2") && log(&sandbox, "undo.patch").contains("hunter2"), "{published}");
}

#[test]
fn a_test_that_prints_without_end_leaves_little_behind() {
    let loud = "for (int at = 0; at < 12; at++) System.out.println(\"x\".repeat(1 << 20)); fail();";
    let sandbox = project(&[("LoudTest", &format!("class LoudTest {{ @Test void shouts() {{ {loud} }} }}"))]);
    let kept = || files_in(&sandbox.home.root().join("builds")).values().map(|(_, size)| size).sum::<u64>();
    assert_eq!(run_tests(&sandbox, &[]).json()["failures"][0]["method"], "shouts");
    assert!(kept() < 5 << 20, "{} bytes", kept());
    assert!(log(&sandbox, "tests.log").contains("BUILD SUCCESS"));
}
