//! Keeps each repository's source indexed.
//!
//! One writer thread per repository (`writer`) follows the disk (`update`), saves what it learns (`store`) and
//! publishes immutable snapshots (`snapshot`). Readers only ever touch snapshots.

pub mod git;
mod registry;
mod repository;
mod snapshot;
mod store;
mod update;
mod writer;

pub use registry::Registry;
pub use repository::Repository;
pub use snapshot::{File, FileId, Hit, Member, MemberId, Role, Snapshot, Type, TypeId, is_test_path};
pub use writer::Status;
