//! The rules of Chat Completions.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{REASONER, Request, is_json_text};

pub fn fault(request: &Request) -> Option<&'static str> {
    let mut unanswered = BTreeSet::new();
    for message in request.messages() {
        if message["role"] == "tool" {
            if !unanswered.remove(message["tool_call_id"].as_str().unwrap_or_default()) {
                return Some("a tool message answers no call");
            }
        } else if !unanswered.is_empty() {
            break;
        }
        for call in message["tool_calls"].as_array().into_iter().flatten() {
            if !is_json_text(&call["function"]["arguments"]) {
                return Some("arguments must be a string of JSON");
            }
            unanswered.insert(call["id"].as_str().unwrap_or("no id"));
        }
    }
    let body: &Value = &request.body;
    match body {
        _ if !unanswered.is_empty() => Some("a call has no tool message"),
        _ if !body["n"].is_null() => Some("n bills every choice"),
        _ if body["tools"].is_null() && !body["tool_choice"].is_null() => Some("a choice needs tools"),
        _ if body["model"] == REASONER && body["tools"].is_array() && body["reasoning_effort"] != "none" => Some(
            "Function tools with reasoning_effort are not supported in /v1/chat/completions. \
             To use function tools, use /v1/responses or set reasoning_effort to 'none'.",
        ),
        _ => None,
    }
}
