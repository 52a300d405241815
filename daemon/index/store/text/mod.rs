//! A repository's words and source text, in tantivy.

mod blocks;
mod directory;
mod documents;
mod packer;
mod reader;
mod scan;
mod scoring;
mod segment;
#[cfg(test)]
mod tests;
mod typos;
mod writer;

pub use documents::TextField;
pub use packer::Moment;
pub use reader::TextReader;
pub use scoring::Clause;
pub use writer::{TextBatch, TextIndex};
