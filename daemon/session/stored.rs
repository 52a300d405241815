//! Each repository's stored coverage. It cannot be rebuilt from the sources, so it is a plain file outside the index.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Coverage, Failure, link};
use crate::error::{Error, Result};
use crate::index::Snapshot;
use crate::inputs::coverage::{self, Recording};
use crate::inputs::{Body, Opener, Read, Source};

pub struct CoverageStore {
    folder: PathBuf,
    /// Where a file is written before it is renamed into place.
    scratch: PathBuf,
}

impl CoverageStore {
    pub fn new(home: &Path, scratch: PathBuf) -> Self {
        Self { folder: home.join("coverage"), scratch }
    }

    /// Replaces the repository's coverage, noting each file's hash. It is on disk when this returns.
    pub fn import(
        &self,
        repo: &Path,
        snapshot: &Snapshot,
        sources: &[Source],
        opener: &Opener,
    ) -> Result<Read<Coverage>> {
        let Read { found: mut recording, mut warnings } = coverage::read(sources, opener)?;
        let summary = link::pin(snapshot, &mut recording, &mut warnings);
        if summary.files == 0 {
            let cause = warnings.last().map_or("the coverage holds no test", String::as_str);
            return Err(Error::Invalid(format!("nothing was stored: {cause}")));
        }
        self.save(&recording, &self.file_of(repo)).map_err(|cause| Error::storage(&self.folder, cause))?;
        Ok(Read { found: summary, warnings })
    }

    pub fn source(&self, repo: &Path) -> Option<Source> {
        let file = self.file_of(repo);
        file.exists().then(|| Source { name: "the stored coverage".into(), body: Body::Own(file) })
    }

    pub fn export(&self, repo: &Path) -> Result<File> {
        File::open(self.file_of(repo)).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => {
                Error::NotFound(format!("no coverage is stored for {}; record some with --run-tests", repo.display()))
            }
            _ => Error::storage(&self.folder, cause),
        })
    }

    fn file_of(&self, repo: &Path) -> PathBuf {
        self.folder.join(format!("{:016x}.jsonl", xxhash_rust::xxh3::xxh3_64(repo.as_os_str().as_bytes())))
    }

    fn save(&self, recording: &Recording, target: &Path) -> io::Result<()> {
        fs::create_dir_all(&self.folder)?;
        fs::create_dir_all(&self.scratch)?;
        let file = tempfile::NamedTempFile::new_in(&self.scratch)?;
        let mut out = BufWriter::new(file.as_file());
        coverage::write(recording, &mut out)?;
        out.flush()?;
        drop(out);
        file.as_file().sync_all()?;
        file.persist(target)?;
        // The rename, and the folder if it is new, last only once the folders that name them are synced.
        self.folder.ancestors().take(2).try_for_each(|folder| File::open(folder)?.sync_all())
    }
}

/// The stored coverage, if it was recorded for these failures. Nobody named it, so a fault in it is only a warning.
pub(super) fn load(
    stored: Source,
    failures: &[Failure],
    opener: &Opener,
    warnings: &mut Vec<String>,
) -> Option<Recording> {
    let read = coverage::read(&[stored], opener).map_err(|error| warnings.push(error.to_string())).ok()?;
    let tests = &read.found.failing;
    let is_recorded = |failure: &Failure| tests.iter().any(|test| link::is_run_of(test, failure));
    if failures.is_empty() || !tests.is_empty() && !failures.iter().all(is_recorded) {
        return None;
    }
    if tests.is_empty() {
        warnings.push("the stored coverage names no failing test, so it may have been recorded for others".into());
    }
    warnings.extend(read.warnings);
    Some(read.found)
}
