//! What a language says about source text, in terms that hold for any language on the JVM.

mod code;
mod source;
mod symbols;

pub use code::*;
pub use source::*;
pub use symbols::*;

/// All that the index keeps of a file besides its text.
pub struct Reading<'a> {
    pub symbols: Symbols,
    /// Each once, without keywords.
    pub identifiers: Vec<&'a str>,
    /// Strings as they are written.
    pub literals: Vec<&'a str>,
}

/// What follows the last dot.
pub fn simple_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}
