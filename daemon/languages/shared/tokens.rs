//! What a lexer makes of a text.

use std::ops::Range;

use crate::languages::facts::{Extent, LineStarts};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or a keyword.
    Word,
    Number,
    /// A string, text block or character, with its quotes.
    Text,
    /// One character of punctuation: `->` is two tokens.
    Mark(u8),
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

pub struct Tokens<'a> {
    pub text: &'a str,
    pub list: Vec<Token>,
    /// Doc comments. A run of `///` lines is one.
    pub docs: Vec<Range<u32>>,
}

impl<'a> Tokens<'a> {
    /// The text of a token. Empty past the end.
    pub fn text_at(&self, index: usize) -> &'a str {
        self.list.get(index).map_or("", |token| &self.text[token.start as usize..token.end as usize])
    }

    pub fn of_kind(&self, kind: Kind) -> impl Iterator<Item = &'a str> {
        (0..self.list.len()).filter(move |&index| self.list[index].kind == kind).map(|index| self.text_at(index))
    }

    pub fn kind_at(&self, index: usize) -> Option<Kind> {
        self.list.get(index).map(|token| token.kind)
    }

    pub fn is_mark(&self, index: usize, mark: u8) -> bool {
        self.kind_at(index) == Some(Kind::Mark(mark))
    }

    pub fn is_word(&self, index: usize) -> bool {
        self.kind_at(index) == Some(Kind::Word)
    }

    /// Whether the token before `index` is this mark.
    pub fn follows(&self, index: usize, mark: u8) -> bool {
        index > 0 && self.is_mark(index - 1, mark)
    }

    /// The index of the first token that starts at or after a byte.
    pub fn index_at(&self, offset: u32) -> usize {
        self.list.partition_point(|token| token.start < offset)
    }

    /// Its doc comment is the last one between the declaration and the token before it.
    pub fn extent(&self, lines: &LineStarts, bytes: Range<u32>) -> Extent {
        let previous_end = self.list[..self.index_at(bytes.start)].last().map_or(0, |token| token.end);
        let doc = self.docs[..self.docs.partition_point(|doc| doc.end <= bytes.start)].last();
        Extent {
            start_line: lines.line_of(bytes.start),
            end_line: lines.line_of(bytes.end.saturating_sub(1)),
            doc: doc.filter(|doc| doc.start >= previous_end).cloned().unwrap_or_default(),
            bytes,
        }
    }

    /// For each bracket, the index of its partner. `None` if they do not pair up.
    pub fn partners(&self) -> Option<Vec<u32>> {
        let mut partners = vec![0; self.list.len()];
        let mut open = Vec::new();
        for (index, token) in self.list.iter().enumerate() {
            match token.kind {
                Kind::Mark(b'(') => open.push((index, b')')),
                Kind::Mark(b'[') => open.push((index, b']')),
                Kind::Mark(b'{') => open.push((index, b'}')),
                Kind::Mark(mark @ (b')' | b']' | b'}')) => {
                    let (opener, _) = open.pop().filter(|&(_, closer)| closer == mark)?;
                    partners[opener] = index as u32;
                    partners[index] = opener as u32;
                }
                _ => {}
            }
        }
        open.is_empty().then_some(partners)
    }
}

pub fn end_of_run(bytes: &[u8], start: usize, belongs: impl Fn(u8) -> bool) -> usize {
    bytes[start..].iter().position(|&byte| !belongs(byte)).map_or(bytes.len(), |length| start + length)
}
