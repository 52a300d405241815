//! The sealed reasoning in a model's message: Anthropic's thinking blocks, and the Responses API's reasoning items.

use serde_json::Value;

pub fn is_reasoning(block: &Value) -> bool {
    matches!(block["type"].as_str(), Some("thinking" | "redacted_thinking" | "reasoning"))
}

pub fn bytes_in(message: &Value) -> usize {
    let blocks = message["content"].as_array().into_iter().flatten();
    blocks.filter(|block| is_reasoning(block)).map(|block| block.to_string().len()).sum()
}

/// Tells whether there was any.
pub fn remove_from(message: &mut Value) -> bool {
    let Some(blocks) = message.get_mut("content").and_then(Value::as_array_mut) else { return false };
    if !blocks.iter().any(is_reasoning) {
        return false;
    }
    blocks.retain(|block| !is_reasoning(block));
    // The Responses API refuses an item that keeps its id without the reasoning that led to it.
    let items = blocks.iter_mut().filter(|block| matches!(block["type"].as_str(), Some("function_call" | "message")));
    for item in items.filter_map(Value::as_object_mut) {
        item.shift_remove("id");
    }
    true
}
