//! Reads the parts of a declaration's head: annotations, modifiers, types, parameters and supertypes.

use std::ops::Range;

use super::expressions::expression_end;
use super::lexer::{is_keyword, is_modifier, string_value};
use super::outline::{LOOK_AHEAD, Outline};
use crate::frameworks::testing::TEST_ANNOTATIONS;
use crate::languages::facts::{Annotation, Argument, Modifiers, simple_name};
use crate::languages::shared::Kind;

/// What stands for any function type.
const FUNCTION: &str = "Function";

/// The annotations and modifiers before a declaration.
#[derive(Default)]
pub struct Prefix<'a> {
    pub end: usize,
    words: Vec<&'a str>,
    is_test: bool,
    /// What `@JvmName` gives.
    pub jvm_name: Option<String>,
}

impl<'a> Prefix<'a> {
    pub fn at(code: &Outline<'a>, mut at: usize) -> Self {
        let mut prefix = Self::default();
        for _ in 0..LOOK_AHEAD {
            let word = code.text_at(at);
            if code.is_mark(at, b'@') {
                let (name, end) = annotation_at(code, at);
                prefix.is_test |= TEST_ANNOTATIONS.contains(&name);
                if name == "JvmName" {
                    prefix.jvm_name = texts_in(code, at..end).next();
                }
                at = end;
            } else if word == "context" && code.is_mark(at + 1, b'(') {
                at = code.after(at + 1);
            } else if is_modifier(word) && (code.is_word(at + 1) || code.is_mark(at + 1, b'@'))
                || word == "fun" && code.text_at(at + 1) == "interface"
            {
                prefix.words.push(word);
                at += 1;
            } else {
                break;
            }
        }
        Self { end: at, ..prefix }
    }

    pub fn has(&self, modifier: &str) -> bool {
        self.words.contains(&modifier)
    }

    pub fn modifiers(&self) -> Modifiers {
        let is_private = self.has("private");
        let is_public = !is_private && !self.has("protected") && !self.has("internal");
        Modifiers { is_public, is_private, is_test: self.is_test, ..Modifiers::default() }
    }
}

/// The simple name of the annotation at an `@`, and the token after it. It may have a target, as in `@field:Size`.
pub fn annotation_at<'a>(code: &Outline<'a>, at: usize) -> (&'a str, usize) {
    let first = if code.is_mark(at + 2, b':') && code.touches(at + 2) { at + 3 } else { at + 1 };
    if !code.is_word(first) {
        return ("", if code.is_mark(first, b'[') { code.after(first) } else { first });
    }
    let (end, name) = code.dotted_name(first);
    let end = code.after_type_arguments(end).filter(|_| code.touches(end)).unwrap_or(end);
    (name, if code.is_mark(end, b'(') && code.touches(end) { code.after(end) } else { end })
}

fn texts_in(code: &Outline, tokens: Range<usize>) -> impl Iterator<Item = String> {
    tokens.filter(|&at| code.kind_at(at) == Some(Kind::Text)).map(|at| string_value(code.text_at(at)))
}

/// Those among the modifiers that the tokens start with.
pub fn annotations(code: &Outline) -> Vec<Annotation> {
    let (mut found, mut at, end) = (Vec::new(), 0, Prefix::at(code, 0).end);
    while at < end {
        let (name, next) = if code.is_mark(at, b'@') { annotation_at(code, at) } else { ("", code.after(at)) };
        let mut arguments = vec![Argument { name: "value".into(), texts: Vec::new() }];
        for item in (at..next).find(|&open| code.is_mark(open, b'(')).into_iter().flat_map(|open| code.items(open)) {
            match code.is_mark(item.start + 1, b'=') {
                true => arguments
                    .push(Argument { name: code.name_at(item.start).into(), texts: texts_in(code, item).collect() }),
                false => arguments[0].texts.extend(texts_in(code, item)),
            }
        }
        found.extend((!name.is_empty()).then(|| Annotation { name: name.into(), arguments }));
        at = next;
    }
    found
}

/// The type that starts at a token, without its arguments and `?`, and the token after it.
pub fn type_at(code: &Outline, mut at: usize) -> (String, usize) {
    let (mut name, mut is_function) = (String::new(), false);
    for _ in 0..LOOK_AHEAD {
        if code.is_mark(at, b'@') {
            at = annotation_at(code, at).1;
            continue;
        }
        if code.text_at(at) == "suspend" && (code.is_word(at + 1) || code.is_mark(at + 1, b'(')) {
            at += 1;
            continue;
        }
        if code.is_mark(at, b'(') {
            (is_function, at) = (true, code.after(at));
        } else if code.is_word(at) && !is_keyword(code.text_at(at)) {
            name += code.name_at(at);
            at = code.after_type_arguments(at + 1).unwrap_or(at + 1);
        } else {
            break;
        }
        at += usize::from(code.is_mark(at, b'?') && !code.is_pair(at, b"?:"));
        if code.is_pair(at, b"->") && code.follows(at, b')') {
            at += 2;
        } else if code.is_mark(at, b'.') {
            name.push('.');
            at += 1;
        } else {
            at += if code.is_mark(at, b'&') && code.text_at(at + 1) == "Any" { 2 } else { 0 };
            break;
        }
    }
    (if is_function { FUNCTION.into() } else { name }, at)
}

/// The type after a colon here, if there is one, and the token after it.
pub fn declared_type(code: &Outline, at: usize) -> (String, usize) {
    if code.is_mark(at, b':') { type_at(code, at + 1) } else { (String::new(), at) }
}

/// What follows `fun`, `val` or `var`.
pub struct Declarator {
    /// The simple name of the type that it extends.
    pub receiver: Option<String>,
    /// The token of its name.
    pub name: usize,
}

pub fn declarator(code: &Outline, at: usize) -> Option<Declarator> {
    let mut at = code.after_type_arguments(at).unwrap_or(at);
    while code.is_mark(at, b'@') {
        at = annotation_at(code, at).1;
    }
    let mut receiver = None;
    loop {
        let mut next = code.after_type_arguments(at + 1).unwrap_or_else(|| code.after(at));
        next += usize::from(code.is_mark(next, b'?'));
        if !code.is_mark(next, b'.') {
            return code.is_word(at).then(|| Declarator { receiver: receiver.map(String::from), name: at });
        }
        (receiver, at) = (Some(if code.is_word(at) { code.name_at(at) } else { FUNCTION }), next + 1);
    }
}

pub struct Parameter<'a> {
    pub name: &'a str,
    /// Simple and erased, such as `Int` or `String...`.
    pub value_type: String,
    pub tokens: Range<usize>,
    /// Its modifiers, if it is a `val` or a `var`.
    pub property: Option<Modifiers>,
    /// The `=` before its default value.
    pub default: Option<usize>,
}

/// Those in the parentheses that open at a token.
pub fn parameters<'a>(code: &Outline<'a>, open: usize) -> Vec<Parameter<'a>> {
    let parameter = |tokens: Range<usize>| {
        let prefix = Prefix::at(code, tokens.start);
        let is_property = matches!(code.text_at(prefix.end), "val" | "var");
        let name = prefix.end + usize::from(is_property);
        let (written, end) = declared_type(code, name + 1);
        code.is_word(name).then(|| Parameter {
            name: code.name_at(name),
            value_type: [simple_name(&written), if prefix.has("vararg") { "..." } else { "" }].concat(),
            property: is_property.then(|| prefix.modifiers()),
            default: (end < tokens.end && code.is_mark(end, b'=')).then_some(end),
            tokens,
        })
    };
    code.items(open).into_iter().filter_map(parameter).collect()
}

#[derive(Default)]
pub struct Supertypes {
    pub names: Vec<String>,
    /// The first bracket of a superclass's arguments, or the first `by`.
    pub code: Option<usize>,
    pub end: usize,
}

/// Those after a colon here, if there is one.
pub fn supertypes(code: &Outline, mut at: usize) -> Supertypes {
    let mut found = Supertypes::default();
    while code.is_mark(at, if found.names.is_empty() { b':' } else { b',' }) {
        let (name, end) = type_at(code, at + 1);
        found.names.push(name);
        at = end;
        if code.is_mark(at, b'(') && !code.starts_line(at) {
            found.code = found.code.or((!code.inside(at).is_empty()).then_some(at));
            at = code.after(at);
        } else if code.text_at(at) == "by" {
            found.code = found.code.or(Some(at));
            at = expression_end(code, at + 1, |at| code.is_mark(at, b'{'));
        }
    }
    Supertypes { end: at, ..found }
}

/// The token after a `where` clause here, if there is one.
pub fn after_constraints(code: &Outline, mut at: usize) -> usize {
    let mut separator = "where";
    while code.text_at(at) == separator && code.is_mark(at + 2, b':') {
        (at, separator) = (type_at(code, at + 3).1, ",");
    }
    at
}
