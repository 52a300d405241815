//! Turns source text into facts. No token or syntax tree leaves this folder.

mod assignment;
pub mod facts;
mod java;
mod kotlin;
mod shared;

use std::ops::Range;
use std::path::Path;

pub use assignment::assigns;
use facts::{Annotation, Highlight, LineRole, MemberKind, Reading, Reference, Shape, Statement, Symbols, Wording};
pub use java::keyword;
pub use kotlin::names as kotlinc;
pub use shared::doc_text;

const LANGUAGES: &[&dyn Language] = &[&java::Java, &kotlin::Kotlin];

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
    fn members_in(&self, lines: &str) -> Vec<(MemberKind, String)> {
        let symbols = self.read(&format!("class X {{{lines}\n}}"), None).map(|reading| reading.symbols);
        let symbols = symbols.filter(|symbols| !symbols.has_syntax_errors).unwrap_or_default();
        let own = symbols.members.iter().filter(|member| member.owner == Some(0));
        own.map(|member| (member.kind, symbols.short_signature(member))).collect()
    }

    fn line_role(&self, line: &str) -> LineRole;

    /// In order, and none overlapping.
    fn highlights(&self, text: &str) -> Vec<(Range<u32>, Highlight)>;

    /// The class that holds what a file of this name declares outside any class.
    fn file_class(&self, stem: &str) -> String {
        stem.into()
    }

    /// Java's name for one of its simple types.
    fn jvm_type<'a>(&self, written: &'a str) -> &'a str {
        written
    }

    /// The names in the source that a compiled method may stem from, outermost first, if its compiler `renames`.
    /// `class` has no package.
    fn names_behind<'a>(&self, _class: &'a str, _method: &'a str) -> Vec<&'a str> {
        Vec::new()
    }

    /// Whether `cart.total` can run code, and a call can have a receiver that is not written or not its method's class.
    fn has_properties_and_extensions(&self) -> bool {
        false
    }

    /// Whether its compiler renames methods, copies functions into their callers, and numbers the copies' lines from
    /// the file's end on. javac does none of that.
    fn renames(&self) -> bool {
        false
    }
}

/// The names that a source file with this stem can have.
pub fn file_names(stem: &str) -> impl Iterator<Item = String> {
    LANGUAGES.iter().map(move |language| format!("{stem}.{}", language.extension()))
}

pub fn with_extension(extension: &str) -> Option<&'static dyn Language> {
    LANGUAGES.iter().copied().find(|language| language.extension() == extension)
}

pub fn of_file(path: impl AsRef<Path>) -> Option<&'static dyn Language> {
    with_extension(path.as_ref().extension()?.to_str()?)
}
