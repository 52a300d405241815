//! The source files that Git tracks.

use std::path::Path;

use autofl::folders::checkout_of;

use crate::index::git;
use crate::index::store::Stamp;
use crate::languages;

#[derive(Default)]
pub struct Tracked {
    stamp: Option<Stamp>,
    /// Relative to the repository, and sorted.
    paths: Vec<String>,
}

impl Tracked {
    /// Reads the index again if it has changed, and gives the paths that came or went.
    pub fn refresh(&mut self, root: &Path) -> Vec<String> {
        let Some(checkout) = checkout_of(root) else { return std::mem::take(self).paths };
        let stamp = git::stamp(checkout);
        if stamp == self.stamp {
            return Vec::new();
        }
        let (below, mut paths) = (root.strip_prefix(checkout).unwrap_or(root), Vec::new());
        git::each_tracked(checkout, |path| {
            let source = Some(Path::new(path)).filter(|path| languages::of_file(path).is_some());
            paths.extend(source.and_then(|path| Some(path.strip_prefix(below).ok()?.to_str()?.to_owned())));
        });
        paths.sort_unstable();
        paths.dedup();
        let old = std::mem::replace(self, Self { stamp, paths }).paths;
        let only_in =
            |a: &[String], b: &[String]| Vec::from_iter(a.iter().filter(|it| b.binary_search(it).is_err()).cloned());
        [only_in(&old, &self.paths), only_in(&self.paths, &old)].concat()
    }

    /// Those that are this path or lie under it.
    pub fn under<'a>(&'a self, path: &'a str) -> impl Iterator<Item = &'a String> {
        let from_here = &self.paths[self.paths.partition_point(|other| other.as_str() < path)..];
        from_here.iter().take_while(move |it| it.starts_with(path)).filter(move |it| Path::new(it).starts_with(path))
    }
}
