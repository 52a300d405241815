//! Opens and updates a repository's tantivy index.

use std::fs;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use tantivy::indexer::{IndexWriterOptions, LogMergePolicy, UserOperation};
use tantivy::{Index, IndexSettings, IndexWriter, TantivyError, Term};

use super::TextReader;
use super::directory::UnsyncedDirectory;
use super::documents::{FIELDS, documents};
use super::packer::{Moment, Packer};
use crate::error::{Error, Result};
use crate::languages::facts::Reading;

const BYTES_PER_THREAD: usize = 48 << 20;

pub struct TextIndex {
    path: PathBuf,
    index: Index,
    /// What is committed, or has been claimed by the open batch.
    contents: Mutex<FxHashSet<u64>>,
    latest: Arc<TextReader>,
    packer: Packer,
}

impl TextIndex {
    /// Opens the index if it is there and whole.
    pub fn open(path: &Path) -> Option<Self> {
        let open = || {
            let mapped = Index::open_in_dir(path).ok()?;
            let whole = mapped.schema() == FIELDS.schema && mapped.validate_checksum().ok()?.is_empty();
            whole.then(|| Self::new(path, UnsyncedDirectory::open(path).and_then(Index::open)).ok())?
        };
        catch_unwind(AssertUnwindSafe(open)).ok()?
    }

    /// Starts an empty index in place of whatever is there.
    pub fn create(path: &Path) -> Result<Self> {
        make_empty(path).map_err(|cause| Error::storage(path, cause))?;
        let settings = IndexSettings { docstore_compress_dedicated_thread: false, ..IndexSettings::default() };
        let index =
            UnsyncedDirectory::open(path).and_then(|folder| Index::create(folder, FIELDS.schema.clone(), settings));
        Self::new(path, index)
    }

    fn new(path: &Path, index: tantivy::Result<Index>) -> Result<Self> {
        let index = index.map_err(|cause| Error::storage(path, cause))?;
        let latest = Arc::new(TextReader::open(&index, path, None)?);
        let contents = Mutex::new(latest.contents());
        Ok(Self { path: path.into(), index, contents, latest, packer: Packer::default() })
    }

    /// Starts from another repository's index. Segments never change, so hard links serve as copies.
    pub fn cloned_from(donor: &Path, path: &Path) -> Option<Self> {
        make_empty(path).ok()?;
        for entry in fs::read_dir(donor).ok()?.flatten() {
            let (from, to) = (entry.path(), path.join(entry.file_name()));
            match from.extension().and_then(|extension| extension.to_str()) {
                Some("lock" | "new") => {}
                Some("json") => drop(fs::copy(from, to).ok()?),
                _ => fs::hard_link(from, to).ok()?,
            }
        }
        Self::open(path)
    }

    /// A reader of the last commit.
    pub fn reader(&mut self) -> Result<Arc<TextReader>> {
        self.latest = Arc::new(TextReader::open(&self.index, &self.path, Some(&self.latest))?);
        Ok(self.latest.clone())
    }

    /// Keeps searches quick, on another thread. Call it now and then.
    pub fn pack(&mut self, moment: Moment) {
        self.packer.tend(&self.latest, moment);
    }

    /// A batch that fails leaves this value wrong about its contents: open the index again.
    pub fn batch(&self, threads: usize) -> TextBatch<'_> {
        TextBatch { text: self, threads, writer: std::sync::OnceLock::new() }
    }

    fn failed(&self, cause: &TantivyError) -> Error {
        Error::storage(&self.path, cause)
    }
}

fn make_empty(path: &Path) -> std::io::Result<()> {
    let _ = fs::remove_dir_all(path);
    fs::create_dir_all(path)
}

/// Changes that become visible together. Many threads may add to one batch.
pub struct TextBatch<'a> {
    text: &'a TextIndex,
    threads: usize,
    /// Started on the first change, and dropped with the batch: an idle repository holds no threads or buffers.
    writer: std::sync::OnceLock<tantivy::Result<IndexWriter>>,
}

impl TextBatch<'_> {
    pub fn holds(&self, content: u64) -> bool {
        self.text.contents.lock().contains(&content)
    }

    pub fn add(&self, content: u64, text: &str, reading: &Reading) -> Result<()> {
        if !self.text.contents.lock().insert(content) {
            return Ok(());
        }
        let additions = documents(content, text, reading).into_iter().map(UserOperation::Add);
        self.writer()?.run(additions).map(drop).map_err(|cause| self.text.failed(&cause))
    }

    /// Drops all content but the live, and commits. The writer is returned so that its merges can be awaited later.
    pub fn commit(mut self, live: &FxHashSet<u64>) -> Result<Option<IndexWriter>> {
        let dead: Vec<_> = self.text.contents.lock().extract_if(|content| !live.contains(content)).collect();
        for content in dead {
            self.writer()?.delete_term(Term::from_field_u64(FIELDS.content, content));
        }
        let committed = self.writer.take().map(|writer| {
            let mut writer = writer?;
            writer.commit()?;
            Ok(writer)
        });
        committed.transpose().map_err(|cause| self.text.failed(&cause))
    }

    fn writer(&self) -> Result<&IndexWriter> {
        let writer = self.writer.get_or_init(|| {
            let options = IndexWriterOptions::builder()
                .num_worker_threads(self.threads)
                .memory_budget_per_thread(BYTES_PER_THREAD)
                .num_merge_threads(1)
                .build();
            let writer = self.text.index.writer_with_options(options)?;
            writer.set_merge_policy(Box::new(merge_policy()));
            Ok(writer)
        });
        writer.as_ref().map_err(|cause| self.text.failed(cause))
    }
}

/// Merges the small segments that edits leave, but not the large ones of a first pass: the next edit would wait.
fn merge_policy() -> LogMergePolicy {
    let mut policy = LogMergePolicy::default();
    policy.set_min_layer_size(500);
    policy.set_max_docs_before_merge(40_000);
    policy.set_del_docs_ratio_before_merge(0.5);
    policy
}
