//! Remembers each file's hash, so that a restart need only look at the files' metadata.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::fs::MetadataExt;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::records::{seal, unseal};

/// What changes whenever a file's content does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Stamp {
    size: u64,
    inode: u64,
    modified: (i64, i64),
    changed: (i64, i64),
}

impl Stamp {
    pub fn of(metadata: &Metadata) -> Self {
        Self {
            size: metadata.len(),
            inode: metadata.ino(),
            modified: (metadata.mtime(), metadata.mtime_nsec()),
            changed: (metadata.ctime(), metadata.ctime_nsec()),
        }
    }

    /// False if the file changed so lately that a second edit could get the same timestamp.
    pub fn is_settled(&self) -> bool {
        let (seconds, nanoseconds) = self.changed;
        let tick = if nanoseconds == 0 { Duration::from_secs(2) } else { Duration::from_millis(50) };
        UNIX_EPOCH + Duration::new(seconds.max(0) as u64, nanoseconds as u32) + tick < SystemTime::now()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileState {
    /// `None` if the file must be read again to know that it is unchanged.
    pub stamp: Option<Stamp>,
    pub content: u64,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Manifest {
    pub files: BTreeMap<String, FileState>,
}

impl Manifest {
    /// Empty if it is missing or damaged, which costs only hashing.
    pub fn load(path: &Path) -> Self {
        fs::read(path).ok().and_then(|bytes| unseal(&bytes)).unwrap_or_default()
    }

    pub fn save(&self, path: &Path) -> io::Result<()> {
        let unfinished = path.with_extension("new");
        fs::write(&unfinished, seal(self))?;
        fs::rename(unfinished, path)
    }
}
