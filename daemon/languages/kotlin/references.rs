//! Lists what a member's code calls, creates and names, from its tokens alone.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::expressions::expression_end;
use super::heads::{annotation_at, type_at};
use super::lexer::{is_keyword, is_modifier, string_value};
use super::outline::{LOOK_AHEAD, Outline};
use crate::languages::facts::{Action, Reference, Value, accessor_name};
use crate::languages::shared::Kind;

/// The tokens are a whole declaration's, and its code starts at the byte `start`. A receiver comes before its user.
pub fn references(code: &Outline, start: u32) -> Vec<Reference> {
    let mut scanner = Scanner {
        code,
        found: Vec::new(),
        operands: Vec::new(),
        locals: FxHashMap::default(),
        pending: Vec::new(),
        ending_at: FxHashMap::default(),
    };
    // Default values are code too, so only the head's own names are left out.
    let (mut at, mut in_default) = (0, 0..0);
    while at < code.list.len() {
        while let Some((name, end)) = scanner.pending.pop_if(|&mut (_, end)| end <= at) {
            scanner.locals.insert(name, scanner.value_ending_at(end - 1));
        }
        let in_head = code.list[at].start < start && !in_default.contains(&at);
        if in_head && code.is_mark(at, b'=') {
            in_default = at..expression_end(code, at + 1, |_| false);
        }
        at = scanner.step(at, in_head).max(at + 1);
    }
    for (reference, operands) in std::mem::take(&mut scanner.operands) {
        scanner.found[reference].text = operands.first().and_then(|first| scanner.joined_text(first.clone()));
        scanner.found[reference].arguments = Some(operands.into_iter().map(|it| scanner.argument(it)).collect());
    }
    scanner.found
}

struct Scanner<'a> {
    code: &'a Outline<'a>,
    found: Vec<Reference>,
    /// The tokens of each call's arguments, which are typed once all is read.
    operands: Vec<(usize, Vec<Range<usize>>)>,
    locals: FxHashMap<&'a str, Value>,
    /// Variables that take the type of their value, each with the token after it.
    pending: Vec<(&'a str, usize)>,
    /// The value of the expression that ends at a token.
    ending_at: FxHashMap<usize, Value>,
}

impl<'a> Scanner<'a> {
    /// Reads what starts at a token, and gives the next one to read.
    fn step(&mut self, at: usize, in_head: bool) -> usize {
        let (code, word) = (self.code, self.code.text_at(at));
        match code.list[at].kind {
            Kind::Mark(b'@') if code.touches(at) && at > 0 && code.is_word(at - 1) => {
                return at + 1 + usize::from(code.touches(at + 1) && code.is_word(at + 1));
            }
            Kind::Mark(b'@') => return annotation_at(code, at).1,
            Kind::Mark(b'{') => self.lambda_parameters(at),
            Kind::Mark(_) if !in_head => self.operator(at),
            Kind::Word if code.is_mark(at + 1, b':') && !code.is_pair(at + 1, b"::") && !is_keyword(word) => {
                let (written, end) = type_at(code, at + 2);
                // In a class's head this is a superclass, and its arguments follow.
                if code.is_mark(end, b'(') && !code.starts_line(end) {
                    return at + 1;
                }
                self.locals.insert(code.name_at(at), Value::Typed(written.into()));
                return end;
            }
            Kind::Word if in_head => {}
            Kind::Word => return self.word(at),
            _ => {}
        }
        at + 1
    }

    fn word(&mut self, at: usize) -> usize {
        let (code, word) = (self.code, self.code.text_at(at));
        let before = at.checked_sub(1).map_or("", |before| code.text_at(before));
        match word {
            "this" | "super" if code.is_mark(at + 1, b'(') => {
                let receiver = if word == "this" { Value::This } else { Value::Super };
                self.call(Action::Create, "", receiver, at, Some(code.items(at + 1)));
            }
            "as" => {
                let (written, end) = type_at(code, at + 1 + usize::from(code.is_mark(at + 1, b'?')));
                self.ending_at.insert(end - 1, Value::Typed(written.into()));
                return end;
            }
            "in" if self.ends_operand(at) => {
                let (end, _) = code.dotted_name(at + 1);
                let receiver = self.locals.get(code.name_at(at + 1)).filter(|_| end == at + 2).cloned();
                receiver.into_iter().for_each(|it| self.call(Action::Operator, "contains", it, at, None));
            }
            _ if is_keyword(word) || matches!(word, "catch" | "finally" | "by") && before != "." => {}
            _ if before == "fun" || is_modifier(word) && is_keyword(code.text_at(at + 1)) && before != "." => {}
            _ if matches!(before, "val" | "var")
                || code.text_at(at + 1) == "in" && at > 1 && code.text_at(at - 2) == "for" =>
            {
                self.locals.insert(code.name_at(at), Value::Unknown);
                if code.is_mark(at + 1, b'=') && self.pending.len() < LOOK_AHEAD {
                    self.pending.push((code.name_at(at), expression_end(code, at + 2, |_| false)));
                }
            }
            // A label, or a named argument.
            _ if code.is_mark(at + 1, b'@') && code.touches(at + 1) => {}
            _ if matches!(before, "(" | ",") && self.is_assignment(at + 1) => {}
            _ => self.reference(at),
        }
        at + 1
    }

    fn reference(&mut self, at: usize) {
        let (code, name) = (self.code, self.code.name_at(at));
        if at > 1 && code.is_pair(at - 2, b"::") {
            let has_receiver = self.ends_operand(at - 2) && code.touches(at - 2);
            let receiver = if has_receiver { self.value_ending_at(at - 3) } else { Value::Implicit };
            let action = if name.starts_with(char::is_uppercase) { Action::Create } else { Action::Call };
            return self.call(action, name, receiver, at, None);
        }
        if self.ends_operand(at) && !code.starts_line(at) && !code.is_pair(at + 1, b"->") {
            let (receiver, next) = (self.value_ending_at(at - 1), at + 1..code.after(at + 1));
            return self.call(Action::Call, name, receiver, at, Some(vec![next]));
        }
        let is_dotted = at > 1 && code.follows(at, b'.') && !code.follows(at - 1, b'.');
        let receiver = if is_dotted { self.value_ending_at(at - 2) } else { Value::Implicit };
        let (arguments, end) = self.arguments_after(at);
        if let Some(local) = self.locals.get(name).filter(|_| !is_dotted).cloned() {
            if arguments.is_none() {
                self.ending_at.insert(at, local);
                return;
            }
        } else if name == "it" && !is_dotted {
            return;
        }
        let is_class = name.starts_with(char::is_uppercase);
        match arguments {
            Some(_) if is_class && is_dotted && code.text_at(at - 2).starts_with(char::is_uppercase) => {
                self.call(Action::Create, &format!("{}.{name}", code.name_at(at - 2)), Value::Implicit, at, arguments);
            }
            Some(_) if is_class => self.call(Action::Create, name, Value::Implicit, at, arguments),
            Some(_) => self.call(Action::Call, name, receiver, at, arguments),
            None if self.is_assignment(at + 1) => {
                let value = Vec::from_iter(std::iter::once(at..at));
                self.call(Action::Call, &accessor_name("set", name), receiver, at, Some(value));
            }
            None => self.call(Action::Name, name, receiver, at, None),
        }
        // These give their receiver back.
        let value = match name {
            "apply" | "also" | "takeIf" | "copy" if is_dotted => self.value_ending_at(at - 2),
            _ => Value::Result(self.found.len() - 1),
        };
        self.ending_at.insert(end - 1, value);
    }

    /// The arguments of a call whose name is at a token, a trailing lambda among them, and the token after it.
    fn arguments_after(&self, name: usize) -> (Option<Vec<Range<usize>>>, usize) {
        let code = self.code;
        let is_here = |at: usize, mark: u8| code.is_mark(at, mark) && !code.starts_line(at);
        let mut at = code.after_type_arguments(name + 1).filter(|_| code.touches(name + 1)).unwrap_or(name + 1);
        let mut arguments = None;
        if is_here(at, b'(') {
            (arguments, at) = (Some(code.items(at)), code.after(at));
        }
        if is_here(at, b'{') {
            arguments.get_or_insert_default().push(at..at);
            at = code.after(at);
        }
        let end = if arguments.is_some() { at } else { name + 1 };
        (arguments, end)
    }

    fn operator(&mut self, at: usize) {
        let code = self.code;
        let name = match code.text_at(at) {
            _ if !self.ends_operand(at) || code.starts_line(at) || code.is_pair(at, b"->") => return,
            "+" => "plus",
            "-" => "minus",
            "*" => "times",
            "/" => "div",
            "%" => "rem",
            "<" | ">" if !code.touches(at) => "compareTo",
            "[" if self.is_assignment(code.after(at)) => "set",
            "[" => "get",
            _ => return,
        };
        let receiver = self.value_ending_at(at - 1);
        self.call(Action::Operator, name, receiver, at, None);
        if code.is_mark(at, b'[') {
            self.ending_at.insert(code.after(at) - 1, Value::Result(self.found.len() - 1));
        }
    }

    fn call(&mut self, action: Action, name: &str, receiver: Value, at: usize, operands: Option<Vec<Range<usize>>>) {
        self.operands.extend(operands.map(|operands| (self.found.len(), operands)));
        let offset = self.code.list[at].start;
        self.found.push(Reference { action, name: name.into(), receiver, arguments: None, text: None, offset });
    }

    /// Notes the `a` and `b` of `{ a, b -> … }`.
    fn lambda_parameters(&mut self, brace: usize) {
        let code = self.code;
        let is_part = |at: usize| {
            code.text_at(at).starts_with(|first: char| first.is_lowercase() || "_,()".contains(first))
                && !is_keyword(code.text_at(at))
                && !(code.is_word(at) && code.is_mark(at + 1, b'('))
        };
        let end = (brace + 1..brace + LOOK_AHEAD).find(|&at| !is_part(at)).unwrap_or(brace);
        if code.is_pair(end, b"->") {
            let names = (brace + 1..end).filter(|&at| code.is_word(at));
            self.locals.extend(names.map(|at| (code.name_at(at), Value::Unknown)));
        }
    }

    fn is_assignment(&self, at: usize) -> bool {
        self.code.is_mark(at, b'=') && !self.code.is_pair(at, b"==")
    }

    /// Whether the token before this one is the last of an operand.
    fn ends_operand(&self, at: usize) -> bool {
        let (code, Some(last)) = (self.code, at.checked_sub(1)) else { return false };
        match code.list[last].kind {
            Kind::Word => {
                let is_value = matches!(code.text_at(last), "this" | "true" | "false" | "null" | "it");
                is_value || self.ending_at.contains_key(&last)
            }
            Kind::Mark(b')') => {
                let head = code.opener(last).checked_sub(1).map_or("", |head| code.text_at(head));
                !matches!(head, "if" | "for" | "while")
            }
            Kind::Mark(b'!') => code.follows(last, b'!'),
            Kind::Mark(mark) => mark == b']' || mark == b'}',
            Kind::Number | Kind::Text => true,
        }
    }

    fn value_ending_at(&self, mut last: usize) -> Value {
        let code = self.code;
        for _ in 0..LOOK_AHEAD {
            if let Some(value) = self.ending_at.get(&last) {
                return value.clone();
            }
            return match (code.kind_at(last), code.text_at(last)) {
                // `a?.`, `a!!.` and `(a).` have the type of `a`.
                (Some(Kind::Mark(b'?' | b'!' | b')')), _) if last > 0 => {
                    last -= 1;
                    continue;
                }
                (Some(Kind::Word), "this") => Value::This,
                (Some(Kind::Word), "super") => Value::Super,
                (Some(Kind::Word), "true" | "false") => Value::Typed("Boolean".into()),
                (Some(Kind::Text), text) => Value::Typed(if text.starts_with('\'') { "Char" } else { "String" }.into()),
                (Some(Kind::Number), number) => Value::Typed(type_of_number(number).into()),
                _ => Value::Unknown,
            };
        }
        Value::Unknown
    }

    /// An expression with an operator is taken for its last operand. A named argument may be for any parameter.
    fn argument(&self, tokens: Range<usize>) -> Value {
        let is_unknown = tokens.is_empty() || self.is_assignment(tokens.start + 1);
        if is_unknown { Value::Unknown } else { self.value_ending_at(tokens.end - 1) }
    }

    /// `"/a/$id/b"` and `"/a/" + id + "/b"` give `/a/{}/b`.
    fn joined_text(&self, tokens: Range<usize>) -> Option<Box<str>> {
        let code = self.code;
        let parts =
            std::iter::successors(Some(tokens.start), |&at| Some(code.after(at))).take_while(|&at| at < tokens.end);
        let is_text = |at: usize| code.kind_at(at) == Some(Kind::Text);
        parts.clone().find(|&at| is_text(at))?;
        let is_operand = |&at: &usize| {
            at == tokens.start || is_text(at) || code.follows(at, b'+') || code.text_at(at).starts_with('$')
        };
        let piece = |at| if is_text(at) { string_value(code.text_at(at)) } else { "{}".into() };
        Some(parts.filter(is_operand).map(piece).collect())
    }
}

fn type_of_number(number: &str) -> &'static str {
    match number {
        _ if number.ends_with('L') => "Long",
        _ if number.starts_with("0x") => "Int",
        _ if number.ends_with(['f', 'F']) => "Float",
        _ if number.contains(['.', 'e']) => "Double",
        _ => "Int",
    }
}
