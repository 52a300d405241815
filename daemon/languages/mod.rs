//! Turns source text into facts. Only a language's own folder sees its tokens and syntax trees.

mod assignment;
pub mod facts;
mod java;

use std::ops::Range;
use std::path::Path;

use facts::{
    Annotation, Highlight, Keyword, LineRole, MemberKind, Reading, Reference, Shape, Statement, Symbols, Wording,
};

const LANGUAGES: &[&dyn Language] = &[&java::Java];

/// Every method accepts any text. A `declaration` is one member's, and its code starts at the byte `code`.
pub trait Language: Sync {
    /// Of its source files, without the dot.
    fn extension(&self) -> &'static str;

    /// `known` spares the parsing. `None` if that would take too much time or memory.
    fn read<'a>(&self, text: &'a str, known: Option<Symbols>) -> Option<Reading<'a>>;

    /// A receiver comes before its user.
    fn references(&self, declaration: &str, code: u32) -> Vec<Reference>;

    fn shape(&self, declaration: &str, code: u32) -> Shape;

    /// In source order.
    fn statements(&self, declaration: &str, code: u32) -> Vec<Statement>;

    /// Those on the member or type that begins so.
    fn annotations(&self, head: &str) -> Vec<Annotation>;

    fn wording<'a>(&self, text: &'a str) -> Wording<'a>;

    /// What some lines from the body of a class declare, each as its kind and short signature.
    fn members_in(&self, lines: &str) -> Vec<(MemberKind, String)>;

    fn line_role(&self, line: &str) -> LineRole;

    /// Whether the line stores into this variable.
    fn assigns(&self, line: &str, name: &str) -> bool {
        assignment::assigns(line, name)
    }

    /// In order, and none overlapping.
    fn highlights(&self, text: &str) -> Vec<(Range<u32>, Highlight)>;

    /// A doc comment without its markers.
    fn doc_text(&self, comment: &str) -> String;

    fn keyword(&self, word: &str) -> Option<Keyword>;
}

pub fn with_extension(extension: &str) -> Option<&'static dyn Language> {
    LANGUAGES.iter().copied().find(|language| language.extension() == extension)
}

pub fn of_file(path: impl AsRef<Path>) -> Option<&'static dyn Language> {
    with_extension(path.as_ref().extension()?.to_str()?)
}

/// What a word is in the first language that reserves it.
pub fn keyword(word: &str) -> Option<Keyword> {
    LANGUAGES.iter().find_map(|language| language.keyword(word))
}
