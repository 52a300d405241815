//! Builds that go wrong, and code that is hard to instrument.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};

use super::running::assert_kind;
use super::{assert_error, assert_failures, assert_warns, locate, log, run_tests};
use crate::support::{Outcome, Sandbox, fixture};

const RED_REPORT: &str =
    r#"<testsuite><testcase classname="moods.MoodTest" name="shows"><failure/></testcase></testsuite>"#;

fn moods() -> Sandbox {
    Sandbox::copy_of(&fixture("builds/moods"))
}

fn in_mood(sandbox: &Sandbox, mood: &str) -> Command {
    let mut command = locate(sandbox);
    command.arg("--run-tests").env("MOOD", mood).env("PIDS", sandbox.root.join("pids"));
    command
}

#[test]
fn the_agent_changes_no_outcome_on_the_newest_jdk() {
    let sandbox = moods();
    // The loop's jump fits in 16 bits only without probes.
    let lines = "sum += step;\n".repeat(4000);
    let long =
        format!("static int sum() {{ int sum = 0; for (int step = 0; step < 3; step++) {{\n{lines}}} return sum; }}");
    let test = "@org.junit.jupiter.api.Test void sums() { assert sum() == 12000; }";
    sandbox.write("src/test/java/moods/LongTest.java", format!("package moods; class LongTest {{ {test}\n{long} }}"));

    let outcome = Outcome::of(in_mood(&sandbox, "fail").envs(newest_jdk().map(|home| ("JAVA_HOME", home))));
    assert_failures(&outcome, &["moods.MoodTest#shows"]);
    assert_eq!(outcome.json()["coverage"]["passing_tests"], 5, "{outcome:#?}");
    assert_warns(&outcome, "sum in src/test/java/moods/LongTest.java is too large for probes");
}

#[test]
fn a_test_that_now_passes_is_named_and_its_red_report_is_kept() {
    let sandbox = moods();
    sandbox.write("target/surefire-reports/TEST-moods.MoodTest.xml", RED_REPORT);
    let outcome = Outcome::of(&mut in_mood(&sandbox, "good"));
    assert_failures(&outcome, &[]);
    assert_warns(&outcome, "which --prove tells apart: moods.MoodTest#shows");
    assert_failures(&Outcome::of(&mut locate(&sandbox)), &["moods.MoodTest#shows"]);
}

#[test]
fn a_rerun_that_fails_differently_does_not_replace_the_failure_or_run_nested_fixtures() {
    let sandbox = moods();
    let fixture = "static class Sample { @org.junit.jupiter.api.Test void alwaysRed() { throw new Error(); } }";
    sandbox.edit("src/test/java/moods/MoodTest.java", "class MoodTest {", &format!("class MoodTest {{ {fixture}"));
    let red =
        RED_REPORT.replace("<failure/>", "<failure type=\"java.io.IOException\">java.io.IOException: no jar</failure>");
    sandbox.write("target/surefire-reports/TEST-moods.MoodTest.xml", red);
    let outcome = Outcome::of(in_mood(&sandbox, "fail").args(["--test-budget", "0s"]));
    assert_eq!(outcome.json()["failures"][0]["exception"], "java.io.IOException");
    assert_warns(&outcome, "failed differently in the rerun (java.lang.IllegalStateException: in a bad mood)");
    assert!(!log(&sandbox, "tests.log").contains("alwaysRed"));
}

#[test]
#[ignore = "waits a minute; run with --ignored"]
fn a_test_that_hangs_is_ranked_by_where_it_hung() {
    let sandbox = moods();
    sandbox.write("target/surefire-reports/TEST-moods.MoodTest.xml", RED_REPORT);
    let outcome = Outcome::of(&mut in_mood(&sandbox, "hang"));
    assert_failures(&outcome, &["moods.MoodTest#shows"]);
    assert_warns(&outcome, "timed out after 1m");
    assert_eq!(outcome.json()["failures"][0]["top_frame"]["method"], "hang");
}

#[test]
fn after_kill_9_the_build_ends_and_the_reports_and_scratch_folder_are_as_they_were() {
    let sandbox = moods();
    let report = sandbox.write("target/surefire-reports/TEST-moods.MoodTest.xml", RED_REPORT);
    let command = "mkdir -p target/surefire-reports; echo green > target/surefire-reports/TEST-moods.MoodTest.xml; \
                   setsid sleep 600 & echo $$ $! > p; mv p \"$PIDS\"; sleep 600";
    let mut client = in_mood(&sandbox, "").args(["--test-command", command]).stderr(Stdio::null()).spawn().unwrap();
    while !sandbox.root.join("pids").exists() && client.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(50));
    }
    client.kill().and_then(|()| client.wait()).unwrap();
    assert_all_ended(&sandbox);
    let is_clean = || fs::read_dir(sandbox.home.root().join("scratch")).unwrap().count() == 0;
    assert!((0..1200).inspect(|_| sleep(Duration::from_millis(50))).any(|_| is_clean()));
    assert_eq!(fs::read_to_string(report).unwrap(), RED_REPORT);
}

#[test]
fn a_nearby_test_that_hangs_is_cut_off_at_the_budget() {
    let sandbox = moods();
    let test = "@org.junit.jupiter.api.Test void waits() throws Exception { Mood.hang(); }";
    sandbox.write("src/test/java/moods/SlowTest.java", format!("package moods; class SlowTest {{ {test} }}"));
    sandbox.write("target/surefire-reports/TEST-moods.MoodTest.xml", RED_REPORT);
    let outcome = Outcome::of(in_mood(&sandbox, "fail").args(["--test-budget", "2s"]));
    assert_failures(&outcome, &["moods.MoodTest#shows"]);
    assert_warns(&outcome, "the nearby tests were cut off after 2s");
}

#[test]
fn every_indexed_file_gets_probes_and_tests_are_near_in_any_folder() {
    let sandbox = moods();
    // Search tools obey this file, and Git does not.
    sandbox.write(".ignore", "Mood.java\n");
    fs::rename(sandbox.repo.join("src/test/java"), sandbox.repo.join("tests")).unwrap();
    let pom = fs::read_to_string(sandbox.repo.join("pom.xml")).unwrap();
    sandbox.write("pom.xml", pom.replace("<build>", "<build><testSourceDirectory>tests</testSourceDirectory>"));
    let test = "@org.junit.jupiter.api.Test void exists() { assert Mood.class != null; }";
    sandbox.write("tests/moods/OtherTest.java", format!("package moods; class OtherTest {{ {test} }}"));
    sandbox.write("target/surefire-reports/TEST-moods.MoodTest.xml", RED_REPORT);
    let report = Outcome::of(in_mood(&sandbox, "fail").args(["--test-budget", "10m"])).json();
    assert!(report["ranking"][0]["reasons"].to_string().contains("run only by the failing test"), "{report:#}");
    assert_eq!(report["coverage"]["passing_tests"], 1, "{report:#}");
}

#[test]
fn a_compile_error_is_the_failure() {
    let sandbox = moods();
    sandbox.write("src/main/java/moods/Broken.java", "package moods;\nclass Broken { int size = \"big\"; }\n");
    let report = run_tests(&sandbox, &[]).json();
    assert_kind(&report, "compile", None);
    assert_eq!(report["suspects"][0]["path"], "src/main/java/moods/Broken.java", "{report:#}");
}

#[test]
fn a_run_without_tests_is_an_error() {
    assert_error(&run_tests(&moods(), &["--test", "NoSuchTest"]), &["no test was run. Check the names"]);
}

#[test]
fn a_test_that_exits_the_jvm_is_named() {
    let outcome = Outcome::of(in_mood(&moods(), "exit").args(["--test", "MoodTest"]));
    assert_error(&outcome, &["exited in the middle of moods.MoodTest#shows", "Mood.show(Mood.java:11)"]);
}

#[test]
fn a_command_of_the_users_own_is_recorded_unless_it_drops_the_agent() {
    let sandbox = moods();
    let run = |command| Outcome::of(in_mood(&sandbox, "fail").args(["--test-command", command]));
    let outcome = run("mvn -B test -Dtest=MoodTest");
    assert_failures(&outcome, &["moods.MoodTest#shows"]);
    assert_eq!(outcome.json()["coverage"]["failing_tests"], 1, "{outcome:#?}");

    assert_error(&run("JAVA_TOOL_OPTIONS= mvn -B test -Dtest=MoodTest"), &["tests ran, but the coverage agent never"]);
    assert_error(&run("true"), &["never attached to a JVM"]);
    assert_error(&run("echo no licence; exit 7"), &["the build failed (exit status: 7)", "no licence"]);
}

#[test]
fn ctrl_c_ends_the_whole_process_tree() {
    let sandbox = moods();
    let mut client = in_mood(&sandbox, "hang").stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    while !sandbox.root.join("pids").exists() && client.try_wait().unwrap().is_none() {
        sleep(Duration::from_millis(50));
    }
    let _ = kill_process(Pid::from_child(&client), Signal::INT);
    let output = client.wait_with_output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(2) && said.contains("interrupted"), "{said}");
    assert_all_ended(&sandbox);
}

#[test]
fn a_timeout_ends_the_whole_process_tree() {
    let sandbox = moods();
    let command = "setsid sleep 600 & echo $$ $! > \"$PIDS\"; echo waiting for the database; sleep 600";
    let outcome = Outcome::of(in_mood(&sandbox, "").args(["--test-command", command, "--test-timeout", "2s"]));
    assert_error(&outcome, &["timed out after 2s", "--test-timeout", "waiting for the database"]);
    assert_all_ended(&sandbox);
}

#[track_caller]
fn assert_all_ended(sandbox: &Sandbox) {
    for pid in fs::read_to_string(sandbox.root.join("pids")).unwrap().split_whitespace() {
        // A process that has ended has no command line, even before its parent has reaped it.
        let is_running = || fs::read(format!("/proc/{pid}/cmdline")).is_ok_and(|line| !line.is_empty());
        let outlived = (0..200).all(|_| {
            is_running() && {
                sleep(Duration::from_millis(50));
                true
            }
        });
        assert!(!outlived, "process {pid} outlived the client");
    }
}

fn newest_jdk() -> Option<PathBuf> {
    let version_of = |home: &PathBuf| -> Option<u32> {
        let release = fs::read_to_string(home.join("release")).ok()?;
        release.split_once("JAVA_VERSION=\"")?.1.split(['.', '"']).next()?.parse().ok()
    };
    let homes = fs::read_dir("/usr/lib/jvm").ok()?.flatten().map(|entry| entry.path());
    homes.filter(|home| home.join("bin/javac").is_file()).max_by_key(version_of)
}
