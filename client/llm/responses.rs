//! OpenAI's Responses API, as OpenAI and Azure speak it. Nothing is stored there, so each request holds the history.

use autofl::v1::Tool;
use serde_json::{Value, json};

use super::openai::{arguments_text, echoable, text_of};
use super::reasoning::{self, is_reasoning};
use super::{Conversation, Dialect, Reply, Request, ToolCall, ToolResult, Usage};

/// The API refuses a lower limit.
const FEWEST_REPLY_TOKENS: u64 = 16;

pub struct Responses;

impl Dialect for Responses {
    fn encode(&self, request: &Request) -> Value {
        let Request { ask, quirks, conversation, .. } = request;
        let mut body = json!({
            "model": request.model,
            "store": false,
            "instructions": conversation.system,
            "input": input(conversation),
        });
        if !quirks.no_encrypted_reasoning {
            body["include"] = json!(["reasoning.encrypted_content"]);
        }
        if !ask.tools.is_empty() && (ask.may_call || !quirks.no_tool_choice) {
            body["tools"] = ask.tools.iter().map(function).collect();
            if !ask.may_call {
                body["tool_choice"] = "none".into();
            }
        }
        if let Some(effort) = request.effort {
            body["reasoning"] = json!({"effort": effort});
        }
        if let Some(temperature) = request.temperature {
            body["temperature"] = temperature.into();
        }
        if let Some(limit) = ask.reply_limit {
            body["max_output_tokens"] = limit.max(FEWEST_REPLY_TOKENS).into();
        }
        body
    }

    fn calls_at(&self) -> &'static str {
        "/output"
    }

    fn declined(&self, body: &Value) -> Option<String> {
        let mut parts = body["output"].as_array()?.iter().filter_map(|item| item["content"].as_array()).flatten();
        let filtered = body["incomplete_details"]["reason"].as_str().filter(|reason| *reason == "content_filter");
        parts.find_map(|part| part["refusal"].as_str()).or(filtered).map(String::from)
    }

    fn decode(&self, body: &Value) -> Option<Reply> {
        let mut items = body["output"].as_array()?.clone();
        let calls =
            items.iter_mut().filter(|item| item["type"] == "function_call").enumerate().map(read_call).collect();
        let messages = items.iter().filter(|item| item["type"] == "message");
        let text = messages.map(|item| text_of(&item["content"])).collect::<Vec<_>>().join("\n");
        let needs_storage = items.iter().any(is_mere_reference);
        let mut message = json!({"role": "assistant", "content": items});
        if needs_storage {
            reasoning::remove_from(&mut message);
        }
        let count = |place| body.pointer(place).and_then(Value::as_u64).unwrap_or(0);
        let usage = Usage {
            input_tokens: count("/usage/input_tokens"),
            output_tokens: count("/usage/output_tokens"),
            cached_tokens: count("/usage/input_tokens_details/cached_tokens"),
            estimated: false,
        };
        let cut_short = body["incomplete_details"]["reason"] == "max_output_tokens";
        Some(Reply { message, text, calls, usage, cut_short })
    }
}

fn input(conversation: &Conversation) -> Vec<Value> {
    let user = |text: &str| json!({"type": "message", "role": "user", "content": text});
    let output =
        |result: &ToolResult| json!({"type": "function_call_output", "call_id": result.call.id, "output": result.text});
    let mut items = vec![user(&conversation.task)];
    for turn in &conversation.turns {
        items.extend(turn.message["content"].as_array().into_iter().flatten().cloned());
        items.extend(turn.results.iter().map(output));
        items.extend((!turn.follow_up.is_empty()).then(|| user(&turn.follow_up)));
    }
    items
}

/// Here schemas are strict unless told otherwise, and a strict one has no optional parameters.
fn function(tool: &Tool) -> Value {
    let Tool { name, description, .. } = tool;
    json!({"type": "function", "name": name, "description": description, "parameters": tool.schema(), "strict": false})
}

/// Leaves the item in a form that can be sent back.
fn read_call((place, item): (usize, &mut Value)) -> ToolCall {
    let given = item["call_id"].as_str().filter(|id| !id.is_empty());
    let id = given.map_or_else(|| format!("autofl{place:03}"), String::from);
    let arguments = arguments_text(&item["arguments"]);
    item["call_id"] = id.as_str().into();
    item["arguments"] = echoable(arguments.clone()).into();
    ToolCall { id: Some(id), name: item["name"].as_str().unwrap_or_default().into(), arguments }
}

/// Reasoning that holds neither its encrypted nor its plain text would be looked up by its id, and not found.
fn is_mere_reference(item: &Value) -> bool {
    is_reasoning(item) && !item["encrypted_content"].is_string() && item["content"][0].is_null()
}
