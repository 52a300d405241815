//! Runs tree-sitter, within a time limit.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{Language, Node, ParseOptions, ParseState, Parser, Tree};

const LONGEST_PARSE: Duration = Duration::from_secs(20);
/// Bounds a syntax tree's memory.
const MOST_TOKENS: usize = 500_000;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
}

/// `None` if parsing would take too much time or memory.
pub fn parse(grammar: &Language, text: &str, token_count: usize) -> Option<Tree> {
    if token_count > MOST_TOKENS {
        return None;
    }
    let deadline = Instant::now() + LONGEST_PARSE;
    let mut in_time =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    PARSER.with_borrow_mut(|parser| {
        if parser.language().is_none_or(|current| *current != *grammar) {
            parser.set_language(grammar).expect("the grammar is built for this tree-sitter");
        }
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        // A cancelled parse would otherwise be resumed on the next text.
        parser.reset();
        tree
    })
}

pub fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = node.walk();
    let mut more = cursor.goto_first_child();
    std::iter::from_fn(move || {
        let child = more.then(|| cursor.node())?;
        more = cursor.goto_next_sibling();
        Some(child)
    })
}

pub fn text_of<'a>(node: Node, parsed: &'a str) -> &'a str {
    parsed.get(node.byte_range()).unwrap_or_default()
}
