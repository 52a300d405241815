//! `--run-tests` and `--prove`, with real Bazel.

use std::fs;
use std::path::Path;

use serde_json::json;
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

use super::proving::{assert_undoes, files_in, proof_of};
use super::{assert_error, assert_failures, assert_warns, locate, log, run_tests};
use crate::support::{Outcome, Sandbox, fixture};

const RECEIPT: &str = "java/shop/Receipt.java";

/// The user's own Bazel server, which is shut down when this is dropped.
struct Workspace(Sandbox);

impl Workspace {
    fn new() -> Self {
        let sandbox = Sandbox::copy_of(&fixture("builds/bazel"));
        for artifact in ["junit:junit:4.13.2", "org.hamcrest:hamcrest-core:1.3"] {
            let mut maven = sandbox.command("mvn");
            maven.args(["--batch-mode", "--quiet", "dependency:copy", "-DoutputDirectory=tools"]);
            let outcome = Outcome::of(maven.arg(format!("-Dartifact={artifact}")));
            assert_eq!(outcome.code, Some(0), "{outcome:#?}");
        }
        let own_base = format!("startup --output_base={}\nstartup --host", sandbox.root.join("base").display());
        sandbox.edit(".bazelrc", "startup --host", &own_base);
        // Actions get a /tmp of their own, which would hide the scripts of a Bazel that is installed there.
        let install = Outcome::of(sandbox.command("bazel").args(["info", "install_base"])).stdout;
        sandbox.edit(".bazelrc", "common ", &format!("build --sandbox_add_mount_pair={}\ncommon ", install.trim()));
        sandbox.commit("Green");
        Self(sandbox)
    }

    #[track_caller]
    fn test_red(&self, arguments: &[&str]) -> String {
        let outcome = Outcome::of(self.0.command("bazel").arg("test").args(arguments));
        assert_eq!(outcome.code, Some(3), "{outcome:#?}");
        outcome.stdout + &outcome.stderr
    }

    /// The files and links of the workspace, and the logs behind its link.
    fn state(&self) -> impl PartialEq + std::fmt::Debug + use<> {
        let logs = self.0.repo.join("bazel-testlogs").canonicalize().unwrap();
        (files_in(&self.0.repo), files_in(&logs))
    }

    #[track_caller]
    fn assert_nothing_is_left(&self) {
        let home = self.0.home.root();
        assert_eq!(fs::read_dir(home.join("scratch")).unwrap().count(), 0);
        let mut system = System::new();
        let commands = ProcessRefreshKind::nothing().without_tasks().with_cmd(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, commands);
        let base = format!("--output_base={}", home.display());
        let mut words = system.processes().values().flat_map(|process| process.cmd());
        assert_eq!(words.find(|word| word.to_string_lossy().starts_with(&base)), None);
    }
}

impl Drop for Workspace {
    fn drop(&mut self) {
        let _ = self.0.command("bazel").arg("shutdown").output();
        let _ = self.0.command("chmod").args(["-R", "u+w"]).arg(&self.0.root).output();
    }
}

#[test]
#[ignore = "needs Bazel 7; run with --ignored"]
fn failing_targets_run_in_the_sandbox_and_the_user_s_logs_and_analysis_survive() {
    let workspace = Workspace::new();
    let sandbox = &workspace.0;
    sandbox.edit(RECEIPT, "% 100", "% 10");
    let mark = format!("--test_env=MARK={}", sandbox.root.join("mark").display());
    let users_run = ["//javatests/shop:sharded", "//javatests/shop:moody", &mark];
    workspace.test_red(&users_run);
    let before = workspace.state();

    let saved = sandbox.root.join("coverage.jsonl");
    let outcome = run_tests(sandbox, &["--test-budget=10m", "--save-coverage", saved.to_str().unwrap()]);
    assert_failures(&outcome, &["shop.TotalTest#hasCents"]);
    assert_warns(&outcome, "flaky, since Bazel's retry passed: shop.MoodTest#failsOnce");
    assert_eq!(outcome.json()["suspects"][0]["name"], "shop.Receipt.fraction(int)");
    assert!(outcome.stderr.contains("It is kept to speed up the next run"), "{outcome:#?}");
    let coverage = fs::read_to_string(&saved).unwrap();
    assert!([RECEIPT, "HeadingTest.java", r#""passing_tests":2"#].iter().all(|it| coverage.contains(it)), "{coverage}");
    assert!(!coverage.contains("AbroadTest") && !coverage.contains("Filter"), "{coverage}");
    assert!(log(sandbox, "tests.log").contains("-sandbox"));

    // This very run has just passed in the output base that was kept.
    let again = run_tests(sandbox, &["--test=shop.H*Test#names*", "--build-arg=--test_output=all"]);
    assert!(log(sandbox, "tests.log").contains("OK (1 test)") && !log(sandbox, "tests.log").contains("(cached)"));
    assert_failures(&again, &[]);

    assert_eq!(workspace.state(), before);
    workspace.assert_nothing_is_left();
    let said = workspace.test_red(&users_run);
    assert!(said.contains("(0 packages loaded, 0 targets configured)") && said.contains("(1/2 cached)"), "{said}");
}

#[test]
#[ignore = "needs Bazel 7; run with --ignored"]
fn a_change_and_a_polluter_are_proven() {
    let workspace = Workspace::new();
    let sandbox = &workspace.0;
    sandbox.edit(RECEIPT, "% 100", "% 10");
    sandbox.edit(RECEIPT, "\"Prices in \" +", "\"Prices\" + \" in \" +");
    workspace.test_red(&["//javatests/shop:sharded", "//javatests/shop:crowded"]);
    let before = workspace.state();

    let report = Outcome::of(locate(sandbox).args(["--prove", "--since=HEAD", "--prove-budget=20m"])).json();
    let proof = |test: &str| proof_of(&report, test);
    assert_undoes(proof("shop.TotalTest#hasCents"), &[("Receipt.java", 11)]);
    let order = proof("shop.HeadingTest#namesTheCurrency");
    let expected = (&json!("order"), &json!("shop.AbroadTest#switchesCurrency"));
    assert_eq!((&order["verdict"], &order["polluter"]), expected, "{order:#}");

    assert_eq!(workspace.state(), before);
    workspace.assert_nothing_is_left();
    assert!(!Path::exists(&sandbox.home.root().join("bazel")));
}

#[test]
#[ignore = "needs Bazel 7; run with --ignored"]
fn trouble_in_a_bazel_run_is_explained() {
    let workspace = Workspace::new();
    let sandbox = &workspace.0;
    sandbox.write("javatests/shop/LooseTest.java", "package shop; class LooseTest {}");
    assert_error(&run_tests(sandbox, &["--test=LooseTest"]), &["no test target of the Bazel workspace", "LooseTest"]);

    sandbox.edit(RECEIPT, "return String.format", "while (cents == 250) {}\nreturn String.format");
    let hung = run_tests(sandbox, &["--module=javatests", "--build-arg=--test_timeout=10"]);
    assert_failures(&hung, &["shop.TotalTest#hasCents"]);
    assert_warns(&hung, "reached the build tool's own time limit");
    assert_eq!(hung.json()["suspects"][0]["name"], "shop.Receipt.fraction(int)");

    sandbox.edit(RECEIPT, "== 250", "== many");
    let report = run_tests(sandbox, &[]).json();
    super::running::assert_kind(&report, "compile", None);
    assert!(report["failures"][0]["message"].to_string().contains("Receipt.java:11"), "{report:#}");
    workspace.assert_nothing_is_left();
    assert_eq!(sandbox.git(&["status", "--porcelain", "--ignored"]).lines().count(), 2);
}

#[test]
#[ignore = "needs Bazel 7; run with --ignored"]
fn a_compile_error_is_proven_under_bazel() {
    let workspace = Workspace::new();
    let sandbox = &workspace.0;
    sandbox.edit(RECEIPT, "String fraction(", "String cents(");
    sandbox.edit(RECEIPT, "Prices in", "All prices in");
    let run = ["run", "--prove", "--prove-budget=20m", "-o", "../report.json", "--", "bazel", "build", "//java/..."];
    assert_eq!(Outcome::of(super::client(sandbox).args(run)).code, Some(1));
    let report = serde_json::from_slice(&fs::read(sandbox.root.join("report.json")).unwrap()).unwrap();
    super::running::assert_kind(&report, "compile", Some(true));
    assert_undoes(&report["proofs"][0], &[("Receipt.java", 10)]);
}
