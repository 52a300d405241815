//! The repository as it was when the job began. Every trial starts from it, whatever the user does meanwhile.

use std::collections::{BTreeMap, BTreeSet};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use autofl::folders::is_build_output;
use autofl::home::Home;

use super::edits;
use super::files::{Entry, Layer, copy_with_time, read_file, walk, write_file};
use crate::history::{self, Frozen};
use crate::processes::Guard;
use crate::proof::{Action, Edit, File};

pub struct Snapshot {
    /// The user's repository.
    pub original: PathBuf,
    pub files: Layer,
    pub history: Option<Frozen>,
    pub guard: Rc<Guard>,
}

/// What it takes to go back to a commit.
pub struct Difference {
    pub edits: Vec<Edit>,
    /// The files that cannot be had as they were.
    pub missing: Vec<String>,
}

impl Snapshot {
    /// Copies all but Git's folder and what builds wrote.
    pub fn take(repo: &Path) -> Result<Self> {
        let home = Home::from_env()?;
        let (guard, history) = (Rc::new(Guard::start(&home)?), Frozen::take(repo));
        let (store, mut files) = (guard.folder.join("snapshot"), Layer::new());
        for entry in walk(repo, is_source(repo, home.root().canonicalize()?)) {
            let path = entry.path().strip_prefix(repo)?;
            match freeze(&entry, &store.join(path)) {
                // The user's own build cannot read it either.
                Err(cause) if matches!(cause.kind(), ErrorKind::PermissionDenied | ErrorKind::NotFound) => {}
                frozen => {
                    let frozen =
                        frozen.with_context(|| format!("cannot copy {} to {}", path.display(), store.display()))?;
                    files.insert(path.into(), frozen);
                }
            }
        }
        Ok(Self { original: repo.into(), files, history, guard })
    }

    pub fn file(&self, path: &str) -> Option<File> {
        self.files.get(Path::new(path))?.as_ref()?.read()
    }

    /// The files that these edits change, as they then are.
    pub fn edited(&self, edits: &[Edit]) -> BTreeMap<String, Option<File>> {
        edits::apply(edits, |path| self.file(path))
    }

    /// Applying them all gives the commit's files byte for byte, with their modes and links.
    pub fn difference_from(&self, commit: &str) -> Result<Difference> {
        let (history, folder) = (self.history.as_ref().context("Git has no commit of it")?, self.guard.subfolder()?);
        let checkout =
            history.check_out(commit, folder.path()).with_context(|| format!("cannot check out {commit}"))?;
        let mut old = BTreeMap::new();
        for (path, file) in &checkout.files {
            old.insert(path.as_str(), file.as_deref().map(read_file).transpose()?);
        }
        let mut all = Vec::new();
        for (new_name, old_name) in &checkout.old_names {
            let is_only_old = old.get(old_name.as_str()).is_some_and(Option::is_some) && self.file(old_name).is_none();
            if is_only_old && old.get(new_name.as_str()) == Some(&None) && self.file(new_name).is_some() {
                let content = old.remove(old_name.as_str()).flatten();
                old.insert(new_name, content);
                all.push(Edit::of_file(new_name, Action::MoveTo(old_name.clone())));
            }
        }
        all.extend(old.into_iter().flat_map(|(path, old)| edits::between(path, self.file(path), old)));
        Ok(Difference { edits: all, missing: checkout.missing })
    }

    /// The edits that the user has made since it was taken. A file with its old size and time is taken to be as it was.
    pub fn edits_since(&self) -> Result<Vec<Edit>> {
        let (repo, mut now) = (&self.original, BTreeMap::new());
        let stamp = |file: &Path| file.metadata().ok().map(|it| (it.len(), it.modified().ok()));
        for entry in walk(repo, is_source(repo, Home::from_env()?.root().canonicalize()?)) {
            now.insert(entry.path().strip_prefix(repo)?.to_owned(), entry.into_path());
        }
        let is_same = |path: &&PathBuf| match (self.files.get(*path), now.get(*path)) {
            (Some(Some(Entry::Stored(stored))), Some(file)) => stamp(stored) == stamp(file),
            _ => false,
        };
        let paths = BTreeSet::from_iter(self.files.keys().chain(now.keys())).into_iter().filter(|path| !is_same(path));
        let edits = |path: &str| edits::between(path, self.file(path), read_file(&repo.join(path)).ok());
        Ok(paths.filter_map(|path| path.to_str()).flat_map(edits).collect())
    }

    /// Edits that delete those of its files that Git ignores.
    pub fn ignored_files(&self) -> Vec<Edit> {
        let ignored: BTreeSet<_> = self.history.iter().flat_map(|history| &history.ignored).map(Path::new).collect();
        let files =
            self.files.iter().filter(|(_, entry)| matches!(entry, Some(Entry::Stored(_)))).map(|(path, _)| path);
        let paths =
            files.filter(|path| path.ancestors().any(|it| ignored.contains(it))).filter_map(|path| path.to_str());
        paths.map(|path| Edit::of_file(path, Action::Delete)).collect()
    }

    /// For `git apply`, anywhere in the checkout. It holds only these edits, so what the user has done since stays. It
    /// also deletes the files that `stale` would write.
    pub fn patch(&self, edits: &[Edit], stale: &[Edit]) -> Result<Vec<u8>> {
        let folder = self.guard.subfolder()?;
        let sides = ["a", "b"].map(|side| folder.path().join(side));
        sides.iter().try_for_each(std::fs::create_dir)?;
        let prefix = self.history.as_ref().map_or(Path::new(""), Frozen::prefix);
        let changed = self.edited(edits).into_iter().map(|(path, edited)| ([self.file(&path), edited], path));
        for (versions, path) in changed.chain(self.edited(stale).into_iter().map(|(path, file)| ([file, None], path))) {
            for (side, file) in sides.iter().zip(versions) {
                file.map_or(Ok(()), |file| write_file(&side.join(prefix).join(&path), &file))?;
            }
        }
        history::diff_of_sides(folder.path())
    }
}

/// `None` for a folder that holds something, and for a socket or the like.
fn freeze(entry: &ignore::DirEntry, stored: &Path) -> std::io::Result<Option<Entry>> {
    Ok(match entry.file_type() {
        Some(kind) if kind.is_symlink() => Some(Entry::Held(read_file(entry.path())?)),
        Some(kind) if kind.is_file() => {
            copy_with_time(entry.path(), stored)?;
            Some(Entry::Stored(stored.into()))
        }
        Some(kind) if kind.is_dir() && entry.path().read_dir()?.next().is_none() => Some(Entry::EmptyFolder),
        _ => None,
    })
}

/// A folder may have the name of a build's output and hold tracked files. `home` may lie in the repository.
fn is_source(repo: &Path, home: PathBuf) -> impl Fn(&Path) -> bool + use<> {
    let (tracked, repo) = (history::all_tracked(repo), repo.to_owned());
    let in_output = tracked.iter().map(Path::new).filter(|path| is_build_output(path));
    let own: BTreeSet<_> = in_output.flat_map(Path::ancestors).map(Path::to_owned).collect();
    move |path| {
        let relative = path.strip_prefix(&repo).unwrap_or(path);
        let is_only_named_so = || path.is_file() && !relative.parent().is_some_and(is_build_output);
        path != home && (!is_build_output(relative) || own.contains(relative) || is_only_named_so())
    }
}
