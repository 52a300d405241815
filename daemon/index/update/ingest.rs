//! Brings one file's content into the stores, doing only the work that they lack.

use std::path::Path;
use std::sync::Arc;
use std::{fs, io};

use super::opening::Preloaded;
use super::reading::read;
use crate::error::Result;
use crate::index::snapshot::FileEntry;
use crate::index::store::{FileState, Records, RepoKey, Stamp, TextBatch};
use crate::languages;
use crate::languages::facts::Symbols;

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
    /// Whether there is a snapshot, which has each file in its last state.
    pub published: bool,
}

impl Ingester<'_> {
    /// `known` is the file's last state.
    pub fn ingest(&self, path: &str, known: Option<FileState>) -> Result<Outcome> {
        let file = self.root.join(path);
        let is_unchanged = |stamp| fs::symlink_metadata(&file).is_ok_and(|metadata| Stamp::of(&metadata) == stamp);
        if let Some(state) = known.filter(|state| state.stamp.is_some_and(is_unchanged))
            && let Some(outcome) = self.reuse(path, state, self.published)?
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
        let is_published = self.published && known.is_some_and(|known| known.content == state.content);
        self.reuse(path, state, is_published)?.map_or_else(|| self.analyse(path, state, &bytes), Ok)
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

    fn analyse(&self, path: &str, state: FileState, bytes: &[u8]) -> Result<Outcome> {
        let text = autofl::text::decode(bytes);
        // A literal may hold a NUL, so one alone does not make a file binary.
        if memchr::memchr_iter(0, text.as_bytes()).count() * 100 > text.len() {
            return Ok(Outcome::Skipped("it is binary, or UTF-16 with no byte order mark".into()));
        }
        let record = self.records.get(state.content)?.map(|(_, symbols)| symbols);
        let parsed = record.is_none();
        let Some(reading) = languages::of_file(path).and_then(|language| language.read(&text, record)) else {
            return Ok(Outcome::Skipped("it is too long or too broken to parse".into()));
        };
        if parsed {
            self.records.put(state.content, self.key, &reading.symbols)?;
        }
        self.batch.add(state.content, &text, &reading)?;
        Ok(Outcome::added(path, state, reading.symbols.into(), parsed))
    }
}
