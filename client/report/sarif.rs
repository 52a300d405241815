//! The report as SARIF 2.1.0, for code-scanning views.

use serde_json::{Value, json};

use super::{Failure, Proof, Report, Suspect};
use crate::terminal::{one_line, plain};

const SCHEMA: &str = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const RULE: &str = "suspect-method";
/// GitHub shows no more related locations than this.
const RELATED_FAILURES: usize = 100;
/// It keeps no more results than this, and takes no file over 10 MB.
const MOST_RESULTS: usize = 5_000;
const RESULTS_WITH_DIFF: usize = 50;
const MOST_NOTIFICATIONS: usize = 100;

pub fn log(report: &Report) -> Value {
    let rule = json!({
        "id": RULE,
        "name": "SuspectMethod",
        "shortDescription": {"text": "This may have made a test fail"},
        "fullDescription": {"text": "The change, or the failing tests' traces, text and coverage, point at these lines."},
        "help": {"text": "Read the suspects in order of rank, starting at the marked line."},
    });
    let cut = (report.listed_suspects().len() > MOST_RESULTS)
        .then(|| format!("only the first {MOST_RESULTS} suspects are results"));
    let notification = |warning: &String| json!({"level": "warning", "message": message(warning)});
    let verdicts = report.answer().into_iter().chain(report.proofs.iter().map(verdict));
    let verdicts = verdicts.map(|text| json!({"level": "note", "message": message(&text)}));
    let notifications: Vec<_> =
        verdicts.chain(cut.iter().chain(&report.warnings).map(notification)).take(MOST_NOTIFICATIONS).collect();
    let results: Vec<_> = report
        .listed_suspects()
        .iter()
        .take(MOST_RESULTS)
        .enumerate()
        .map(|(place, one)| result(report, place, one))
        .collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "AutoFL", "semanticVersion": env!("CARGO_PKG_VERSION"), "rules": [rule]}},
            "invocations": [{"executionSuccessful": true, "toolExecutionNotifications": notifications}],
            "results": results,
            "properties": {"yours": report.yours},
        }],
    })
}

fn result(report: &Report, place: usize, suspect: &Suspect) -> Value {
    let mut text = format!("Suspect {} ({}): {}.", place + 1, report.score_of(suspect), suspect.name);
    if let Some(proof) = report.proofs.first().filter(|_| place == 0) {
        text = format!("{}\n\n{text}", verdict(proof));
    }
    if let Some(answer) = report.answer().filter(|_| place == 0) {
        text = format!("{answer}\n\n{text}");
    }
    if !suspect.reasons.is_empty() {
        text += &format!(" Reasons: {}.", one_line(&suspect.reasons.join("; ")));
    }
    text.extend(
        suspect
            .origin()
            .into_iter()
            .chain(suspect.diff.clone().filter(|_| place < RESULTS_WITH_DIFF))
            .map(|block| format!("\n\n{block}")),
    );
    if let Some(explanation) = report.top_explanation().filter(|_| place == 0) {
        text += &format!("\n\n{explanation}");
    }
    let mut physical = physical_location(report, &suspect.path, suspect.line());
    physical["contextRegion"] = json!({"startLine": suspect.start_line, "endLine": suspect.end_line});
    // A file or class may hold several suspects.
    let is_member = !matches!(logical_kind(suspect), "type" | "resource");
    let fingerprint = if is_member { suspect.name.clone() } else { format!("{}:{}", suspect.name, suspect.start_line) };
    let related = report
        .failures
        .iter()
        .take(if place == 0 { RELATED_FAILURES } else { 0 })
        .enumerate()
        .filter_map(|(id, it)| failing_test(report, id, it));
    json!({
        "ruleId": RULE,
        "ruleIndex": 0,
        "level": if place == 0 { "warning" } else { "note" },
        "rank": 100.0 / (place + 1) as f64,
        "message": message(&text),
        "locations": [{
            "physicalLocation": physical,
            "logicalLocations": [{"fullyQualifiedName": suspect.name, "kind": logical_kind(suspect)}],
        }],
        "relatedLocations": related.collect::<Vec<_>>(),
        "partialFingerprints": {"signature/v1": fingerprint},
        "properties": {"score": suspect.score, "votes": suspect.votes, "changed": suspect.changed, "kind": suspect.kind, "commit": suspect.commit, "owners": suspect.owners},
    })
}

fn verdict(proof: &Proof) -> String {
    let head = format!("{}. {}", proof.heading(), proof.summary);
    Vec::from_iter(
        [head]
            .into_iter()
            .chain(proof.diff.clone())
            .chain(proof.remarks())
            .chain(proof.reproduce.iter().map(|it| format!("To see it: {it}"))),
    )
    .join("\n")
}

fn logical_kind(suspect: &Suspect) -> &'static str {
    match suspect.kind {
        "field" => "member",
        "class" => "type",
        _ if suspect.is_source() => "function",
        _ => "resource",
    }
}

fn failing_test(report: &Report, id: usize, failure: &Failure) -> Option<Value> {
    let test = failure.test.as_ref()?;
    let text = format!("{} failed: {}", failure.title(), failure.summary());
    Some(
        json!({"id": id, "physicalLocation": physical_location(report, &test.path, test.start_line), "message": message(&text)}),
    )
}

/// Code-scanning views take paths from the top of the checkout.
fn physical_location(report: &Report, path: &str, line: u32) -> Value {
    json!({"artifactLocation": {"uri": report.encoded(path), "uriBaseId": "%SRCROOT%"}, "region": {"startLine": line}})
}

/// Even in plain text, SARIF reads braces as placeholders and `[text](target)` as a link.
fn message(text: &str) -> Value {
    json!({"text": plain(text).replace('{', "{{").replace('}', "}}").replace("](", "] (")})
}
