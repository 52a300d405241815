//! Causes of every kind, and the Git history behind them.

mod checkouts;
mod history;
mod judgement;
mod kinds;
mod noise;
mod privacy;
mod unchanged;
mod unindexed;
mod weights;

use std::process::Command;

use serde_json::Value;

use crate::support::{Outcome, Sandbox, fixture};

const SHIPPING: &str = "core/src/main/java/store/FlatShipping.java";
const ORDER: &str = "core/src/main/java/store/Order.java";
const SETTINGS: &str = "web/src/main/resources/application.yml";
const TEST: &str = "web/src/test/java/store/OrderPagesTest.java";
const WRONG_COST: &str = "java.lang.AssertionError: Model attribute 'cost' expected:<595> but was:<685>";

/// With one commit, on main.
fn store() -> Sandbox {
    let sandbox = Sandbox::copy_of(&fixture("store"));
    sandbox.commit("Open the store");
    sandbox
}

/// `locate` for a failure of the store's test. `trace` ends before the test's own frame.
fn locate(sandbox: &Sandbox, trace: &str) -> Command {
    let (file, frame) = (sandbox.root.join("failure.txt"), "\tat store.OrderPagesTest.shows(OrderPagesTest.java:9)");
    let (outermost, causes) = trace.split_at(trace.find("\nCaused by").unwrap_or(trace.len()));
    std::fs::write(&file, format!("--- store.OrderPagesTest::shows\n{outermost}\n{frame}{causes}\n")).unwrap();
    let mut command = sandbox.client();
    command.args(["locate", "--top", "0", "--failures"]).arg(file);
    command
}

#[track_caller]
fn report(sandbox: &Sandbox, trace: &str, arguments: &[&str]) -> Value {
    Outcome::of(locate(sandbox, trace).args(["--no-llm", "--format", "json"]).args(arguments)).json()
}

/// Each suspect as `kind name:first-last`.
fn places(report: &Value) -> Vec<String> {
    let place = |it: &Value| format!("{} {}:{}-{}", it["kind"], it["name"], it["start_line"], it["end_line"]);
    report["suspects"].as_array().unwrap().iter().map(|it| place(it).replace('"', "")).collect()
}

fn changed(report: &Value) -> Vec<&str> {
    let suspects = report["suspects"].as_array().unwrap().iter();
    suspects.filter(|it| it["changed"] == true).map(|it| it["name"].as_str().unwrap()).collect()
}

#[track_caller]
fn assert_has(text: impl ToString, expected: &str) {
    assert!(text.to_string().contains(expected), "no {expected:?} in:\n{}", text.to_string());
}
