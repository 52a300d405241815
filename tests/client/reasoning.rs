//! Models that reason before they answer: the Responses API, Claude's thinking, and the effort.

use serde_json::json;

use super::*;
use crate::support::model::REASONER;

const SEALING_PROVIDERS: [&str; 2] = ["responses", "anthropic"];

/// As `investigate`, with the model that reasons.
#[track_caller]
fn reason(
    arguments: &str,
    script: impl Fn(usize, &Request) -> Answer + Send + Sync + 'static,
) -> (Value, Vec<Request>) {
    let (sandbox, server) = (shop(), ModelServer::start(script));
    let mut command = locate(&sandbox, &format!("--format json --runs 1 --model {REASONER} {arguments}"));
    (report_of(command.env("AUTOFL_BASE_URL", &server.url)), server.requests())
}

/// How many reasoning items or thinking blocks were handed back.
fn reasoning_in(request: &Request) -> usize {
    let text = request.body.to_string();
    text.matches(r#""type":"reasoning""#).count() + text.matches(r#""type":"thinking""#).count()
}

/// The address and the body of the first request, which is not sent.
#[track_caller]
fn dry_run(command: &mut Command) -> (String, Value) {
    let outcome = Outcome::of(command.arg("--dry-run"));
    let address = outcome.stderr.lines().find_map(|line| line.split_once("sent to "));
    (address.unwrap_or_else(|| panic!("{outcome:#?}")).1.trim_end_matches(':').into(), outcome.json())
}

#[test]
fn the_host_and_the_path_choose_the_api() {
    let sandbox = shop();
    let (openai, azure, other) = ("https://api.openai.com", "https://r.openai.azure.com", "http://localhost:8000");
    assert_eq!(dry_run(&mut locate(&sandbox, "--model m")).0, format!("{openai}/v1/responses"));
    for (host, rest, path) in [
        (openai, "/v1 --provider openai", "/v1/responses"),
        (openai, "/v1/chat/completions", "/v1/chat/completions"),
        (azure, "", "/openai/v1/responses"),
        (azure, "/openai/v1/ --provider azure", "/openai/v1/responses"),
        (azure, " --provider responses", "/openai/v1/responses"),
        (azure, "/openai/v1/chat/completions", "/openai/v1/chat/completions"),
        (azure, "/openai/deployments/d?api-version=2024-10-21", "/openai/deployments/d/chat/completions"),
        (other, "/v1 --provider openai", "/v1/chat/completions"),
        (other, " --provider responses", "/v1/responses"),
        (other, "/v1/responses", "/v1/responses"),
    ] {
        let (address, body) = dry_run(&mut locate(&sandbox, &format!("--model m --base-url {host}{rest}")));
        assert_eq!(address, format!("{host}{path}"));
        assert_eq!(body["input"].is_array(), path.ends_with("/responses"), "{address}");
    }
}

#[test]
fn a_model_that_refuses_tools_on_chat_completions_works_through_responses() {
    let (report, requests) = reason("", solve);
    assert_says(&report["runs"][0]["error"], "; pass --provider responses");
    assert_eq!(requests.len(), 1);

    let (report, requests) = reason("--provider responses --temperature 0.2", |place, request| {
        let mut answer = solve(place, request);
        answer.body["usage"] =
            json!({"input_tokens": 900, "input_tokens_details": {"cached_tokens": 100}, "output_tokens": 70});
        answer
    });
    assert_solved(&report);
    assert_eq!(
        report["usage"],
        json!({"input_tokens": 2700, "output_tokens": 210, "cached_tokens": 300, "estimated": false})
    );
    assert_eq!(requests.iter().map(reasoning_in).collect::<Vec<_>>(), [0, 0, 1, 2]);
    assert_says(requests[2].last_content(), "percentByCode.get(code)");
    assert_eq!(requests[3].body["tool_choice"], "none");
}

#[test]
fn a_model_that_does_not_reason_works_through_responses_too() {
    let (report, requests) = investigate("--provider responses", |place, request| match request.turn() {
        0 => Answer::calls(&[("get_code_snippet", "{not JSON")]),
        _ => solve(place, request),
    });
    assert_solved(&report);
    assert_eq!(requests.len(), 4, "only the first asks for encrypted reasoning");

    let (report, _) = investigate("--provider responses --reasoning-effort high", solve);
    assert_says(&report["runs"][0]["error"], "choose another --reasoning-effort");
}

#[test]
fn an_azure_deployment_moves_to_responses_with_its_header() {
    let (sandbox, server) = (shop(), ModelServer::start(solve));
    let base = format!("{}/openai/deployments/d?api-version=2024-10-21&team=a", server.url);
    let mut command = ask(&sandbox, &server, &format!("--provider responses --base-url {base}"));
    assert_solved(&report_of(command.env("AUTOFL_API_KEY", "k")));
    let request = server.requests().pop().unwrap();
    assert_eq!(request.path, "/openai/v1/responses?team=a");
    assert_eq!((request.header("api-key"), request.header("authorization")), (Some("k"), None));
}

#[test]
fn reasoning_that_only_storage_could_supply_is_not_sent_back() {
    let call = json!({"type": "function_call", "id": "fc_0", "call_id": "c", "name": "get_covered_classes"});
    let output = json!([{"type": "reasoning", "id": "rs_0", "summary": []}, call]);
    let (report, requests) = reason("--provider responses", move |place, request| match place {
        0 => Answer::json(200, json!({"status": "failed", "error": {"code": "server_error"}, "output": []})),
        1 => Answer::json(200, json!({"output": output})),
        _ => solve(place, request),
    });
    assert_solved(&report);
    assert_eq!(reasoning_in(&requests[2]), 0);
}

#[test]
fn a_reply_has_room_for_reasoning_unless_the_user_takes_it() {
    for provider in SEALING_PROVIDERS {
        for limits in ["", "--max-tokens 200000", "--max-tokens 200000 --max-reply-tokens 30000"] {
            let (report, requests) = reason(&format!("--provider {provider} {limits}"), solve);
            assert_solved(&report);
            assert_eq!(requests[0].body.to_string().contains("_tokens\":30000"), limits.ends_with("30000"));
        }
        let (report, _) = reason(&format!("--provider {provider} --max-reply-tokens 10"), solve);
        assert_says(&report["runs"][0]["error"], "raise --max-reply-tokens");
    }
}

#[test]
fn an_older_claude_gets_the_limit_that_it_names() {
    let (report, requests) = investigate("--provider anthropic", solve);
    assert_solved(&report);
    let limits: Value = requests.iter().map(|request| request.body["max_tokens"].clone()).collect();
    assert_eq!(limits, json!([16000, 8192, 8192, 8192]));

    let stubborn = |_, _: &Request| Answer::error(400, "", "This model supports at most 100 completion tokens");
    let (report, requests) = investigate("--max-reply-tokens 900", stubborn);
    assert_says(&report["runs"][0]["error"], "at most 100");
    assert_eq!(requests.len(), 2);
}

#[test]
fn reasoning_is_handed_back_until_the_history_is_shortened() {
    let read_on = |place, request: &Request| match place < 20 {
        true => Answer::calls(&[("get_code_snippet", json!({"signature": CULPRIT}).to_string().as_str()); 2]),
        false => solve(place, request),
    };
    for provider in SEALING_PROVIDERS {
        let (report, requests) = reason(&format!("--provider {provider} --max-calls 40"), read_on);
        assert_solved(&report);
        assert_eq!(requests.iter().map(reasoning_in).collect::<Vec<_>>(), (0..22).collect::<Vec<_>>());

        let small = "--max-calls 40 --context-tokens 6000 --max-reply-tokens 8000";
        let (report, requests) = reason(&format!("--provider {provider} {small}"), read_on);
        assert_solved(&report);
        assert_eq!(requests.len(), 22, "no request is refused");
        assert!(requests[21].turn() < 21 && requests.iter().any(|request| reasoning_in(request) > 0));
    }
}

#[test]
fn thinking_that_is_refused_is_dropped() {
    let stale = || Answer::error(400, "", "messages.1.content.0: Invalid `signature` in `thinking` block");
    let (report, requests) =
        reason("--provider anthropic", move |place, request| if place == 1 { stale() } else { solve(place, request) });
    assert_solved(&report);
    assert_eq!(requests.iter().map(reasoning_in).collect::<Vec<_>>(), [0, 1, 0, 1]);

    let (report, requests) = reason("--provider anthropic", move |_, _| stale());
    assert_says(&report["runs"][0]["error"], "Invalid `signature`");
    assert_eq!(requests.len(), 1);
}

#[test]
fn reasoning_that_the_server_does_not_count_is_no_sign_of_truncation() {
    let thinking = json!({"type": "redacted_thinking", "data": "x".repeat(60_000)});
    let (report, _) = reason("--provider anthropic", move |_, _| {
        let content = json!([thinking, {"type": "text", "text": CULPRIT}]);
        Answer::json(200, json!({"content": content, "usage": {"input_tokens": 3000, "output_tokens": 9}}))
    });
    assert_solved(&report);
    assert!(!report["warnings"].to_string().contains("only part"), "{report:#}");
}

#[test]
fn a_model_that_declines_is_reported_and_not_asked_again() {
    let details = json!({"type": "refusal", "category": "cyber", "explanation": "It could do harm."});
    let refusal = json!({"type": "message", "content": [{"type": "refusal", "refusal": "I cannot help."}]});
    for (provider, body, why) in [
        ("anthropic", json!({"content": [], "stop_reason": "refusal", "stop_details": details}), "It could do harm"),
        (
            "anthropic",
            json!({"content": [{"type": "text", "text": "So"}], "stop_reason": "refusal"}),
            "it gave no reason",
        ),
        ("responses", json!({"output": [refusal]}), "I cannot help"),
        ("responses", json!({"output": [], "incomplete_details": {"reason": "content_filter"}}), "content_filter"),
        ("openai", json!({"choices": [{"message": {"refusal": "I cannot help."}}]}), "I cannot help"),
        ("azure", json!({"choices": [{"finish_reason": "content_filter"}]}), "content_filter"),
    ] {
        let arguments = format!("--provider {provider} --max-calls 0");
        let (report, requests) = reason(&arguments, move |_, _| Answer::json(200, body.clone()));
        assert_says(&report["runs"][0]["error"], &format!("declined to answer: {why}; choose another model"));
        assert_eq!(requests.len(), 1);
    }
}

#[test]
fn the_effort_is_said_in_each_dialect() {
    let sandbox = shop();
    for (provider, place, expected) in [
        ("responses", "/reasoning/effort", json!([null, "none", "minimal", "xhigh"])),
        ("gemini", "/reasoning_effort", json!([null, "none", "minimal", "xhigh"])),
        ("anthropic", "/output_config/effort", json!([null, "low", "low", "xhigh"])),
        ("ollama", "/think", json!([null, false, "low", "high"])),
    ] {
        let sent = ["", "none", "minimal", "xhigh"].map(|effort| {
            let mut command = locate(&sandbox, &format!("--model m --provider {provider}"));
            dry_run(command.env("AUTOFL_REASONING_EFFORT", effort)).1.pointer(place).cloned()
        });
        assert_eq!(json!(sent), expected, "{provider}");
    }
}

#[test]
fn the_user_sets_the_effort_and_a_repository_does_not() {
    let (sandbox, server) = (shop(), ModelServer::start(solve));
    sandbox.write("../config/autofl/config.toml", "reasoning_effort = 'low'");
    sandbox.write("autofl.toml", "reasoning_effort = 'max'");
    assert_says(&report_of(&mut ask(&sandbox, &server, ""))["warnings"], "`reasoning_effort` is ignored");
    assert!(server.requests().iter().all(|request| request.body["reasoning_effort"] == "low"));
    assert_refused(&mut locate(&sandbox, "--reasoning-effort lots"), "none, minimal, low");
}

#[test]
fn doctor_passes_a_model_that_reasons_up_to_its_limit() {
    let sandbox = shop();
    let server = ModelServer::start(|_, request| match request.body["model"].as_str() {
        Some(REASONER) => Answer::text("OK"),
        _ => {
            Answer::error(400, "", "Could not finish the message because max_tokens or model output limit was reached.")
        }
    });
    for (provider, model) in [("responses", REASONER), ("anthropic", REASONER), ("openai", "other")] {
        let mut doctor = sandbox.client();
        doctor.args([
            "doctor",
            "--format",
            "json",
            "--provider",
            provider,
            "--model",
            model,
            "--base-url",
            &server.url,
        ]);
        assert_eq!(report_of(&mut doctor)["checks"][3]["state"], "ok");
    }
    assert_eq!(server.requests()[2].body["max_tokens"], 1024);
}
