//! Finds source files that the index does not hold: those of other languages, and those too large or ignored.

use std::path::Path;

use rustc_hash::FxHashMap;

use super::read;

const SOURCE_EXTENSIONS: [&str; 6] = ["java", "kt", "groovy", "scala", "clj", "aj"];
/// The search gives up after so many files and folders.
const MOST_ENTRIES: usize = 500_000;
/// Large, and without source.
const PASSED_OVER: [&str; 3] = ["node_modules", "classes", "test-classes"];

/// The paths of such files, by their names.
pub struct Unindexed(FxHashMap<String, Vec<String>>);

impl Unindexed {
    pub fn list(repo: &Path, is_indexed: impl Fn(&str) -> bool) -> Self {
        let mut walk = ignore::WalkBuilder::new(repo);
        walk.standard_filters(false).hidden(true).filter_entry(|entry| {
            let in_sources = || entry.path().iter().any(|folder| folder == "src");
            !PASSED_OVER.iter().any(|name| entry.file_name() == *name) || in_sources()
        });
        let mut by_name = FxHashMap::<_, Vec<_>>::default();
        for entry in walk.build().take(MOST_ENTRIES).flatten() {
            let is_source = autofl::folders::has_extension(entry.path(), &SOURCE_EXTENSIONS)
                && entry.file_type().is_some_and(|kind| kind.is_file());
            let path = entry.path().strip_prefix(repo).ok().and_then(Path::to_str);
            if let Some(path) = path.filter(|path| is_source && !is_indexed(path)) {
                by_name.entry(entry.file_name().to_string_lossy().into()).or_default().push(path.to_owned());
            }
        }
        by_name.values_mut().for_each(|paths| paths.sort_unstable());
        Self(by_name)
    }

    /// The files of a name that lie in a package's folder, or else declare the package.
    pub fn in_package(&self, repo: &Path, name: &str, package: &str) -> Vec<String> {
        let in_folder = |path: &str| Path::new(path).with_file_name("").ends_with(package.replace('.', "/"));
        let declares = |path: &str| {
            let text = read(repo, path).unwrap_or_default();
            // Scala may declare it in several steps.
            let clauses = text.lines().filter_map(|line| line.strip_prefix("package "));
            let names = clauses.filter_map(|rest| rest.split([';', ' ', '{', ':']).next()).filter(|it| *it != "object");
            Vec::from_iter(names).join(".") == package
        };
        let paths = self.0.get(name).into_iter().flatten();
        paths.filter(|path| !package.is_empty() && in_folder(path) || declares(path)).cloned().collect()
    }
}
