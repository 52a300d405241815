//! The index on disk. It is only a cache: whatever is damaged or missing is rebuilt from the user's files.
//!
//! The three stores need not agree after a crash. The manifest only spares hashing, and each pass compares the other
//! two with the files.

mod directory;
mod documents;
mod layout;
mod manifest;
mod records;
mod text_reader;
mod text_writer;

pub use documents::TextField;
pub use layout::{Layout, RepoKey};
pub use manifest::{FileState, Manifest, Stamp};
pub use records::Records;
pub use text_reader::{Clause, TextReader};
pub use text_writer::{TextBatch, TextIndex};
