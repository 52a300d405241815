//! The latency of single calls, each timed at the client.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow, ensure};
use autofl::v1::{self, Method, Scope, scope};

use crate::corpus::{self, Baseline};
use crate::rig::{Client, Rig};
use crate::sample::Sample;
use crate::table::{Bounds, Table, percentile};

const REINDEXED_FILES: usize = 2000;

/// Each with its name, and its bounds against ripgrep.
pub const CALLS: [(Call, &str, Bounds); 5] = [
    (Call::Snippet, "Snippet", (0.02, 0.005)),
    (Call::Comments, "Comments", (0.02, 0.005)),
    (Call::Resolve, "Resolve", (0.02, 0.005)),
    (Call::Typo, "Resolve a typo", (0.1, 0.02)),
    (Call::Search, "Search", (0.1, 0.02)),
];

#[derive(Clone, Copy)]
pub enum Call {
    Snippet,
    Comments,
    Resolve,
    Typo,
    Search,
}

pub async fn idle(rig: &mut Rig, baseline: &Baseline, table: &mut Table) -> Result<()> {
    for (call, measure, bounds) in CALLS {
        let mut latencies = Vec::new();
        for turn in 0..rig.samples.len() {
            latencies.push(latency(rig, call, turn).await?);
        }
        table.times(&format!("{measure}, p99, against rg"), percentile(latencies, 99), baseline.ripgrep, bounds);
    }
    rig.judge_typos("Typos", table);
    Ok(())
}

/// Tool calls go on from the first file's edit until the last is indexed.
pub async fn while_indexing(rig: &mut Rig, table: &mut Table) -> Result<()> {
    let session =
        rig.client.open_session(rig.session_failing_in(&rig.samples[0].method)).await?.into_inner().session_id;
    let mut idle = Vec::new();
    for Sample { method, .. } in &rig.samples {
        idle.push(tool_call(&mut rig.client, &session, method).await?);
    }

    let (edited, mut index) = (rig.files[rig.files.len() - REINDEXED_FILES..].to_vec(), rig.sandbox.client());
    let editor = std::thread::spawn(move || {
        edited.iter().try_for_each(|file| corpus::append_method(file, "addedInBulk"))?;
        corpus::time(index.args(["index", "--repo", "."]))
    });
    let mut busy = Vec::new();
    for Sample { method, .. } in rig.samples.iter().cycle().take_while(|_| !editor.is_finished()) {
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
        ..Default::default()
    };
    let began = Instant::now();
    let answer = client.call_tool(request).await?.into_inner();
    ensure!(!answer.is_error, "{}: {}", method.signature, answer.text);
    Ok(began.elapsed())
}

/// Times one call about the sample of this number.
pub async fn latency(rig: &mut Rig, call: Call, turn: usize) -> Result<Duration> {
    let (scope, sample) = (rig.scope(), &rig.samples[turn]);
    let (client, signature) = (&mut rig.client, sample.method.signature.clone());
    let (name, query) = (sample.misspelt(turn), sample.query(turn));
    let began = Instant::now();
    let resolution = match call {
        Call::Snippet => {
            let request = v1::GetCodeSnippetRequest { scope, signature, page: None };
            client.get_code_snippet(request).await?.into_inner().resolution
        }
        Call::Comments => {
            client.get_comments(v1::GetCommentsRequest { scope, signature }).await?.into_inner().resolution
        }
        Call::Resolve => client.resolve(v1::ResolveRequest { scope, name: signature }).await?.into_inner().resolution,
        Call::Typo => client.resolve(v1::ResolveRequest { scope, name }).await?.into_inner().resolution,
        Call::Search => {
            let page = Some(v1::Page { size: 20, token: String::new() });
            let hits = client.search(v1::SearchRequest { scope, query, page }).await?.into_inner().hits;
            ensure!(!hits.is_empty(), "nothing matches {:?}", sample.query(turn));
            None
        }
    };
    let elapsed = began.elapsed();
    let Some(v1::Resolution { matches, .. }) = resolution else { return Ok(elapsed) };
    if let Call::Typo = call {
        rig.typos.push(matches.iter().any(|found| sample.is_meant_by_typo(turn, found)));
    } else {
        let found = matches.iter().any(|found| found.signature == sample.method.signature);
        ensure!(found, "{} did not resolve to itself", sample.method.signature);
    }
    Ok(elapsed)
}
