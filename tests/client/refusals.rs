//! What is retried, what is not, and where a key may go.

use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use serde_json::json;

use super::*;

const KEY: &str = "not-a-real-key-0123";

#[test]
fn throttling_and_overload_are_retried_after_the_stated_time() {
    let (report, requests) = investigate("", |place, request| match place {
        0 => Answer::error(429, "rate_limit_exceeded", "slow down").with_header("retry-after", "2"),
        1 => Answer::error(529, "", "Overloaded").with_header("retry-after-ms", "5"),
        2 => Answer::error(503, "", "").with_header("retry-after", &httpdate::fmt_http_date(SystemTime::UNIX_EPOCH)),
        4 => Answer::json(200, json!({"error": {"code": 502, "message": "upstream is down"}})),
        _ => solve(place, request),
    });
    assert_solved(&report);
    assert!(requests[1].received - requests[0].received >= Duration::from_secs(2));
}

#[test]
fn gemini_is_retried_after_the_delay_in_its_body() {
    let throttled = |delay: &str| {
        let details = json!([
            {"@type": "type.googleapis.com/google.rpc.QuotaFailure", "violations": [{"quotaId": "RequestsPerMinute"}]},
            {"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay},
        ]);
        Answer::json(429, json!([{"error": {"code": 429, "message": "Quota exceeded", "details": details}}]))
    };
    let first = OnceLock::new();
    let (report, requests) = investigate("--provider gemini", move |place, request| {
        let waited = request.received - *first.get_or_init(|| request.received);
        if waited < Duration::from_millis(1900) { throttled("1.9s") } else { solve(place, request) }
    });
    assert_solved(&report);
    assert_eq!(requests.len(), 4);

    let (report, _) = investigate("--provider gemini", move |_, _| throttled("3599s"));
    assert_says(&report["runs"][0]["error"], "it asks to wait 3600 s");

    for nonsense in ["-9s", "NaNs", "1e99s"] {
        let script =
            move |place, request: &Request| if place == 0 { throttled(nonsense) } else { solve(place, request) };
        assert_solved(&investigate("--provider gemini", script).0);
    }
}

#[test]
fn retries_are_bounded() {
    for (wait, attempts) in [("0", 5), ("3600", 1)] {
        let (report, requests) =
            investigate("", move |_, _| Answer::error(429, "", "busy").with_header("retry-after", wait));
        assert_eq!(requests.len(), attempts);
        assert_says(&report["runs"][0]["error"], "429: busy");
    }
}

#[test]
fn hopeless_refusals_are_not_retried_and_say_what_to_do() {
    let gemini_key = json!([{"error": {"code": 400, "message": "API key not valid."}}]);
    let cases = [
        (
            401,
            json!({"error": {"message": format!("Incorrect key: {KEY}")}}),
            "[redacted]; check the key in AUTOFL_API_KEY",
        ),
        (400, gemini_key, "400: API key not valid; check the key"),
        (429, json!({"error": {"code": "insufficient_quota", "message": "No quota"}}), "add credit"),
        (400, json!({"error": {"message": "Your credit balance is too low"}}), "add credit"),
        (400, json!({"message": "\"auto\" tool choice requires --tool-call-parser"}), "vLLM needs --tool-call-parser"),
        (400, json!({"error": "smol does not support tools"}), "--max-calls 0"),
        (200, json!("<html>Sign in</html>"), "not a model's reply"),
    ];
    let sandbox = shop();
    for (status, body, expected) in cases {
        let server = ModelServer::start(move |_, _| Answer::json(status, body.clone()));
        let outcome = Outcome::of(ask(&sandbox, &server, "").env("AUTOFL_API_KEY", KEY));
        assert_says(&outcome.json()["runs"][0]["error"], expected);
        assert!(!format!("{outcome:?}").contains(KEY));
        assert_eq!(server.requests().len(), 1);
    }
}

#[test]
fn a_redirect_is_not_followed() {
    let elsewhere = ModelServer::start(solve);
    let target = format!("{}/v1/chat/completions", elsewhere.url);
    let (report, _) = investigate("", move |_, _| Answer::json(307, Value::Null).with_header("location", &target));
    assert_says(&report["runs"][0]["error"], "redirect");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_silent_server_times_out() {
    let (report, requests) = investigate("--model-timeout 1", |place, request| {
        std::thread::sleep(Duration::from_secs(30));
        solve(place, request)
    });
    assert_says(&report["runs"][0]["error"], "in 1 s; raise --model-timeout");
    assert_eq!(requests.len(), 2);
}

#[test]
fn a_providers_key_goes_to_no_other_server() {
    let (sandbox, server) = (shop(), ModelServer::start(solve));
    let sent_with = |arguments, variable| {
        report_of(ask(&sandbox, &server, arguments).env(variable, KEY));
        server.requests().last().unwrap().header("authorization").map(String::from)
    };
    assert_eq!(sent_with("", "OPENAI_API_KEY"), None);
    assert_eq!(sent_with("", "AUTOFL_API_KEY"), Some(format!("Bearer {KEY}")));
    assert_eq!(sent_with("--api-key-env OPENAI_API_KEY", "OPENAI_API_KEY"), Some(format!("Bearer {KEY}")));
}
