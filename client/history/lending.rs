//! Gives a copy of the work tree a repository of its own, for builds that ask Git for a version or for changed files.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::git::{Git, bare_command, output_of};

/// It reads the owner's objects and has the same refs, but no remote. No command here can write to the owner. Gives
/// its `.git` folder.
pub fn lend(owner: &Git, head: &str, copy: &Path) -> Result<PathBuf> {
    let top = copy.ancestors().nth(owner.prefix().components().count()).unwrap_or(copy);
    let borrower = Git { folder: top.into(), git_dir: top.join(".git"), work_tree: top.into(), ..Git::default() };
    let format = format!("--object-format={}", owner.text(&["rev-parse", "--show-object-format"])?);
    let mut init = bare_command(top);
    init.arg("--git-dir").arg(&borrower.git_dir).arg("--work-tree").arg(top);
    output_of(init.args(["-c", "init.defaultRefFormat=files", "init", "--quiet", "--template=", &format]))?;

    let owners =
        |name: &str| Ok::<_, anyhow::Error>(owner.folder.join(owner.text(&["rev-parse", "--git-path", name])?));
    let objects = owners("objects")?.canonicalize()?;
    fs::write(
        borrower.git_dir.join("objects/info/alternates"),
        [objects.as_os_str().as_encoded_bytes(), b"\n"].concat(),
    )?;
    if owners("shallow")?.is_file() {
        fs::copy(owners("shallow")?, borrower.git_dir.join("shallow"))?;
    }
    let refs = ["for-each-ref", "--format=%(objectname) %(refname)", "refs/heads", "refs/remotes", "refs/tags"];
    fs::write(borrower.git_dir.join("packed-refs"), owner.bytes(&refs)?)?;
    let branch = owner.text(&["symbolic-ref", "--quiet", "HEAD"]).map(|name| format!("ref: {name}"));
    fs::write(borrower.git_dir.join("HEAD"), branch.unwrap_or(head.into()) + "\n")?;
    borrower.bytes(&["read-tree", head])?;
    Ok(borrower.git_dir)
}
