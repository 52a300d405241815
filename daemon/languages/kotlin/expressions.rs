//! Finds where an expression ends. With no semicolons, that is the first line break at which it is whole.

use super::outline::Outline;
use crate::languages::shared::Kind;

/// The token after the expression that starts at one. It ends early at a token outside brackets that `stops`.
pub fn expression_end(code: &Outline, start: usize, stops: impl Fn(usize) -> bool) -> usize {
    // Whether a whole operand came last, and whether the expression could end here.
    let (mut at, mut has_operand, mut is_whole) = (start, false, false);
    let mut in_supertypes = false;
    while let Some(kind) = code.kind_at(at) {
        if is_whole && (code.starts_line(at) && !continues(code, at) || stops(at)) {
            break;
        }
        let (word, mut next) = (code.text_at(at), code.after(at));
        let starts_name = word == "@" && code.is_word(at + 1) && code.touches(at + 1);
        has_operand = match kind {
            Kind::Mark(b',') if in_supertypes => false,
            Kind::Mark(b';' | b',' | b')' | b']' | b'}') => break,
            Kind::Mark(b'(' | b'[' | b'{') | Kind::Number | Kind::Text => true,
            Kind::Mark(b'?' | b'!') => has_operand,
            Kind::Mark(b'+' | b'-') if code.is_pair(at, b"++") || code.is_pair(at, b"--") => {
                next += 1;
                has_operand
            }
            Kind::Mark(b'<') if code.touches(at) => code.after_type_arguments(at).map(|end| next = end).is_some(),
            // The label of `this@Cart` or `return@map`, and then an annotation.
            Kind::Mark(b'@') if starts_name && at > start && code.touches(at) && code.is_word(at - 1) => {
                at += 2;
                continue;
            }
            Kind::Mark(b'@') if starts_name => {
                let end = code.dotted_name(at + 1).0;
                next = if code.is_mark(end, b'(') && code.touches(end) { code.after(end) } else { end };
                false
            }
            Kind::Mark(_) => false,
            Kind::Word if matches!(word, "if" | "when" | "for" | "while") && code.is_mark(at + 1, b'(') => {
                next = code.after(at + 1);
                false
            }
            // No expression holds these, so the one before them was left unfinished.
            Kind::Word if code.starts_line(at) && matches!(word, "val" | "var" | "private" | "override") => break,
            Kind::Word if word == "fun" && code.starts_line(at) && !code.is_mark(at + 1, b'(') => break,
            Kind::Word if matches!(word, "else" | "try" | "throw" | "return" | "is" | "in" | "as") => false,
            // After an operand, a word is an infix function.
            Kind::Word => !has_operand,
        };
        in_supertypes = word == "object" || in_supertypes && kind != Kind::Mark(b'{');
        is_whole = has_operand || word == "return";
        at = next;
    }
    at
}

/// Whether a line that starts with this token goes on with the line before.
pub fn continues(code: &Outline, at: usize) -> bool {
    match code.text_at(at) {
        "." | "?" | "&" | "|" | "{" | "as" | "catch" | "finally" => true,
        ":" => !code.is_pair(at, b"::"),
        "else" => !code.is_pair(at + 1, b"->"),
        _ => false,
    }
}
