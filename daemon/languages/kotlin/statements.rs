//! The statements of a member's code, from its syntax tree.

use std::ops::Range;

use tree_sitter::Node;

use super::lexer::{is_keyword, tokenize};
use super::outline::Outline;
use crate::frameworks::testing::{FAILING_CALL, is_assertion, is_kotlin_assertion};
use crate::languages::facts::{Statement, slice};
use crate::languages::shared::{self, Grammar, children, text_of};

const BLOCK: &str = "init{";
const GRAMMAR: Grammar = Grammar {
    parse: |text, token_count| shared::parse(&tree_sitter_kotlin_sg::LANGUAGE.into(), text, token_count),
    own_bytes,
    is_assertion: |node, text| {
        chained_calls(node, text).into_iter().any(|it| is_assertion(it) || is_kotlin_assertion(it))
    },
    always_fails: |node, text| text_of(node, text).starts_with("throw ") || chained_calls(node, text) == [FAILING_CALL],
    is_keyword: |word| is_keyword(word) || word == "it",
};

pub fn statements(declaration: &str, start: u32) -> Vec<Statement> {
    let code = Outline::of(declaration);
    // A spec's test and a lone accessor are no members to the grammar, so the code is parsed as a block of its own.
    let first = block_of(&code, code.index_at(start));
    let Some(from) = code.list.get(first).map(|token| token.start) else { return Vec::new() };
    let is_block = code.is_mark(first, b'{');
    let last =
        code.list.get(code.inside(first).end).filter(|_| is_block).map_or(declaration.len() as u32, |it| it.start);
    let block = format!("{BLOCK}{}\n}}", slice(declaration, &(from + 1..last)));
    let mut found = GRAMMAR.statements(&tokenize(&block), BLOCK.len() as u32 - 1);
    found.iter_mut().for_each(|it| it.shift(|at| (at + from + 1).saturating_sub(BLOCK.len() as u32).min(last)));
    found
}

/// The brace or `=` that a member's statements follow. In `= runTest { … }` they are the lambda's.
fn block_of(code: &Outline, start: usize) -> usize {
    let mut outermost =
        std::iter::successors(Some(start), |&at| Some(code.after(at))).take_while(|&at| at < code.list.len());
    if !code.is_mark(start, b'=') {
        return outermost.find(|&at| code.is_mark(at, b'{')).unwrap_or(code.list.len());
    }
    let name = start + 1;
    let next = code.after_type_arguments(name + 1).unwrap_or(name + 1);
    let lambda = if code.is_mark(next, b'(') { code.after(next) } else { next };
    let is_wrapper = code.is_word(name) && !is_keyword(code.text_at(name)) && code.is_mark(lambda, b'{');
    if is_wrapper && code.after(lambda) == code.list.len() { lambda } else { start }
}

fn own_bytes(node: Node) -> Option<Range<usize>> {
    let start = node.start_byte();
    let child = |kind: &str| children(node).find(|child| child.kind() == kind);
    let is_statement =
        || matches!(node.parent().map(|parent| parent.kind()), Some("statements" | "control_structure_body"));
    Some(match node.kind() {
        "catch_block" => start..child(")")?.end_byte(),
        _ if !node.is_named() || node.is_extra() || node.kind() == "statements" || !is_statement() => return None,
        "try_expression" => start..start,
        "do_while_statement" => child("while")?.start_byte()..node.end_byte(),
        "if_expression" | "for_statement" | "while_statement" => start..child(")")?.end_byte(),
        "when_expression" => start..child("when_subject").map_or(start, |subject| subject.end_byte()),
        _ => node.byte_range(),
    })
}

/// The functions of a statement such as `a.b(c()).d()` or `a.b() shouldBe c`, the last one first.
fn chained_calls<'a>(statement: Node, text: &'a str) -> Vec<&'a str> {
    let is_link = |node: &Node| matches!(node.kind(), "call_expression" | "navigation_expression" | "infix_expression");
    let chain = std::iter::successors(Some(statement), |node| node.child(0)).take_while(is_link);
    let name = |node: Node| match node.kind() {
        "call_expression" => node.child(0).filter(|callee| !is_link(callee)).map(|callee| text_of(callee, text)),
        _ => node.child(1).map(|name| text_of(name, text).trim_start_matches(['?', '.'])),
    };
    chain.filter_map(name).collect()
}
