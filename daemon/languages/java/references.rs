//! Lists what a member's code calls, creates and names, from its tokens alone.

use rustc_hash::FxHashMap;

use super::lexer::{Kind, Tokens, is_keyword, string_value, tokenize};
use crate::languages::facts::{Action, PRIMITIVES, Reference, Value};

/// Bounds the search for the start of a generic type.
const LONGEST_TYPE: usize = 64;

/// `text` is a whole declaration, and its code starts at the byte `body`. A receiver comes before its user.
pub fn references(text: &str, body: u32) -> Vec<Reference> {
    let tokens = tokenize(text);
    let Some(partners) = tokens.partners() else { return Vec::new() };
    let mut scanner =
        Scanner { tokens: &tokens, partners, locals: FxHashMap::default(), at_token: FxHashMap::default() };
    let mut found = Vec::new();
    let mut argument_lists = Vec::new();
    for index in (0..tokens.list.len()).filter(|&index| tokens.is_word(index)) {
        if scanner.declares_local(index) || tokens.list[index].start < body {
            continue;
        }
        if let Some((reference, open)) = scanner.reference(index) {
            // The expression ends at its closing parenthesis, which is what a following dot sees.
            scanner.at_token.insert(open.map_or(index, |open| scanner.partners[open] as usize), found.len());
            argument_lists.extend(open.map(|open| (found.len(), open)));
            found.push(reference);
        }
    }
    for (reference, open) in argument_lists {
        found[reference].arguments = Some(scanner.arguments(open));
        found[reference].text = scanner.joined_text(open);
    }
    found
}

struct Scanner<'a> {
    tokens: &'a Tokens<'a>,
    partners: Vec<u32>,
    locals: FxHashMap<&'a str, Value>,
    at_token: FxHashMap<usize, usize>,
}

impl Scanner<'_> {
    /// Notes `Type name` where a variable is declared.
    fn declares_local(&mut self, at: usize) -> bool {
        let tokens = self.tokens;
        let ends_declarator = matches!(tokens.kind_at(at + 1), Some(Kind::Mark(b'=' | b';' | b',' | b')' | b':')));
        if at == 0 || !ends_declarator || is_keyword(tokens.text_at(at)) {
            return false;
        }
        let Some(written) = self.type_ending_at(at - 1) else { return false };
        let value = match written.as_str() {
            "var" if tokens.text_at(at + 2) == "new" => Value::Typed(tokens.text_at(at + 3).into()),
            "var" => Value::Unknown,
            _ => Value::Typed(written.into()),
        };
        self.locals.insert(tokens.text_at(at), value);
        true
    }

    fn type_ending_at(&self, mut last: usize) -> Option<String> {
        let tokens = self.tokens;
        let mut dimensions = 0;
        while last >= 2 && tokens.is_mark(last, b']') && tokens.follows(last, b'[') {
            (last, dimensions) = (last - 2, dimensions + 1);
        }
        if last >= 3 && tokens.is_mark(last, b'.') && tokens.follows(last, b'.') {
            (last, dimensions) = (last - 3, dimensions + 1);
        }
        if tokens.is_mark(last, b'>') {
            last = self.start_of_type_arguments(last)?.checked_sub(1)?;
        }
        let name = tokens.text_at(last);
        let is_type = tokens.is_word(last) && (!is_keyword(name) || PRIMITIVES.contains(&name));
        is_type.then(|| name.to_owned() + &"[]".repeat(dimensions))
    }

    fn start_of_type_arguments(&self, close: usize) -> Option<usize> {
        let mut depth = 0;
        for at in (close.saturating_sub(LONGEST_TYPE)..=close).rev() {
            match self.tokens.list[at].kind {
                Kind::Mark(b'>') => depth += 1,
                Kind::Mark(b'<') if depth == 1 => return Some(at),
                Kind::Mark(b'<') => depth -= 1,
                Kind::Word | Kind::Mark(b',' | b'.' | b'?' | b'[' | b']') => {}
                _ => return None,
            }
        }
        None
    }

    /// The reference at a word, and the parenthesis that opens its arguments.
    fn reference(&self, at: usize) -> Option<(Reference, Option<usize>)> {
        let tokens = self.tokens;
        let word = tokens.text_at(at);
        let open = tokens.is_mark(at + 1, b'(').then_some(at + 1);
        let after_colons = at > 2 && tokens.follows(at, b':') && tokens.follows(at - 1, b':');
        let (action, name, receiver, open) = match word {
            "new" if after_colons => (Action::Create, tokens.text_at(at - 3).into(), Value::Implicit, None),
            "new" => self.creation(at).map(|(name, open)| (Action::Create, name, Value::Implicit, Some(open)))?,
            "this" => (Action::Create, "".into(), Value::This, Some(open?)),
            "super" => (Action::Create, "".into(), Value::Super, Some(open?)),
            _ if is_keyword(word) || tokens.follows(at, b'@') => return None,
            _ if after_colons => (Action::Call, word.into(), self.value_ending_at(at - 3), None),
            _ if open.is_some_and(|open| self.is_taken_or_declared(at, open)) => return None,
            _ => {
                let receiver =
                    if at > 1 && tokens.follows(at, b'.') { self.value_ending_at(at - 2) } else { Value::Implicit };
                if open.is_none() && receiver == Value::Implicit && self.locals.contains_key(word) {
                    return None;
                }
                (if open.is_some() { Action::Call } else { Action::Name }, word.into(), receiver, open)
            }
        };
        Some((Reference { action, name, receiver, arguments: None, text: None, offset: tokens.list[at].start }, open))
    }

    /// Whether these parentheses belong to a `new`, or to a method that a nested class declares.
    fn is_taken_or_declared(&self, name: usize, open: usize) -> bool {
        let close = self.partners[open] as usize;
        let is_declaration = self.tokens.is_mark(close + 1, b'{') || self.tokens.text_at(close + 1) == "throws";
        self.at_token.contains_key(&close) || (is_declaration && !self.tokens.follows(name, b'.'))
    }

    fn creation(&self, new: usize) -> Option<(Box<str>, usize)> {
        let tokens = self.tokens;
        let in_type = |kind| matches!(kind, Kind::Word | Kind::Mark(b'.' | b'<' | b'>' | b',' | b'?'));
        let open = (new + 1..new + LONGEST_TYPE).find(|&at| !tokens.kind_at(at).is_some_and(in_type))?;
        let name: String =
            (new + 1..open).take_while(|&at| !tokens.is_mark(at, b'<')).map(|at| tokens.text_at(at)).collect();
        tokens.is_mark(open, b'(').then(|| (name.into(), open))
    }

    fn value_ending_at(&self, last: usize) -> Value {
        let tokens = self.tokens;
        if let Some(&reference) = self.at_token.get(&last) {
            return Value::Result(reference);
        }
        match (tokens.list[last].kind, tokens.text_at(last)) {
            (Kind::Word, "this") => Value::This,
            (Kind::Word, "super") => Value::Super,
            (Kind::Word, "true" | "false") => Value::Typed("boolean".into()),
            (Kind::Word, "class") => Value::Typed("Class".into()),
            (Kind::Word, name) => self.locals.get(name).cloned().unwrap_or(Value::Unknown),
            (Kind::Text, text) => Value::Typed(if text.starts_with('"') { "String" } else { "char" }.into()),
            (Kind::Number, number) => Value::Typed(type_of_number(number).into()),
            (Kind::Mark(b')'), _) => self.cast_at(self.partners[last] as usize + 1).unwrap_or(Value::Unknown),
            (Kind::Mark(b']'), _) => self.element_of(self.partners[last] as usize),
            _ => Value::Unknown,
        }
    }

    fn element_of(&self, open: usize) -> Value {
        match open.checked_sub(1).and_then(|array| self.locals.get(self.tokens.text_at(array))) {
            Some(Value::Typed(array)) => Value::Typed(array.strip_suffix("[]").unwrap_or(array).into()),
            _ => Value::Unknown,
        }
    }

    fn cast_at(&self, open: usize) -> Option<Value> {
        let close = self.tokens.is_mark(open, b'(').then(|| self.partners[open] as usize)?;
        let has_operand =
            matches!(self.tokens.kind_at(close + 1)?, Kind::Word | Kind::Number | Kind::Text | Kind::Mark(b'('));
        self.type_ending_at(close - 1).filter(|_| has_operand).map(|name| Value::Typed(name.into()))
    }

    fn arguments(&self, open: usize) -> Vec<Value> {
        let close = self.partners[open] as usize;
        let (mut arguments, mut start, mut at) = (Vec::new(), open + 1, open + 1);
        while start < close {
            match self.tokens.list[at].kind {
                Kind::Mark(b'(' | b'[' | b'{') => at = self.partners[at] as usize,
                Kind::Word if self.tokens.text_at(at) == "new" => {
                    at = self.creation(at).map_or(at, |(_, open)| open - 1)
                }
                _ if at == close || self.tokens.is_mark(at, b',') => {
                    arguments.push(self.argument(start, at - 1));
                    start = at + 1;
                }
                _ => {}
            }
            at += 1;
        }
        arguments
    }

    /// `"/a/" + id + "/b"` gives `/a/{}/b`.
    fn joined_text(&self, open: usize) -> Option<Box<str>> {
        let (tokens, close) = (self.tokens, self.partners[open] as usize);
        let next = |&at: &usize| Some(1 + if tokens.is_mark(at, b'(') { self.partners[at] as usize } else { at });
        let argument =
            std::iter::successors(Some(open + 1), next).take_while(|&at| at < close && !tokens.is_mark(at, b','));
        let is_text = |at: usize| tokens.text_at(at).starts_with('"');
        argument.clone().find(|&at| is_text(at))?;
        let operands = argument.filter(|&at| at == open + 1 || tokens.follows(at, b'+'));
        Some(operands.map(|at| if is_text(at) { string_value(tokens.text_at(at)) } else { "{}".into() }).collect())
    }

    /// An expression with an operator is taken for its last operand, which is right often enough to choose overloads.
    fn argument(&self, first: usize, last: usize) -> Value {
        let tokens = self.tokens;
        if tokens.text_at(first) == "new" && tokens.is_mark(first + 2, b'[') {
            return Value::Typed(format!("{}[]", tokens.text_at(first + 1)).into());
        }
        let is_text = tokens.text_at(first).starts_with('"') && tokens.is_mark(first + 1, b'+');
        self.cast_at(first).unwrap_or_else(|| self.value_ending_at(if is_text { first } else { last }))
    }
}

fn type_of_number(number: &str) -> &'static str {
    match number.to_ascii_lowercase() {
        long if long.ends_with('l') => "long",
        hexadecimal if hexadecimal.starts_with("0x") => "int",
        float if float.ends_with('f') => "float",
        double if double.contains(['.', 'e', 'd']) => "double",
        _ => "int",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each call as `receiver.name(arguments)`, with `?` for what is not known.
    fn calls(method: &str) -> Vec<String> {
        let found = references(method, method.find('{').unwrap() as u32);
        let show = |value: &Value| match value {
            Value::Typed(name) => name.to_string(),
            Value::Result(index) => format!("<{}>", found[*index].name),
            Value::Implicit => String::new(),
            Value::Unknown => "?".into(),
            other => format!("{other:?}"),
        };
        let calls = found.iter().filter(|reference| reference.action != Action::Name).map(|call| {
            let arguments: Vec<_> = call.arguments.iter().flatten().map(show).collect();
            format!("{}.{}({})", show(&call.receiver), call.name, arguments.join(","))
        });
        calls.collect()
    }

    #[test]
    fn receivers_are_typed_by_declarations_casts_and_chains() {
        let method = "void f(Map<String, List<Cart>> carts, Line... lines) {
            var till = new Till<A, B>(1L, 'c');
            till.ring(lines[0], 0.5f).close();
            ((Cart) carts.get(\"a\" + 1)).total(new int[] {1, 2}, x -> x, null);
            each(super::drop, Line::new);
        }";
        let expected = [
            ".Till(long,char)",
            "Till.ring(Line,float)",
            "<ring>.close()",
            "Map.get(String)",
            "Cart.total(int[],<x>,?)",
            ".each(<drop>,<Line>)",
            "Super.drop()",
            ".Line()",
        ];
        assert_eq!(calls(method), expected);
    }

    #[test]
    fn any_tokens_with_paired_brackets_give_references_in_order() {
        let pieces =
            ["a", "B", "new", "this", "super", "var", ".", "::", ",", "<", ">", "=", ";", "@", "1", "\"s\"", "..."];
        let mut random = fastrand::Rng::with_seed(7);
        for _ in 0..3000 {
            let mut text = String::new();
            for _ in 0..random.usize(..30) {
                text = match random.usize(..6) {
                    0 => random
                        .choice([format!("({text})"), format!("{text}()"), format!("{text}[]"), format!("{{{text}}}")])
                        .unwrap(),
                    1 => format!("{} {text}", random.choice(pieces).unwrap()),
                    _ => format!("{text} {}", random.choice(pieces).unwrap()),
                };
            }
            for (index, reference) in references(&text, 0).iter().enumerate() {
                assert!(!matches!(reference.receiver, Value::Result(receiver) if receiver >= index), "{text}");
            }
        }
    }
}
