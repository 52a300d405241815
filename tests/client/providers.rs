//! Each provider's dialect and quirks, against a server that insists on them.

use std::sync::Barrier;

use serde_json::json;

use super::*;
use crate::support::model::REASONER;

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
fn ollama_gets_one_run_at_a_time_unless_the_user_says_more() {
    let answer = || Answer::json(200, json!({"message": {"role": "assistant", "content": CULPRIT}}));
    let (report, requests) = investigate("--provider ollama --runs 5", move |_, request| match request.ahead {
        0 => answer(),
        _ => Answer::json(400, json!({"error": "it would time out in the queue"})),
    });
    assert_solved(&report);
    assert_eq!(requests.iter().map(Request::turn).collect::<Vec<_>>(), [0, 1].repeat(5));

    let both = Barrier::new(2);
    let (report, requests) = investigate("--provider ollama --runs 2 --concurrency 2", move |place, _| {
        if place < 2 {
            both.wait();
        }
        answer()
    });
    assert_solved(&report);
    assert_eq!(requests[1].ahead, 1);
}

#[test]
fn gemini_thinking_counts_as_output() {
    let (report, _) = investigate("--provider gemini", |place, request| {
        let mut answer = solve(place, request).with_usage(900, 10);
        answer.body["usage"]["total_tokens"] = 1400.into();
        answer
    });
    assert_eq!([&report["usage"]["input_tokens"], &report["usage"]["output_tokens"]], [3 * 900, 3 * 500]);
}

#[test]
fn anthropic_gets_grouped_results_and_moving_cache_marks() {
    let (sandbox, read) = (shop(), json!({"signature": CULPRIT}).to_string());
    let server = ModelServer::start(move |_, request| {
        let mut answer = if request.turn() < 5 {
            Answer::calls(&[("get_code_snippet", read.as_str()); 2])
        } else {
            Answer::text(CULPRIT)
        };
        answer.body["usage"] = json!({"input_tokens": 5, "cache_read_input_tokens": 20, "cache_creation_input_tokens": 1, "output_tokens": 2});
        answer
    });
    let arguments = format!("--format json --runs 1 --provider anthropic --model {REASONER} --base-url {}", server.url);
    let report = report_of(locate(&sandbox, &arguments).env("AUTOFL_API_KEY", "k"));
    assert_solved(&report);
    assert_eq!(
        report["usage"],
        json!({"input_tokens": 7 * 26, "output_tokens": 14, "cached_tokens": 140, "estimated": false})
    );
    for request in server.requests() {
        assert_eq!((request.path.as_str(), request.header("x-api-key")), ("/v1/messages", Some("k")));
        assert_says(request.last_content(), "cache_control");
        assert!(request.may_call(), "a change of tool_choice would void the cached messages");
    }
}

#[test]
fn anthropic_is_forbidden_to_call_only_once_it_has_ignored_the_words() {
    let arguments = format!("--provider anthropic --model {REASONER} --max-calls 1 --format json --runs 1");
    let server = ModelServer::start(|_, request| match request.may_call() {
        true => Answer::calls(&[("get_covered_classes", "{}")]),
        false => Answer::text(CULPRIT),
    });
    assert_solved(&report_of(
        locate(&shop(), &format!("{arguments} --base-url {}", server.url)).env("AUTOFL_API_KEY", "k"),
    ));
    assert_eq!(Vec::from_iter(server.requests().iter().map(Request::may_call)), [true, true, false, false]);
}

#[test]
fn a_malformed_call_of_gemini_is_asked_for_again() {
    let reason = "function_call_filter: MALFORMED_FUNCTION_CALL";
    let malformed = move || Answer::json(200, json!({"choices": [{"finish_reason": reason}]}));
    assert_solved(
        &investigate("", move |place, request| if place < 2 { malformed() } else { solve(place, request) }).0,
    );
    let (report, requests) = investigate("", move |_, _| malformed());
    assert_says(&report["runs"][0]["error"], "a malformed tool call 4 times");
    assert_eq!(requests.len(), 4);
}
