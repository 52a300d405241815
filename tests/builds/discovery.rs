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
    assert_warns(&outcome, "1 Java file changed after the last test run");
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
