//! Links a frame to a file of the repository that is not indexed.

use std::collections::BTreeSet;
use std::path::Path;

use rustc_hash::FxHashMap;

use super::nearness;
use crate::frameworks::testing::is_runtime_class;
use crate::index::Snapshot;
use crate::inputs::failures as reported;
use crate::languages;
use crate::languages::facts::package_of;
use crate::project::Unindexed;

pub struct UnindexedFrames<'a> {
    snapshot: &'a Snapshot,
    repo: &'a Path,
    /// Listed when a frame first calls for it, since that walks the whole repository.
    files: Option<Unindexed>,
    /// By package and file name.
    found: FxHashMap<(String, String), Vec<String>>,
    /// The paths that frames were linked to.
    pub linked: BTreeSet<String>,
}

impl<'a> UnindexedFrames<'a> {
    pub fn new(snapshot: &'a Snapshot, repo: &'a Path) -> Self {
        Self { snapshot, repo, files: None, found: FxHashMap::default(), linked: BTreeSet::new() }
    }

    /// `own` holds the trace's classes that are indexed.
    pub fn path_of(&mut self, frame: &reported::Frame, own: &[&str], near: &str) -> Option<String> {
        // Most frames in Java are a library's. The repository's own start as its other classes do.
        let package = package_of(&frame.class);
        let is_akin = |class: &&str| package_of(class).split('.').zip(package.split('.')).take(2).all(|(a, b)| a == b);
        let may_be_own = languages::of_file(&frame.file).is_none() || own.is_empty() || own.iter().any(is_akin);
        if frame.line == 0 || frame.class.is_empty() || !may_be_own || is_runtime_class(&frame.class) {
            return None;
        }
        let paths = self.found.entry((package.into(), frame.file.clone())).or_insert_with(|| {
            let list = || Unindexed::list(self.repo, |path| self.snapshot.file_at(path).is_some());
            self.files.get_or_insert_with(list).in_package(self.repo, &frame.file, package)
        });
        let path = paths.iter().rev().max_by_key(|path| nearness(path, near))?;
        self.linked.insert(path.clone());
        Some(path.clone())
    }
}
