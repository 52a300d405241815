//! The index on disk. It is only a cache: whatever is damaged or missing is rebuilt from the user's files.
//!
//! The three stores need not agree after a crash. The manifest only spares hashing, and each pass compares the other
//! two with the files.

mod layout;
mod manifest;
mod records;
mod text;

pub use layout::{Layout, RepoKey};
pub use manifest::{FileState, Manifest, Stamp};
pub use records::Records;
pub use text::{Clause, Moment, TextBatch, TextField, TextIndex, TextReader};
