//! Splits Kotlin into tokens. It accepts any text.
//!
//! A string's template is cut out of it and put in parentheses: `"a $b c"` is `"a `, `(`, `b`, `)` and ` c"`. So the
//! code in it reads like any other, and the whole is still one operand.

use memchr::{memchr, memchr2};

use crate::languages::shared::{Kind, Token, Tokens, end_of_run};

/// How a string is written.
#[derive(Clone, Copy)]
struct Quoting {
    is_raw: bool,
    /// How many `$` start a template.
    dollars: usize,
}

struct Lexer<'a> {
    bytes: &'a [u8],
    tokens: Tokens<'a>,
    /// The strings whose `${` is open, each with the braces that are open inside it.
    templates: Vec<(Quoting, usize)>,
}

pub fn tokenize(text: &str) -> Tokens<'_> {
    let tokens = Tokens { text, list: Vec::with_capacity(text.len() / 8), docs: Vec::new() };
    let mut lexer = Lexer { bytes: text.as_bytes(), tokens, templates: Vec::new() };
    let mut at = 0;
    while at < text.len() {
        at = lexer.token(at);
    }
    lexer.tokens
}

impl Lexer<'_> {
    /// Reads what starts at a byte, and gives its end.
    fn token(&mut self, at: usize) -> usize {
        let (bytes, byte) = (self.bytes, self.bytes[at]);
        match byte {
            0..=b' ' => at + 1,
            b'/' if bytes.get(at + 1) == Some(&b'/') => memchr(b'\n', &bytes[at..]).map_or(bytes.len(), |it| at + it),
            b'/' if bytes.get(at + 1) == Some(&b'*') => self.block_comment(at),
            b'"' | b'$' => self.string(at),
            b'\'' => self.push(Kind::Text, at, end_of_quoted(bytes, at)),
            b'`' => self.push(Kind::Word, at, end_of_quoted(bytes, at)),
            b'0'..=b'9' => self.push(Kind::Number, at, end_of_number(bytes, at)),
            _ if is_word_byte(byte) => self.word(at),
            _ => {
                match (byte, self.templates.last_mut()) {
                    (b'}', Some(&mut (quoting, 0))) => {
                        self.templates.pop();
                        self.push(Kind::Mark(b')'), at, at + 1);
                        return self.pieces(at + 1, at + 1, quoting);
                    }
                    (b'}', Some((_, depth))) => *depth -= 1,
                    (b'{', Some((_, depth))) => *depth += 1,
                    _ => {}
                }
                self.push(Kind::Mark(byte), at, at + 1)
            }
        }
    }

    fn push(&mut self, kind: Kind, start: usize, end: usize) -> usize {
        self.tokens.list.push(Token { kind, start: start as u32, end: end as u32 });
        end
    }

    fn word(&mut self, at: usize) -> usize {
        self.push(Kind::Word, at, end_of_run(self.bytes, at, |next| is_word_byte(next) || next == b'$'))
    }

    /// They nest.
    fn block_comment(&mut self, start: usize) -> usize {
        let (bytes, mut at, mut depth) = (self.bytes, start + 2, 1);
        while depth > 0 {
            let Some(found) = memchr2(b'*', b'/', &bytes[at..]) else { return bytes.len() };
            at += found;
            let step = i32::from(bytes[at..].starts_with(b"/*")) - i32::from(bytes[at..].starts_with(b"*/"));
            (depth, at) = (depth + step, at + 1 + usize::from(step != 0));
        }
        if bytes[start..].starts_with(b"/**") && at > start + 4 {
            self.tokens.docs.push(start as u32..at as u32);
        }
        at
    }

    fn string(&mut self, start: usize) -> usize {
        let quote = end_of_run(self.bytes, start, |byte| byte == b'$');
        if self.bytes.get(quote) != Some(&b'"') {
            return self.word(start);
        }
        let is_raw = self.bytes[quote..].starts_with(b"\"\"\"");
        self.pieces(start, quote + if is_raw { 3 } else { 1 }, Quoting { is_raw, dollars: (quote - start).max(1) })
    }

    /// Reads on to the string's end or its next `${`. An unclosed string ends with its line.
    fn pieces(&mut self, mut start: usize, mut at: usize, quoting: Quoting) -> usize {
        let bytes = self.bytes;
        while let Some(&byte) = bytes.get(at) {
            match byte {
                b'\\' if !quoting.is_raw => at += 2,
                b'\n' if !quoting.is_raw => return self.push(Kind::Text, start, at),
                b'"' if !quoting.is_raw => return self.push(Kind::Text, start, at + 1),
                b'"' if bytes[at..].starts_with(b"\"\"\"") => {
                    return self.push(Kind::Text, start, end_of_run(bytes, at, |byte| byte == b'"'));
                }
                b'$' => {
                    let after = end_of_run(bytes, at, |byte| byte == b'$');
                    let next = bytes.get(after).copied().filter(|_| after - at >= quoting.dollars).unwrap_or(b' ');
                    at = after;
                    if next == b'{' {
                        self.push(Kind::Text, start, after - quoting.dollars);
                        self.templates.push((quoting, 0));
                        return self.push(Kind::Mark(b'('), after - quoting.dollars, after + 1);
                    }
                    if is_word_byte(next) && !next.is_ascii_digit() {
                        self.push(Kind::Text, start, after - quoting.dollars);
                        self.push(Kind::Mark(b'('), after - quoting.dollars, after);
                        at = self.push(Kind::Word, after, end_of_run(bytes, after, is_word_byte));
                        start = self.push(Kind::Mark(b')'), at, at);
                    }
                }
                _ => at += 1,
            }
        }
        self.push(Kind::Text, start, bytes.len())
    }
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | 0x80..)
}

/// A dot belongs to it only before a digit, unlike those of `1..n` and `1.days`.
fn end_of_number(bytes: &[u8], start: usize) -> usize {
    match end_of_run(bytes, start, is_word_byte) {
        dot if matches!(bytes[dot..], [b'.', b'0'..=b'9', ..]) => end_of_run(bytes, dot + 1, is_word_byte),
        end => end,
    }
}

/// Of a character, or a name in backticks. Neither goes past its line.
fn end_of_quoted(bytes: &[u8], start: usize) -> usize {
    let is_escape = bytes[start..].starts_with(b"'\\") && bytes.get(start + 2).is_some_and(u8::is_ascii_graphic);
    let end = end_of_run(bytes, start + if is_escape { 3 } else { 1 }, |byte| byte != bytes[start] && byte != b'\n');
    end + usize::from(bytes.get(end) == Some(&bytes[start]))
}

/// Those that can name nothing.
#[rustfmt::skip]
pub fn is_keyword(word: &str) -> bool {
    matches!(
        word,
        "as" | "break" | "class" | "continue" | "do" | "else" | "false" | "for" | "fun" | "if" | "in" | "interface"
            | "is" | "null" | "object" | "package" | "return" | "super" | "this" | "throw" | "true" | "try"
            | "typealias" | "val" | "var" | "when" | "while"
    )
}

/// Each may also be a name.
#[rustfmt::skip]
pub fn is_modifier(word: &str) -> bool {
    matches!(
        word,
        "public" | "protected" | "private" | "internal" | "abstract" | "final" | "open" | "override" | "sealed" | "data"
            | "enum" | "annotation" | "inner" | "value" | "companion" | "const" | "lateinit" | "inline" | "suspend"
            | "operator" | "infix" | "tailrec" | "external" | "expect" | "actual" | "vararg" | "noinline"
            | "crossinline"
    )
}

/// The value of a string, or of a piece of one. Only quotes, dollars and backslashes are unescaped.
pub fn string_value(piece: &str) -> String {
    let opened = Some(piece.trim_start_matches('$')).filter(|rest| rest.starts_with('"')).unwrap_or(piece);
    let inner = ["\"\"\"", "\""].iter().find_map(|quote| opened.strip_prefix(quote)).unwrap_or(opened);
    let inner = ["\"\"\"", "\""].iter().find_map(|quote| inner.strip_suffix(quote)).unwrap_or(inner);
    inner.replace("\\\"", "\"").replace("\\$", "$").replace(r"\\", r"\")
}
