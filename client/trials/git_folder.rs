//! The scratch copy's `.git`, in which a build may commit or tag. The next trial must not find that.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::files::{Stamp, copy_with_time, stamp_of, walk};
use crate::processes::delete_folder;

pub struct GitFolder {
    folder: PathBuf,
    spare: PathBuf,
    stamps: BTreeMap<PathBuf, Stamp>,
}

impl GitFolder {
    /// `spare` gets a copy of it as it is now.
    pub fn keep(folder: PathBuf, spare: PathBuf) -> Result<Self> {
        copy_folder(&folder, &spare)?;
        Ok(Self { stamps: stamps_in(&folder), folder, spare })
    }

    pub fn reset(&mut self) -> Result<()> {
        if stamps_in(&self.folder) != self.stamps {
            let _ = delete_folder(&self.folder);
            copy_folder(&self.spare, &self.folder)?;
            self.stamps = stamps_in(&self.folder);
        }
        Ok(())
    }
}

fn stamps_in(folder: &Path) -> BTreeMap<PathBuf, Stamp> {
    walk(folder, |_| true).filter_map(|it| Some((it.path().into(), stamp_of(&it.metadata().ok()?)))).collect()
}

fn copy_folder(from: &Path, to: &Path) -> Result<()> {
    for entry in walk(from, |_| true) {
        let copy = to.join(entry.path().strip_prefix(from)?);
        let copied =
            if entry.path().is_dir() { fs::create_dir_all(&copy) } else { copy_with_time(entry.path(), &copy) };
        copied.with_context(|| format!("cannot write {}", copy.display()))?;
    }
    Ok(())
}
