//! Small facts about code that its tokens are enough for.

use super::lexer::Tokens;
use crate::languages::facts::Shape;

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
