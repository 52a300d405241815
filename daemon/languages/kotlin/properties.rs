//! Reads a property: its value or delegate, and its accessors.

use std::ops::Range;

use super::expressions::expression_end;
use super::heads::{Declarator, Prefix, after_constraints, declarator, declared_type};
use super::outline::Outline;

pub struct Property {
    pub head: Declarator,
    /// As written, or else that of the object which it creates.
    pub value_type: String,
    /// The token `=` or `by`.
    pub value: Option<usize>,
    pub value_end: usize,
    /// Those with code.
    pub accessors: Vec<Accessor>,
    pub end: usize,
}

pub struct Accessor {
    /// `get` or `set`.
    pub prefix: &'static str,
    pub tokens: Range<usize>,
    pub body: usize,
}

impl Property {
    /// Reads on from the token after `val` or `var`.
    pub fn at(code: &Outline, at: usize) -> Option<Self> {
        let head = declarator(code, at)?;
        let (mut value_type, after_type) = declared_type(code, head.name + 1);
        let mut at = after_constraints(code, after_type);
        // An explicit backing field.
        if code.text_at(at) == "field" {
            at = declared_type(code, at + 1).1;
        }
        let value = matches!(code.text_at(at), "=" | "by").then_some(at);
        let is_accessor = |at| matches!(code.text_at(at), "get" | "set" | "private") && !code.follows(at, b'.');
        let value_end = value.map_or(at, |value| expression_end(code, value + 1, is_accessor));
        if value_type.is_empty() {
            value_type = created_type(code, at..value_end);
        }
        let (mut accessors, mut end) = (Vec::new(), value_end);
        loop {
            let start = end + usize::from(code.is_mark(end, b';'));
            let keyword = Prefix::at(code, start).end;
            let Some(prefix) = ["get", "set"].into_iter().find(|&prefix| code.text_at(keyword) == prefix) else {
                return Some(Self { head, value_type, value, value_end, accessors, end });
            };
            end = keyword + 1;
            if code.is_mark(end, b'(') {
                let body = declared_type(code, code.after(end)).1;
                end = body_end(code, body);
                accessors.extend((end > body).then_some(Accessor { prefix, tokens: start..end, body }));
            }
        }
    }
}

/// The token after the block or the `= expression` here. With neither, this one.
pub fn body_end(code: &Outline, at: usize) -> usize {
    match code.text_at(at) {
        "{" => code.after(at),
        "=" => expression_end(code, at + 1, |_| false),
        _ => at,
    }
}

/// The `Cart` of `= Cart(…)`. Empty for any other tokens.
pub fn created_type(code: &Outline, tokens: Range<usize>) -> String {
    let name = tokens.start + 1;
    let open = code.after_type_arguments(name + 1).unwrap_or(name + 1);
    let creates = code.is_mark(tokens.start, b'=')
        && code.text_at(name).starts_with(char::is_uppercase)
        && code.is_mark(open, b'(')
        && code.after(open) == tokens.end;
    if creates { code.name_at(name).into() } else { String::new() }
}

/// Whether a value holds a lambda or is worked out from variables, unlike a constant, a table or a new object.
pub fn takes_logic(code: &Outline, mut tokens: Range<usize>) -> bool {
    tokens.any(|at| {
        let word = code.text_at(at);
        let is_variable = code.is_word(at)
            && word.starts_with(char::is_lowercase)
            && !matches!(word, "to" | "true" | "false" | "null" | "this")
            && !(code.follows(at, b'.') || code.follows(at, b':'))
            && !(code.is_mark(at + 1, b'(') || code.is_mark(at + 1, b'<') && code.touches(at + 1))
            && (!code.is_mark(at + 1, b'=') || code.is_pair(at + 1, b"=="));
        is_variable || matches!(word, "{" | "if")
    })
}
