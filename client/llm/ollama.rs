//! Ollama's own chat API. Unlike its imitation of OpenAI's, it takes the size of the context window.

use serde_json::{Value, json};

use super::{Dialect, Effort, Reply, Request, ToolResult, Usage, openai};

pub struct Chat;

impl Dialect for Chat {
    fn encode(&self, request: &Request) -> Value {
        let result =
            |result: &ToolResult| json!({"role": "tool", "tool_name": result.call.name, "content": result.text});
        let mut body = json!({
            "model": request.model,
            "messages": openai::messages(request.conversation, result),
            "stream": false,
            "options": {"num_ctx": request.context_tokens},
        });
        // There is no tool_choice: only the absence of tools forces an answer.
        if request.ask.may_call && !request.ask.tools.is_empty() {
            body["tools"] = openai::functions(request.ask.tools);
        }
        if let Some(effort) = request.effort {
            body["think"] = match effort {
                Effort::None => json!(false),
                Effort::Minimal => json!(Effort::Low),
                Effort::Xhigh => json!(Effort::High),
                level => json!(level),
            };
        }
        if let Some(temperature) = request.temperature {
            body["options"]["temperature"] = temperature.into();
        }
        if let Some(limit) = request.ask.reply_limit {
            body["options"]["num_predict"] = limit.into();
        }
        body
    }

    fn calls_at(&self) -> &'static str {
        "/message/tool_calls"
    }

    fn decode(&self, body: &Value) -> Option<Reply> {
        let mut message = Value::Object(body["message"].as_object()?.clone());
        let count = |name: &str| body[name].as_u64().unwrap_or(0);
        Some(Reply {
            text: openai::text_of(&message["content"]),
            calls: openai::read_calls(&mut message),
            message,
            usage: Usage {
                input_tokens: count("prompt_eval_count"),
                output_tokens: count("eval_count"),
                ..Usage::default()
            },
            cut_short: body["done_reason"] == "length",
        })
    }
}
