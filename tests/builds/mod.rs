//! Report discovery and the flags that run tests, with real Maven, Gradle and Bazel.

mod agent;
mod bazel;
mod conditions;
mod discovery;
mod frameworks;
mod harm;
mod histories;
mod patches;
mod projects;
mod proofs;
mod proving;
mod runners;
mod running;
mod samples;
mod soundness;
mod troubles;
mod values;

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

/// Short-lived JVMs spend half their time in the optimizing compiler.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC";

/// All tests share one build of the agent.
fn client(sandbox: &Sandbox) -> Command {
    let agents = Path::new(env!("CARGO_TARGET_TMPDIR")).join("agent");
    [&agents, sandbox.home.root()].into_iter().try_for_each(fs::create_dir_all).unwrap();
    let _ = symlink(agents, sandbox.home.root().join("agent"));
    let mut command = sandbox.client();
    command.env("JAVA_TOOL_OPTIONS", QUICK_START);
    command
}

fn locate(sandbox: &Sandbox) -> Command {
    let mut command = client(sandbox);
    command.args(["locate", "--no-llm", "--format", "json"]);
    command
}

fn run_tests(sandbox: &Sandbox, args: &[&str]) -> Outcome {
    Outcome::of(locate(sandbox).arg("--run-tests").args(args))
}

/// One of the files that the client keeps of its last builds.
fn log(sandbox: &Sandbox, name: &str) -> String {
    let folder = fs::read_dir(sandbox.home.root().join("builds")).unwrap().next().unwrap().unwrap().path();
    fs::read_to_string(folder.join(name)).unwrap()
}

/// Such as `a.BTest#works`, or `a.BTest#` for a whole class.
fn name_of(test: &Value) -> String {
    format!("{}#{}", test["class"].as_str().unwrap_or_default(), test["method"].as_str().unwrap_or_default())
}

#[track_caller]
fn assert_failures(outcome: &Outcome, expected: &[&str]) {
    let found: BTreeSet<_> = outcome.json()["failures"].as_array().unwrap().iter().map(name_of).collect();
    assert_eq!(found, expected.iter().map(ToString::to_string).collect(), "{outcome:#?}");
    assert_eq!(outcome.code, Some(i32::from(expected.is_empty())), "{outcome:#?}");
}

#[track_caller]
fn assert_warns(outcome: &Outcome, phrase: &str) {
    assert!(outcome.json()["warnings"].to_string().contains(phrase), "no {phrase:?} in {outcome:#?}");
}

#[track_caller]
fn assert_error(outcome: &Outcome, phrases: &[&str]) {
    assert_eq!(outcome.code, Some(2), "{outcome:#?}");
    for phrase in phrases {
        assert!(outcome.stderr.contains(phrase), "no {phrase:?} in {outcome:#?}");
    }
}
