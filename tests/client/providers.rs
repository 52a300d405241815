//! Each provider's dialect and quirks, against a server that insists on them.

use serde_json::json;

use super::*;

fn read_culprit() -> Value {
    json!({"name": "get_code_snippet", "arguments": {"signature": CULPRIT}})
}

#[test]
fn reasoning_models_lose_the_parameters_that_they_refuse() {
    let reasoning = |place, request: &Request| match &request.body {
        body if !body["max_tokens"].is_null() => {
            Answer::error(400, "unsupported_parameter", "Use 'max_completion_tokens' instead.")
        }
        body if !body["temperature"].is_null() => {
            Answer::error(400, "unsupported_value", "'temperature' does not support 0.2")
        }
        _ => solve(place, request),
    };
    let (report, requests) = investigate("", reasoning);
    assert_solved(&report);
    assert_eq!(requests.len(), 3);

    let (report, requests) = investigate("--temperature 0.2 --max-reply-tokens 900", reasoning);
    assert_solved(&report);
    assert_eq!((requests.len(), &requests[4].body["max_completion_tokens"]), (5, &json!(900)));
}

#[test]
fn an_empty_answer_is_asked_for_once_more() {
    let all_reasoning =
        || Answer::json(200, json!({"choices": [{"message": {"content": null}, "finish_reason": "length"}]}));
    let (report, _) =
        investigate("", move |place, request| if place == 2 { all_reasoning() } else { solve(place, request) });
    assert_solved(&report);

    let (report, requests) = investigate("", move |_, _| all_reasoning());
    assert_says(&report["runs"][0]["error"], "raise --max-reply-tokens");
    assert_eq!(requests.iter().map(Request::turn).collect::<Vec<_>>(), [0, 0, 0]);
}

#[test]
fn azure_keeps_its_query_and_takes_its_own_headers() {
    let (sandbox, server) = (shop(), ModelServer::start(solve));
    let cases = [
        (
            "/openai/deployments/d?api-version=2024-10-21",
            "/openai/deployments/d/chat/completions?api-version=2024-10-21",
        ),
        (" --provider azure", "/openai/v1/chat/completions"),
    ];
    for (rest, path) in cases {
        let mut command = ask(&sandbox, &server, &format!("--base-url {}{rest}", server.url));
        assert_solved(&report_of(command.args(["--header", "X-Team: search"]).env("AUTOFL_API_KEY", "k")));
        let request = server.requests().pop().unwrap();
        assert_eq!(request.path, path);
        assert_eq!(
            ["api-key", "authorization", "x-team"].map(|name| request.header(name)),
            [Some("k"), None, Some("search")]
        );
    }
}

#[test]
fn gemini_gets_its_thought_signature_back() {
    let (report, _) = investigate("--provider gemini", |place, request| {
        let signed = json!({"google": {"thought_signature": "c2ln"}});
        match place {
            0 => Answer::message(
                json!({"tool_calls": [{"id": "", "function": read_culprit(), "extra_content": signed}]}),
            ),
            _ if request.messages()[2]["tool_calls"][0]["extra_content"] == signed => solve(place, request),
            _ => Answer::json(400, json!([{"error": {"message": "missing a thought_signature"}}])),
        }
    });
    assert_solved(&report);
}

#[test]
fn arguments_may_be_an_object_and_ids_may_repeat() {
    let (report, _) = investigate("", |place, request| match place {
        0 => Answer::message(json!({"tool_calls": vec![json!({"id": "same", "function": read_culprit()}); 2]})),
        _ => solve(place, request),
    });
    assert_solved(&report);
    assert_eq!(column(&report["runs"][0]["calls"], "read"), json!([[CULPRIT], [CULPRIT]]));
}

#[test]
fn calls_and_reasoning_left_in_the_text_are_taken_out() {
    let (report, requests) = investigate("", |place, _| match place {
        0 => Answer::text(&format!("Hm.</think>Let me read it. <tool_call>{}</tool_call>", read_culprit())),
        1 => Answer::text("<think>So.</think>It unboxes null."),
        _ => Answer::text(&format!("Or Cart.total(String)?</think>\n{CULPRIT}")),
    });
    assert_says(requests[1].last_content(), "percentByCode.get(code)");
    let run = &report["runs"][0];
    assert_eq!(
        [&run["calls"][0]["remark"], &run["explanation"], &run["answer"]],
        ["Let me read it.", "It unboxes null.", CULPRIT]
    );
    assert_says(&report["warnings"], "--tool-call-parser");
}

#[test]
fn tools_are_removed_where_tool_choice_is_ignored_or_refused() {
    let disobedient: [fn() -> Answer; 3] = [
        || Answer::calls(&[("get_covered_classes", "{}")]),
        || Answer::text(&format!("<tool_call>{}</tool_call>", read_culprit())),
        || Answer::error(400, "", "Unsupported param: tool_choice"),
    ];
    for answer in disobedient {
        let (report, requests) = investigate("", move |place, request| match request.body["tool_choice"] {
            Value::Null => solve(place, request),
            _ => answer(),
        });
        assert_solved(&report);
        assert!(requests[3].body["tools"].is_null());
    }
}

#[test]
fn ollama_is_given_a_window_and_no_tools_for_the_answer() {
    let (report, requests) = investigate("--provider ollama --context-tokens 9000", |place, request| {
        let message = match place {
            0 => json!({"role": "assistant", "content": "", "tool_calls": [{"function": read_culprit()}]}),
            _ if !request.messages()[2]["tool_calls"][0]["function"]["arguments"].is_object() => {
                return Answer::json(400, json!({"error": "cannot unmarshal string into arguments"}));
            }
            _ => json!({"role": "assistant", "content": CULPRIT}),
        };
        Answer::json(200, json!({"message": message, "done": true, "prompt_eval_count": 800, "eval_count": 7}))
    });
    assert_solved(&report);
    assert_eq!(report["usage"]["output_tokens"], 21);
    assert_eq!(requests[1].messages()[3]["tool_name"], "get_code_snippet");
    let last = &requests[2];
    assert_eq!(
        (last.path.as_str(), &last.body["stream"], &last.body["options"]),
        ("/api/chat", &json!(false), &json!({"num_ctx": 9000}))
    );
    assert!(last.body["tools"].is_null() && last.body["tool_choice"].is_null());
}

#[test]
fn anthropic_gets_grouped_results_and_moving_cache_marks() {
    let server = ModelServer::start(|place, request| {
        let call = |id: &str| json!({"type": "tool_use", "id": format!("{id}{place}"), "name": "get_code_snippet", "input": {"signature": CULPRIT}});
        let content = match request.may_call() {
            true => {
                json!([{"type": "thinking", "thinking": "", "signature": "s"}, {"type": "text", "text": ""}, call("a"), call("b")])
            }
            false => json!([{"type": "text", "text": CULPRIT}]),
        };
        let usage = json!({"input_tokens": 5, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 1, "output_tokens": 2});
        match anthropic_fault(request) {
            Some(fault) => Answer::error(400, "invalid_request_error", fault),
            None => Answer::json(200, json!({"content": content, "usage": usage})),
        }
    });
    let report = report_of(ask(&shop(), &server, "--provider anthropic").env("AUTOFL_API_KEY", "k"));
    assert_solved(&report);
    assert_eq!(
        report["usage"],
        json!({"input_tokens": 7 * 26, "output_tokens": 14, "cached_tokens": 140, "estimated": false})
    );
    for request in server.requests() {
        assert_says(request.last_content(), "cache_control");
    }
}

fn anthropic_fault(request: &Request) -> Option<&'static str> {
    let ids = |message: &Value, kind: &str, key: &str| -> Vec<Value> {
        let blocks = message["content"].as_array().unwrap().iter();
        blocks.filter(|block| block["type"] == kind).map(|block| block[key].clone()).collect()
    };
    let is_paired = |pair: &[Value]| ids(&pair[0], "tool_use", "id") == ids(&pair[1], "tool_result", "tool_use_id");
    let (messages, text) = (request.messages(), request.body.to_string());
    let rules = [
        (request.path == "/v1/messages", "wrong path"),
        (request.header("x-api-key") == Some("k") && request.header("anthropic-version").is_some(), "missing header"),
        (request.body["max_tokens"].is_u64(), "a limit is required"),
        (request.body["tools"][0]["input_schema"].is_object(), "tools must be defined"),
        (
            messages.iter().zip(["user", "assistant"].iter().cycle()).all(|(one, role)| one["role"] == *role),
            "roles must alternate",
        ),
        (messages.windows(2).all(is_paired), "every tool_use needs its tool_result in the next message"),
        (messages.get(1).is_none_or(|reply| reply["content"][0]["signature"] == "s"), "thinking must come back"),
        (text.matches("cache_control").count() <= 4, "at most 4 blocks with cache_control"),
        (!text.contains(r#""text":"""#), "text blocks must be non-empty"),
    ];
    rules.into_iter().find(|(holds, _)| !holds).map(|(_, fault)| fault)
}
