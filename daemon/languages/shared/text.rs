//! Facts that any language's tokens and comments give in the same way.

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::tokens::{Kind, Tokens};
use crate::languages::facts::{Highlight, LineRole, Reading, Symbols, Wording};

pub fn reading<'a>(tokens: &Tokens<'a>, symbols: Symbols, is_keyword: impl Fn(&str) -> bool) -> Reading<'a> {
    let mut seen = FxHashSet::with_capacity_and_hasher(tokens.list.len() / 8, FxBuildHasher);
    let identifiers = tokens.of_kind(Kind::Word).filter(|&word| !is_keyword(word) && seen.insert(word)).collect();
    Reading { symbols, identifiers, literals: tokens.of_kind(Kind::Text).collect() }
}

/// A doc comment without its markers.
pub fn doc_text(comment: &str) -> String {
    let (inner, marker) = match comment.strip_prefix("/**") {
        Some(block) => (block.strip_suffix("*/").unwrap_or(block), "*"),
        None => (comment, "///"),
    };
    let lines = inner.lines().map(|line| {
        let line = line.trim().trim_start_matches(marker);
        line.strip_prefix(' ').unwrap_or(line)
    });
    lines.collect::<Vec<_>>().join("\n").trim().to_owned()
}

/// `is_syntax` tells the keywords that name no type or value.
pub fn wording<'a>(tokens: &Tokens<'a>, is_syntax: fn(&str) -> bool, string_value: fn(&str) -> String) -> Wording<'a> {
    let mut wording = Wording::default();
    for (at, token) in tokens.list.iter().enumerate() {
        let text = tokens.text_at(at);
        wording.digest = xxhash_rust::xxh3::xxh3_64_with_seed(text.as_bytes(), wording.digest);
        wording.turns.extend(is_turn(tokens, at).then_some(text));
        match token.kind {
            Kind::Text => wording.texts.push(string_value(text)),
            Kind::Number => wording.numbers.push(text),
            Kind::Word if is_syntax(text) => {}
            Kind::Word => wording.names.push(text),
            Kind::Mark(_) => {}
        }
    }
    wording
}

fn is_turn(tokens: &Tokens, at: usize) -> bool {
    match tokens.text_at(at) {
        "if" | "else" | "switch" | "when" | "case" | "for" | "while" | "instanceof" => !tokens.follows(at, b'.'),
        "try" | "catch" | "throw" | "return" | "break" | "continue" => true,
        "&" | "|" => tokens.text_at(at + 1) == tokens.text_at(at),
        // It may be a wildcard, or end a type that allows null.
        "?" => {
            tokens.text[..tokens.list[at].start as usize].ends_with(char::is_whitespace) && !tokens.follows(at, b',')
        }
        _ => false,
    }
}

/// `decides` tells a branch that the line does not start with.
pub fn line_role(line: &str, decides: fn(&str) -> bool) -> LineRole {
    let line = line.trim();
    let starts = |line: &str, starts: &[&str]| starts.iter().any(|start| line.starts_with(start));
    if starts(line, &["//", "/*", "*"]) || !line.contains(char::is_alphanumeric) || matches!(line, "} else {" | "try {")
    {
        return LineRole::Idle;
    }
    let opens_so = starts(line.trim_start_matches("} else "), &["if ", "if(", "while ", "for ", "return "]);
    if opens_so || decides(line) { LineRole::Decides } else { LineRole::Works }
}

pub fn highlights(tokens: &Tokens, is_keyword: fn(&str) -> bool) -> Vec<(Range<u32>, Highlight)> {
    let (mut found, mut end) = (Vec::new(), 0);
    for (at, token) in tokens.list.iter().enumerate() {
        // Between two tokens there is nothing but space and comments.
        let is_comment = tokens.text[end as usize..token.start as usize].contains('/');
        found.extend(is_comment.then_some((end..token.start, Highlight::Comment)));
        end = token.end;
        let highlight = match token.kind {
            _ if token.start == end => continue,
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
