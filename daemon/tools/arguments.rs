//! Reads a call as a model wrote it. An obvious slip is forgiven, since correcting it would cost a paid turn.

use serde_json::{Map, Value};

use super::catalog::{PATH, Parameter, SIGNATURE, TEST, Tool};
use crate::names::{LONGEST_NAME, name_in_fields};

/// What the AutoFL paper's own program calls two of the tools, which models trained since then remember.
const FORMER_NAMES: [(&str, &str); 2] = [
    ("get_failing_tests_covered_classes", "get_covered_classes"),
    ("get_failing_tests_covered_methods_for_class", "get_covered_methods"),
];

/// Accepts `getCodeSnippet`, `functions.get_code_snippet` and `get_code_snippet()`.
pub fn tool_named<'a>(written: &str, mut tools: impl Iterator<Item = &'a Tool>) -> Option<&'a Tool> {
    let written = letters(written.rsplit('.').next()?);
    let renamed = FORMER_NAMES.iter().find(|(former, _)| letters(former) == written).map(|(_, name)| *name);
    tools.find(|tool| letters(tool.name) == written || renamed == Some(tool.name))
}

fn letters(name: &str) -> String {
    name.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect()
}

/// The parameter's value, or what to tell the model.
pub fn read(tool: &str, parameter: &Parameter, arguments: &str) -> Result<String, String> {
    let Parameter { name, example, .. } = parameter;
    let refuse = |fault: &str| format!(r#"{fault} Call {tool} with {{"{name}": "{example}"}}."#);
    let arguments = if arguments.trim().is_empty() && !parameter.is_required { "{}" } else { arguments };
    let value = serde_json::from_str(arguments).map_err(|_| refuse("The arguments are not valid JSON."))?;
    match text_in(&value, parameter).filter(|text| !text.trim().is_empty()) {
        Some(text) if text.len() > LONGEST_NAME => {
            Err(refuse(&format!("The {name} is over {LONGEST_NAME} bytes long.")))
        }
        Some(text) => Ok(text),
        None if !parameter.is_required => Ok(String::new()),
        None => Err(refuse(&format!("The argument {name} is missing or is not one string."))),
    }
}

fn text_in(value: &Value, parameter: &Parameter) -> Option<String> {
    match value {
        // Some servers encode the object twice.
        Value::String(text) => match serde_json::from_str(text) {
            Ok(Value::Object(fields)) => text_in_fields(&fields, parameter),
            _ => Some(text.clone()),
        },
        Value::Number(number) if parameter.name == TEST.name => Some(number.to_string()),
        Value::Array(items) if items.len() == 1 => text_in(&items[0], parameter),
        Value::Object(fields) => text_in_fields(fields, parameter),
        _ => None,
    }
}

fn text_in_fields(fields: &Map<String, Value>, parameter: &Parameter) -> Option<String> {
    let joined = (parameter.name == SIGNATURE.name).then(|| name_in_fields(fields)).flatten();
    let named = fields.iter().find(|(key, _)| letters(key) == letters(parameter.name));
    let only = fields.iter().next().filter(|_| fields.len() == 1);
    let text = joined.or_else(|| text_in(named.or(only)?.1, parameter))?;
    Some(if *parameter == PATH { text + &lines_in(fields) } else { text })
}

/// Other programs take a file's lines as arguments of their own.
fn lines_in(fields: &Map<String, Value>) -> String {
    let number = |keys: &[&str]| {
        let (_, value) = fields.iter().find(|(key, _)| keys.contains(&letters(key).as_str()))?;
        value.as_u64().or_else(|| value.as_str()?.parse().ok())
    };
    match (number(&["startline", "start", "from", "line"]), number(&["endline", "end", "to"])) {
        (Some(first), Some(last)) => format!(":{first}-{last}"),
        (Some(line), None) => format!(":{line}"),
        _ => String::new(),
    }
}
