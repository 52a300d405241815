//! Tells one build of the daemon from another. Only the build script and a test use it.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;

/// All that decides the daemon's answers, its weights included.
pub const SOURCES: [&str; 4] = ["Cargo.lock", "common", "daemon", "proto"];

pub fn of(package: &Path) -> std::io::Result<String> {
    let mut hasher = DefaultHasher::new();
    for source in SOURCES {
        let mut walk = ignore::WalkBuilder::new(package.join(source));
        let entries = walk.standard_filters(false).hidden(true).sort_by_file_name(Ord::cmp).build().flatten();
        for file in entries.filter(|entry| entry.path().is_file()) {
            std::fs::read(file.path())?.hash(&mut hasher);
        }
    }
    Ok(format!("{:08x}", hasher.finish() as u32))
}
