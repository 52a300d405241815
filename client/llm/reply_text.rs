//! What servers leave in a reply's text when they do not parse it: reasoning, and tool calls.

use std::sync::LazyLock;

use autofl::text::pattern;
use autofl::v1::Tool;
use regex::Regex;
use serde_json::{Map, Value};

use super::ToolCall;
use super::openai::arguments_text;

/// `<function=name>`, then JSON (Llama) or parameters (Qwen Coder).
static FUNCTION_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<function=(\w+)>(.*?)(?:</function>|$)"));
static PARAMETER_TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<parameter=(\w+)>(.*?)</parameter>"));
/// The start of an object that may be a call.
static JSON_CALL: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\{\s*"(?:name|arguments|parameters|type)"\s*:"#));
/// What is left around calls once they are taken out.
static WRAPPING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"</?tool_call>|<\|python_tag\|>|\[TOOL_CALLS\]\s*\[[\s,]*\]|```(?:json)?\s*```"));

/// Some chat templates open the reasoning in the prompt, so only its end is seen. One cut short has no end.
pub fn without_reasoning(text: &str) -> &str {
    let after = text.rsplit("</think>").next().unwrap_or(text);
    after.split("<think>").next().unwrap_or(after).trim()
}

/// Splits a text into its prose and its calls of the given tools.
pub fn extract_calls(text: &str, tools: &[Tool]) -> (String, Vec<ToolCall>) {
    let mut calls = Vec::new();
    let untagged = FUNCTION_TAG.replace_all(text, |found: &regex::Captures| {
        calls.push(ToolCall { id: None, name: found[1].into(), arguments: tagged_arguments(&found[2]) });
        ""
    });
    let (mut prose, mut rest) = (String::new(), untagged.as_ref());
    while let Some(start) = JSON_CALL.find(rest) {
        prose += &rest[..start.start()];
        // Inside its tag, an object is a call whatever it names, and the model should hear that no such tool exists.
        let is_tagged = prose.trim_end().ends_with("<tool_call>");
        let is_call = |(call, _): &(ToolCall, usize)| is_tagged || tools.iter().any(|tool| tool.name == call.name);
        if let Some((call, length)) = json_call(&rest[start.start()..]).filter(is_call) {
            calls.push(call);
            rest = &rest[start.start() + length..];
        } else {
            prose += start.as_str();
            rest = &rest[start.end()..];
        }
    }
    if calls.is_empty() {
        return (text.into(), calls);
    }
    (WRAPPING.replace_all(&(prose + rest), "").trim().into(), calls)
}

/// The call that the text begins with, and its length.
fn json_call(text: &str) -> Option<(ToolCall, usize)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<Value>();
    let object = values.next()?.ok()?;
    let function = object.get("function").unwrap_or(&object);
    let arguments = arguments_text(function.get("arguments").unwrap_or(&function["parameters"]));
    Some((ToolCall { id: None, name: function["name"].as_str()?.into(), arguments }, values.byte_offset()))
}

fn tagged_arguments(body: &str) -> String {
    if body.trim_start().starts_with('{') {
        return body.trim().into();
    }
    let parameters = PARAMETER_TAG.captures_iter(body).map(|found| (found[1].to_owned(), found[2].trim().into()));
    Value::Object(parameters.collect::<Map<_, _>>()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    const FORMS: [&str; 6] = [
        "<tool_call>\n{\"name\": \"search\", \"arguments\": {\"query\": \"é\"}}\n</tool_call>",
        "<|python_tag|>{\"type\": \"function\", \"name\": \"search\", \"parameters\": {\"query\": \"é\"}}",
        "[TOOL_CALLS] [{\"name\": \"search\", \"arguments\": \"{\\\"query\\\":\\\"é\\\"}\"}]",
        "```json\n{\"arguments\": {\"query\": \"é\"}, \"name\": \"search\"}\n```",
        "<function=search>{\"query\":\"é\"}</function>",
        "<tool_call><function=search>\n<parameter=query>\né\n</parameter>\n</function></tool_call>",
    ];

    fn extract(text: &str) -> (String, Vec<ToolCall>) {
        extract_calls(text, &[Tool { name: "search".into(), ..Tool::default() }])
    }

    #[test]
    fn any_mix_of_forms_gives_its_calls_and_its_prose() {
        let call = ToolCall { id: None, name: "search".into(), arguments: r#"{"query":"é"}"#.into() };
        let mut random = fastrand::Rng::with_seed(11);
        for _ in 0..300 {
            let forms: Vec<_> = (0..random.usize(1..5)).map(|_| FORMS[random.usize(..FORMS.len())]).collect();
            let text = format!("Let me look. {}", forms.join("\n"));
            assert_eq!(extract(&text), ("Let me look.".into(), vec![call.clone(); forms.len()]), "{text}");
            let cut = &text[..text.floor_char_boundary(random.usize(..text.len()))];
            assert!(extract(cut).1.len() <= forms.len());
        }
    }

    #[test]
    fn other_json_is_prose() {
        let text = r#"The input {"name": "Ada", "arguments": []} is parsed wrongly."#;
        assert_eq!(extract(text), (text.into(), Vec::new()));
    }
}
