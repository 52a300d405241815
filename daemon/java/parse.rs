//! Runs tree-sitter over a file, within a time limit.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use tree_sitter::{ParseOptions, ParseState, Tree};

use super::extract::extract;
use super::lexer::Tokens;
use super::skeleton::Skeleton;
use super::symbols::Symbols;

const LONGEST_PARSE: Duration = Duration::from_secs(20);
/// Bounds a syntax tree's memory.
const MOST_TOKENS: usize = 500_000;

pub struct Parser(tree_sitter::Parser);

impl Default for Parser {
    fn default() -> Self {
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_java::LANGUAGE.into()).expect("the grammar is built for this tree-sitter");
        Self(parser)
    }
}

impl Parser {
    /// The file's symbols, or `None` if parsing would take too much time or memory.
    pub fn symbols(&mut self, tokens: &Tokens) -> Option<Symbols> {
        let Some(skeleton) = Skeleton::of(tokens) else {
            // Without paired brackets nothing can be cut, and tree-sitter's error recovery does best.
            return self.symbols_of_whole_text(tokens);
        };
        let tree = self.parse(&skeleton.text, skeleton.token_count())?;
        Some(extract(&tree, tokens, Some(&skeleton)))
    }

    /// The same as `symbols` on any file that the grammar can read, but slower.
    pub fn symbols_of_whole_text(&mut self, tokens: &Tokens) -> Option<Symbols> {
        let tree = self.parse(tokens.text, tokens.list.len())?;
        Some(extract(&tree, tokens, None))
    }

    fn parse(&mut self, text: &str, token_count: usize) -> Option<Tree> {
        if token_count > MOST_TOKENS {
            return None;
        }
        let deadline = Instant::now() + LONGEST_PARSE;
        let mut in_time =
            |_: &ParseState| if Instant::now() < deadline { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
        let options = ParseOptions::new().progress_callback(&mut in_time);
        let mut read = |offset: usize, _| text.as_bytes().get(offset..).unwrap_or_default();
        let tree = self.0.parse_with_options(&mut read, None, Some(options));
        // A cancelled parse would otherwise be resumed on the next file.
        self.0.reset();
        tree
    }
}
