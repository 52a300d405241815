//! The latency of single calls, each timed at the client.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use autofl::v1::{self, Method, Scope, scope};

use crate::corpus::{self, Baseline};
use crate::rig::{Client, Rig, class_and_name};
use crate::table::{Table, percentile};

const REINDEXED_FILES: usize = 2000;

pub const EXACT: [Call; 3] = [Call::Snippet, Call::Comments, Call::Resolve];
pub const FUZZY: [Call; 2] = [Call::Typo, Call::Search];

#[derive(Clone, Copy)]
pub enum Call {
    Snippet,
    Comments,
    Resolve,
    Typo,
    Search,
}

pub async fn idle(rig: &mut Rig, baseline: &Baseline, table: &mut Table) -> Result<()> {
    for (measure, call, bounds) in [
        ("Snippet", Call::Snippet, (0.02, 0.005)),
        ("Comments", Call::Comments, (0.02, 0.005)),
        ("Resolve", Call::Resolve, (0.02, 0.005)),
        ("Resolve a typo", Call::Typo, (0.1, 0.02)),
        ("Search", Call::Search, (0.1, 0.02)),
    ] {
        table.times(&format!("{measure}, p99, against rg"), p99(rig, &[call]).await?, baseline.ripgrep, bounds);
    }
    Ok(())
}

pub async fn p99(rig: &mut Rig, calls: &[Call]) -> Result<Duration> {
    let mut samples = Vec::new();
    for &call in calls {
        samples.extend(latencies(rig, call).await?);
    }
    Ok(percentile(samples, 99))
}

/// Tool calls go on from the first file's edit until the last is indexed.
pub async fn while_indexing(rig: &mut Rig, table: &mut Table) -> Result<()> {
    let session = rig.client.open_session(rig.session_failing_in(&rig.methods[0])).await?.into_inner().session_id;
    let mut idle = Vec::new();
    for method in &rig.methods {
        idle.push(tool_call(&mut rig.client, &session, method).await?);
    }

    let (edited, mut index) = (rig.files[rig.files.len() - REINDEXED_FILES..].to_vec(), rig.sandbox.client());
    let editor = std::thread::spawn(move || {
        edited.iter().try_for_each(|file| corpus::append_method(file, "addedInBulk"))?;
        corpus::time(index.args(["index", "--repo", "."]))
    });
    let mut busy = Vec::new();
    for method in rig.methods.iter().cycle().take_while(|_| !editor.is_finished()) {
        busy.push(tool_call(&mut rig.client, &session, method).await?);
    }
    editor.join().map_err(|_| anyhow!("the editor panicked"))??;
    let measure = "Tool call p99 while 2,000 files are re-indexed, against idle";
    table.times(measure, percentile(busy, 99), percentile(idle, 99), (5.0, 2.0));
    Ok(())
}

/// Times a model's call for a method's code.
pub async fn tool_call(client: &mut Client, session: &str, method: &Method) -> Result<Duration> {
    let request = v1::CallToolRequest {
        scope: Some(Scope { of: Some(scope::Of::SessionId(session.into())) }),
        name: "get_code_snippet".into(),
        arguments_json: serde_json::json!({ "signature": method.signature }).to_string(),
        paper: false,
    };
    let began = Instant::now();
    let answer = client.call_tool(request).await?.into_inner();
    ensure!(!answer.is_error, "{}: {}", method.signature, answer.text);
    Ok(began.elapsed())
}

async fn latencies(rig: &mut Rig, call: Call) -> Result<Vec<Duration>> {
    let mut samples = Vec::new();
    for (turn, method) in rig.methods.iter().enumerate() {
        let (scope, signature) = (rig.scope(), method.signature.clone());
        let client = &mut rig.client;
        let began = Instant::now();
        let resolution = match call {
            Call::Snippet => {
                let request = v1::GetCodeSnippetRequest { scope, signature, page: None };
                client.get_code_snippet(request).await?.into_inner().resolution
            }
            Call::Comments => {
                client.get_comments(v1::GetCommentsRequest { scope, signature }).await?.into_inner().resolution
            }
            Call::Resolve => {
                client.resolve(v1::ResolveRequest { scope, name: signature }).await?.into_inner().resolution
            }
            Call::Typo => {
                client.resolve(v1::ResolveRequest { scope, name: misspelt(method, turn % 2 == 0) }).await?;
                None
            }
            Call::Search => {
                let page = Some(v1::Page { size: 20, token: String::new() });
                client.search(v1::SearchRequest { scope, query: short_name(method).replace('.', " "), page }).await?;
                None
            }
        };
        samples.push(began.elapsed());
        let is_sampled = |found: &Method| found.signature == method.signature;
        let found = resolution.is_none_or(|resolution| resolution.matches.iter().any(is_sampled));
        ensure!(found, "{} did not resolve to itself", method.signature);
    }
    Ok(samples)
}

fn short_name(method: &Method) -> String {
    let (class, name) = class_and_name(method);
    format!("{}.{name}", class.rsplit('.').next().unwrap_or(class))
}

/// The name, with or without its class, with two letters near its end swapped.
fn misspelt(method: &Method, with_class: bool) -> String {
    let name = if with_class { short_name(method) } else { class_and_name(method).1.into() };
    let mut letters: Vec<char> = name.chars().collect();
    let end = letters.len();
    letters.swap(end.saturating_sub(3), end.saturating_sub(2));
    letters.into_iter().collect()
}
