//! The rules and the replies of Anthropic's Messages API.

use std::hash::{DefaultHasher, Hash, Hasher};

use serde_json::{Value, json};

use super::{REASONER, REASONING_TOKENS, Request, first_broken};

pub fn fault(request: &Request) -> Option<&'static str> {
    let (body, messages, text) = (&request.body, request.messages(), request.body.to_string());
    let fields = |message: &Value, kind: &str, key: &str| -> Vec<Value> {
        blocks(message).filter(|block| block["type"] == kind).map(|block| block[key].clone()).collect()
    };
    let is_paired =
        |pair: &[Value]| fields(&pair[0], "tool_use", "id") == fields(&pair[1], "tool_result", "tool_use_id");
    let is_signed = |(place, message): (usize, &Value)| {
        fields(message, "thinking", "signature").iter().all(|given| *given == signature(body, &messages[..place]))
    };
    let has_calls = messages.iter().any(|message| !fields(message, "tool_use", "id").is_empty());
    let effort = body["output_config"]["effort"].as_str();
    first_broken(&[
        (request.header("anthropic-version").is_some(), "missing header"),
        (body["max_tokens"].is_u64(), "a limit is required"),
        (
            body["model"] == REASONER || body["max_tokens"].as_u64() <= Some(8192),
            "max_tokens: 16000 > 8192, which is the maximum allowed number of output tokens for this model",
        ),
        (effort.is_none_or(|level| ["low", "medium", "high", "xhigh", "max"].contains(&level)), "unknown effort"),
        (!has_calls || body["tools"][0]["input_schema"].is_object(), "tools must be defined"),
        (
            messages.iter().zip(["user", "assistant"].iter().cycle()).all(|(one, role)| one["role"] == *role),
            "roles must alternate",
        ),
        (messages.iter().all(|message| blocks(message).count() > 0), "content must be non-empty"),
        (messages.windows(2).all(is_paired), "every tool_use needs its tool_result in the next message"),
        (
            messages.iter().enumerate().all(is_signed),
            "Invalid `signature` in `thinking` block. The block is bound to a different conversation.",
        ),
        (text.matches("cache_control").count() <= 4, "at most 4 blocks with cache_control"),
        (!text.contains(r#""text":"""#), "text blocks must be non-empty"),
    ])
}

/// Says in this dialect what a Chat Completions message says.
pub fn reply(message: &Value, place: usize, request: &Request) -> Value {
    let mut content = Vec::new();
    if request.body["model"] == REASONER {
        let signature = signature(&request.body, request.messages());
        content.push(json!({"type": "thinking", "thinking": "", "signature": signature}));
        if request.body["max_tokens"].as_u64() < Some(REASONING_TOKENS) {
            return json!({"content": content, "stop_reason": "max_tokens"});
        }
    }
    // The API sends empty text blocks too.
    content.push(json!({"type": "text", "text": message["content"].as_str().unwrap_or_default()}));
    for (number, call) in message["tool_calls"].as_array().into_iter().flatten().enumerate() {
        let input: Value = serde_json::from_str(call["function"]["arguments"].as_str().unwrap()).unwrap();
        let id = format!("toolu_{place}_{number}");
        content.push(json!({"type": "tool_use", "id": id, "name": call["function"]["name"], "input": input}));
    }
    json!({"content": content, "stop_reason": if message["tool_calls"].is_null() { "end_turn" } else { "tool_use" }})
}

/// Binds a thinking block to the system prompt, the tools and the messages before it. Cache marks may move, and
/// earlier thinking may go.
fn signature(body: &Value, before: &[Value]) -> Value {
    let mut hasher = DefaultHasher::new();
    (&body["system"], &body["tools"]).hash(&mut hasher);
    for block in before.iter().flat_map(blocks).filter(|block| block["type"] != "thinking") {
        let fields = block.as_object().unwrap().iter();
        fields.filter(|(key, _)| *key != "cache_control").for_each(|field| field.hash(&mut hasher));
    }
    hasher.finish().to_string().into()
}

fn blocks(message: &Value) -> impl Iterator<Item = &Value> {
    message["content"].as_array().unwrap().iter()
}
