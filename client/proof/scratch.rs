//! The copy of the repository that trials run in.

use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use autofl::folders::{checkout_of, is_build_output};

use super::undo::Undo;
use crate::history::Git;
use crate::test_runner::kept_reports::copy_with_time;

pub struct Scratch {
    pub root: PathBuf,
    /// Today's content of the files that a trial has changed.
    changed: HashMap<String, Option<Vec<u8>>>,
    /// Folders with the name of a build's output that hold tracked files.
    own_folders: BTreeSet<PathBuf>,
}

impl Scratch {
    /// Copies all but Git's folder and what builds wrote. `home` is left out, should it lie in the repository.
    pub fn copy(repo: &Path, into: &Path, home: &Path) -> Result<Self> {
        let (git, root) = (Git::at(repo), into.join("tree").join(repo.file_name().unwrap_or("repo".as_ref())));
        let tracked = git.files(&["--recurse-submodules"]).unwrap_or_default();
        let in_output = tracked.iter().map(Path::new).filter(|path| is_build_output(path));
        let own_folders: BTreeSet<_> = in_output.flat_map(Path::ancestors).map(Path::to_owned).collect();
        fs::create_dir_all(&root)?;
        // Plugins that stamp a build ask Git. This clone borrows the objects and writes nothing to their owner.
        if checkout_of(repo) == Some(repo) {
            let _ = git.bytes(&[
                "clone",
                "--quiet",
                "--shared",
                "--no-checkout",
                "--template=",
                ".",
                &root.to_string_lossy(),
            ]);
            let _ = Git::at(&root).bytes(&["remote", "remove", "origin"]);
        }
        let (top, own, home) = (repo.to_owned(), own_folders.clone(), home.canonicalize()?);
        let is_wanted = move |path: &Path| {
            let relative = path.strip_prefix(&top).unwrap_or(path);
            !path.ends_with(".git")
                && path != home
                && (!is_build_output(relative)
                    || own.contains(relative)
                    || path.is_file() && !relative.parent().is_some_and(is_build_output))
        };
        copy_tree(repo, &root, is_wanted)
            .with_context(|| format!("cannot copy {} to {}", repo.display(), root.display()))?;
        Ok(Self { root, changed: HashMap::new(), own_folders })
    }

    /// A file as it is in the repository.
    pub fn today(&self, path: &str) -> Option<Vec<u8>> {
        self.changed.get(path).cloned().unwrap_or_else(|| fs::read(self.root.join(path)).ok())
    }

    /// Makes the copy today's files, but for these.
    pub fn set(&mut self, undo: &Undo) -> io::Result<()> {
        for (path, today) in self.changed.extract_if(|path, _| !undo.0.contains_key(path)) {
            write(&self.root, &path, today.as_deref())?;
        }
        for (path, content) in &undo.0 {
            let today = self.today(path);
            self.changed.insert(path.clone(), today);
            write(&self.root, path, content.as_deref())?;
        }
        Ok(())
    }

    /// A build would keep the output of a file that has gone, and may overlook new options.
    pub fn delete_build_output(&self) -> io::Result<()> {
        let mut folders = vec![PathBuf::new()];
        while let Some(folder) = folders.pop() {
            for entry in self
                .root
                .join(&folder)
                .read_dir()?
                .flatten()
                .filter(|it| it.file_type().is_ok_and(|kind| kind.is_dir()))
            {
                match folder.join(entry.file_name()) {
                    path if is_build_output(&path) && !self.own_folders.contains(&path) => {
                        fs::remove_dir_all(entry.path())?
                    }
                    path if !path.ends_with("src") && !path.ends_with(".git") => folders.push(path),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

/// It never writes through a link, which might lead out of the copy.
fn write(root: &Path, path: &str, content: Option<&[u8]>) -> io::Result<()> {
    let file = root.join(path);
    if file.ancestors().take_while(|it| *it != root).any(Path::is_symlink) || fs::read(&file).ok().as_deref() == content
    {
        return Ok(());
    }
    let Some(content) = content else { return fs::remove_file(file) };
    fs::create_dir_all(file.parent().unwrap_or(root))?;
    fs::write(file, content)
}

/// Keeps times and modes. A link into the tree leads into the copy, and one out of it leads where it did.
pub fn copy_tree(from: &Path, to: &Path, is_wanted: impl Fn(&Path) -> bool + Send + Sync + 'static) -> Result<()> {
    let mut walk = ignore::WalkBuilder::new(from);
    for entry in walk.standard_filters(false).filter_entry(move |entry| is_wanted(entry.path())).build().flatten() {
        let copy =
            Some(entry.path().strip_prefix(from)?).filter(|_| entry.depth() > 0).map_or(to.into(), |it| to.join(it));
        match entry.file_type() {
            Some(kind) if kind.is_dir() => fs::create_dir_all(copy)?,
            Some(kind) if kind.is_symlink() => {
                let target = entry.path().canonicalize().or_else(|_| entry.path().read_link())?;
                std::os::unix::fs::symlink(
                    target.strip_prefix(from).map_or(target.clone(), |inside| to.join(inside)),
                    copy,
                )?;
            }
            Some(kind) if kind.is_file() => match copy_with_time(entry.path(), &copy) {
                // The user's own build cannot read it either.
                Err(cause) if cause.kind() == io::ErrorKind::PermissionDenied => {}
                copied => copied?,
            },
            _ => {}
        }
    }
    Ok(())
}
