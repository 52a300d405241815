//! Splits a whole answer into names. It may hold lists, prose, JSON and quoted code.

use serde_json::{Map, Value};

use super::LONGEST_NAME;
use super::phrase::{Mention, mentions};

/// The rest of a longer answer is not read.
const LONGEST_ANSWER: usize = 64 * 1024;

const STATEMENT_STARTS: [&str; 12] =
    ["return ", "if ", "if(", "for (", "while ", "throw ", "import ", "package ", "assert ", "//", "/*", "def "];

/// Every name in an answer, in the order written.
pub fn split(answer: &str) -> Vec<Mention> {
    let answer = with_json_as_lines(&answer[..answer.floor_char_boundary(LONGEST_ANSWER)]);
    let mut found = Vec::new();
    let mut depth = 0_usize;
    for line in answer.lines().map(|line| line[..line.floor_char_boundary(LONGEST_NAME)].trim()) {
        if line.starts_with("```") {
            depth = 0;
        }
        if is_declaration(line) {
            let declared = mentions(line).into_iter().find(|mention| mention.name.params.is_some());
            found.extend(declared.map(|mention| Mention { listed: false, ..mention }));
        } else if depth == 0 && !is_statement(line) && !is_bare_fence(line) {
            found.extend(mentions(line));
        }
        depth = (depth + usize::from(line.ends_with('{'))).saturating_sub(usize::from(line.starts_with('}')));
    }
    found
}

/// The name that a short text is about. Unlike an answer, it may wrap over lines or be a statement.
pub fn subject(text: &str) -> Option<Mention> {
    let text = with_json_as_lines(&text[..text.floor_char_boundary(LONGEST_NAME)]);
    let lines: Vec<_> = text.lines().map(str::trim).filter(|line| !is_bare_fence(line)).collect();
    let clearest = |mention: &Mention| (mention.name.looks_like_class(), !mention.listed, mention.name.path.len() == 1);
    mentions(&lines.join(" ")).into_iter().min_by_key(clearest)
}

/// The head of a quoted method. The calls in its body are not accused of anything.
fn is_declaration(line: &str) -> bool {
    line.ends_with('{') && line.starts_with(|c: char| c.is_alphabetic() || c == '@') && !is_statement(line)
}

fn is_statement(line: &str) -> bool {
    let assigns = line.split('(').next().is_some_and(|head| head.contains(" = "));
    assigns || STATEMENT_STARTS.iter().any(|start| line.starts_with(start))
}

fn is_bare_fence(line: &str) -> bool {
    line.strip_prefix("```").is_some_and(|language| language.chars().all(|c| c.is_ascii_lowercase()))
}

/// Replaces each JSON object or array in the text by the names in it, one a line.
fn with_json_as_lines(text: &str) -> String {
    let mut lines = String::new();
    let mut rest = text;
    while let Some(start) = rest.find(['{', '[']) {
        lines.push_str(&rest[..start]);
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<Value>();
        match values.next() {
            Some(Ok(value)) if rest[start..start + values.byte_offset()].contains('"') => {
                write_names(&value, &mut lines);
                rest = &rest[start + values.byte_offset()..];
            }
            _ => {
                lines.push_str(&rest[start..=start]);
                rest = &rest[start + 1..];
            }
        }
    }
    lines + rest
}

fn write_names(value: &Value, lines: &mut String) {
    match value {
        Value::String(text) => lines.extend(["\n", text, "\n"]),
        Value::Array(items) => items.iter().for_each(|item| write_names(item, lines)),
        Value::Object(fields) => match name_in_fields(fields) {
            Some(name) => lines.extend(["\n", &name, "\n"]),
            None => {
                let argues = |key: &str| ["reason", "expla", "descr", "why"].iter().any(|start| key.starts_with(start));
                fields.iter().filter(|(key, _)| !argues(key)).for_each(|(_, item)| write_names(item, lines));
            }
        },
        _ => {}
    }
}

/// Joins an object such as `{"class": "Cart", "method": "total", "parameters": ["int"]}` into one name.
pub fn name_in_fields(fields: &Map<String, Value>) -> Option<String> {
    let field = |keys: &[&str]| {
        let is = |written: &str, key: &str| written.replace('_', "").eq_ignore_ascii_case(key);
        keys.iter().find_map(|key| fields.iter().find(|(written, _)| is(written, key))).map(|(_, value)| value)
    };
    let member = field(&["signature", "methodsignature", "method", "methodname", "function", "name"])?.as_str()?;
    let is_qualified = member.split('(').next().is_some_and(|path| path.contains(['.', '#']));
    let class = field(&["class", "classname", "owner", "file", "path"]).and_then(Value::as_str);
    let mut name = match class.filter(|_| !is_qualified) {
        Some(class) if member.contains(' ') => format!("class {class}: {member}"),
        Some(class) => format!("{class}.{member}"),
        None => member.into(),
    };
    if let Some(params) = field(&["parameters", "params", "parametertypes"]).and_then(Value::as_array)
        && !member.contains('(')
    {
        name +=
            &format!("({})", params.iter().map(|param| param.as_str().unwrap_or("?")).collect::<Vec<_>>().join(","));
    }
    Some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lists_the_accused_and_not_the_code_quoted_about_them() {
        for (answer, expected) in [
            ("Culprits:\r\n```java\r\nA.b(int[])\r\nC.d\r\n```\r\nNote: E.f() is fine.", "A.b(int[]) C.d ~E.f()"),
            ("A.b\n```java\nint b(int n) {\n  if (n > 0) {\n    C.d(n);\n  }\n}\n```\nE.f", "A.b ~b(int n) E.f"),
            (r#"Here: {"culprits": [{"class": "A", "method": "b", "reason": "C.d"}, "E.f()"]}"#, "A.b E.f()"),
        ] {
            let show = |mention: Mention| format!("{}{}", if mention.listed { "" } else { "~" }, mention.text);
            assert_eq!(split(answer).into_iter().map(show).collect::<Vec<_>>().join(" "), expected);
        }
    }
}
