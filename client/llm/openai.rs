//! OpenAI's Chat Completions, as OpenAI, Azure, Gemini, vLLM and llama.cpp speak it.

use std::collections::HashSet;

use autofl::v1::Tool;
use serde_json::{Value, json};

use super::{Conversation, Dialect, Reply, Request, ToolCall, ToolResult, Usage};

pub struct ChatCompletions;

impl Dialect for ChatCompletions {
    fn encode(&self, request: &Request) -> Value {
        let Request { ask, quirks, .. } = request;
        let result =
            |result: &ToolResult| json!({"role": "tool", "tool_call_id": result.call.id, "content": result.text});
        let mut body = json!({"model": request.model, "messages": messages(request.conversation, result)});
        if !ask.tools.is_empty() && (ask.may_call || !quirks.no_tool_choice) {
            body["tools"] = functions(ask.tools);
            if !ask.may_call {
                body["tool_choice"] = "none".into();
            }
        }
        if let Some(effort) = request.effort {
            body["reasoning_effort"] = json!(effort);
        }
        if let Some(temperature) = request.temperature {
            body["temperature"] = temperature.into();
        }
        if let Some(limit) = ask.reply_limit {
            body[if quirks.no_max_tokens { "max_completion_tokens" } else { "max_tokens" }] = limit.into();
        }
        body
    }

    fn calls_at(&self) -> &'static str {
        "/choices/0/message/tool_calls"
    }

    fn declined(&self, body: &Value) -> Option<String> {
        let choice = &body["choices"][0];
        let stopped = choice["finish_reason"].as_str().filter(|reason| matches!(*reason, "content_filter" | "refusal"));
        choice["message"]["refusal"].as_str().filter(|words| !words.is_empty()).or(stopped).map(String::from)
    }

    /// Gemini's endpoint says so, at times after `function_call_filter: `.
    fn is_garbled(&self, body: &Value) -> bool {
        let reason = body["choices"][0]["finish_reason"].as_str().unwrap_or_default().to_uppercase();
        reason.contains("MALFORMED_FUNCTION_CALL") || reason.contains("UNEXPECTED_TOOL_CALL")
    }

    fn decode(&self, body: &Value) -> Option<Reply> {
        let choice = &body["choices"][0];
        let mut message = Value::Object(choice["message"].as_object()?.clone());
        message["role"] = "assistant".into();
        let calls = read_calls(&mut message);
        // Servers write these forms, and refuse them when they come back.
        for call in message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten() {
            if let Some(arguments) = call.pointer_mut("/function/arguments") {
                *arguments = echoable(arguments_text(arguments)).into();
            }
        }
        if calls.is_empty() {
            message.as_object_mut()?.shift_remove("tool_calls");
        }
        let count = |place| body.pointer(place).and_then(Value::as_u64).unwrap_or(0);
        let input_tokens = count("/usage/prompt_tokens");
        // Gemini bills thinking as output, but may count it only in the total.
        let beyond_input = if input_tokens > 0 { count("/usage/total_tokens").saturating_sub(input_tokens) } else { 0 };
        let usage = Usage {
            input_tokens,
            output_tokens: count("/usage/completion_tokens").max(beyond_input),
            cached_tokens: count("/usage/prompt_tokens_details/cached_tokens"),
            estimated: false,
        };
        let cut_short = choice["finish_reason"] == "length";
        Some(Reply { text: text_of(&message["content"]), message, calls, usage, cut_short })
    }
}

pub(super) fn messages(conversation: &Conversation, result: impl Fn(&ToolResult) -> Value) -> Vec<Value> {
    let user = |text: &str| json!({"role": "user", "content": text});
    let mut messages = vec![json!({"role": "system", "content": conversation.system}), user(&conversation.task)];
    for turn in &conversation.turns {
        messages.push(turn.message.clone());
        messages.extend(turn.results.iter().map(&result));
        messages.extend((!turn.follow_up.is_empty()).then(|| user(&turn.follow_up)));
    }
    messages
}

pub(super) fn functions(tools: &[Tool]) -> Value {
    let function =
        |tool: &Tool| json!({"name": tool.name, "description": tool.description, "parameters": tool.schema()});
    tools.iter().map(|tool| json!({"type": "function", "function": function(tool)})).collect()
}

/// Reads a message's calls, and writes an id into each that lacks one of its own.
pub(super) fn read_calls(message: &mut Value) -> Vec<ToolCall> {
    let mut ids = HashSet::new();
    let calls = message.get_mut("tool_calls").and_then(Value::as_array_mut).into_iter().flatten();
    let read = |(place, call): (usize, &mut Value)| {
        let given = call["id"].as_str().filter(|id| !id.is_empty() && ids.insert(id.to_string()));
        let id = given.map_or_else(|| format!("autofl{place:03}"), String::from);
        call["id"] = id.as_str().into();
        let name = call["function"]["name"].as_str().unwrap_or_default().into();
        ToolCall { id: Some(id), name, arguments: arguments_text(&call["function"]["arguments"]) }
    };
    calls.filter(|call| call.is_object()).enumerate().map(read).collect()
}

/// Arguments come as a string of JSON, as an object, or not at all.
pub(super) fn arguments_text(arguments: &Value) -> String {
    match arguments {
        Value::String(text) if !text.trim().is_empty() => text.clone(),
        Value::String(_) | Value::Null => "{}".into(),
        other => other.to_string(),
    }
}

/// vLLM and llama.cpp parse the arguments of earlier calls, and refuse a history in which some are not JSON.
pub(super) fn echoable(arguments: String) -> String {
    if serde_json::from_str::<Value>(&arguments).is_ok() { arguments } else { "{}".into() }
}

/// Content is a string or a list of blocks.
pub(super) fn text_of(content: &Value) -> String {
    match content {
        Value::Array(blocks) => blocks.iter().filter_map(|block| block["text"].as_str()).collect::<Vec<_>>().join("\n"),
        other => other.as_str().unwrap_or_default().into(),
    }
}
