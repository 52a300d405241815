//! Tokens with their brackets paired and their line breaks known, which is what ends things in Kotlin.

use std::ops::{Deref, Range};

use super::lexer::tokenize;
use crate::languages::shared::{Kind, Tokens};

/// Bounds each look ahead, so that no input costs quadratic time.
pub const LOOK_AHEAD: usize = 256;

pub struct Outline<'a> {
    tokens: Tokens<'a>,
    /// For an opening bracket, the last token of its group. For a closing one, the first.
    partners: Vec<u32>,
    pub is_balanced: bool,
}

impl<'a> Deref for Outline<'a> {
    type Target = Tokens<'a>;

    fn deref(&self) -> &Tokens<'a> {
        &self.tokens
    }
}

impl<'a> Outline<'a> {
    pub fn of(text: &'a str) -> Self {
        let tokens = tokenize(text);
        let partners = tokens.partners();
        let mut outline = Self { is_balanced: partners.is_some(), partners: partners.unwrap_or_default(), tokens };
        if !outline.is_balanced {
            outline.partners = outline.partners_by_indentation();
        }
        outline
    }

    /// In a file that is being edited, a group that is never closed ends before the next line that is not indented.
    fn partners_by_indentation(&self) -> Vec<u32> {
        let mut partners: Vec<_> = (0..self.list.len() as u32).collect();
        let (mut open, mut indent) = (Vec::<(usize, usize)>::new(), 0);
        for (at, token) in self.list.iter().enumerate() {
            let closes = matches!(token.kind, Kind::Mark(b')' | b']' | b'}'));
            if self.starts_line(at) {
                indent = self.gap_before(at).rsplit('\n').next().map_or(0, str::len);
                while let Some((opener, _)) = open.pop_if(|&mut (_, own)| own >= indent + usize::from(closes)) {
                    partners[opener] = at as u32 - 1;
                }
            }
            if self.opens(at) {
                open.push((at, indent));
            } else if let Some((opener, _)) = open.pop_if(|_| closes) {
                (partners[opener], partners[at]) = (at as u32, opener as u32);
            }
        }
        open.into_iter().for_each(|(opener, _)| partners[opener] = self.list.len() as u32 - 1);
        partners
    }

    pub fn opens(&self, at: usize) -> bool {
        matches!(self.kind_at(at), Some(Kind::Mark(b'(' | b'[' | b'{')))
    }

    /// The token after this one, or after the group that it opens.
    pub fn after(&self, at: usize) -> usize {
        if self.opens(at) { self.partners[at] as usize + 1 } else { at + 1 }
    }

    /// The token that opens the group which a bracket closes.
    pub fn opener(&self, close: usize) -> usize {
        (self.partners[close] as usize).min(close)
    }

    /// The tokens between a bracket and its partner.
    pub fn inside(&self, open: usize) -> Range<usize> {
        let last = self.after(open) - 1;
        open + 1..if last > open && self.opener(last) == open { last } else { last + 1 }
    }

    fn gap_before(&self, at: usize) -> &'a str {
        let start = at.checked_sub(1).and_then(|before| self.list.get(before)).map_or(0, |token| token.end);
        self.list.get(at).map_or("\n", |token| &self.text[start as usize..token.start as usize])
    }

    /// True past the end too.
    pub fn starts_line(&self, at: usize) -> bool {
        self.gap_before(at).as_bytes().contains(&b'\n')
    }

    /// Whether nothing stands between a token and the one before it.
    pub fn touches(&self, at: usize) -> bool {
        self.gap_before(at).is_empty()
    }

    /// Whether an operator of two characters starts here.
    pub fn is_pair(&self, at: usize, [first, second]: &[u8; 2]) -> bool {
        self.is_mark(at, *first) && self.is_mark(at + 1, *second) && self.touches(at + 1)
    }

    /// A word without its backticks.
    pub fn name_at(&self, at: usize) -> &'a str {
        self.text_at(at).trim_matches('`')
    }

    /// The bytes of some tokens, of which there is at least one.
    pub fn bytes_of(&self, tokens: Range<usize>) -> Range<u32> {
        let last = tokens.end.clamp(tokens.start + 1, self.list.len()) - 1;
        self.list[tokens.start].start..self.list[last].end
    }

    /// The token after the `>` that closes a `<` here, if only types stand between them.
    pub fn after_type_arguments(&self, open: usize) -> Option<usize> {
        let (mut at, mut depth) = (self.is_mark(open, b'<').then_some(open)?, 0);
        for _ in 0..LOOK_AHEAD {
            match self.kind_at(at)? {
                Kind::Mark(b'-') if self.is_pair(at, b"->") => at += 1,
                Kind::Mark(b'&') if self.is_pair(at, b"&&") => return None,
                Kind::Mark(b'<') => depth += 1,
                Kind::Mark(b'>') if depth == 1 => return Some(at + 1),
                Kind::Mark(b'>') => depth -= 1,
                Kind::Word | Kind::Mark(b'.' | b',' | b'?' | b'*' | b':' | b'&' | b'@' | b'(') => {}
                _ => return None,
            }
            at = self.after(at);
        }
        None
    }

    /// The tokens of each item in a bracketed list.
    pub fn items(&self, open: usize) -> Vec<Range<usize>> {
        let Range { mut start, end } = self.inside(open);
        let (mut items, mut at) = (Vec::new(), start);
        while at < end {
            if self.is_mark(at, b',') {
                items.extend((start < at).then_some(start..at));
                start = at + 1;
            }
            at = self.after_type_arguments(at).filter(|_| self.touches(at)).unwrap_or_else(|| self.after(at));
        }
        items.extend((start < end).then_some(start..end));
        items
    }

    /// The token after a dotted name, and the name's last word.
    pub fn dotted_name(&self, mut at: usize) -> (usize, &'a str) {
        while self.is_mark(at + 1, b'.') && self.is_word(at + 2) {
            at += 2;
        }
        (at + 1, self.name_at(at))
    }
}
