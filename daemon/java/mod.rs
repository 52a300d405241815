//! Reads Java text. Nothing here knows of repositories, disks or sessions.

pub mod decode;
mod extract;
pub mod javadoc;
pub mod lexer;
mod ornaments;
mod parse;
#[cfg(test)]
mod proof;
pub mod references;
mod skeleton;
pub mod source;
pub mod symbols;
mod syntax;
pub mod words;

pub use parse::Parser;
pub use syntax::simple_name;
