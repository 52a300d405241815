//! Matches a recorded path to a file: it may be from another machine, or relative to a module or a source root.

use std::cmp::Reverse;

use super::nearness;
use crate::index::{File, Snapshot};
use crate::languages::with_extension;

/// Of the files that fit equally, takes the one nearest to any of the paths in `near`, and says if there were several.
pub fn find<'a>(snapshot: &'a Snapshot, recorded: &str, near: &[&str]) -> Option<(File<'a>, bool)> {
    if let Some(file) = snapshot.file_at(recorded) {
        return Some((file, false));
    }
    let parts: Vec<_> = recorded.split('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
    let name = parts.last()?;
    let fit = |file: File<'a>, own: Vec<&str>| {
        let shared = own.iter().rev().zip(parts.iter().rev()).take_while(|(a, b)| a.eq_ignore_ascii_case(b)).count();
        let package_path = 1 + file.package().split_terminator('.').count();
        let near = near.iter().map(|path| nearness(file.path(), path)).max();
        (shared >= package_path.min(own.len()).min(parts.len()))
            .then_some((Reverse((shared, shared == own.len(), near)), file))
    };
    // A file need not lie in its package's folder, nor a class in a file of its name.
    let by_path = snapshot.files_named(name).into_iter().filter_map(|file| fit(file, file.path().split('/').collect()));
    let mut fitting: Vec<_> = by_path.collect();
    if fitting.is_empty() {
        let stem = name.rsplit_once('.').filter(|&(_, kind)| kind == "class" || with_extension(kind).is_some())?.0;
        let classes = snapshot.types_named(stem).filter(|class| class.outer().is_none());
        let by_package = |file: File<'a>| fit(file, file.package().split_terminator('.').chain([*name]).collect());
        let mut files = snapshot.files_named(name);
        files.extend(classes.map(|class| class.file).filter(|file| !file.name().eq_ignore_ascii_case(name)));
        fitting.extend(files.into_iter().filter_map(by_package));
    }
    fitting.sort_by_key(|&(fit, _)| fit);
    let &(best, file) = fitting.first()?;
    Some((file, fitting.get(1).is_some_and(|&(next, _)| next == best)))
}
