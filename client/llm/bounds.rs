//! Keeps a runaway reply from filling the memory, the history and the report.

use serde_json::{Value, json};

use super::Reply;
use super::conversation::cut_middle;
use super::reasoning::{self, is_reasoning};

/// Several times what a model writes at its highest limit, reasoning included.
pub const LARGEST_BODY: usize = 4 << 20;
pub const MOST_CALLS: usize = 64;
pub const LONGEST_TEXT: usize = 16 << 10;
/// Just over what a tool takes, so that a call that was cut is still turned away as too long.
const LONGEST_ARGUMENTS: usize = 65 << 10;
const LONGEST_NAME: usize = 128;
const CUT_MARK: &str = "\n[... cut from a longer reply ...]\n";

/// Ends a provider's list of calls, or of blocks with calls among them, before the first call too many. What is
/// dropped here never enters the history, so it needs no result. Tells whether there was such a call.
pub fn drop_extra_calls(list: &mut Vec<Value>) -> bool {
    let is_call = |block: &Value| !is_reasoning(block) && !matches!(block["type"].as_str(), Some("text" | "message"));
    let extra = list.iter().enumerate().filter(|(_, block)| is_call(block)).nth(MOST_CALLS).map(|(place, _)| place);
    list.truncate(extra.unwrap_or(list.len()));
    // APIs refuse reasoning that leads to nothing.
    while list.pop_if(|block| is_reasoning(block)).is_some() {}
    extra.is_some()
}

/// Cuts what is printed and what is sent back. Tells whether the text was too long.
pub fn cut_texts(reply: &mut Reply) -> bool {
    for call in &mut reply.calls {
        keep_start(&mut call.name, LONGEST_NAME);
        keep_start(&mut call.arguments, LONGEST_ARGUMENTS);
    }
    if cut_message(&mut reply.message) {
        // Its seal may cover what was cut.
        reasoning::remove_from(&mut reply.message);
    }
    cut_text(&mut reply.text)
}

/// Every dialect uses these keys for these things.
fn cut_message(part: &mut Value) -> bool {
    if is_reasoning(part) {
        return false;
    }
    let cut_field = |(key, value): (&String, &mut Value)| match (key.as_str(), value) {
        ("text" | "content", Value::String(text)) => cut_text(text),
        ("name", Value::String(name)) => keep_start(name, LONGEST_NAME),
        ("arguments" | "input", arguments) => empty_if_long(arguments),
        (_, inner) => cut_message(inner),
    };
    match part {
        Value::Object(fields) => fields.iter_mut().map(cut_field).filter(|&was_cut| was_cut).count() > 0,
        Value::Array(parts) => parts.iter_mut().map(cut_message).filter(|&was_cut| was_cut).count() > 0,
        _ => false,
    }
}

/// Half of some JSON would be refused when it comes back.
fn empty_if_long(arguments: &mut Value) -> bool {
    let is_long = arguments.as_str().map_or_else(|| arguments.to_string().len(), str::len) > LONGEST_ARGUMENTS;
    if is_long {
        *arguments = if arguments.is_string() { json!("{}") } else { json!({}) };
    }
    is_long
}

fn cut_text(text: &mut String) -> bool {
    let is_long = text.len() > LONGEST_TEXT;
    if is_long {
        cut_middle(text, LONGEST_TEXT - CUT_MARK.len(), CUT_MARK);
        text.shrink_to_fit();
    }
    is_long
}

fn keep_start(text: &mut String, bytes: usize) -> bool {
    let is_long = text.len() > bytes;
    text.truncate(text.floor_char_boundary(bytes));
    text.shrink_to_fit();
    is_long
}
