//! Reads a source file's bytes.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;

use rustix::fs::OFlags;
use xxhash_rust::xxh3::xxh3_64;

use crate::index::store::{FileState, Stamp};

const LARGEST_FILE: u64 = 8 << 20;

/// A link could lead out of the repository, and opening a pipe would block.
fn open(path: &Path) -> io::Result<fs::File> {
    OpenOptions::new().read(true).custom_flags((OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32).open(path)
}

/// Starts the disk on a file, so that no core idles when its turn comes.
#[cfg(target_os = "linux")]
pub fn read_ahead(path: &Path) {
    if let Ok(file) = open(path) {
        let _ = rustix::fs::fadvise(file, 0, std::num::NonZero::new(LARGEST_FILE), rustix::fs::Advice::WillNeed);
    }
}

#[cfg(not(target_os = "linux"))]
pub fn read_ahead(_: &Path) {}

pub fn read(path: &Path) -> io::Result<(FileState, Vec<u8>)> {
    let file = open(path)?;
    let metadata = file.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other("it is not a regular file"));
    }
    if metadata.len() > LARGEST_FILE {
        return Err(io::Error::other(format!("it is larger than {} MiB", LARGEST_FILE >> 20)));
    }
    let stamp = Some(Stamp::of(&metadata)).filter(Stamp::is_settled);
    let mut bytes = Vec::with_capacity(metadata.len() as usize + 1);
    file.take(LARGEST_FILE).read_to_end(&mut bytes)?;
    // The same bytes declare other things in another language.
    let content = xxh3_64(&bytes) ^ xxh3_64(path.extension().unwrap_or_default().as_bytes());
    Ok((FileState { stamp, content }, bytes))
}
