//! Replies that are far too large.

use serde_json::json;

use super::*;

/// Each of these servers refuses a history in which a call has no result.
const PROVIDERS: [&str; 3] = ["openai", "responses", "anthropic"];

/// Investigates with a model whose first reply is the given one. Gives the report and the history that came back.
#[track_caller]
fn begin_with(provider: &str, first: impl Fn() -> Answer + Send + Sync + 'static) -> (Value, String) {
    let (report, requests) =
        investigate(&format!("--provider {provider}"), move |place, request| match request.turn() {
            0 => first(),
            _ => solve(place, request),
        });
    (report, requests.last().unwrap().body.to_string())
}

#[test]
fn only_the_first_calls_of_a_flood_are_kept() {
    for provider in PROVIDERS {
        let (report, history) = begin_with(provider, || Answer::calls(&[("flood", "{}"); 20_000]));
        assert_solved(&report);
        assert_eq!(history.matches(r#""name":"flood""#).count(), 64, "{provider}");
        assert_says(&report["warnings"], "over 64 tool calls");
    }
    let (report, history) = begin_with("openai", || Answer::text(&"<function=flood>{}</function>".repeat(20_000)));
    assert_solved(&report);
    assert_eq!(history.matches("Result of flood").count(), 64);
    assert!(history.len() < 64 << 10);

    let (report, history) = begin_with("ollama", || {
        let calls = vec![json!({"function": {"name": "flood", "arguments": {}}}); 20_000];
        Answer::json(200, json!({"message": {"role": "assistant", "tool_calls": calls}}))
    });
    assert_says(&report["warnings"], "over 64 tool calls");
    assert_eq!([r#""name":"flood""#, r#""tool_name":"flood""#].map(|key| history.matches(key).count()), [64, 64]);
}

#[test]
fn a_long_text_keeps_its_ends() {
    for provider in PROVIDERS {
        let (report, history) = begin_with(provider, || Answer::text(&format!("First{}last", "é ".repeat(1 << 20))));
        assert_solved(&report);
        let explanation = report["runs"][0]["explanation"].as_str().unwrap();
        assert!(explanation.starts_with("First") && explanation.ends_with("last") && explanation.len() <= 16 << 10);
        assert!(history.len() < 64 << 10, "{provider}");
        assert_says(&report["warnings"], "over 16 KiB");
    }
}

#[test]
fn a_long_call_is_cut_in_the_report_and_emptied_in_the_history() {
    for provider in PROVIDERS {
        let long = "x".repeat(1 << 20);
        let arguments = json!({"signature": long}).to_string();
        let (report, history) = begin_with(provider, move || Answer::calls(&[(&long, &arguments)]));
        assert_solved(&report);
        assert_says(&history, "far too long");
        assert!(report.to_string().len() < 128 << 10 && history.len() < 64 << 10, "{provider}");
    }
}

#[test]
fn a_body_of_megabytes_fails_the_run() {
    let (report, requests) = investigate("", |_, _| Answer::text(&"x".repeat(9_000_000)));
    assert_says(&report["runs"][0]["error"], "over 4 MiB; set --max-reply-tokens");
    assert!(requests.len() == 1 && report.to_string().len() < 64 << 10);
}
