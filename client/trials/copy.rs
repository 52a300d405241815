//! The folder that trials run in. Before each, it is made to hold exactly what that trial should find.

use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result};

use super::files::{Entry, Layer, Stamp, copy_with_time, stamp_of, walk, write_file};
use super::git_folder::GitFolder;
use super::snapshot::Snapshot;
use crate::history::Frozen;
use crate::processes::delete_folder;
use crate::proof::{File, FileKind};

pub struct Copy {
    /// It ends in the original's whole path, since a test may fail for a space or a letter in that.
    pub root: PathBuf,
    /// The trials' `java.io.tmpdir`.
    pub temporary: PathBuf,
    original: PathBuf,
    /// The time of every file that an edit gives, which is before that of any build's output.
    made: SystemTime,
    placed: HashMap<PathBuf, (Entry, Stamp)>,
    git: Option<GitFolder>,
}

impl Copy {
    /// It is empty until it is set.
    pub fn new(snapshot: &Snapshot, folder: &Path) -> Result<Self> {
        let root = folder.join("tree").join(snapshot.original.strip_prefix("/")?);
        let (temporary, original) = (folder.join("tmp"), snapshot.original.clone());
        [&root, &temporary].into_iter().try_for_each(fs::create_dir_all)?;
        let lend = |history: &Frozen| GitFolder::keep(history.lend_to(&root)?, folder.join("spare.git"));
        let git =
            snapshot.history.as_ref().map(lend).transpose().context("cannot give the scratch copy a Git repository")?;
        Ok(Self { root, temporary, original, made: SystemTime::now(), placed: HashMap::new(), git })
    }

    /// The later layers lie on top. Whatever an earlier trial has left or changed goes.
    pub fn set(&mut self, layers: &[&Layer]) -> Result<()> {
        let merged: HashMap<&Path, _> = layers.iter().copied().flatten().map(|(path, it)| (&**path, it)).collect();
        let mut wanted: HashMap<_, _> =
            merged.into_iter().filter_map(|(path, it)| Some((path, it.as_ref()?))).collect();
        let mut folders = HashSet::from([Path::new("")]);
        for (path, entry) in &wanted {
            for folder in path.ancestors().skip(usize::from(**entry != Entry::EmptyFolder)) {
                if !folders.insert(folder) {
                    break;
                }
            }
        }
        // So nothing is ever written through a link, which might lead out of the copy.
        wanted.retain(|path, _| !folders.contains(path));

        let mut pending = vec![PathBuf::new()];
        while let Some(folder) = pending.pop() {
            let cleared = self.clear(&folder, &folders, &mut wanted, &mut pending);
            cleared.with_context(|| format!("cannot reset {}", self.root.join(&folder).display()))?;
            folders.remove(&*folder);
        }
        folders.into_iter().try_for_each(|folder| fs::create_dir_all(self.root.join(folder)))?;
        wanted.into_iter().try_for_each(|(path, entry)| self.put(path, entry))?;
        for entry in self.temporary.read_dir()? {
            remove(&entry?.path())?;
        }
        self.git.as_mut().map_or(Ok(()), GitFolder::reset)
    }

    /// Removes what is not wanted from one folder, and takes what is right already out of `wanted`.
    fn clear(
        &self,
        folder: &Path,
        folders: &HashSet<&Path>,
        wanted: &mut HashMap<&Path, &Entry>,
        pending: &mut Vec<PathBuf>,
    ) -> io::Result<()> {
        let whole = self.root.join(folder);
        if whole.metadata()?.mode() & 0o700 != 0o700 {
            fs::set_permissions(&whole, PermissionsExt::from_mode(0o755))?;
        }
        for entry in whole.read_dir()? {
            let (entry, is_top) = (entry?, folder.as_os_str().is_empty());
            let (path, metadata) = (folder.join(entry.file_name()), entry.metadata()?);
            if metadata.is_dir() && folders.contains(&*path) {
                pending.push(path);
            } else if self.as_placed(&path, &metadata).is_some_and(|placed| wanted.get(&*path) == Some(&placed)) {
                wanted.remove(&*path);
            } else if !(is_top && entry.file_name() == ".git") {
                remove(&entry.path())?;
            }
        }
        Ok(())
    }

    fn as_placed(&self, path: &Path, now: &Metadata) -> Option<&Entry> {
        self.placed.get(path).filter(|(_, stamp)| *stamp == stamp_of(now)).map(|(entry, _)| entry)
    }

    /// Writes one file, until the copy is next set.
    pub fn put(&mut self, path: &Path, entry: &Entry) -> Result<()> {
        let file = self.root.join(path);
        let _ = fs::remove_file(&file);
        let written = match entry {
            Entry::EmptyFolder => fs::create_dir_all(&file),
            Entry::Stored(stored) => copy_with_time(stored, &file),
            Entry::Held(link) if link.kind == FileKind::Link => write_file(&file, &self.redirected(path, link)),
            Entry::Held(held) => write_file(&file, held).and_then(|()| fs::File::open(&file)?.set_modified(self.made)),
        };
        let metadata = written
            .and_then(|()| file.symlink_metadata())
            .with_context(|| format!("cannot write {}", file.display()))?;
        self.placed.insert(path.into(), (entry.clone(), stamp_of(&metadata)));
        Ok(())
    }

    /// A link into the repository leads into the copy, and one out of it leads where it did.
    fn redirected(&self, path: &Path, link: &File) -> File {
        let target = Path::new(OsStr::from_bytes(&link.content));
        let ups = target.components().take_while(|part| *part == Component::ParentDir).count();
        if target.is_relative() && ups < path.components().count() {
            return link.clone();
        }
        let whole = self.original.join(path).with_file_name(target);
        let real = whole.canonicalize().unwrap_or(whole);
        let target = real.strip_prefix(&self.original).map_or(real.clone(), |inside| self.root.join(inside));
        File { kind: FileKind::Link, content: target.as_os_str().as_bytes().into() }
    }

    /// The files and folders that are not as they were placed.
    pub fn written_since(&self) -> Vec<(PathBuf, Metadata)> {
        let with_metadata = |entry: ignore::DirEntry| {
            Some((entry.path().strip_prefix(&self.root).ok()?.to_owned(), entry.path().symlink_metadata().ok()?))
        };
        let all = walk(&self.root, |_| true).filter_map(with_metadata);
        all.filter(|(path, metadata)| self.as_placed(path, metadata).is_none()).collect()
    }
}

fn remove(path: &Path) -> io::Result<()> {
    if path.symlink_metadata()?.is_dir() { delete_folder(path) } else { fs::remove_file(path) }
}
