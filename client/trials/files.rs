//! A tree of files, described as layers that lie over one another.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use crate::proof::{File, FileKind};

#[derive(Clone, PartialEq)]
pub enum Entry {
    /// Other folders are there for what they hold.
    EmptyFolder,
    /// A plain file that lies elsewhere, with its mode and time.
    Stored(PathBuf),
    Held(File),
}

/// By the path in the repository. `None` takes away what a lower layer has.
pub type Layer = BTreeMap<PathBuf, Option<Entry>>;

/// Differs once a file has been written to, replaced or given another mode.
pub type Stamp = (u64, u32, u64, [i64; 4]);

pub fn stamp_of(file: &Metadata) -> Stamp {
    (file.ino(), file.mode(), file.len(), [file.mtime(), file.mtime_nsec(), file.ctime(), file.ctime_nsec()])
}

impl Entry {
    pub fn read(&self) -> Option<File> {
        match self {
            Self::EmptyFolder => None,
            Self::Stored(path) => read_file(path).ok(),
            Self::Held(file) => Some(file.clone()),
        }
    }
}

pub fn read_file(path: &Path) -> io::Result<File> {
    let metadata = path.symlink_metadata()?;
    if metadata.is_symlink() {
        return Ok(File { kind: FileKind::Link, content: path.read_link()?.as_os_str().as_bytes().into() });
    }
    let kind = if metadata.permissions().mode() & 0o100 == 0 { FileKind::Plain } else { FileKind::Executable };
    Ok(File { kind, content: fs::read(path)?.into() })
}

/// Makes the folders above it.
pub fn write_file(path: &Path, file: &File) -> io::Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    if file.kind == FileKind::Link {
        return std::os::unix::fs::symlink(std::ffi::OsStr::from_bytes(&file.content), path);
    }
    fs::write(path, &file.content)?;
    fs::set_permissions(path, PermissionsExt::from_mode(if file.kind == FileKind::Executable { 0o755 } else { 0o644 }))
}

/// Makes the folders above the copy.
pub fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::copy(from, to)?;
    fs::File::open(to)?.set_modified(from.metadata()?.modified()?)
}

/// Everything in a folder but Git's own, and not the folder itself. It follows no link.
pub fn walk(
    folder: &Path,
    is_wanted: impl Fn(&Path) -> bool + Send + Sync + 'static,
) -> impl Iterator<Item = ignore::DirEntry> {
    let mut walk = ignore::WalkBuilder::new(folder);
    walk.standard_filters(false).filter_entry(move |entry| entry.file_name() != ".git" && is_wanted(entry.path()));
    walk.build().flatten().filter(|entry| entry.depth() > 0)
}
