//! Where the index's files are.

use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

/// Raise it whenever `Symbols`, the manifest, the text schema or what is extracted changes.
const FORMAT: u32 = 4;

/// Names a repository by its canonical path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct RepoKey(u64);

impl RepoKey {
    pub fn of(root: &Path) -> Self {
        Self(xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_bytes()))
    }
}

#[derive(Clone)]
pub struct Layout {
    root: PathBuf,
}

impl Layout {
    pub fn in_home(home: &Path) -> Self {
        Self { root: home.join("index").join(format!("v{FORMAT}")) }
    }

    /// Where earlier versions kept their indexes, which nothing reads now.
    pub fn earlier_formats(&self) -> impl Iterator<Item = PathBuf> {
        (1..FORMAT).map(|format| self.root.with_file_name(format!("v{format}")))
    }

    pub fn records(&self) -> PathBuf {
        self.root.join("records")
    }

    pub fn repository(&self, key: RepoKey) -> PathBuf {
        self.root.join("repositories").join(format!("{:016x}", key.0))
    }

    pub fn manifest(&self, key: RepoKey) -> PathBuf {
        self.repository(key).join("manifest")
    }

    pub fn text(&self, key: RepoKey) -> PathBuf {
        self.repository(key).join("text")
    }

    pub fn cookies(&self, key: RepoKey) -> PathBuf {
        self.repository(key).join("cookies")
    }

    pub fn repositories(&self) -> Vec<RepoKey> {
        let entries = fs::read_dir(self.root.join("repositories")).into_iter().flatten().flatten();
        entries.filter_map(|entry| u64::from_str_radix(entry.file_name().to_str()?, 16).ok()).map(RepoKey).collect()
    }
}
