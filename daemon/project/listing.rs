//! The repository's files, as a person who browses it sees them.

use std::path::Path;

use autofl::folders::is_build_output;

const MOST_LISTED: usize = 100_000;

/// The wanted paths, in order. Hidden and ignored files are left out, and so is what builds write.
pub fn listing(repo: &Path, is_wanted: impl Fn(&str) -> bool) -> Vec<String> {
    let (root, mut walk) = (repo.to_owned(), ignore::WalkBuilder::new(repo));
    walk.require_git(false).parents(false).git_global(false).sort_by_file_name(Ord::cmp);
    walk.filter_entry(move |entry| !entry.path().strip_prefix(&root).is_ok_and(is_build_output));
    let files = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()));
    let paths = files.filter_map(|entry| Some(entry.path().strip_prefix(repo).ok()?.to_str()?.to_owned()));
    paths.filter(|path| is_wanted(path)).take(MOST_LISTED).collect()
}
