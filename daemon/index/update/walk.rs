//! Lists the source files in the dirty parts of a repository, honouring its ignore rules as Git does.

use std::path::Path;

use autofl::folders::checkout_of;
use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashSet;

use super::Dirty;
use super::tracked::Tracked;

#[derive(Default)]
pub struct Listing {
    /// Relative, with `/`.
    pub files: Vec<String>,
    /// Paths with the reason.
    pub skipped: Vec<(String, String)>,
}

/// `on_folder` sees each dirty folder before it is listed, so that a watch set there misses nothing.
pub fn list(root: &Path, dirty: &Dirty, tracked: &Tracked, mut on_folder: impl FnMut(&Path)) -> Listing {
    let mut listing = Listing::default();
    for entry in walker(root, dirty) {
        match entry {
            Ok(entry) if dirty.covers(relative(entry.path(), root)) => {
                if entry.file_type().is_some_and(|kind| kind.is_dir()) {
                    on_folder(entry.path());
                } else {
                    listing.add(&entry, root);
                }
            }
            Ok(_) => {}
            Err(error) => listing.add_error(&error, root),
        }
    }
    let ignored = tracked_but_unlisted(root, dirty, tracked, &listing);
    let folders: FxHashSet<_> = ignored.iter().flat_map(|path| Path::new(path).ancestors().skip(1)).collect();
    folders.into_iter().filter(|folder| folder.file_name().is_some()).for_each(|folder| on_folder(&root.join(folder)));
    listing.files.extend(ignored);
    listing
}

/// The tracked files that an ignore rule hid from the walk. Hidden folders and links stay left out.
fn tracked_but_unlisted(root: &Path, dirty: &Dirty, tracked: &Tracked, listing: &Listing) -> Vec<String> {
    let mut seen: FxHashSet<_> = listing.files.iter().collect();
    let is_plain = |path: &&String| {
        let file = root.join(path);
        !path.split('/').any(|part| part.starts_with('.')) && file.canonicalize().is_ok_and(|real| real == file)
    };
    let paths = dirty.paths().filter_map(Path::to_str).flat_map(|path| tracked.under(path));
    paths.filter(|&path| seen.insert(path)).filter(is_plain).cloned().collect()
}

/// Every walk starts at the root and is pruned, so that a part is judged by the same rules as the whole.
fn walker(root: &Path, dirty: &Dirty) -> ignore::Walk {
    // Rules above the root count only if they belong to the same checkout.
    let in_checkout = checkout_of(root).is_some();
    let mut builder = WalkBuilder::new(root);
    builder.ignore(false).git_global(false).parents(in_checkout).require_git(in_checkout);
    if !dirty.covers(Path::new("")) {
        let (prefix, dirty) = (root.to_owned(), dirty.clone());
        builder.filter_entry(move |entry| {
            let path = relative(entry.path(), &prefix);
            dirty.covers(path) || dirty.leads_through(path)
        });
    }
    builder.build()
}

fn relative<'a>(path: &'a Path, root: &Path) -> &'a Path {
    path.strip_prefix(root).unwrap_or(path)
}

impl Listing {
    fn add(&mut self, entry: &DirEntry, root: &Path) {
        let path = relative(entry.path(), root);
        let is_source = crate::languages::of_file(path).is_some();
        let reason = match path.to_str() {
            _ if entry.path_is_symlink() && (is_source || entry.path().is_dir()) => {
                "it is a symbolic link, which is never followed"
            }
            _ if !is_source => return,
            None => "its name is not UTF-8",
            Some(path) => return self.files.push(path.to_owned()),
        };
        self.skipped.push((path.to_string_lossy().into(), reason.into()));
    }

    fn add_error(&mut self, error: &ignore::Error, root: &Path) {
        match error {
            ignore::Error::WithDepth { err, .. } => self.add_error(err, root),
            // A folder that vanished during the walk is no fault.
            _ if error.io_error().is_some_and(|cause| cause.kind() == std::io::ErrorKind::NotFound) => {}
            ignore::Error::WithPath { path, err } => {
                self.skipped.push((relative(path, root).to_string_lossy().into(), err.to_string()));
            }
            _ => tracing::warn!(%error, "part of a repository could not be listed"),
        }
    }
}
