//! Reads imports, modifiers, parameters and type arguments from tokens. They are most of a declaration, and need no grammar.

use std::ops::Range;

use super::lexer::{Kind, Tokens, string_value, unescape};
use crate::frameworks::testing::TEST_ANNOTATIONS;
use crate::languages::facts::{Annotation, Argument, Modifiers};

/// Bounds each look ahead, so that no input costs quadratic time.
pub const LOOK_AHEAD: usize = 1024;

pub struct Import {
    pub is_static: bool,
    /// The tokens of its name. The semicolon follows.
    pub name: Range<usize>,
}

/// The well-formed import that starts at a token. That of a module has no name.
pub fn import_at(tokens: &Tokens, at: usize) -> Option<Import> {
    if tokens.text_at(at) != "import" {
        return None;
    }
    let keyword = if tokens.is_word(at + 2) { tokens.text_at(at + 1) } else { "" };
    let start = at + 1 + usize::from(matches!(keyword, "static" | "module"));
    let mut last = start;
    while tokens.is_word(last) && tokens.is_mark(last + 1, b'.') {
        last += 2;
    }
    let name = if keyword == "module" { last + 1 } else { start }..last + 1;
    tokens.is_mark(last + 1, b';').then_some(Import { is_static: keyword == "static", name })
}

/// A file's plain and static imports, each list joined by commas.
pub fn imports(tokens: &Tokens) -> [String; 2] {
    let mut lists = [String::new(), String::new()];
    let header = (0..tokens.list.len()).take_while(|&at| !matches!(tokens.text_at(at), "class" | "interface" | "enum"));
    for import in header.filter_map(|at| import_at(tokens, at)).filter(|import| !import.name.is_empty()) {
        let list = &mut lists[usize::from(import.is_static)];
        list.extend((!list.is_empty()).then_some(","));
        list.extend(import.name.map(|at| tokens.text_at(at)));
    }
    lists
}

#[rustfmt::skip]
pub fn is_modifier(word: &str) -> bool {
    matches!(
        word,
        "public" | "protected" | "private" | "static" | "final" | "abstract" | "synchronized" | "native" | "transient"
            | "volatile" | "strictfp" | "default"
    )
}

/// Those of the declaration that starts at a token.
pub fn modifiers(tokens: &Tokens, mut at: usize) -> Modifiers {
    let mut found = Modifiers::default();
    loop {
        match tokens.text_at(at) {
            "@" => {
                let (name, end) = annotation_at(tokens, at);
                found.is_test |= TEST_ANNOTATIONS.contains(&name);
                at = end - 1;
            }
            "public" => found.is_public = true,
            "private" => found.is_private = true,
            "static" => found.is_static = true,
            word if is_modifier(word) => {}
            _ => return found,
        }
        at += 1;
    }
}

/// Those among the modifiers that the tokens start with.
pub fn annotations(tokens: &Tokens) -> Vec<Annotation> {
    let (mut found, mut at) = (Vec::new(), 0);
    while is_modifier(tokens.text_at(at)) || tokens.is_mark(at, b'@') {
        let (name, end) = if tokens.is_word(at) { ("", at + 1) } else { annotation_at(tokens, at) };
        let mut arguments = vec![Argument { name: "value".into(), texts: Vec::new() }];
        for inside in at..end {
            if tokens.is_mark(inside + 1, b'=') {
                arguments.push(Argument { name: tokens.text_at(inside).into(), texts: Vec::new() });
            } else if let (Some(Kind::Text), Some(argument)) = (tokens.kind_at(inside), arguments.last_mut()) {
                argument.texts.push(string_value(tokens.text_at(inside)));
            }
        }
        found.extend((!name.is_empty()).then(|| Annotation { name: name.into(), arguments }));
        at = end;
    }
    found
}

pub struct Parameter<'a> {
    pub name: &'a str,
    /// Simple and erased, such as `Entry`, `int[]` or `String...`.
    pub value_type: String,
    pub bytes: Range<u32>,
}

/// Those in the parentheses that open at a token.
pub fn parameters<'a>(tokens: &Tokens<'a>, open: usize) -> Vec<Parameter<'a>> {
    let (mut found, mut first, mut at) = (Vec::new(), open + 1, open + 1);
    let (mut words, mut suffix) = (["", ""], String::new());
    loop {
        match tokens.kind_at(at) {
            Some(Kind::Mark(b'@')) => at = annotation_at(tokens, at).1 - 1,
            Some(Kind::Mark(b'<')) => at = end_of_type_arguments(tokens, at).map_or(at, |end| end - 1),
            Some(Kind::Mark(b'[')) => suffix += "[]",
            Some(Kind::Mark(b'.')) if tokens.follows(at, b'.') && tokens.is_mark(at + 1, b'.') => suffix += "...",
            Some(Kind::Mark(b'.' | b']')) => {}
            Some(Kind::Word) => words = [words[1], tokens.text_at(at)],
            _ => {
                // `Outer this` names the receiver and is no parameter.
                if !matches!(words, ["", _] | [_, "this"]) {
                    let bytes = tokens.list[first].start..tokens.list[at - 1].end;
                    found.push(Parameter { name: words[1], value_type: unescape(words[0]) + &suffix, bytes });
                }
                if !tokens.is_mark(at, b',') {
                    return found;
                }
                (first, words, suffix) = (at + 1, ["", ""], String::new());
            }
        }
        at += 1;
    }
}

/// The simple name of the annotation at an `@`, and the token after its arguments.
pub fn annotation_at<'a>(tokens: &Tokens<'a>, at: usize) -> (&'a str, usize) {
    let mut end = at + 1 + usize::from(tokens.is_word(at + 1));
    while tokens.is_mark(end, b'.') && tokens.is_word(end + 1) {
        end += 2;
    }
    let (name, mut depth) = (tokens.text_at(end - 1), 0);
    while let Some(kind) = tokens.kind_at(end).filter(|&kind| depth > 0 || kind == Kind::Mark(b'(')) {
        depth += i32::from(kind == Kind::Mark(b'(')) - i32::from(kind == Kind::Mark(b')'));
        end += 1;
        if depth == 0 {
            break;
        }
    }
    (name, end)
}

/// The token after the `>` that closes a `<`, if only types stand between them.
pub fn end_of_type_arguments(tokens: &Tokens, open: usize) -> Option<usize> {
    let (mut at, mut depth) = (open, 0);
    while at < open + LOOK_AHEAD {
        match tokens.kind_at(at)? {
            Kind::Mark(b'@') => at = annotation_at(tokens, at).1 - 1,
            Kind::Mark(b'<') => depth += 1,
            Kind::Mark(b'>') if depth == 1 => return Some(at + 1),
            Kind::Mark(b'>') => depth -= 1,
            Kind::Mark(b'[') if tokens.is_mark(at + 1, b']') => at += 1,
            Kind::Word | Kind::Mark(b'.' | b',' | b'?' | b'&') => {}
            _ => return None,
        }
        at += 1;
    }
    None
}
