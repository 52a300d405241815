//! One committed state of a repository's tantivy index.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use arc_swap::ArcSwapOption;
use rustc_hash::FxHashSet;
use tantivy::directory::META_LOCK;
use tantivy::{Directory, Index};

use super::blocks::{Blocks, View};
use super::documents::TextField;
use super::scan::Scan;
use super::scoring::{Clause, Found, Leaders, Wanted};
use super::segment::Segment;
use super::typos::Near;
use crate::error::{Error, Result};

pub struct TextReader {
    path: PathBuf,
    pub(super) segments: Vec<Arc<Segment>>,
    /// It makes answers quicker and never different, so it may arrive late.
    packed: ArcSwapOption<View>,
}

impl TextReader {
    /// Shares with an earlier reader all that has not changed.
    pub(super) fn open(index: &Index, path: &Path, earlier: Option<&Self>) -> Result<Self> {
        let open = || {
            // Keeps a merge from removing the files that are being opened.
            let _lock = index.directory().acquire_lock(&META_LOCK)?;
            let known = |id| earlier?.segments.iter().find(|segment| segment.id() == id);
            index.searchable_segments()?.iter().map(|segment| Segment::open(segment, known(segment.id()))).collect()
        };
        let segments: tantivy::Result<_> = open();
        let segments = segments.map_err(|cause| Error::storage(path, cause))?;
        let reader = Self { path: path.into(), segments, packed: ArcSwapOption::empty() };
        if let Some(view) = earlier.and_then(|earlier| earlier.packed.load_full()) {
            reader.packed.store(Some(Arc::new(view.moved_to(&reader.segments))));
        }
        Ok(reader)
    }

    /// The blocks must have been made from this commit or an earlier one.
    pub(super) fn adopt(&self, blocks: Arc<Blocks>) {
        self.packed.store(Some(Arc::new(View::new(blocks, &self.segments))));
    }

    /// Lets go of any other blocks, and then scans.
    pub(super) fn keep_only(&self, blocks: &Arc<Blocks>) {
        self.packed.store(self.packed.load_full().filter(|view| Arc::ptr_eq(&view.blocks, blocks)));
    }

    /// How many documents have come or gone since the blocks were made.
    pub(super) fn unpacked_changes(&self) -> u32 {
        let view = self.packed.load_full();
        let added: u32 = self.loose(view.as_deref()).map(|segment| segment.reader.num_docs()).sum();
        added + view.map_or(0, |view| view.deaths())
    }

    pub(super) fn contents(&self) -> FxHashSet<u64> {
        self.segments.iter().flat_map(|segment| segment.live_contents()).collect()
    }

    pub fn source(&self, content: u64, text_hash: u64) -> Result<String> {
        let text = self.excerpt(content, 0..u32::MAX)?;
        let is_whole = xxhash_rust::xxh3::xxh3_64(text.as_bytes()) == text_hash;
        is_whole.then_some(text).ok_or_else(|| self.damaged("a file's text has changed"))
    }

    /// Some bytes of a file's text. The rest of it is not read.
    pub fn excerpt(&self, content: u64, bytes: Range<u32>) -> Result<String> {
        let home = self.segments.iter().find_map(|segment| Some((segment, segment.file(content)?)));
        let (segment, file) = home.ok_or_else(|| self.damaged("a file's text is missing"))?;
        segment.text(file, bytes.start as usize..bytes.end as usize).map_err(|cause| self.damaged(cause))
    }

    /// The `limit` best of `population` members, and any that tie with the last of them, unsorted.
    pub fn best_members(&self, clauses: &[Clause], population: u32, limit: usize) -> Result<Vec<Found>> {
        self.best(self.packed.load_full().as_deref(), clauses, population, Leaders::new(Wanted::Members, limit))
    }

    /// The same for files, which are too few to need blocks.
    pub fn best_files(&self, clauses: &[Clause], population: u32, limit: usize) -> Result<Vec<Found>> {
        self.best(None, clauses, population, Leaders::new(Wanted::Files, limit))
    }

    fn best(&self, view: Option<&View>, clauses: &[Clause], population: u32, top: Leaders) -> Result<Vec<Found>> {
        let scans = self.loose(view).map(|segment| Scan::new(segment, clauses));
        let scans = scans.collect::<tantivy::Result<Vec<_>>>().map_err(|cause| self.damaged(cause))?;
        let pruned = view.map(|view| view.search(clauses));
        let weight = |(number, clause): (usize, &Clause)| {
            let counts = scans.iter().map(|scan| scan.count(number)).chain(pruned.iter().map(|it| it.count(number)));
            clause.weight(counts.sum(), population)
        };
        let weights: Vec<_> = clauses.iter().enumerate().map(weight).collect();
        pruned.iter().for_each(|pruned| pruned.offer(&weights, &top));
        scans.iter().for_each(|scan| scan.offer(&weights, &top));
        Ok(top.finish())
    }

    pub fn contents_mentioning(&self, identifiers: &[&str]) -> Result<Vec<u64>> {
        let mut contents = Vec::new();
        for segment in &self.segments {
            let mut common: Option<Vec<_>> = None;
            for identifier in identifiers {
                let mut docs = segment.postings(TextField::Mentions, identifier).map_err(|it| self.damaged(it))?;
                docs.retain(|doc| common.as_ref().is_none_or(|common| common.binary_search(doc).is_ok()));
                common = Some(docs);
            }
            contents.extend(common.into_iter().flatten().map(|doc| segment.content(doc)));
        }
        Ok(contents)
    }

    /// A name may come twice, and may be of a deleted file.
    pub fn names_near(&self, name: &str) -> Result<Vec<String>> {
        let Some(near) = Near::to(name) else { return Ok(Vec::new()) };
        let view = self.packed.load_full();
        let mut names = view.as_ref().map(|view| view.blocks.names(&near)).unwrap_or_default();
        for segment in self.loose(view.as_deref()) {
            let index = segment.reader.inverted_index(TextField::Identifier.field()).map_err(|it| self.damaged(it))?;
            let mut terms = index.terms().search(&near).into_stream().map_err(|cause| self.damaged(cause))?;
            while terms.advance() {
                names.push(String::from_utf8_lossy(terms.key()).into_owned());
            }
        }
        Ok(names)
    }

    /// The segments that the blocks do not cover.
    fn loose<'a>(&'a self, view: Option<&'a View>) -> impl Iterator<Item = &'a Segment> {
        self.segments.iter().map(Arc::as_ref).filter(move |segment| view.is_none_or(|view| !view.covers(segment)))
    }

    fn damaged(&self, cause: impl std::fmt::Display) -> Error {
        let path = self.path.display();
        Error::Storage(format!(
            "the index in {path} is damaged: {cause}; run `autofl-client stop` and it will be rebuilt"
        ))
    }
}
