//! The files that are not source: resources, build files and CODEOWNERS. They are read from the disk on demand.

mod classes;
pub mod dependencies;
pub mod keys;
mod listing;
mod modules;
mod owners;
mod privacy;
mod resources;
mod unindexed;

use std::path::{Component, Path};

pub use classes::class_files;
pub use listing::listing;
pub use modules::Modules;
pub use owners::Owners;
pub use privacy::{WITHHELD, withholds};
pub use resources::{Resource, Role, resource_name, resources_of};
pub use unindexed::Unindexed;

/// A larger file is known by its name alone.
const LARGEST_FILE: u64 = 1 << 20;

/// A file's text, unmasked. Nothing outside the repository is read, or in Git's folder, or through a link.
pub fn read(repo: &Path, path: &str) -> Option<String> {
    Some(autofl::text::decode(&read_bytes(repo, path)?)).filter(|text| !text.contains('\0'))
}

fn read_bytes(repo: &Path, path: &str) -> Option<Vec<u8>> {
    let is_plain = Path::new(path).components().all(|part| matches!(part, Component::Normal(name) if name != ".git"));
    let file = repo.join(path);
    let is_small = file.metadata().is_ok_and(|found| found.is_file() && found.len() <= LARGEST_FILE);
    (is_plain && is_small && file.canonicalize().is_ok_and(|real| real == file)).then(|| std::fs::read(&file).ok())?
}

/// A path in a folder of the repository, whose root is the empty folder.
fn joined(folder: &str, name: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(name.split('/')) {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop()),
            part => parts.push(part),
        }
    }
    parts.join("/")
}
