//! Java.

mod code;
mod extract;
mod lexer;
mod ornaments;
#[cfg(test)]
mod proof;
mod references;
mod skeleton;
mod statements;
mod syntax;

use std::ops::Range;

use super::facts::{
    Annotation, Highlight, Keyword, LineRole, PRIMITIVES, Reading, Reference, Shape, Statement, Symbols, Wording,
};
use super::{Language, shared};
use lexer::{is_keyword, string_value, tokenize};

pub struct Java;

impl Language for Java {
    fn extension(&self) -> &'static str {
        "java"
    }

    fn read<'a>(&self, text: &'a str, known: Option<Symbols>) -> Option<Reading<'a>> {
        let tokens = tokenize(text);
        let symbols = known.or_else(|| extract::symbols(&tokens))?;
        Some(shared::reading(&tokens, symbols, is_keyword))
    }

    fn references(&self, declaration: &str, code: u32) -> Vec<Reference> {
        references::references(declaration, code)
    }

    fn shape(&self, declaration: &str, code: u32) -> Shape {
        code::shape(&tokenize(declaration), code)
    }

    fn statements(&self, declaration: &str, code: u32) -> Vec<Statement> {
        statements::statements(declaration, code)
    }

    fn annotations(&self, head: &str) -> Vec<Annotation> {
        ornaments::annotations(&tokenize(head))
    }

    fn wording<'a>(&self, text: &'a str) -> Wording<'a> {
        let is_syntax = |word: &str| keyword(word) == Some(Keyword::Syntax) && !matches!(word, "true" | "false");
        shared::wording(&tokenize(text), is_syntax, string_value)
    }

    fn line_role(&self, line: &str) -> LineRole {
        shared::line_role(line, |line| line.contains(" ? "))
    }

    fn highlights(&self, text: &str) -> Vec<(Range<u32>, Highlight)> {
        shared::highlights(&tokenize(text), is_keyword)
    }
}

/// What a word is in Java. Kotlin's own keywords, such as `object` and `val`, are telling names there.
pub fn keyword(word: &str) -> Option<Keyword> {
    let is_meaningful = || PRIMITIVES.contains(&word) || word == "null";
    is_keyword(word).then(|| if is_meaningful() { Keyword::Meaningful } else { Keyword::Syntax })
}
