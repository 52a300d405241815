//! Runs tree-sitter, within a time limit.

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

const LONGEST_PARSE: Duration = Duration::from_secs(20);
/// Bounds a syntax tree's memory.
const MOST_TOKENS: usize = 500_000;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_java::LANGUAGE.into()).expect("the grammar is built for this tree-sitter");
        parser
    });
}

/// `None` if parsing would take too much time or memory.
pub fn parse(text: &str, token_count: usize) -> Option<Tree> {
    if token_count > MOST_TOKENS {
        return None;
    }
    let deadline = Instant::now() + LONGEST_PARSE;
    let mut in_time =
        |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let options = ParseOptions::new().progress_callback(&mut in_time);
    let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
    PARSER.with_borrow_mut(|parser| {
        let tree = parser.parse_with_options(&mut read, None, Some(options));
        // A cancelled parse would otherwise be resumed on the next text.
        parser.reset();
        tree
    })
}
