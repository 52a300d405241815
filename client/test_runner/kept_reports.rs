//! Keeps a red build's reports through a rerun, which would write over them.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::test_reports::{Writer, scan};

/// In the guard's folder: the copies, and a file with the repository's path that is written once they are whole.
const COPIES: &str = "kept";
const REPO: &str = "kept-from";

pub fn set_aside(repo: &Path, guard_folder: &Path) -> io::Result<()> {
    for file in report_files(repo) {
        copy_with_time(&repo.join(&file), &guard_folder.join(COPIES).join(&file))?;
    }
    fs::write(guard_folder.join(REPO), repo.as_os_str().as_bytes())
}

/// Makes the reports what they were, if any were set aside.
pub fn put_back(guard_folder: &Path) -> io::Result<()> {
    let Ok(repo) = fs::read(guard_folder.join(REPO)) else { return Ok(()) };
    let (repo, copies) = (Path::new(std::ffi::OsStr::from_bytes(&repo)), guard_folder.join(COPIES));
    for file in report_files(repo).into_iter().filter(|file| !copies.join(file).exists()) {
        fs::remove_file(repo.join(file))?;
    }
    let walk = ignore::WalkBuilder::new(&copies).standard_filters(false).build();
    for copy in walk.flatten().map(ignore::DirEntry::into_path).filter(|path| path.is_file()) {
        copy_with_time(&copy, &repo.join(copy.strip_prefix(&copies).unwrap_or(&copy)))?;
    }
    fs::remove_file(guard_folder.join(REPO))
}

/// The reports, and what Maven writes beside them. Bazel's are its own to keep.
fn report_files(repo: &Path) -> BTreeSet<PathBuf> {
    let (mut files, mut folders) = (BTreeSet::new(), BTreeSet::new());
    for report in scan(repo) {
        match report.writer {
            Writer::Surefire | Writer::Failsafe => folders.extend(report.path.parent().map(Path::to_owned)),
            Writer::Gradle | Writer::Other => drop(files.insert(report.path)),
            Writer::Bazel => {}
        }
    }
    let beside = folders.iter().flat_map(|folder| folder.read_dir()).flatten().flatten().map(|entry| entry.path());
    let files = files.into_iter().chain(beside).filter(|file| file.is_file());
    files.filter_map(|file| Some(file.strip_prefix(repo).ok()?.to_owned())).collect()
}

/// Makes the folders above the copy.
pub fn copy_with_time(from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::copy(from, to)?;
    File::open(to)?.set_modified(from.metadata()?.modified()?)
}
