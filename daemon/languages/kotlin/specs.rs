//! Finds the tests of a Kotest spec, which are calls and no declarations.

use super::lexer::string_value;
use super::outline::Outline;
use crate::frameworks::testing::SPEC_CALLS;
use crate::languages::shared::Kind;

/// The name and the opening brace of a test that starts at a token: `"adds" {`, `"a" should {` or `test("adds") {`.
pub fn test_at(code: &Outline, at: usize) -> Option<(String, usize)> {
    let is_call = SPEC_CALLS.contains(&code.name_at(at).to_ascii_lowercase().as_str()) && code.is_mark(at + 1, b'(');
    let text = if is_call { at + 2 } else { at };
    let starts_statement = code.starts_line(at) || code.follows(at, b'{') || code.follows(at, b';');
    if !starts_statement || code.kind_at(text) != Some(Kind::Text) {
        return None;
    }
    let (mut name, mut next) = (string_value(code.text_at(text)), text + 1);
    // A template stays as it is written.
    while code.text_at(next).starts_with('$') && code.opens(next) {
        let piece = code.after(next);
        name += crate::languages::facts::slice(code.text, &code.bytes_of(next..piece));
        name += &string_value(code.text_at(piece));
        next = piece + 1;
    }
    if is_call {
        next = code.after(at + 1);
    }
    if code.is_mark(next, b'.') && code.text_at(next + 1) == "config" {
        next = code.after(next + 2);
    }
    next += usize::from(matches!(code.name_at(next), "-" | "should" | "when" | "When"));
    (code.is_mark(next, b'{') && !name.is_empty()).then_some((name, next))
}
