//! The rules and the replies of the Responses API, for a caller that must store nothing.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::{REASONER, REASONING_TOKENS, Request, first_broken, is_json_text};

pub fn fault(request: &Request) -> Option<&'static str> {
    let (body, items) = (&request.body, request.messages());
    let reasons = body["model"] == REASONER;
    let is_flat = |tool: &Value| tool["name"].is_string() && tool["parameters"].is_object();
    let tools = || body["tools"].as_array().into_iter().flatten();
    let of_type = |kind: &'static str| items.iter().filter(move |item| item["type"] == kind);
    let ids = |kind| of_type(kind).map(|item| item["call_id"].as_str()).collect::<Vec<_>>();
    let reasoned: BTreeSet<_> = of_type("reasoning").filter_map(turn_of).collect();
    let leads_on = |(place, item): (usize, &Value)| {
        item["type"] != "reasoning" || items.get(place + 1).is_some_and(|next| turn_of(next) == turn_of(item))
    };
    first_broken(&[
        (body["store"] == false && body["previous_response_id"].is_null(), "this organization may store nothing"),
        (["messages", "max_tokens", "reasoning_effort"].iter().all(|key| body[key].is_null()), "Unknown parameter"),
        (body["max_output_tokens"].as_u64().is_none_or(|limit| limit >= 16), "Expected a value >= 16"),
        (tools().all(is_flat), "Missing required parameter: 'tools[0].name'."),
        (tools().all(|tool| tool["strict"] == false), "a strict schema must require every property"),
        (!reasons || body["temperature"].is_null(), "Unsupported parameter: 'temperature'"),
        (reasons || body["include"].is_null(), "Encrypted content is not supported with this model."),
        (reasons || body["reasoning"].is_null(), "Unsupported parameter: 'reasoning.effort'"),
        (ids("function_call") == ids("function_call_output"), "No tool output found for function call"),
        (of_type("function_call").all(|call| is_json_text(&call["arguments"])), "arguments must be a string of JSON"),
        (
            of_type("reasoning").all(|item| item["encrypted_content"] == seal(&item["id"])),
            "Item not found. Items are not persisted when `store` is set to false.",
        ),
        (items.iter().enumerate().all(leads_on), "'reasoning' was provided without its required following item"),
        (
            !reasons || items.iter().filter_map(turn_of).all(|turn| reasoned.contains(turn)),
            "an item was provided without its required 'reasoning' item",
        ),
    ])
}

/// Says in this dialect what a Chat Completions message says.
pub fn reply(message: &Value, place: usize, request: &Request) -> Value {
    let reasons = request.body["model"] == REASONER;
    let mut output = Vec::new();
    if reasons {
        let id = json!(format!("rs_{place}"));
        let sealed = (request.body["include"][0] == "reasoning.encrypted_content").then(|| seal(&id));
        output.push(json!({"type": "reasoning", "id": id, "summary": [], "encrypted_content": sealed}));
    }
    if reasons && request.body["max_output_tokens"].as_u64().is_some_and(|limit| limit < REASONING_TOKENS) {
        return json!({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}, "output": output});
    }
    output.extend(message["content"].as_str().map(|text| {
        let content = json!([{"type": "output_text", "text": text, "annotations": []}]);
        json!({"type": "message", "id": format!("msg_{place}"), "role": "assistant", "content": content})
    }));
    for (number, call) in message["tool_calls"].as_array().into_iter().flatten().enumerate() {
        output.push(json!({
            "type": "function_call",
            "id": format!("fc_{place}_{number}"),
            "call_id": format!("call_{place}_{number}"),
            "name": call["function"]["name"],
            "arguments": call["function"]["arguments"],
        }));
    }
    json!({"status": "completed", "error": null, "output": output})
}

/// The ids of one reply's items have its place in common.
fn turn_of(item: &Value) -> Option<&str> {
    item["id"].as_str()?.split('_').nth(1)
}

fn seal(id: &Value) -> Value {
    format!("sealed:{id}").into()
}
