//! A scratch folder, and a second process that cleans up however the client ends, even by `kill -9`.
//!
//! The guard reads a pipe from the client. When that closes, it ends the builds and workers, and deletes the folder.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::{self, BufRead, Write};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, ensure};
use autofl::home::Home;

use super::tree::Tree;

/// The client's hidden command that runs `serve_guard`.
pub const GUARD_COMMAND: &str = "guard";
const LOCK: &str = "lock";

pub struct Guard {
    pub folder: PathBuf,
    process: Child,
}

impl Guard {
    pub fn start(home: &Home) -> Result<Self> {
        let all = home.root().join("scratch");
        Self::start_in(&all).with_context(|| format!("cannot make a scratch folder in {}", all.display()))
    }

    fn start_in(all: &Path) -> Result<Self> {
        fs::create_dir_all(all)?;
        // What a crash of the whole machine left.
        let is_orphan = |folder: &PathBuf| File::open(folder.join(LOCK)).is_ok_and(|lock| lock.try_lock().is_ok());
        all.read_dir()?.flatten().map(|entry| entry.path()).filter(is_orphan).for_each(|it| _ = delete_folder(&it));

        let private = PermissionsExt::from_mode(0o700);
        let folder =
            tempfile::Builder::new().prefix("run").permissions(private).tempdir_in(all.canonicalize()?)?.keep();
        let lock = File::create(folder.join("new"))?;
        lock.lock()?;
        fs::rename(folder.join("new"), folder.join(LOCK))?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg(GUARD_COMMAND).args(folder.file_name()).process_group(0);
        let process = command.stdin(Stdio::piped()).stdout(lock).stderr(Stdio::null()).spawn()?;
        Ok(Self { folder, process })
    }

    /// A new folder inside its own.
    pub fn subfolder(&self) -> Result<tempfile::TempDir> {
        tempfile::Builder::new().prefix("step").tempdir_in(&self.folder).context("cannot write the scratch folder")
    }

    /// Tells it that a process group has begun, or with a negative id that one has ended.
    pub(super) fn tell(&self, group: i64) {
        if let Some(mut pipe) = self.process.stdin.as_ref() {
            let _ = pipe.write_all(format!("{group}\n").as_bytes());
        }
    }
}

impl Drop for Guard {
    fn drop(&mut self) {
        // Waiting closes the pipe.
        let _ = self.process.wait();
    }
}

/// The guard's own life.
pub fn serve_guard(name: &str) -> Result<()> {
    let folder = Home::from_env()?.root().join("scratch").canonicalize()?.join(name);
    ensure!(name.chars().all(char::is_alphanumeric) && folder.join(LOCK).is_file(), "{name} is no scratch folder");
    let mut groups = BTreeSet::new();
    for group in io::stdin().lock().lines().map_while(|line| line.ok()?.parse::<i32>().ok()) {
        _ = if group > 0 { groups.insert(group) } else { groups.remove(&-group) };
    }
    Tree { groups: Vec::from_iter(groups), folder: folder.clone() }.end();
    Ok(delete_folder(&folder)?)
}

/// A build or a test may leave folders that cannot be written.
pub fn delete_folder(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
        for entry in entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir())) {
            let _ = fs::set_permissions(entry.path(), PermissionsExt::from_mode(0o700));
        }
        fs::remove_dir_all(folder)
    })
}
