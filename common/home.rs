//! The layout of `AUTOFL_HOME`, which holds all state and the socket.

use std::fs::{self, DirBuilder};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// `sun_path` holds 104 bytes on macOS and 108 on Linux.
const LONGEST_SOCKET_PATH: usize = 100;

/// The directory of one daemon.
#[derive(Clone, Debug)]
pub struct Home {
    root: PathBuf,
}

impl Home {
    /// `AUTOFL_HOME`, or `autofl` in the platform's cache directory. A sandbox may allow only the temporary one.
    pub fn from_env() -> io::Result<Self> {
        let given = std::env::var_os("AUTOFL_HOME").filter(|value| !value.is_empty()).map(PathBuf::from);
        let usual = || dirs::cache_dir().map(|cache| cache.join("autofl")).filter(|root| is_writable(root));
        let root = match given.or_else(usual) {
            Some(root) => root,
            None => {
                let own = std::env::temp_dir().join(format!("autofl-{}", rustix::process::geteuid().as_raw()));
                ensure_private(&own)?;
                own.join("home")
            }
        };
        Ok(Self::at(std::path::absolute(root)?))
    }

    /// The home in the given absolute directory.
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// The directory itself.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The daemon's Unix socket. It moves to /tmp if the home's path is too long for a socket.
    pub fn socket(&self) -> PathBuf {
        let socket = self.run_dir().join("daemon.sock");
        if socket.as_os_str().len() <= LONGEST_SOCKET_PATH {
            return socket;
        }
        let user = rustix::process::geteuid().as_raw();
        let home = xxhash_rust::xxh3::xxh3_64(self.root.as_os_str().as_bytes());
        PathBuf::from(format!("/tmp/autofl-{user}/{home:016x}.sock"))
    }

    /// The file that a live daemon holds locked. Its text is the daemon's process id.
    pub fn lock_file(&self) -> PathBuf {
        self.run_dir().join("daemon.lock")
    }

    /// Where a daemon that a client started writes its log.
    pub fn log_file(&self) -> PathBuf {
        self.run_dir().join("daemon.log")
    }

    /// Creates the directories of the socket, lock and log, and checks that only their owner can enter them.
    /// Access control rests on the directory because some systems ignore a socket's own mode.
    pub fn prepare(&self) -> io::Result<()> {
        ensure_private(&self.run_dir())?;
        self.socket().parent().map_or(Ok(()), ensure_private)
    }

    fn run_dir(&self) -> PathBuf {
        self.root.join("run")
    }
}

/// A sandbox may refuse what the modes allow, so only a write can tell. A full disk must not hide what is stored.
fn is_writable(dir: &Path) -> bool {
    let written = DirBuilder::new().recursive(true).mode(0o700).create(dir).and_then(|()| tempfile::tempfile_in(dir));
    written.err().is_none_or(|cause| cause.kind() == io::ErrorKind::StorageFull)
}

fn ensure_private(dir: &Path) -> io::Result<()> {
    let shown = dir.display();
    DirBuilder::new().recursive(true).mode(0o700).create(dir).map_err(|cause| {
        let message = format!("cannot create {shown}: {cause}; set AUTOFL_HOME to a writable directory");
        io::Error::new(cause.kind(), message)
    })?;
    let metadata = fs::symlink_metadata(dir)?;
    if !metadata.is_dir() || metadata.uid() != rustix::process::geteuid().as_raw() {
        return Err(io::Error::other(format!(
            "{shown} is not a directory of yours; remove it or set AUTOFL_HOME to another directory"
        )));
    }
    if metadata.mode() & 0o077 != 0 {
        return Err(io::Error::other(format!("other users can enter {shown}; run: chmod 700 {shown}")));
    }
    Ok(())
}
