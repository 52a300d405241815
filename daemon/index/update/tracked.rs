//! The source files that Git tracks.

use std::collections::BTreeSet;
use std::ops::Bound;
use std::path::Path;

use autofl::folders::checkout_of;

use crate::index::git;
use crate::index::store::Stamp;
use crate::languages;

#[derive(Default)]
pub struct Tracked {
    stamp: Option<Stamp>,
    /// Relative to the repository.
    paths: BTreeSet<String>,
}

impl Tracked {
    /// Reads the index again if it has changed, and gives the paths that came or went.
    pub fn refresh(&mut self, root: &Path) -> Vec<String> {
        let Some(checkout) = checkout_of(root) else { return Vec::from_iter(std::mem::take(self).paths) };
        let stamp = git::stamp(checkout);
        if stamp == self.stamp {
            return Vec::new();
        }
        let (below, mut paths) = (root.strip_prefix(checkout).unwrap_or(root), Vec::new());
        git::each_tracked(checkout, |path| {
            let source = Some(Path::new(path)).filter(|path| languages::of_file(path).is_some());
            paths.extend(source.and_then(|path| Some(path.strip_prefix(below).ok()?.to_str()?.to_owned())));
        });
        let old = std::mem::replace(self, Self { stamp, paths: BTreeSet::from_iter(paths) }).paths;
        old.symmetric_difference(&self.paths).cloned().collect()
    }

    /// Those that are this path or lie under it.
    pub fn under<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a String> {
        let from_here = self.paths.range::<str, _>((Bound::Included(path), Bound::Unbounded));
        from_here.take_while(move |it| it.starts_with(path)).filter(move |it| Path::new(it).starts_with(path))
    }
}
