//! Follows the disk: notices what changed, and turns that into the next snapshot.

mod dirty;
mod indexer;
mod ingest;
mod opening;
mod reading;
mod tracked;
mod walk;
mod watcher;

pub use dirty::Dirty;
pub use indexer::Indexer;
pub use opening::Stores;
pub use watcher::{Change, Watcher};
