//! Where an input's bytes are, and the one place that opens them.

use std::fs::File;
use std::io::{Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use autofl::folders::has_extension;
use tempfile::TempPath;
use tokio_util::sync::CancellationToken;

use super::format::{self, Format};
use super::invalid;
use super::text::{Text, unreadable};
use crate::error::{Error, Result};
use crate::roots::Roots;

pub const MAX_INPUT_BYTES: u64 = 2 << 30;
/// The encoding is told from so much of an input.
const SAMPLE_BYTES: u64 = 1 << 20;
const MAX_FOLDER_ENTRIES: usize = 200_000;

#[derive(Clone, Debug)]
pub struct Source {
    /// What messages call it.
    pub name: String,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub enum Body {
    /// A file or folder that a caller named.
    Named(PathBuf),
    /// A file of the daemon's own.
    Own(PathBuf),
    Upload(Arc<TempPath>),
    Bytes(Arc<[u8]>),
    /// The files of a folder on the caller's machine.
    Folder(Arc<[Source]>),
}

impl Source {
    pub fn named(name: impl Into<String>, path: impl Into<PathBuf>) -> Self {
        Self { name: name.into(), body: Body::Named(path.into()) }
    }

    pub fn bytes(name: impl Into<String>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self { name: name.into(), body: Body::Bytes(bytes.into()) }
    }

    /// Where the caller said that it is.
    pub fn path(&self) -> Option<&Path> {
        match &self.body {
            Body::Named(path) => Some(path),
            _ => None,
        }
    }

    pub(super) fn sibling(&self, file_name: &str) -> Option<Self> {
        let path = self.path()?.with_file_name(file_name);
        let name = Path::new(&self.name).with_file_name(file_name);
        path.exists().then(|| Self::named(name.to_string_lossy(), path))
    }

    /// Puts this source's name before an error's message.
    pub(super) fn blame(&self, error: Error) -> Error {
        error.reworded(|message| format!("{}: {message}", self.name))
    }
}

/// Opens sources for one request.
#[derive(Clone, Debug, Default)]
pub struct Opener {
    pub roots: Arc<Roots>,
    /// Set when the caller has gone. Reading then stops.
    pub cancelled: CancellationToken,
}

impl Opener {
    pub(super) fn open(&self, source: &Source) -> Result<(Format, Text)> {
        if self.cancelled.is_cancelled() {
            return invalid("was not read, because the caller has gone");
        }
        let mut raw: Box<dyn Read> = match &source.body {
            Body::Named(path) => Box::new(open_file(&self.roots.admit(path)?)?),
            Body::Own(path) => Box::new(open_file(path)?),
            Body::Upload(path) => Box::new(open_file(path)?),
            Body::Bytes(bytes) => Box::new(Cursor::new(bytes.clone())),
            Body::Folder(_) => return invalid("is a folder in a folder; list its files in the outer one"),
        };
        let mut sample = Vec::new();
        raw.by_ref().take(SAMPLE_BYTES).read_to_end(&mut sample).map_err(unreadable)?;
        let mut text = Text::new(&sample, Cursor::new(sample.clone()).chain(raw), self.cancelled.clone());
        Ok((format::detect(&sample, &mut text)?, text))
    }

    /// If the source is a folder, the files under it with one of these extensions, in order of their paths.
    pub(super) fn files_in(&self, source: &Source, extensions: &[&str]) -> Result<Option<Vec<Source>>> {
        if let Body::Folder(files) = &source.body {
            let wanted = files.iter().filter(|file| has_extension(Path::new(&file.name), extensions));
            return Ok(Some(wanted.cloned().collect()));
        }
        let Some(path) = source.path() else { return Ok(None) };
        let folder = self.roots.admit(path)?;
        if !folder.is_dir() {
            return Ok(None);
        }
        let mut files = Vec::new();
        let walk = ignore::WalkBuilder::new(&folder).standard_filters(false).hidden(true).build();
        for (count, entry) in walk.flatten().enumerate() {
            if count == MAX_FOLDER_ENTRIES {
                let message = format!("holds more than {MAX_FOLDER_ENTRIES} files; name the reports' own folder");
                return Err(Error::Exhausted(message));
            }
            if has_extension(entry.path(), extensions) && entry.path().is_file() {
                let name = Path::new(&source.name).join(entry.path().strip_prefix(&folder).unwrap_or(entry.path()));
                files.push(Source::named(name.to_string_lossy(), entry.path()));
            }
        }
        files.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Some(files))
    }
}

fn open_file(path: &Path) -> Result<impl Read + use<>> {
    // Looked at first, because opening a pipe would block.
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() {
        return invalid("is not a regular file; save it to one, or send its content");
    }
    if metadata.len() > MAX_INPUT_BYTES {
        return Err(Error::Exhausted("is larger than the limit of 2 GiB; split it, or keep only its end".into()));
    }
    Ok(File::open(path).map_err(unreadable)?.take(MAX_INPUT_BYTES))
}
