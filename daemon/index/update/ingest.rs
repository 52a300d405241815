//! Brings one file's content into the stores, doing only the work that they lack.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::OFlags;

use super::opening::Preloaded;
use crate::error::Result;
use crate::index::snapshot::FileEntry;
use crate::index::store::{FileState, Records, RepoKey, Stamp, TextBatch};
use crate::java::symbols::Symbols;
use crate::java::{Parser, decode::decode, lexer::tokenize};

const LARGEST_FILE: u64 = 8 << 20;

pub enum Outcome {
    /// `entry` is `None` if the published snapshot already has this content at this path.
    Indexed {
        state: FileState,
        entry: Option<FileEntry>,
        parsed: bool,
    },
    Skipped(String),
    Gone,
}

impl Outcome {
    fn added(path: &str, state: FileState, symbols: Arc<Symbols>, parsed: bool) -> Self {
        Self::Indexed { state, entry: Some(FileEntry::new(path.into(), state.content, symbols)), parsed }
    }
}

pub struct Ingester<'a> {
    pub root: &'a Path,
    pub key: RepoKey,
    pub records: &'a Records,
    pub preloaded: &'a Preloaded,
    pub batch: &'a TextBatch<'a>,
}

impl Ingester<'_> {
    /// `known` is the file's last state, and `published` says whether the snapshot has it so.
    pub fn ingest(
        &self,
        parser: &mut Parser,
        path: &str,
        known: Option<FileState>,
        published: bool,
    ) -> Result<Outcome> {
        let file = self.root.join(path);
        let is_unchanged = |stamp| fs::symlink_metadata(&file).is_ok_and(|metadata| Stamp::of(&metadata) == stamp);
        if let Some(state) = known.filter(|state| state.stamp.is_some_and(is_unchanged))
            && let Some(outcome) = self.reuse(path, state, published)?
        {
            return Ok(outcome);
        }
        let (state, bytes) = match read(&file) {
            Ok(file) => file,
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Outcome::Gone);
            }
            Err(cause) => return Ok(Outcome::Skipped(cause.to_string())),
        };
        match self.reuse(path, state, published && known.is_some_and(|known| known.content == state.content))? {
            Some(outcome) => Ok(outcome),
            None => self.analyse(parser, path, state, bytes),
        }
    }

    fn reuse(&self, path: &str, state: FileState, published: bool) -> Result<Option<Outcome>> {
        if !self.batch.holds(state.content) {
            return Ok(None);
        }
        if published {
            return Ok(Some(Outcome::Indexed { state, entry: None, parsed: false }));
        }
        let symbols = match self.preloaded.get(&state.content) {
            Some(symbols) => Some(symbols.clone()),
            None => self.records.get(state.content)?.map(|(_, symbols)| symbols.into()),
        };
        Ok(symbols.map(|symbols| Outcome::added(path, state, symbols, false)))
    }

    fn analyse(&self, parser: &mut Parser, path: &str, state: FileState, bytes: Vec<u8>) -> Result<Outcome> {
        let Some(text) = decode(bytes) else { return Ok(Outcome::Skipped("it is binary".into())) };
        let tokens = tokenize(&text);
        let record = self.records.get(state.content)?.map(|(_, symbols)| symbols);
        let parsed = record.is_none();
        let Some(symbols) = record.or_else(|| parser.symbols(&tokens)) else {
            return Ok(Outcome::Skipped("it is too long or too broken to parse".into()));
        };
        if parsed {
            self.records.put(state.content, self.key, &symbols)?;
        }
        self.batch.add(state.content, &tokens, &symbols)?;
        Ok(Outcome::added(path, state, symbols.into(), parsed))
    }
}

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
    Ok((FileState { stamp, content: xxhash_rust::xxh3::xxh3_64(&bytes) }, bytes))
}
