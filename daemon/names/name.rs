//! One written name, taken apart without a look at the index.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::params::Params;
use crate::languages::facts::{is_word_char, method_around};
use crate::languages::{self, kotlinc};

pub const CONSTRUCTOR: &str = "<init>";
pub const STATIC_INITIALIZER: &str = "<clinit>";

/// Longest first, so that `::` is not read as `:`.
const SEPARATORS: [&str; 12] = [";->", "::", "->", ";.", "..", "//", ".#", ".", "#", "/", "\\", ":"];

/// What a piece of text says about the member or class that it means.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Name {
    /// Packages or folders, then classes, then the member. Any of them may be missing.
    pub path: Vec<String>,
    /// `None` if there were no parentheses.
    pub params: Option<Params>,
    /// The line in a stack frame or in `Cart.java:12`.
    pub line: Option<u32>,
    /// The path ends in a file's name, so it names no member.
    pub is_file: bool,
    /// The word before `total(int)`, which is either its return type or its class.
    pub preceded_by: Option<String>,
}

impl Name {
    /// Reads the name at the very start of the text, and says how many bytes it took.
    pub fn scan(text: &str) -> Option<(Self, usize)> {
        let mut scanner = Scanner { rest: text, name: Self::default() };
        scanner.path()?;
        scanner.params();
        scanner.call_on_new_object();
        scanner.line();
        Some((scanner.name, text.len() - scanner.rest.len()))
    }

    /// The last part of the path.
    pub fn last(&self) -> &str {
        self.path.last().map_or("", String::as_str)
    }

    /// All of the path but its last part.
    pub fn qualifier(&self) -> &[String] {
        self.path.split_last().map_or(&[], |(_, qualifier)| qualifier)
    }

    /// Whether it ends in a word that stands for a constructor of any class.
    pub fn may_mean_constructor(&self) -> bool {
        self.last() == CONSTRUCTOR || self.path.len() > 1 && matches!(self.last(), "constructor" | "init")
    }

    /// Whether its case allows a constructor: `Cart.Cart` and `cart.cart` do, but `Cart.cart` means a method.
    pub fn may_repeat_class(&self) -> bool {
        let is_lower = |part: &str| part.starts_with(char::is_lowercase);
        !is_lower(self.last()) || self.qualifier().last().is_some_and(|class| is_lower(class))
    }

    /// Whether Java's conventions make this a class, not a member.
    pub fn looks_like_class(&self) -> bool {
        self.params.is_none() && self.last().starts_with(char::is_uppercase)
    }
}

struct Scanner<'a> {
    rest: &'a str,
    name: Name,
}

impl<'a> Scanner<'a> {
    fn path(&mut self) -> Option<()> {
        let first = word_at(self.rest)?;
        self.take_word(first);
        while let Some((after, word)) = self.next_word() {
            self.rest = after;
            self.take_word(word);
        }
        // `Node.(int)` and javap's `total:(I)V`.
        if self.rest.starts_with(".(") || self.rest.starts_with(":(") {
            self.rest = &self.rest[1..];
        }
        (!self.name.path.is_empty()).then_some(())
    }

    fn next_word(&self) -> Option<(&'a str, &'a str)> {
        let spaced = || [" :: ", " # "].iter().find_map(|separator| self.rest.strip_prefix(separator));
        let after = SEPARATORS.iter().find_map(|separator| self.rest.strip_prefix(separator)).or_else(spaced)?;
        let after = if word_at(after.trim_start()) == Some(CONSTRUCTOR) { after.trim_start() } else { after };
        let after = skip_type_arguments(after);
        if let Some(quoted) = in_backticks(after).filter(|_| self.rest.starts_with(['.', '#'])) {
            return Some((after, quoted));
        }
        let anonymous = || Some(leading(after, |c| c.is_ascii_digit())).filter(|_| self.rest.starts_with('.'));
        let word =
            word_at(after).or_else(|| anonymous().filter(|n| !n.is_empty() && after[n.len()..].starts_with('.')));
        Some((after, word?))
    }

    fn take_word(&mut self, word: &str) {
        // What Kotlin adds to the name of a function that takes a value class.
        static HASH: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(-(?:impl|[\w-]{7})(?:\$\w+)*)\("));
        self.rest = skip_type_arguments(&self.rest[word.len()..]);
        if let Some(hash) = self.rest.starts_with('-').then(|| HASH.captures(self.rest)).flatten() {
            self.rest = &self.rest[hash[1].len()..];
        }
        let after_class = self.name.last().starts_with(char::is_uppercase);
        self.name.is_file = after_class && languages::with_extension(word).is_some();
        match word {
            _ if self.name.is_file => {}
            _ if word.starts_with('`') => self.name.path.push(word.trim_matches('`').into()),
            "class" if after_class => {}
            "new" if after_class => self.name.path.push(CONSTRUCTOR.into()),
            _ => self.name.path.extend(source_names(word).into_iter().map(String::from)),
        }
    }

    fn params(&mut self) {
        static FRAME: LazyLock<Regex> =
            LazyLock::new(|| pattern(r"^(?:[\w$]+\.(\w+)(?::(\d+))?|Native Method|Unknown Source)$"));
        static RETURN_DESCRIPTOR: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\[*(?:[VBCDFIJSZ]\b|L[\w/.$]+;)"));

        let Some(opened) = self.rest.trim_start_matches(' ').strip_prefix('(') else { return };
        let closed = closing(opened, '(', ')');
        let (inside, after) = closed.map_or((opened, ""), |end| (&opened[..end], &opened[end + 1..]));
        let is_source = |extension: regex::Match| languages::with_extension(extension.as_str()).is_some();
        if let Some(frame) = FRAME.captures(inside).filter(|frame| frame.get(1).is_none_or(is_source)) {
            self.name.line = frame.get(2).and_then(|line| line.as_str().parse().ok());
            self.rest = after;
            return;
        }
        let returned = RETURN_DESCRIPTOR.find(after).map_or(0, |descriptor| descriptor.end());
        let mut params = Params::parse(inside, returned > 0);
        if closed.is_none() {
            params.types.pop();
            params.open = true;
        }
        // After a space, parentheses more often hold a remark.
        if self.rest.starts_with('(') || (closed.is_some() && params.are_all_types()) {
            self.name.params = Some(params);
            self.rest = &after[returned..];
        }
    }

    /// `new Cart().total()` is about `total`.
    fn call_on_new_object(&mut self) {
        let Some(call) = self.rest.strip_prefix('.').filter(|call| word_at(call).is_some()) else { return };
        if self.name.last().starts_with(char::is_uppercase) {
            (self.rest, self.name.params) = (call, None);
            self.path();
            self.params();
        }
    }

    fn line(&mut self) {
        static LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^(?::L?|#L|`?,? \(?(?:at |on )?[Ll]ines? )(\d+)"));
        if let Some(found) = LINE.captures(self.rest) {
            self.name.line = found[1].parse().ok();
            self.rest = &self.rest[found[0].len()..];
        }
    }
}

fn word_at(text: &str) -> Option<&str> {
    let special = [CONSTRUCTOR, STATIC_INITIALIZER].into_iter().find(|special| text.starts_with(special));
    let word = leading(text, is_word_char);
    special.or_else(|| word.starts_with(|c: char| !c.is_numeric()).then_some(word))
}

/// A Kotlin name with its backticks. A sentence's full stop may come before a closing one, but then no word follows.
fn in_backticks(text: &str) -> Option<&str> {
    let inside = text.strip_prefix('`').filter(|inside| inside.starts_with(is_word_char))?;
    Some(&text[..inside.find('`')? + 2])
}

fn leading(text: &str, belongs: impl Fn(char) -> bool) -> &str {
    &text[..text.find(|c| !belongs(c)).unwrap_or(text.len())]
}

fn skip_type_arguments(text: &str) -> &str {
    let inside = text.strip_prefix('<').filter(|_| word_at(text).is_none());
    inside.and_then(|inside| closing(inside, '<', '>').map(|end| &inside[end + 1..])).unwrap_or(text)
}

/// The place of the bracket that closes one opened just before the text.
fn closing(text: &str, open: char, close: char) -> Option<usize> {
    let mut depth = 1;
    text.find(|c| {
        depth += i32::from(c == open) - i32::from(c == close);
        depth == 0
    })
}

/// The names in the source behind one that a compiler made: `Cart$Line`, `Cart$$Proxy1`, `lambda$total$0`.
fn source_names(word: &str) -> Vec<&str> {
    if let Some(method) = method_around(word).or_else(|| kotlinc::function_of(word)) {
        return vec![method];
    }
    if !word.contains(char::is_uppercase) || word.starts_with('$') && !word[1..].starts_with(char::is_uppercase) {
        return vec![word];
    }
    let unproxied = word.split("$$").next().unwrap_or(word);
    unproxied.split('$').filter(|part| !part.is_empty()).collect()
}
