//! Anthropic's Messages API.

use autofl::v1::Tool;
use serde_json::{Value, json};

use super::conversation::Turn;
use super::openai::{arguments_text, text_of};
use super::{Conversation, Dialect, Effort, Reply, Request, ToolCall, ToolResult, Usage};

pub const API_VERSION: &str = "2023-06-01";

pub struct Messages;

impl Dialect for Messages {
    fn encode(&self, request: &Request) -> Value {
        let ask = request.ask;
        let mut body = json!({
            "model": request.model,
            "max_tokens": ask.reply_limit,
            "system": cached(vec![text_block(&request.conversation.system)]),
            "messages": messages(request.conversation),
        });
        // A history with calls in it is refused without the tools, so they stay even when none may be called.
        if !ask.tools.is_empty() {
            let define = |tool: &Tool| json!({"name": tool.name, "description": tool.description, "input_schema": tool.schema()});
            body["tools"] = ask.tools.iter().map(define).collect();
            // A change of `tool_choice` voids the cached messages, so the prompt's own words are tried first.
            if !ask.may_call && request.quirks.no_tool_choice {
                body["tool_choice"] = json!({"type": "none"});
            }
        }
        if let Some(effort) = request.effort {
            // The newest models refuse a request to turn thinking off.
            let effort = if matches!(effort, Effort::None | Effort::Minimal) { Effort::Low } else { effort };
            body["output_config"] = json!({"effort": effort});
        }
        if let Some(temperature) = request.temperature {
            body["temperature"] = temperature.into();
        }
        body
    }

    fn needs_reply_limit(&self) -> bool {
        true
    }

    fn calls_at(&self) -> &'static str {
        "/content"
    }

    fn declined(&self, body: &Value) -> Option<String> {
        let reason = ["explanation", "category"].iter().find_map(|key| body["stop_details"][key].as_str());
        (body["stop_reason"] == "refusal").then(|| reason.unwrap_or("it gave no reason").into())
    }

    fn decode(&self, body: &Value) -> Option<Reply> {
        // The API sends empty text blocks, and refuses them when they come back.
        let is_blank = |block: &&Value| block["text"].as_str().is_some_and(|text| text.trim().is_empty());
        let blocks: Vec<&Value> = body["content"].as_array()?.iter().filter(|block| !is_blank(block)).collect();
        let call = |block: &&Value| ToolCall {
            id: block["id"].as_str().map(String::from),
            name: block["name"].as_str().unwrap_or_default().into(),
            arguments: arguments_text(&block["input"]),
        };
        let count = |name: &str| body["usage"][name].as_u64().unwrap_or(0);
        let input = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"].map(count);
        Some(Reply {
            text: text_of(&body["content"]),
            calls: blocks.iter().filter(|block| block["type"] == "tool_use").map(call).collect(),
            message: json!({"role": "assistant", "content": blocks}),
            usage: Usage {
                input_tokens: input.into_iter().fold(0, u64::saturating_add),
                output_tokens: count("output_tokens"),
                cached_tokens: count("cache_read_input_tokens"),
                estimated: false,
            },
            cut_short: body["stop_reason"] == "max_tokens",
        })
    }
}

/// Four cache marks are allowed: the system prompt and the task, which runs share, and the last two turns.
fn messages(conversation: &Conversation) -> Vec<Value> {
    let user = |blocks: Vec<Value>| json!({"role": "user", "content": blocks});
    let mut messages = vec![user(cached(vec![text_block(&conversation.task)]))];
    for (place, turn) in conversation.turns.iter().enumerate() {
        let is_recent = place + 2 >= conversation.turns.len();
        messages.extend([turn.message.clone(), user(if is_recent { cached(answer(turn)) } else { answer(turn) })]);
    }
    messages
}

/// All of a turn's results go in one message, ahead of any text.
fn answer(turn: &Turn) -> Vec<Value> {
    let block = |result: &ToolResult| json!({"type": "tool_result", "tool_use_id": result.call.id, "content": result.text, "is_error": result.is_error});
    turn.results.iter().map(block).chain((!turn.follow_up.is_empty()).then(|| text_block(&turn.follow_up))).collect()
}

fn text_block(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn cached(mut blocks: Vec<Value>) -> Vec<Value> {
    if let Some(last) = blocks.last_mut() {
        last["cache_control"] = json!({"type": "ephemeral"});
    }
    blocks
}
