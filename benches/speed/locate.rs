//! Whole `locate` commands, for a test that fails inside java.time and has no coverage.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result};
use axum::Json;
use serde_json::{Value, json};

use crate::corpus::{Baseline, java_files, median_time};
use crate::rig::{Rig, frame};
use crate::table::Table;

const MODEL_DELAY: Duration = Duration::from_millis(200);
const TOOL_CALLS_PER_RUN: usize = 3;

const HUNKS: usize = 5000;
const HUNKS_PER_FILE: usize = 8;
const FILES_PER_CHANGED_FILE: usize = 5;

const TEST: &str = r#"package app;

import java.time.LocalDate;

class DatesTest {
    @Test void parsesLeapDay() {
        assertEquals(29, LocalDate.parse("2024-02-29").getDayOfMonth());
    }
}
"#;
const STACK: [&str; 5] = [
    "java.time.LocalDate.create(int, int, int)",
    "java.time.LocalDate.of(int, int, int)",
    "java.time.format.DateTimeFormatter.parseResolved0(CharSequence, ParsePosition)",
    "java.time.LocalDate.parse(CharSequence)",
    "app.DatesTest.parsesLeapDay()",
];

pub async fn without_model(rig: &mut Rig, baseline: &Baseline, table: &mut Table) -> Result<()> {
    let elapsed = median_time(locate(rig).await?.arg("--no-llm"), 9)?;
    table.times("`locate --no-llm`, warm, against rg", elapsed, baseline.ripgrep, (2.0, 1.0));
    Ok(())
}

/// The corpus is a Git repository meanwhile.
pub async fn with_a_large_change(rig: &mut Rig, table: &mut Table) -> Result<()> {
    let mut command = locate(rig).await?;
    command.args(["--no-llm", "--since", "HEAD"]);
    let sandbox = &rig.sandbox;
    sandbox.commit("The corpus");
    let unchanged = median_time(&mut command, 9)?;
    let mut left = HUNKS;
    for file in java_files(&sandbox.repo).iter().step_by(FILES_PER_CHANGED_FILE) {
        let Ok(text) = std::fs::read_to_string(file) else { continue };
        let pieces: Vec<_> = text.splitn(1 + HUNKS_PER_FILE.min(left), "\n        return ").collect();
        left -= pieces.len() - 1;
        if pieces.len() > 1 {
            std::fs::write(file, pieces.join("\n        assert true; return "))?;
        }
    }
    anyhow::ensure!(left == 0, "the corpus is too small for {HUNKS} hunks");
    rig.client.index(autofl::v1::IndexRequest { repo: sandbox.repo_name() }).await?;
    let changed = median_time(&mut command, 9)?;
    table.times("`locate` with a change of 5,000 hunks, against none", changed, unchanged, (3.0, 2.0));
    sandbox.git(&["reset", "--hard"]);
    Ok(std::fs::remove_dir_all(sandbox.repo.join(".git"))?)
}

pub async fn five_runs(rig: &mut Rig, table: &mut Table) -> Result<()> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    let url = format!("http://{}/v1", listener.local_addr()?);
    let model = tokio::spawn(async { axum::serve(listener, axum::Router::new().fallback(reply)).await });
    let mut time_runs = async |runs: &str| {
        let mut command = locate(rig).await?;
        command.args(["--base-url", &url, "--model", "fixed-delay", "--runs", runs]);
        tokio::task::spawn_blocking(move || median_time(&mut command, 3)).await?
    };
    let (five, one) = (time_runs("5").await?, time_runs("1").await?);
    model.abort();
    table.times("Five runs against one, with a model that takes 200 ms", five, one, (1.2, 1.05));
    Ok(())
}

async fn locate(rig: &mut Rig) -> Result<Command> {
    rig.sandbox.write("src/test/java/app/DatesTest.java", TEST);
    rig.client.index(autofl::v1::IndexRequest { repo: rig.sandbox.repo_name() }).await?;
    let mut failure =
        "--- app.DatesTest::parsesLeapDay\njava.time.DateTimeException: Invalid date 'February 29'\n".to_owned();
    for name in STACK {
        failure +=
            &frame(rig.resolve(name).await?.matches.first().with_context(|| format!("the corpus lacks {name}"))?);
    }
    let failures = rig.sandbox.root.join("failures.txt");
    std::fs::write(&failures, failure)?;
    let mut command = rig.sandbox.client();
    command.args(["locate", "--repo", ".", "--failures"]).arg(failures);
    Ok(command)
}

/// Reads a few methods of the stack, then names the first.
async fn reply(Json(request): Json<Value>) -> Json<Value> {
    tokio::time::sleep(MODEL_DELAY).await;
    let turn = request["messages"].as_array().into_iter().flatten().filter(|message| message["role"] == "tool").count();
    let message = if turn < TOOL_CALLS_PER_RUN {
        let function =
            json!({ "name": "get_code_snippet", "arguments": json!({ "signature": STACK[turn] }).to_string() });
        json!({ "role": "assistant", "tool_calls": [{ "id": format!("call{turn}"), "type": "function", "function": function }] })
    } else {
        json!({ "role": "assistant", "content": STACK[0] })
    };
    Json(json!({ "choices": [{ "index": 0, "message": message, "finish_reason": "stop" }] }))
}
