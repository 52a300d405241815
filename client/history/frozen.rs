//! The work tree's relation to Git at one moment, from which any commit can be checked out later.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use autofl::v1::Commit;

use super::git::{Git, list_of, output_of};
use super::records::{self, Record};
use super::{filters, lending, reading};

const MOST_OLDER_COMMITS: usize = 4096;

pub struct Frozen {
    git: Git,
    head: String,
    /// What may differ from `head`: files that were touched, and those that Git neither tracks nor ignores.
    uncommitted: Vec<Record>,
    /// The files and folders that Git ignores.
    pub ignored: Vec<String>,
    /// By their paths.
    submodules: BTreeMap<String, Frozen>,
}

/// The files of a commit that may differ from the frozen work tree's. Paths are relative to the repository.
#[derive(Default)]
pub struct Checkout {
    /// Where each lies as Git checks it out, with its mode and line ends. `None` if the commit lacks it.
    pub files: BTreeMap<String, Option<PathBuf>>,
    /// The commit's name for a file that has another now.
    pub old_names: BTreeMap<String, String>,
    /// Those that only a filter or a download could give.
    pub missing: Vec<String>,
}

impl Frozen {
    /// `None` if Git has no commit of this folder.
    pub fn take(repo: &Path) -> Option<Self> {
        Self::of(Git::around(repo).ok()?).ok()
    }

    fn of(git: Git) -> Result<Self> {
        git.bytes(&["rev-parse", "--verify", "HEAD:./"])?;
        let head = git.commit("HEAD").context("there is no commit")?;
        let mut uncommitted = records::since(&git, &head)?;
        uncommitted.extend(reading::untracked(&git)?);
        let ignored = git.files(&["--others", "--ignored", "--exclude-standard", "--directory"])?;
        let staged = git.files(&["--stage"])?;
        let paths = staged.iter().filter(|line| line.starts_with("160000")).filter_map(|line| line.split_once('\t'));
        let submodule =
            |(_, path): (_, &str)| Some((path.into(), Self::of(Git::at_top(&git.folder.join(path))?).ok()?));
        Ok(Self { submodules: paths.filter_map(submodule).collect(), git, head, uncommitted, ignored })
    }

    /// The repository's place in its checkout.
    pub fn prefix(&self) -> &Path {
        self.git.prefix()
    }

    /// Makes a repository for a copy of this one. The copy's path must end as the original's does. Gives its `.git`.
    pub fn lend_to(&self, copy: &Path) -> Result<PathBuf> {
        lending::lend(&self.git, &self.head, copy)
    }

    /// Those after the base that lead to `HEAD` by first parents, oldest first.
    pub fn commits_since(&self, base: &str) -> Result<Vec<String>> {
        let range = format!("{base}..{}", self.head);
        let listing = self.git.text(&["rev-list", "--first-parent", "--reverse", &range, "--", "."])?;
        Ok(listing.lines().map(String::from).collect())
    }

    /// Those that lead to this one by first parents and change the repository, newest first.
    pub fn commits_before(&self, commit: &str) -> Result<Vec<String>> {
        let most = format!("--max-count={}", MOST_OLDER_COMMITS + 1);
        let listing = self.git.text(&["rev-list", "--first-parent", &most, commit, "--", "."])?;
        // The first has this one's files, whether or not it is this one.
        Ok(listing.lines().skip(1).map(String::from).collect())
    }

    /// The parent through which the first merge after this commit got it, if the other parent lacked it.
    pub fn tip_before_merge(&self, commit: &str) -> Option<String> {
        let range = format!("{commit}..{}", self.head);
        let merges = ["rev-list", "--ancestry-path", "--merges", "--parents", "--topo-order", "--reverse", &range];
        let merges = self.git.text(&merges).ok()?;
        let holds_it = |parent: &&str| self.git.bytes(&["merge-base", "--is-ancestor", commit, parent]).is_ok();
        let holders: Vec<_> = merges.lines().next()?.split(' ').skip(1).filter(holds_it).collect();
        (holders.len() == 1).then(|| holders[0].into())
    }

    pub fn time_of(&self, commit: &str) -> Option<i64> {
        self.git.text(&["log", "-1", "--no-show-signature", "--format=%ct", commit, "--"]).ok()?.trim().parse().ok()
    }

    pub fn describe(&self, commit: &str) -> Option<Commit> {
        let format = ["log", "-1", "--no-show-signature", "--encoding=UTF-8", "--format=%H%x00%aN%x00%s", commit, "--"];
        let text = self.git.text(&format).ok()?;
        let mut fields = text.split('\0').map(|field| autofl::text::first_chars(field, 200).to_owned());
        Some(Commit { id: fields.next()?, author: fields.next()?, subject: fields.next()? })
    }

    /// Writes the files into an empty folder.
    pub fn check_out(&self, commit: &str, folder: &Path) -> Result<Checkout> {
        let mut checkout = Checkout::default();
        self.add_to(&mut checkout, commit, "", folder)?;
        Ok(checkout)
    }

    fn add_to(&self, checkout: &mut Checkout, commit: &str, prefix: &str, folder: &Path) -> Result<()> {
        let committed = records::between(&self.git, commit, &self.head)?;
        let changed = || committed.iter().chain(&self.uncommitted);
        let mut paths = BTreeSet::new();
        for record in changed().filter(|record| !record.is_submodule) {
            paths.insert(record.path.clone());
            paths.extend(record.renamed_from.clone());
            if let Some(old) = &record.renamed_from {
                let old = format!("{prefix}{old}");
                let oldest = checkout.old_names.remove(&old).unwrap_or(old);
                checkout.old_names.insert(format!("{prefix}{}", record.path), oldest);
            }
        }

        let index = Index::of(&self.git, commit, folder)?;
        let (present, links) = index.entries()?;
        // Other attributes give other line ends to files that have not changed.
        if paths.iter().any(|path| path.rsplit('/').next() == Some(".gitattributes")) {
            let filtered = filters::filtered(&self.git, index.command(&[]), &present)?;
            paths.extend(present.iter().filter(|path| !filtered.contains(*path)).cloned());
        }
        let mut wanted: Vec<_> = paths.iter().filter(|path| present.contains(*path)).collect();
        let filtered = filters::filtered(&self.git, index.command(&[]), wanted.iter().copied())?;
        wanted.retain(|path| !filtered.contains(*path));
        index.write(&wanted)?;
        for path in &paths {
            let file = index.git.folder.join(path);
            if !present.contains(path) {
                checkout.files.insert(format!("{prefix}{path}"), None);
            } else if file.symlink_metadata().is_ok() {
                checkout.files.insert(format!("{prefix}{path}"), Some(file));
            } else {
                checkout.missing.push(format!("{prefix}{path}"));
            }
        }

        let submodules = BTreeSet::from_iter(changed().filter(|record| record.is_submodule).map(|record| &record.path));
        for (number, path) in submodules.into_iter().enumerate() {
            let (inner, place) = (format!("{prefix}{path}"), folder.join(number.to_string()));
            let known = self.submodules.get(path).zip(links.get(path));
            if known
                .is_none_or(|(frozen, commit)| frozen.add_to(checkout, commit, &format!("{inner}/"), &place).is_err())
            {
                checkout.missing.push(inner);
            }
        }
        Ok(())
    }
}

/// A commit's index and an empty work tree, both outside the user's repository.
struct Index {
    git: Git,
    file: PathBuf,
}

impl Index {
    fn of(owner: &Git, commit: &str, folder: &Path) -> Result<Self> {
        let work_tree = folder.join("tree");
        let git = Git { folder: work_tree.join(owner.prefix()), work_tree, ..owner.clone() };
        std::fs::create_dir_all(&git.folder)?;
        let index = Self { git, file: folder.join("index") };
        output_of(&mut index.command(&["read-tree", "--no-recurse-submodules", commit]))?;
        Ok(index)
    }

    fn command(&self, arguments: &[&str]) -> std::process::Command {
        let whole = ["-c", "core.sparseCheckout=false", "-c", "index.sparse=false"];
        let mut command = self.git.command(&[&whole, arguments].concat());
        command.env("GIT_INDEX_FILE", &self.file);
        command
    }

    /// Its files, and the commits of its submodules.
    fn entries(&self) -> Result<(BTreeSet<String>, BTreeMap<String, String>)> {
        let listing = output_of(&mut self.command(&["ls-files", "-z", "--stage"]))?;
        let (mut files, mut links) = (BTreeSet::new(), BTreeMap::new());
        for (head, path) in String::from_utf8_lossy(&listing).split('\0').filter_map(|line| line.split_once('\t')) {
            match head.strip_prefix("160000 ").and_then(|rest| rest.split(' ').next()) {
                Some(commit) => drop(links.insert(path.into(), commit.into())),
                None => drop(files.insert(path.into())),
            }
        }
        Ok((files, links))
    }

    /// A file whose content a partial clone lacks is left out.
    fn write(&self, paths: &[&String]) -> Result<()> {
        self.command(&["checkout-index", "--quiet", "-z", "--stdin"]).stdin(list_of(paths)?).output()?;
        Ok(())
    }
}
