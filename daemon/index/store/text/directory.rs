//! Tantivy's directory, without its waits for the disk, and without mapping the source text.
//!
//! A commit would sync a dozen files, which is most of the time that an edit takes to show. A crash of the daemon
//! loses nothing by skipping that, and what a power cut damages fails its checksum and is rebuilt.
//!
//! The stored text is most of the index, and is read a piece at a time. Mapped, each piece would cost a page fault, pull
//! in its neighbours and stay resident.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use tantivy::directory::error::{DeleteError, LockError, OpenReadError, OpenWriteError};
use tantivy::directory::{
    AntiCallToken, Directory, DirectoryLock, FileHandle, FileSlice, Lock, MmapDirectory, TerminatingWrite,
    WatchCallback, WatchHandle, WritePtr,
};

const WRITE_BUFFER_BYTES: usize = 64 << 10;
/// The many small stores that edits leave are still mapped, which takes no file descriptor.
const LARGEST_MAPPED_STORE: u64 = 4 << 20;

#[derive(Clone, Debug)]
pub struct UnsyncedDirectory {
    root: PathBuf,
    mapped: MmapDirectory,
    /// All snapshots share one descriptor for each large store.
    unmapped: Arc<Mutex<FxHashMap<PathBuf, Weak<FileSlice>>>>,
}

impl UnsyncedDirectory {
    pub fn open(root: &Path) -> tantivy::Result<Self> {
        Ok(Self { root: root.into(), mapped: MmapDirectory::open(root)?, unmapped: Arc::default() })
    }

    fn open_unmapped(&self, path: &Path) -> io::Result<Arc<dyn FileHandle>> {
        let mut open = self.unmapped.lock();
        open.retain(|_, file| file.strong_count() > 0);
        if let Some(file) = open.get(path).and_then(Weak::upgrade) {
            return Ok(file);
        }
        let file = Arc::new(FileSlice::open(path)?);
        open.insert(path.into(), Arc::downgrade(&file));
        Ok(file)
    }
}

impl Directory for UnsyncedDirectory {
    fn open_write(&self, path: &Path) -> Result<WritePtr, OpenWriteError> {
        // A commit that was cut short leaves files with the names that its second try will use. They are unlinked, not
        // overwritten, because a worktree's index may share them.
        let _ = fs::remove_file(self.root.join(path));
        let file =
            File::create_new(self.root.join(path)).map_err(|it| OpenWriteError::wrap_io_error(it, path.into()))?;
        Ok(BufWriter::with_capacity(WRITE_BUFFER_BYTES, Box::new(UnsyncedFile(file))))
    }

    fn atomic_write(&self, path: &Path, data: &[u8]) -> io::Result<()> {
        let unfinished = self.root.join(path).with_extension("new");
        fs::write(&unfinished, data)?;
        fs::rename(unfinished, self.root.join(path))
    }

    fn sync_directory(&self) -> io::Result<()> {
        Ok(())
    }

    fn get_file_handle(&self, path: &Path) -> Result<Arc<dyn FileHandle>, OpenReadError> {
        let file = self.root.join(path);
        let is_large = || file.metadata().is_ok_and(|metadata| metadata.len() > LARGEST_MAPPED_STORE);
        if path.extension().is_some_and(|extension| extension == "store") && is_large() {
            return self.open_unmapped(&file).map_err(|cause| OpenReadError::wrap_io_error(cause, path.into()));
        }
        self.mapped.get_file_handle(path)
    }

    fn atomic_read(&self, path: &Path) -> Result<Vec<u8>, OpenReadError> {
        self.mapped.atomic_read(path)
    }

    fn exists(&self, path: &Path) -> Result<bool, OpenReadError> {
        self.mapped.exists(path)
    }

    fn delete(&self, path: &Path) -> Result<(), DeleteError> {
        self.mapped.delete(path)
    }

    fn acquire_lock(&self, lock: &Lock) -> Result<DirectoryLock, LockError> {
        self.mapped.acquire_lock(lock)
    }

    fn watch(&self, callback: WatchCallback) -> tantivy::Result<WatchHandle> {
        self.mapped.watch(callback)
    }
}

struct UnsyncedFile(File);

impl Write for UnsyncedFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl TerminatingWrite for UnsyncedFile {
    fn terminate_ref(&mut self, _: AntiCallToken) -> io::Result<()> {
        Ok(())
    }
}
