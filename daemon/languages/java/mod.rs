//! Java.

mod code;
mod extract;
mod lexer;
mod ornaments;
mod parse;
#[cfg(test)]
mod proof;
mod references;
mod skeleton;
mod statements;
mod syntax;

use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Language;
use super::facts::{
    Annotation, Highlight, Keyword, LineRole, MemberKind, Reading, Reference, Shape, Statement, Symbols, Wording,
};
use lexer::{Kind, PRIMITIVES, is_keyword, tokenize};

pub struct Java;

impl Language for Java {
    fn extension(&self) -> &'static str {
        "java"
    }

    fn read<'a>(&self, text: &'a str, known: Option<Symbols>) -> Option<Reading<'a>> {
        let tokens = tokenize(text);
        let symbols = known.or_else(|| extract::symbols(&tokens))?;
        let mut seen = FxHashSet::with_capacity_and_hasher(tokens.list.len() / 8, FxBuildHasher);
        let identifiers = tokens.of_kind(Kind::Word).filter(|&word| !is_keyword(word) && seen.insert(word)).collect();
        Some(Reading { symbols, identifiers, literals: tokens.of_kind(Kind::Text).collect() })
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
        code::wording(&tokenize(text))
    }

    fn members_in(&self, lines: &str) -> Vec<(MemberKind, String)> {
        let symbols = extract::symbols(&tokenize(&format!("class X {{{lines}\n}}")));
        let symbols = symbols.filter(|symbols| !symbols.has_syntax_errors).unwrap_or_default();
        let own = symbols.members.iter().filter(|member| member.owner == Some(0));
        own.map(|member| (member.kind, symbols.short_signature(member))).collect()
    }

    fn line_role(&self, line: &str) -> LineRole {
        code::line_role(line.trim())
    }

    fn highlights(&self, text: &str) -> Vec<(Range<u32>, Highlight)> {
        code::highlights(&tokenize(text))
    }

    fn doc_text(&self, comment: &str) -> String {
        let (inner, marker) = match comment.strip_prefix("/**") {
            Some(block) => (block.strip_suffix("*/").unwrap_or(block), "*"),
            None => (comment, "///"),
        };
        let lines = inner.lines().map(|line| {
            let line = line.trim().trim_start_matches(marker);
            line.strip_prefix(' ').unwrap_or(line)
        });
        lines.collect::<Vec<_>>().join("\n").trim().to_owned()
    }

    fn keyword(&self, word: &str) -> Option<Keyword> {
        let is_meaningful = || PRIMITIVES.contains(&word) || word == "null";
        is_keyword(word).then(|| if is_meaningful() { Keyword::Meaningful } else { Keyword::Syntax })
    }
}
