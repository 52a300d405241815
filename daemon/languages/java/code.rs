//! Small facts about code that its tokens are enough for.

use std::ops::Range;

use super::lexer::{Kind, PRIMITIVES, Tokens, is_keyword, string_value};
use crate::languages::facts::{Highlight, LineRole, Shape, Wording};

pub fn shape(tokens: &Tokens, code: u32) -> Shape {
    let body = tokens.index_at(code)..tokens.list.len();
    let overrides = (0..body.start).any(|at| tokens.text_at(at) == "Override" && tokens.follows(at, b'@'));
    let mut shape = Shape { tokens: body.len() as u32, overrides, ..Shape::default() };
    for at in body {
        match tokens.text_at(at) {
            ";" => shape.statements += 1,
            "if" | "case" | "catch" | "?" => shape.branches += 1,
            "&" if tokens.follows(at, b'&') => shape.branches += 1,
            "|" if tokens.follows(at, b'|') => shape.branches += 1,
            "for" | "while" => shape.loops += 1,
            "*" | "/" | "%" | "-" => shape.arithmetic += 1,
            "throw" if tokens.text_at(at + 1) == "new" => shape.throws.push(tokens.text_at(at + 2).into()),
            _ => {}
        }
    }
    shape
}

pub fn wording<'a>(tokens: &Tokens<'a>) -> Wording<'a> {
    let mut wording = Wording::default();
    for (at, token) in tokens.list.iter().enumerate() {
        let text = tokens.text_at(at);
        wording.digest = xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), wording.digest);
        match token.kind {
            Kind::Text => wording.texts.push(string_value(text)),
            Kind::Number => wording.numbers.push(text),
            Kind::Word
                if is_keyword(text) && !PRIMITIVES.contains(&text) && !matches!(text, "null" | "true" | "false") => {}
            Kind::Word => wording.names.push(text),
            Kind::Mark(_) => {}
        }
    }
    wording
}

pub fn line_role(line: &str) -> LineRole {
    let starts = |line: &str, starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    if starts(line, &["//", "/*", "*"]) || !line.contains(char::is_alphanumeric) || matches!(line, "} else {" | "try {")
    {
        return LineRole::Idle;
    }
    let decides = starts(line.trim_start_matches("} else "), &["if ", "if(", "while ", "for ", "return "]);
    if decides || line.contains(" ? ") { LineRole::Decides } else { LineRole::Works }
}

pub fn highlights(tokens: &Tokens) -> Vec<(Range<u32>, Highlight)> {
    let (mut found, mut end) = (Vec::new(), 0);
    for (at, token) in tokens.list.iter().enumerate() {
        // Between two tokens there is nothing but space and comments.
        let is_comment = tokens.text[end as usize..token.start as usize].contains('/');
        found.extend(is_comment.then_some((end..token.start, Highlight::Comment)));
        end = token.end;
        let highlight = match token.kind {
            Kind::Text => Highlight::String,
            Kind::Number => Highlight::Number,
            Kind::Word if is_keyword(tokens.text_at(at)) => Highlight::Keyword,
            _ if tokens.is_mark(at, b'@') || tokens.follows(at, b'@') => Highlight::Annotation,
            _ => continue,
        };
        found.push((token.start..end, highlight));
    }
    let rest = end..tokens.text.len() as u32;
    found.extend(tokens.text[end as usize..].contains('/').then_some((rest, Highlight::Comment)));
    found
}
