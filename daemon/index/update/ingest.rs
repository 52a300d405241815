//! Brings one file's content into the stores, doing only the work that they lack.

use std::fs::{self, OpenOptions};
use std::io::{self, Read};
use std::os::unix::fs::OpenOptionsExt;
use std::path::Path;
use std::sync::Arc;

use rustix::fs::OFlags;

use crate::error::Result;
use crate::index::store::{FileState, Records, RepoKey, Stamp, TextBatch};
use crate::java::symbols::Symbols;
use crate::java::{Parser, decode::decode, lexer::tokenize};

const LARGEST_FILE: u64 = 8 << 20;

pub enum Outcome {
    /// `symbols` is `None` if the published snapshot already has this content at this path.
    Indexed {
        state: FileState,
        symbols: Option<Arc<Symbols>>,
        parsed: bool,
    },
    Skipped(String),
    Gone,
}

pub struct Ingester<'a> {
    pub root: &'a Path,
    pub key: RepoKey,
    pub records: &'a Records,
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
        let path = self.root.join(path);
        let stamp = fs::symlink_metadata(&path).ok().map(|metadata| Stamp::of(&metadata));
        if let Some(state) = known.filter(|state| stamp.is_some() && state.stamp == stamp)
            && let Some(outcome) = self.reuse(state, published)?
        {
            return Ok(outcome);
        }
        let (state, bytes) = match read(&path) {
            Ok(file) => file,
            Err(cause) if matches!(cause.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
                return Ok(Outcome::Gone);
            }
            Err(cause) => return Ok(Outcome::Skipped(cause.to_string())),
        };
        match self.reuse(state, published && known.is_some_and(|known| known.content == state.content))? {
            Some(outcome) => Ok(outcome),
            None => self.analyse(parser, state, bytes),
        }
    }

    fn reuse(&self, state: FileState, published: bool) -> Result<Option<Outcome>> {
        if !self.batch.holds(state.content) {
            return Ok(None);
        }
        if published {
            return Ok(Some(Outcome::Indexed { state, symbols: None, parsed: false }));
        }
        let record = self.records.get(state.content)?;
        Ok(record.map(|(_, symbols)| Outcome::Indexed { state, symbols: Some(symbols.into()), parsed: false }))
    }

    fn analyse(&self, parser: &mut Parser, state: FileState, bytes: Vec<u8>) -> Result<Outcome> {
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
        Ok(Outcome::Indexed { state, symbols: Some(symbols.into()), parsed })
    }
}

pub fn read(path: &Path) -> io::Result<(FileState, Vec<u8>)> {
    // A link could lead out of the repository, and opening a pipe would block.
    let flags = (OFlags::NOFOLLOW | OFlags::NONBLOCK).bits() as i32;
    let file = OpenOptions::new().read(true).custom_flags(flags).open(path)?;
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
