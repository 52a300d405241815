//! The output of the user's own last build, for the modules that their change cannot reach.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::files::{Entry, Layer, copy_with_time, walk};
use crate::builds::Layout;

#[derive(Default)]
pub struct Borrowed {
    /// Their folders in the copy.
    pub modules: Vec<PathBuf>,
    pub files: Layer,
    /// The files that cannot reach them.
    pub spared_by: Vec<String>,
}

impl Borrowed {
    /// The files keep their times, so the build tool still compiles whatever is stale.
    pub fn take(original: &Path, copy: &Path, modules: Vec<PathBuf>, layout: Layout, store: &Path) -> Result<Self> {
        let mut borrowed = Self::default();
        for module in modules {
            let (own, before) = (original.join(module.strip_prefix(copy)?), borrowed.files.len());
            let folders: Vec<_> = layout.compiled.iter().map(|folder| own.join(folder)).collect();
            let entries = folders.iter().flat_map(|folder| walk(folder, |_| true));
            for entry in entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())) {
                let path = entry.path().strip_prefix(original)?;
                let stored = store.join(path);
                copy_with_time(entry.path(), &stored)?;
                if (layout.lists_sources)(path) {
                    let (from, to) = (original.to_string_lossy(), copy.to_string_lossy());
                    fs::write(&stored, String::from_utf8_lossy(&fs::read(&stored)?).replace(&*from, &to))?;
                }
                borrowed.files.insert(path.into(), Some(Entry::Stored(stored)));
            }
            borrowed.modules.extend((borrowed.files.len() > before).then_some(module));
        }
        Ok(borrowed)
    }
}
