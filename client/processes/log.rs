//! The output of a build or a worker, of which the start and the end are kept.

use std::collections::VecDeque;
use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

/// Of the start, and of the end.
const BYTES_KEPT: usize = 2 << 20;

/// The start goes to its file at once, and the end when this is dropped.
pub struct Log {
    pub path: PathBuf,
    file: File,
    start: Vec<u8>,
    end: VecDeque<u8>,
    left_out: usize,
}

impl Log {
    pub fn create(path: &Path) -> Result<Self> {
        // Another client may still be writing the old file.
        let _ = fs::remove_file(path);
        let file = File::create(path).with_context(|| format!("cannot write {}", path.display()))?;
        Ok(Self { path: path.into(), file, start: Vec::new(), end: VecDeque::new(), left_out: 0 })
    }

    /// A full disk costs the file, and not the run.
    pub fn append(&mut self, bytes: &[u8]) {
        let (start, end) = bytes.split_at(bytes.len().min(BYTES_KEPT - self.start.len()));
        let _ = self.file.write_all(start);
        self.start.extend(start);
        self.end.extend(end);
        let excess = self.end.len().saturating_sub(BYTES_KEPT);
        self.end.drain(..excess);
        self.left_out += excess;
    }

    pub fn text(&self) -> String {
        autofl::text::decode(&[&self.start[..], &self.rest()].concat())
    }

    fn rest(&self) -> Vec<u8> {
        let gap = if self.left_out > 0 { format!("\n[{} bytes left out]\n", self.left_out) } else { String::new() };
        gap.bytes().chain(self.end.iter().copied()).collect()
    }
}

impl Drop for Log {
    fn drop(&mut self) {
        let _ = self.file.write_all(&self.rest());
    }
}
