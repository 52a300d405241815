//! Staying inside the context window and the token cap.

use serde_json::json;

use super::*;

const READ_LONG_METHOD: (&str, &str) = ("get_code_snippet", r#"{"signature": "Ledger.audit"}"#);

/// Investigates a shop that has a long method, which the model reads for as long as it may.
fn read_greedily(
    arguments: &str,
    server: impl Fn(usize, Answer) -> Answer + Send + Sync + 'static,
) -> (Value, Vec<usize>) {
    let sandbox = shop();
    let body: String =
        (0..80).map(|line| format!("    balance += entries[{line}] * rates[{line}] - fees[{line}];\n")).collect();
    sandbox.write("src/main/java/Ledger.java", format!("class Ledger {{\n  void audit() {{\n{body}  }}\n}}\n"));
    let size = |request: &Request| request.body.to_string().len();
    let model = ModelServer::start(move |place, request| {
        server(
            size(request),
            if request.may_call() { Answer::calls(&[READ_LONG_METHOD]) } else { solve(place, request) },
        )
    });
    (report_of(&mut ask(&sandbox, &model, arguments)), model.requests().iter().map(size).collect())
}

#[test]
fn history_shrinks_on_each_servers_refusal() {
    let refusals = [
        json!({"error": {"code": "context_length_exceeded", "message": "Please reduce the length of the messages."}}),
        json!({"error": {"type": "exceed_context_size_error", "n_prompt_tokens": 5000, "n_ctx": 4096}}),
        json!({"object": "error", "message": "This model's maximum context length is 4096 tokens."}),
        json!({"type": "error", "error": {"message": "prompt is too long: 5000 tokens > 4096 maximum"}}),
        json!([{"error": {"message": "The input token count exceeds the maximum number of tokens allowed"}}]),
    ];
    for refusal in refusals {
        let (report, sizes) = read_greedily("", move |size, answer| match size {
            ..16_000 => answer,
            _ => Answer::json(400, refusal.clone()),
        });
        assert_solved(&report);
        assert_eq!(report["runs"][0]["calls"].as_array().unwrap().len(), 10);
        assert!((1..=2).contains(&sizes.iter().filter(|&&size| size >= 16_000).count()), "{sizes:?}");
    }
}

#[test]
fn a_stated_window_is_never_passed() {
    let (report, sizes) = read_greedily("--context-tokens 3000", |_, answer| answer);
    assert_solved(&report);
    assert!(sizes.iter().all(|&size| size < 3000 * 3), "{sizes:?}");
}

#[test]
fn a_window_that_nothing_fits_ends_the_run() {
    let (report, sizes) = read_greedily("", |_, _| Answer::error(400, "context_length_exceeded", "too long"));
    assert_says(&report["runs"][0]["error"], "too small even for the shortest prompt");
    assert!(sizes.len() < 10 && sizes.is_sorted_by(|earlier, later| earlier > later), "{sizes:?}");
}

#[test]
fn silent_truncation_is_noticed_from_the_usage() {
    let (report, sizes) = read_greedily("", |size, answer| answer.with_usage((size / 4).min(4096), 10));
    assert_solved(&report);
    assert_says(&report["warnings"], "--provider ollama");
    assert!(sizes.last().unwrap() / 4 < 4096, "{sizes:?}");
}

#[test]
fn a_token_cap_holds_and_the_runs_still_answer() {
    let (report, sizes) = read_greedily("--runs 5 --max-tokens 30000", |size, answer| answer.with_usage(size / 4, 50));
    assert_solved(&report);
    assert!(sizes.iter().map(|size| size / 4 + 50).sum::<usize>() <= 30_000);
    assert_says(&report["warnings"], "--max-tokens allows only");

    let (report, sizes) = read_greedily("--max-tokens 10", |_, answer| answer);
    assert!(sizes.is_empty());
    assert_says(&report["warnings"], "--max-tokens ran out");
}
