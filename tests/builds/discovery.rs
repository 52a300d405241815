//! `locate` with no flags: finding reports, and telling stale ones from the last run's.

use std::fs::File;
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::{assert_error, assert_failures, assert_warns, locate};
use crate::support::{Outcome, Sandbox};

const HOUR: u64 = 3600;

struct Report {
    class: &'static str,
    red: bool,
    seconds_ago: u64,
    duration: u64,
    /// The second at which Maven loaded Surefire.
    stamp: Option<u32>,
}

fn red(class: &'static str, seconds_ago: u64) -> Report {
    Report { class, red: true, seconds_ago, duration: 1, stamp: None }
}

fn green(class: &'static str, seconds_ago: u64) -> Report {
    Report { red: false, ..red(class, seconds_ago) }
}

impl Report {
    fn stamped(self, second: u32) -> Self {
        Self { stamp: Some(second), ..self }
    }

    fn put(&self, sandbox: &Sandbox, folder: &str) {
        self.write(sandbox, &format!("{folder}/TEST-{}.xml", self.class));
    }

    fn write(&self, sandbox: &Sandbox, path: &str) {
        let Self { class, duration, .. } = self;
        let (failures, failure) = if self.red { (1, "<failure type=\"java.lang.Error\"/>") } else { (0, "") };
        let command = self.stamp.map(|second| format!("2026-01-05T10-00-{second:02}_000-jvmRun1")).unwrap_or_default();
        let xml = format!(
            r#"<testsuite name="{class}" time="{duration}" failures="{failures}">
                 <properties><property name="sun.java.command" value="booter.jar {command}"/></properties>
                 <testcase classname="{class}" name="works">{failure}</testcase>
               </testsuite>"#
        );
        backdate(&sandbox.write(path, xml), self.seconds_ago);
    }
}

fn backdate(path: &Path, seconds: u64) {
    File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(seconds)).unwrap();
}

fn project() -> Sandbox {
    let sandbox = Sandbox::with_files(&[(".gitignore", "target\nbuild\nbazel-*\n")]);
    edit(&sandbox, 1000 * HOUR);
    sandbox
}

fn edit(sandbox: &Sandbox, seconds_ago: u64) {
    backdate(&sandbox.write("a/src/main/java/Cart.java", "class Cart { void add() {} }"), seconds_ago);
}

fn plain_locate(sandbox: &Sandbox) -> Outcome {
    Outcome::of(&mut locate(sandbox))
}

#[test]
fn every_tools_reports_are_found_and_samples_are_not() {
    let sandbox = project();
    red("Surefire", 9).put(&sandbox, "a/target/surefire-reports");
    red("Failsafe", 8).put(&sandbox, "src/deep/b/target/failsafe-reports");
    red("Gradle", 7).put(&sandbox, "c/build/test-results/integrationTest");
    red("Ant", 6).put(&sandbox, "build/reports");
    red("Bazel", 5).write(&sandbox, "../output/testlogs/shop/cart_test/test.xml");
    std::os::unix::fs::symlink("../output/testlogs", sandbox.repo.join("bazel-testlogs")).unwrap();
    for folder in ["a/src/test/resources/surefire-reports", "a/target/test-classes/surefire-reports", "docs"] {
        red("Sample", 1).put(&sandbox, folder);
    }
    let expected = ["Surefire#works", "Failsafe#works", "Gradle#works", "Ant#works", "Bazel#works"];
    assert_failures(&plain_locate(&sandbox), &expected);
}

#[test]
fn reports_with_other_names_count_and_a_fresh_checkout_does_not_outdate_them() {
    let sandbox = project();
    let mut commit = sandbox.command("git");
    sandbox.commit("Start");
    commit.args(["-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--amend", "--no-edit"]);
    assert!(commit.env("GIT_COMMITTER_DATE", "2020-01-01T00:00:00Z").output().unwrap().status.success());
    std::fs::remove_dir_all(sandbox.repo.join("a")).unwrap();
    sandbox.git(&["checkout", "."]);
    red("Suffixed", 60).write(&sandbox, "a/target/surefire-reports/TEST-Suffixed-jdk21.xml");
    red("Hashed", 60).write(&sandbox, "c/build/test-results/test/__TEST-k3j9x.xml");
    let outcome = plain_locate(&sandbox);
    assert_failures(&outcome, &["Suffixed#works", "Hashed#works"]);
    assert!(!outcome.stdout.contains("changed after the last test run"), "{outcome:#?}");

    let trace = sandbox.write("../trace.txt", "java.lang.Error\n\tat Cart.add(Cart.java:1)\n");
    let sarif = sandbox.run(&["locate", "--repo=a", "--format=sarif", "--failures", trace.to_str().unwrap()]).json();
    let place = &sarif["runs"][0]["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"];
    assert_eq!(place["uri"], "a/src/main/java/Cart.java");
}

#[test]
fn a_red_report_that_a_green_run_left_behind_is_ignored() {
    let sandbox = project();
    red("Renamed", 20).stamped(1).put(&sandbox, "a/target/surefire-reports");
    red("SameRun", 19).stamped(1).put(&sandbox, "b/target/surefire-reports");
    red("OldIT", 18).stamped(2).put(&sandbox, "a/target/failsafe-reports");
    green("Current", 10).stamped(9).put(&sandbox, "a/target/surefire-reports");
    let outcome = plain_locate(&sandbox);
    assert_failures(&outcome, &[]);
    assert_warns(&outcome, "ignored 3 stale reports");
    assert_warns(&outcome, "a/target/surefire-reports/TEST-Renamed.xml");
}

#[test]
fn another_modules_report_is_stale_only_after_an_edit_or_a_long_pause() {
    let sandbox = project();
    red("LastWeek", 170 * HOUR).put(&sandbox, "c/build/test-results/test");
    red("Earlier", 60).stamped(1).put(&sandbox, "a/target/surefire-reports");
    red("Later", 10).stamped(9).put(&sandbox, "b/target/surefire-reports");
    assert_failures(&plain_locate(&sandbox), &["Earlier#works", "Later#works"]);

    edit(&sandbox, 30);
    assert_failures(&plain_locate(&sandbox), &["Later#works"]);
}

#[test]
fn an_edit_after_the_last_run_is_pointed_out() {
    let sandbox = project();
    red("Cart", 60).put(&sandbox, "a/target/surefire-reports");
    edit(&sandbox, 5);
    let outcome = plain_locate(&sandbox);
    assert_failures(&outcome, &["Cart#works"]);
    assert_warns(&outcome, "1 source file changed after the last test run");
    assert_eq!(outcome.json()["confidence"]["band"], "low");
}

#[test]
fn a_long_run_is_one_run() {
    let sandbox = project();
    red("First", 50 * HOUR).put(&sandbox, "a/build/test-results/test");
    for class in ["Slow", "Slower"] {
        Report { duration: HOUR / 2, ..green(class, 49 * HOUR) }.put(&sandbox, "b/build/test-results/test");
    }
    let outcome = plain_locate(&sandbox);
    assert_failures(&outcome, &["First#works"]);
    assert_warns(&outcome, "2 days old");
}

#[test]
fn with_no_reports_the_remedies_are_named() {
    assert_error(&plain_locate(&project()), &["no test reports in", "--run-tests", "--failures"]);
}

const RED_LOG: &str =
    "There was 1 failure:\n1) works(a.LoggedTest)\njava.lang.Error: no\n\tat Cart.add(Cart.java:1)\n\nFAILURES!!!\n";
/// Bazel's `test.cache_status` for a test that passed, and for one that timed out.
const PASSED: [u8; 4] = [0x10, 1, 0x18, 1];
const TIMED_OUT: [u8; 4] = [0x10, 0, 0x18, 3];

/// Its logs are in `../logs`, and its workspace is not the repository's root.
fn bazel_project() -> Sandbox {
    let sandbox = project();
    sandbox.write("app/MODULE.bazel", "");
    std::os::unix::fs::symlink("../../logs", sandbox.repo.join("app/bazel-testlogs")).unwrap();
    sandbox
}

#[test]
fn bazel_s_shards_are_read_and_those_of_an_earlier_split_are_not() {
    let sandbox = bazel_project();
    red("First", 5).write(&sandbox, "../logs/src/test/java/resources/all/shard_1_of_2/test.xml");
    red("Second", 5).write(&sandbox, "../logs/src/test/java/resources/all/shard_2_of_2/test.xml");
    red("Resharded", 30).write(&sandbox, "../logs/src/test/java/resources/all/shard_3_of_3/test.xml");
    red("Unsharded", 40).write(&sandbox, "../logs/src/test/java/resources/all/test.xml");
    red("Repeated", 5).write(&sandbox, "../logs/b/shard_1_of_2_run_2_of_3/test.xml");
    red("Written", 5).write(&sandbox, "../logs/b/shard_1_of_2_run_2_of_3/test.outputs/test.xml");
    assert_failures(&plain_locate(&sandbox), &["First#works", "Second#works", "Repeated#works"]);
}

#[test]
fn a_failed_attempt_is_flaky_only_if_the_last_one_passed() {
    let sandbox = bazel_project();
    for (class, last) in [("a.Moody", green("a.Moody", 5)), ("a.Broken", red("a.Broken", 5))] {
        last.write(&sandbox, &format!("../logs/{class}/test.xml"));
        red(class, 6).write(&sandbox, &format!("../logs/{class}/test_attempts/attempt_1.xml"));
        sandbox.write(&format!("../logs/{class}/test_attempts/attempt_1.log"), "");
    }
    let outcome = plain_locate(&sandbox);
    assert_failures(&outcome, &["a.Broken#works"]);
    assert_warns(&outcome, "retry passed: a.Moody#works; to locate");
    let attempt = "app/bazel-testlogs/a.Moody/test_attempts/attempt_1.xml";
    assert_warns(&outcome, attempt);
    assert_failures(&Outcome::of(locate(&sandbox).args(["--failures", attempt])), &["a.Moody#works"]);
}

#[test]
fn bazel_s_log_is_read_where_the_report_lacks_the_failure() {
    let sandbox = bazel_project();
    sandbox.write("../logs/t/test.log", RED_LOG);
    assert_failures(&plain_locate(&sandbox), &["a.LoggedTest#works"]);
    let stub = |error: &str| {
        let case = format!("<testcase name=\"t\"><error message=\"{error}\"></error></testcase>");
        format!(
            "<testsuites><testsuite name=\"t\">{case}<system-out>Generated test.log</system-out></testsuite></testsuites>"
        )
    };
    for xml in [String::new(), "<testsuites/>".into(), stub("exited with error code 1"), stub("Timed out")] {
        sandbox.write("../logs/t/test.xml", xml);
        assert_failures(&plain_locate(&sandbox), &["a.LoggedTest#works"]);
    }

    // Only the status tells a report that was cut short from a green one, and a logged trace from a failure.
    green("a.LoggedTest", 0).write(&sandbox, "../logs/t/test.xml");
    sandbox.write("../logs/t/test.cache_status", TIMED_OUT);
    let outcome = plain_locate(&sandbox);
    assert_failures(&outcome, &["a.LoggedTest#works"]);
    assert_warns(&outcome, "so the log was read: app/bazel-testlogs/t/test.log");
    sandbox.write("../logs/t/test.cache_status", PASSED);
    sandbox.write("../logs/t/test.xml", "");
    green("a.Other", 0).write(&sandbox, "../logs/other/test.xml");
    assert_failures(&plain_locate(&sandbox), &[]);
}
