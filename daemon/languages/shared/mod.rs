//! The parts of reading source that are the same in every language.

mod parse;
mod statements;
mod text;
mod tokens;

pub use parse::*;
pub use statements::*;
pub use text::*;
pub use tokens::*;
