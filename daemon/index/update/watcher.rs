//! Hears of edits through notify, and can prove that it has heard of all earlier ones.
//!
//! The proof is a cookie: a file made in a folder of ours that the same watcher watches. inotify reports in order, so
//! once the cookie is reported, so is every edit before it. Nothing is written in the user's repository.

use std::fs;
use std::path::{Path, PathBuf};

use notify::{Config, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

/// Only inotify has a watch for each folder, and reports in order. macOS starts its one stream anew for each watch.
const IS_INOTIFY: bool = cfg!(target_os = "linux");

pub enum Change {
    /// Relative to the repository.
    Path(PathBuf),
    Cookie(u64),
    /// Events were lost.
    Overflow,
}

pub struct Watcher {
    inner: RecommendedWatcher,
    cookies: PathBuf,
    last_cookie: u64,
}

impl Watcher {
    /// An error says why the repository must be polled instead.
    pub fn start(root: &Path, cookies: PathBuf, report: impl Fn(Change) + Send + 'static) -> Result<Self, String> {
        if is_on_network(root) {
            return Err("it is on a file system that does not report edits".into());
        }
        let _ = fs::remove_dir_all(&cookies);
        fs::create_dir_all(&cookies).map_err(|cause| format!("cannot create {}: {cause}", cookies.display()))?;
        let (watched, cookie_folder) = (root.to_owned(), cookies.clone());
        let handler = move |event: notify::Result<Event>| match event {
            Ok(event) if !event.need_rescan() => {
                event.paths.iter().filter_map(|path| classify(path, &watched, &cookie_folder)).for_each(&report);
            }
            _ => report(Change::Overflow),
        };
        let config = Config::default().with_event_kinds(EventKindMask::CORE).with_follow_symlinks(false);
        let inner = RecommendedWatcher::new(handler, config).map_err(explain)?;
        let mut watcher = Self { inner, cookies: cookies.clone(), last_cookie: 0 };
        if IS_INOTIFY {
            watcher.watch(&cookies)?
        } else {
            watcher.inner.watch(root, RecursiveMode::Recursive).map_err(explain)?
        }
        Ok(watcher)
    }

    /// With inotify, folders are watched one by one, so that ignored ones cost no watches.
    pub fn watch(&mut self, folder: &Path) -> Result<(), String> {
        if !IS_INOTIFY {
            return Ok(());
        }
        match self.inner.watch(folder, RecursiveMode::NonRecursive) {
            // The walk reports a folder that is gone or cannot be read.
            Err(error) if fs::read_dir(folder).is_ok() => Err(explain(error)),
            _ => Ok(()),
        }
    }

    /// Returns the number to wait for, or `None` if no proof can be had.
    pub fn drop_cookie(&mut self) -> Option<u64> {
        if !IS_INOTIFY {
            return None;
        }
        self.last_cookie += 1;
        let cookie = self.cookies.join(self.last_cookie.to_string());
        fs::write(&cookie, "").and_then(|()| fs::remove_file(cookie)).ok().map(|()| self.last_cookie)
    }
}

fn classify(path: &Path, root: &Path, cookies: &Path) -> Option<Change> {
    match path.strip_prefix(cookies) {
        Ok(name) => name.to_str()?.parse().ok().map(Change::Cookie),
        Err(_) => path.strip_prefix(root).ok().map(|path| Change::Path(path.into())),
    }
}

fn explain(error: notify::Error) -> String {
    match error.kind {
        notify::ErrorKind::MaxFilesWatch if IS_INOTIFY => {
            "no watches are left (raise fs.inotify.max_user_watches)".into()
        }
        _ => error.to_string(),
    }
}

/// NFS, SMB, CIFS, 9P (WSL2's Windows drives) and FUSE may stay silent about edits made elsewhere.
#[cfg(target_os = "linux")]
fn is_on_network(root: &Path) -> bool {
    const SILENT: [u32; 5] = [0x6969, 0xFE53_4D42, 0xFF53_4D42, 0x0102_1997, 0x6573_5546];
    rustix::fs::statfs(root).is_ok_and(|found| SILENT.contains(&(found.f_type as u32)))
}

#[cfg(not(target_os = "linux"))]
fn is_on_network(_: &Path) -> bool {
    false
}
