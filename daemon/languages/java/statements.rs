//! The statements of a member's code, from its syntax tree.

use std::ops::Range;

use tree_sitter::Node;

use super::lexer::{is_keyword, tokenize};
use super::syntax::{Part, parse, part};
use crate::frameworks::testing::{FAILING_CALL, is_assertion};
use crate::languages::facts::Statement;
use crate::languages::shared::{Grammar, text_of};

const GRAMMAR: Grammar = Grammar {
    parse,
    own_bytes,
    is_assertion: |node, text| {
        node.kind() == "assert_statement" || chained_calls(node, text).into_iter().any(is_assertion)
    },
    always_fails: |node, text| node.kind() == "throw_statement" || chained_calls(node, text) == [FAILING_CALL],
    is_keyword,
};

pub fn statements(declaration: &str, code: u32) -> Vec<Statement> {
    GRAMMAR.statements(&tokenize(declaration), code)
}

/// A statement's bytes without those of the statements that it governs. `None` for any other node.
fn own_bytes(node: Node) -> Option<Range<usize>> {
    let start = node.start_byte();
    Some(match node.kind() {
        "expression_statement"
        | "local_variable_declaration"
        | "explicit_constructor_invocation"
        | "return_statement"
        | "throw_statement"
        | "assert_statement"
        | "yield_statement" => node.byte_range(),
        "do_statement" => part(node, Part::Condition)?.byte_range(),
        "try_statement" => start..start,
        "if_statement" | "while_statement" | "switch_expression" => start..part(node, Part::Condition)?.end_byte(),
        "for_statement"
        | "enhanced_for_statement"
        | "try_with_resources_statement"
        | "catch_clause"
        | "synchronized_statement" => start..part(node, Part::Body)?.prev_sibling()?.end_byte(),
        _ => return None,
    })
}

/// The methods of a statement such as `a.b(c()).d();`, which are `d` and `b`.
fn chained_calls<'a>(statement: Node, text: &'a str) -> Vec<&'a str> {
    let last = statement.child(0).filter(|_| statement.kind() == "expression_statement");
    let chain = std::iter::successors(last, |&call| part(call, Part::Object));
    let calls = chain.take_while(|node| node.kind() == "method_invocation");
    calls.filter_map(|call| Some(text_of(part(call, Part::Name)?, text))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heads_closures_and_assertions_are_told_apart() {
        let test = "void t() { int[] a = {1, 2}; try { for (int i : a) run(() -> { assertTrue(i); }); fail(); }
            catch (E e) { Mockito.verify(m).x(); } var e = assertThrows(E.class, x); }";
        let describe = |it: &Statement| {
            let text = &test[it.bytes.start as usize..it.bytes.end as usize];
            format!("{:?} {} {} {text}", it.nesting, u8::from(it.is_assertion), u8::from(it.always_fails))
        };
        let expected = [
            "Outermost 0 0 int[] a = {1, 2};",
            "Outermost 0 0 ",
            "InBlock 0 0 for (int i : a)",
            "InBlock 0 0 run(() -> { assertTrue(i); });",
            "InClosure 1 0 assertTrue(i);",
            "InBlock 1 1 fail();",
            "InBlock 0 0 catch (E e)",
            "InBlock 1 0 Mockito.verify(m).x();",
            "Outermost 0 0 var e = assertThrows(E.class, x);",
        ];
        assert_eq!(statements(test, 9).iter().map(describe).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn any_text_gives_statements_that_lie_within_it() {
        let pieces: Vec<_> =
            "if ( ) { } ; try catch for do while é \" a . -> = new switch case : fail /*".split(' ').collect();
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..2000 {
            let code: Vec<_> = (0..random.usize(..25)).map(|_| random.choice(&pieces).copied().unwrap()).collect();
            let text = format!("void t() {{ {}", code.join(" "));
            for Statement { lead, bytes, end, .. } in statements(&text, 9) {
                assert!([lead, bytes.start, bytes.end, end, text.len() as u32].is_sorted(), "{text}");
            }
        }
    }
}
