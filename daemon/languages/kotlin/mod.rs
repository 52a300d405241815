//! Kotlin.

mod expressions;
mod extract;
mod heads;
mod lexer;
pub mod names;
mod outline;
mod properties;
mod references;
mod shape;
mod specs;
mod statements;
#[cfg(test)]
mod tests;

use std::ops::Range;

use super::facts::{Annotation, Highlight, LineRole, Reading, Reference, Shape, Statement, Symbols, Wording};
use super::{Language, shared};
use lexer::{is_keyword, is_modifier, string_value, tokenize};
use outline::Outline;

pub struct Kotlin;

impl Language for Kotlin {
    fn extension(&self) -> &'static str {
        "kt"
    }

    fn read<'a>(&self, text: &'a str, known: Option<Symbols>) -> Option<Reading<'a>> {
        let code = Outline::of(text);
        let symbols = known.unwrap_or_else(|| extract::symbols(&code));
        Some(shared::reading(&code, symbols, is_keyword))
    }

    fn references(&self, declaration: &str, code: u32) -> Vec<Reference> {
        references::references(&Outline::of(declaration), code)
    }

    fn shape(&self, declaration: &str, code: u32) -> Shape {
        shape::shape(&Outline::of(declaration), code)
    }

    fn statements(&self, declaration: &str, code: u32) -> Vec<Statement> {
        statements::statements(declaration, code)
    }

    fn annotations(&self, head: &str) -> Vec<Annotation> {
        heads::annotations(&Outline::of(head))
    }

    fn wording<'a>(&self, text: &'a str) -> Wording<'a> {
        let is_syntax = |word: &str| is_keyword(word) && !matches!(word, "null" | "true" | "false");
        shared::wording(&tokenize(text), is_syntax, string_value)
    }

    fn line_role(&self, line: &str) -> LineRole {
        shared::line_role(line, |line| ["if (", "when (", "when {", " ?: "].iter().any(|it| line.contains(it)))
    }

    fn highlights(&self, text: &str) -> Vec<(Range<u32>, Highlight)> {
        // `value` and `data` are far more often names.
        let is_shown = |word: &str| is_keyword(word) || is_modifier(word) && !matches!(word, "value" | "data");
        shared::highlights(&tokenize(text), is_shown)
    }

    fn file_class(&self, stem: &str) -> String {
        names::file_class(stem)
    }

    fn jvm_type<'a>(&self, written: &'a str) -> &'a str {
        names::jvm_type(written)
    }

    fn names_behind<'a>(&self, class: &'a str, method: &'a str) -> Vec<&'a str> {
        names::names_behind(class, method)
    }

    fn has_properties_and_extensions(&self) -> bool {
        true
    }

    fn renames(&self) -> bool {
        true
    }
}
