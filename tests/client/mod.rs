//! The client, as its users meet it.

mod commands;
mod configuration;
mod context;
mod daemon_start;
mod external;
mod investigation;
mod providers;
mod real_model;
mod reasoning;
mod refusals;
mod reports;
mod runaways;
mod strain;
mod team_daemon;

use std::process::Command;

use serde_json::Value;

use crate::support::model::{Answer, ModelServer, Request};
use crate::support::{Outcome, Sandbox, fixture};

const CULPRIT: &str = "com.acme.shop.Coupons.percentFor(String)";

/// The shop, with a report of one failure in `report.xml`.
fn shop() -> Sandbox {
    let sandbox = Sandbox::copy_of(&fixture("shop"));
    sandbox.write("report.xml", std::fs::read(fixture("reports/01-surefire-reruns.xml")).unwrap());
    sandbox
}

/// `locate` on `report.xml`, with more arguments that hold no spaces.
fn locate(sandbox: &Sandbox, arguments: &str) -> Command {
    let mut command = sandbox.client();
    command.args(["locate", "--failures", "report.xml"]).args(arguments.split_whitespace());
    command
}

/// `locate` with a model, for JSON. There is one run unless the arguments say otherwise.
fn ask(sandbox: &Sandbox, server: &ModelServer, arguments: &str) -> Command {
    let mut command = locate(sandbox, &format!("--format json --model scripted {arguments}"));
    command.env("AUTOFL_BASE_URL", &server.url).env("AUTOFL_RUNS", "1");
    command
}

#[track_caller]
fn report_of(command: &mut Command) -> Value {
    let outcome = Outcome::of(command);
    assert_eq!(outcome.code, Some(0), "{outcome:#?}");
    outcome.json()
}

/// Investigates the shop with a scripted model, and gives the report and what the model was sent.
#[track_caller]
fn investigate(
    arguments: &str,
    script: impl Fn(usize, &Request) -> Answer + Send + Sync + 'static,
) -> (Value, Vec<Request>) {
    let server = ModelServer::start(script);
    (report_of(&mut ask(&shop(), &server, arguments)), server.requests())
}

/// A script that finds the culprit in three requests.
fn solve(_: usize, request: &Request) -> Answer {
    Answer::blaming(CULPRIT, request)
}

#[track_caller]
fn assert_solved(report: &Value) {
    let runs = report["runs"].as_array().unwrap();
    assert!(!runs.is_empty() && runs.iter().all(|run| run["named"][0] == CULPRIT), "{report:#}");
    assert_eq!(culprit_in(report)["votes"], runs.len() as f64);
}

/// The culprit's entry, wherever the ranker's weights put it.
#[track_caller]
fn culprit_in(report: &Value) -> &Value {
    report["ranking"].as_array().unwrap().iter().find(|suspect| suspect["signature"] == CULPRIT).unwrap()
}

#[track_caller]
fn assert_says(text: impl ToString, expected: &str) {
    let text = text.to_string();
    assert!(text.contains(expected), "no {expected:?} in:\n{text}");
}

#[track_caller]
fn assert_refused(command: &mut Command, expected: &str) {
    let outcome = Outcome::of(command);
    assert_eq!((outcome.code, outcome.stdout.as_str()), (Some(2), ""), "{outcome:#?}");
    assert_says(outcome.stderr, expected);
}

fn daemon_pid(sandbox: &Sandbox) -> i32 {
    sandbox.run(&["status", "--format", "json"]).json()["pid"].as_i64().unwrap() as i32
}

fn signal(pid: i32, signal: rustix::process::Signal) {
    rustix::process::kill_process(rustix::process::Pid::from_raw(pid).unwrap(), signal).unwrap();
}

fn column(list: &Value, key: &str) -> Value {
    list.as_array().unwrap().iter().map(|item| item[key].clone()).collect()
}
