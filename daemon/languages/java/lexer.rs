//! Splits Java into tokens. It accepts any text, and is several times faster than a parser.

use std::ops::Range;

use memchr::{memchr, memmem};

use crate::languages::shared::end_of_run;
pub use crate::languages::shared::{Kind, Token, Tokens};

pub fn tokenize(text: &str) -> Tokens<'_> {
    let bytes = text.as_bytes();
    let mut tokens = Tokens { text, list: Vec::with_capacity(bytes.len() / 12), docs: Vec::new() };
    let mut at = 0;
    while let Some(&byte) = bytes.get(at) {
        let (kind, end) = match byte {
            0..=b' ' => {
                at += 1;
                continue;
            }
            b'/' if matches!(bytes.get(at + 1), Some(b'/' | b'*')) => {
                at = skip_comment(bytes, at, &mut tokens.docs);
                continue;
            }
            b'"' | b'\'' => (Kind::Text, end_of_literal(bytes, at)),
            b'0'..=b'9' => (Kind::Number, end_of_run(bytes, at, |next| is_word_byte(next) || next == b'.')),
            _ if is_word_byte(byte) => (Kind::Word, end_of_run(bytes, at, is_word_byte)),
            _ => (Kind::Mark(byte), at + 1),
        };
        tokens.list.push(Token { kind, start: at as u32, end: end as u32 });
        at = end;
    }
    tokens
}

/// A backslash outside a literal can only begin a Unicode escape.
fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'\\' | 0x80..)
}

fn skip_comment(bytes: &[u8], start: usize, docs: &mut Vec<Range<u32>>) -> usize {
    let rest = &bytes[start..];
    if rest[1] == b'*' {
        let end = memmem::find(&rest[2..], b"*/").map_or(bytes.len(), |at| start + at + 4);
        if rest.starts_with(b"/**") && !rest.starts_with(b"/**/") {
            docs.push(start as u32..end as u32);
        }
        return end;
    }
    let end = memchr(b'\n', rest).map_or(bytes.len(), |at| start + at);
    if rest.starts_with(b"///") && !rest.starts_with(b"////") {
        let continues = |last: &Range<u32>| {
            let gap = &bytes[last.end as usize..start];
            bytes[last.start as usize + 1] == b'/' && gap[1..].iter().all(|byte| matches!(byte, b' ' | b'\t'))
        };
        match docs.last_mut().filter(|last| continues(last)) {
            Some(last) => last.end = end as u32,
            None => docs.push(start as u32..end as u32),
        }
    }
    end
}

/// An unclosed string ends with its line, so that one typo does not swallow the file.
fn end_of_literal(bytes: &[u8], start: usize) -> usize {
    let quote = if bytes[start..].starts_with(b"\"\"\"") { &bytes[start..start + 3] } else { &bytes[start..=start] };
    let mut at = start + quote.len();
    while let Some(&byte) = bytes.get(at) {
        match byte {
            b'\\' => at += 2,
            b'\n' if quote.len() == 1 => return at,
            _ if byte == quote[0] && bytes[at..].starts_with(quote) => return at + quote.len(),
            _ => at += 1,
        }
    }
    bytes.len()
}

/// Reserved words and literals, but not those that may also name something, such as `record`.
#[rustfmt::skip]
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "abstract" | "assert" | "boolean" | "break" | "byte" | "case" | "catch" | "char" | "class" | "continue"
            | "default" | "do" | "double" | "else" | "enum" | "extends" | "false" | "final" | "finally" | "float"
            | "for" | "if" | "implements" | "import" | "instanceof" | "int" | "interface" | "long" | "native" | "new"
            | "null" | "package" | "private" | "protected" | "public" | "return" | "short" | "static" | "strictfp"
            | "super" | "switch" | "synchronized" | "this" | "throw" | "throws" | "transient" | "true" | "try"
            | "void" | "volatile" | "while"
    )
}

/// Reads the Unicode escapes of an identifier, which the grammar refuses.
pub fn unescape(word: &str) -> String {
    let mut pieces = word.split("\\u");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces.map(|piece| piece.trim_start_matches('u')) {
        let (digits, rest) = piece.split_at_checked(4).unwrap_or(("", piece));
        plain.push(u32::from_str_radix(digits, 16).ok().and_then(char::from_u32).unwrap_or('_'));
        plain.push_str(rest);
    }
    plain
}

/// The value of a string literal or text block. Only quotes and backslashes are unescaped.
pub fn string_value(literal: &str) -> String {
    let quote = if literal.starts_with(r#"""""#) { r#"""""# } else { "\"" };
    let inner = literal.strip_prefix(quote).and_then(|rest| rest.strip_suffix(quote)).unwrap_or(literal);
    inner.replace("\\\"", "\"").replace(r"\\", r"\")
}
