//! One daemon to a home: the lock, and the Unix socket that only its holder may replace.

use std::fs::{self, File, Permissions, TryLockError};
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use autofl::home::Home;
use tokio::net::UnixListener;

use crate::error::Error;

#[derive(Debug, thiserror::Error)]
#[error("another daemon is using {}; stop it with `autofl-client stop`, or set another AUTOFL_HOME", .0.display())]
pub struct AlreadyRunning(PathBuf);

/// The lock lasts as long as the file is open. The system frees it however the process ends.
pub fn lock(home: &Home) -> Result<File> {
    let path = home.lock_file();
    let disk_error = |cause: io::Error| Error::storage(&path, cause);
    let mut file = File::options().create(true).truncate(false).write(true).open(&path).map_err(disk_error)?;
    // A client that asks whether a daemon is alive holds the lock for a moment.
    let deadline = Instant::now() + Duration::from_millis(200);
    loop {
        match file.try_lock() {
            Ok(()) => break,
            Err(TryLockError::WouldBlock) if Instant::now() < deadline => std::thread::sleep(Duration::from_millis(5)),
            Err(TryLockError::WouldBlock) => return Err(AlreadyRunning(home.root().into()).into()),
            Err(TryLockError::Error(cause)) => return Err(disk_error(cause).into()),
        }
    }
    file.set_len(0).and_then(|()| writeln!(file, "{}", std::process::id())).map_err(disk_error)?;
    Ok(file)
}

/// The socket's file, which is removed when this is dropped.
pub struct Socket {
    path: PathBuf,
    inode: u64,
}

/// The caller holds the lock, so a socket that is already there is stale.
pub fn bind(home: &Home) -> Result<(UnixListener, Socket)> {
    let path = home.socket();
    let _ = fs::remove_file(&path);
    let listener = UnixListener::bind(&path).with_context(|| format!("cannot listen on {}", path.display()))?;
    fs::set_permissions(&path, Permissions::from_mode(0o600))?;
    Ok((listener, Socket { inode: path.metadata()?.ino(), path }))
}

impl Socket {
    /// False once the home has been deleted, when no client can reach this daemon again.
    pub fn is_in_place(&self) -> bool {
        self.path.metadata().is_ok_and(|metadata| metadata.ino() == self.inode)
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if self.is_in_place() {
            let _ = fs::remove_file(&self.path);
        }
    }
}
