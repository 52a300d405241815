//! How much logic a member's code holds, counted as Java's is.

use super::expressions::continues;
use super::heads::Prefix;
use super::outline::Outline;
use crate::languages::facts::Shape;
use crate::languages::shared::Kind;

pub fn shape(code: &Outline, start: u32) -> Shape {
    let body = code.index_at(start)..code.list.len();
    let overrides = Prefix::at(code, 0).has("override");
    let mut shape = Shape { tokens: body.len() as u32, overrides, ..Shape::default() };
    // For each open bracket, whether it is a brace, and whether a `when`'s.
    let (mut open, mut when_bodies) = (Vec::new(), Vec::new());
    for at in body {
        match code.kind_at(at) {
            Some(Kind::Mark(mark @ (b'(' | b'[' | b'{'))) => {
                open.push((mark == b'{', when_bodies.pop_if(|body| *body == at).is_some()));
            }
            Some(Kind::Mark(b')' | b']' | b'}')) => drop(open.pop()),
            _ => {}
        }
        let is_in_block = open.last().is_none_or(|&(is_brace, _)| is_brace);
        shape.statements += u32::from(is_in_block && ends_statement(code, at));
        match code.text_at(at) {
            "if" | "catch" => shape.branches += 1,
            "when" => when_bodies.push(if code.is_mark(at + 1, b'(') { code.after(at + 1) } else { at + 1 }),
            "-" if code.is_pair(at, b"->") => shape.branches += u32::from(open.last() == Some(&(true, true))),
            "?" | "&" | "|" => shape.branches += u32::from([b"?:", b"&&", b"||"].iter().any(|it| code.is_pair(at, it))),
            "for" | "while" | "forEach" | "repeat" => shape.loops += 1,
            "*" | "/" | "%" | "-" => shape.arithmetic += 1,
            "throw" if code.text_at(at + 1).starts_with(char::is_uppercase) => {
                shape.throws.push(code.dotted_name(at + 1).1.into());
            }
            word if code.is_mark(at + 1, b'(') && !code.follows(at, b'.') => {
                shape.throws.extend(thrown_by(word).map(Box::from));
            }
            _ => {}
        }
    }
    shape
}

/// Whether Java would have a semicolon after this token.
fn ends_statement(code: &Outline, at: usize) -> bool {
    let can_end = !matches!(code.kind_at(at), Some(Kind::Mark(mark)) if !b")]!+-".contains(&mark));
    let is_last = code.starts_line(at + 1) && !continues(code, at + 1) || code.is_mark(at + 1, b'}');
    code.is_mark(at, b';') || can_end && is_last
}

/// The standard library's ways to throw on purpose.
fn thrown_by(function: &str) -> Option<&'static str> {
    match function {
        "require" | "requireNotNull" => Some("IllegalArgumentException"),
        "check" | "checkNotNull" | "error" => Some("IllegalStateException"),
        _ => None,
    }
}
