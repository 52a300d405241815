//! The statements of a member's code, from its syntax tree.

use std::ops::Range;

use tree_sitter::{Node, Tree};

use super::parse::children;
use super::tokens::Tokens;
use crate::languages::facts::{Nesting, Statement};

/// What a language's nodes mean.
pub struct Grammar {
    pub parse: fn(&str, usize) -> Option<Tree>,
    /// A statement's bytes without those of the statements that it governs. `None` for any other node.
    pub own_bytes: fn(Node) -> Option<Range<usize>>,
    pub is_assertion: fn(Node, &str) -> bool,
    pub always_fails: fn(Node, &str) -> bool,
    pub is_keyword: fn(&str) -> bool,
}

impl Grammar {
    /// In source order. The tokens are a declaration's, and its code starts at the byte `code`.
    pub fn statements(&self, tokens: &Tokens, code: u32) -> Vec<Statement> {
        // A member parses only inside a class.
        let opening = "class A{";
        let text = format!("{opening}{}\n}}", tokens.text);
        let Some(tree) = (self.parse)(&text, tokens.list.len()) else { return Vec::new() };
        let offset = |byte: usize| byte.saturating_sub(opening.len()).min(tokens.text.len()) as u32;
        let (mut found, mut pending) = (Vec::new(), vec![(tree.root_node(), Nesting::Outermost)]);
        while let Some((node, nesting)) = pending.pop() {
            let own = (self.own_bytes)(node).filter(|_| offset(node.start_byte()) > code);
            let inner = match &own {
                None => nesting,
                Some(own) if nesting == Nesting::InClosure || *own == node.byte_range() => Nesting::InClosure,
                Some(_) => Nesting::InBlock,
            };
            let is_own = |child: Node| own.as_ref().is_some_and(|own| own.contains(&child.start_byte()));
            pending.extend(children(node).map(|child| (child, if is_own(child) { Nesting::InClosure } else { inner })));
            let Some(own) = own else { continue };
            let bytes = offset(own.start)..offset(own.end);
            let before = tokens.list[..tokens.index_at(bytes.start)].last();
            found.push(Statement {
                lead: before.map_or(0, |before| before.end.min(bytes.start)),
                end: offset(node.end_byte()),
                is_assertion: (self.is_assertion)(node, &text),
                always_fails: (self.always_fails)(node, &text),
                variables: if nesting == Nesting::InClosure { Vec::new() } else { self.variables(tokens, &bytes) },
                bytes,
                nesting,
            });
        }
        found.sort_by_key(|statement| (statement.bytes.start, std::cmp::Reverse(statement.end)));
        found
    }

    fn variables(&self, tokens: &Tokens, bytes: &Range<u32>) -> Vec<Box<str>> {
        let is_bare = |&at: &usize| tokens.is_word(at) && !tokens.is_mark(at + 1, b'(') && !tokens.follows(at, b'.');
        let bare = (tokens.index_at(bytes.start)..tokens.index_at(bytes.end)).filter(is_bare);
        let words = bare.map(|at| tokens.text_at(at));
        words.filter(|word| word.starts_with(char::is_lowercase) && !(self.is_keyword)(word)).map(Box::from).collect()
    }
}
