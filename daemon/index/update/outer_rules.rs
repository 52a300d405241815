//! The ignore rules that apply to a repository from outside its watched folders, so that no event tells of a change.

use std::fs;
use std::path::{Path, PathBuf};

use autofl::folders::checkout_of;

use crate::index::store::Stamp;

/// Equal for as long as those rules are. A file that does not exist is left out.
#[derive(Default, PartialEq)]
pub struct OuterRules(Vec<Stamp>);

impl OuterRules {
    pub fn of(root: &Path) -> Self {
        let Some(checkout) = checkout_of(root) else { return Self::default() };
        let above = root.ancestors().skip(1).take_while(|folder| folder.starts_with(checkout));
        let files =
            above.map(|folder| folder.join(".gitignore")).chain([git_folders(checkout)[1].join("info/exclude")]);
        Self(files.filter_map(|file| Some(Stamp::of(&fs::metadata(file).ok()?))).collect())
    }
}

/// A checkout's own folder, and the one that all worktrees share. A worktree's `.git` is a file that leads to them.
pub fn git_folders(checkout: &Path) -> [PathBuf; 2] {
    let dot_git = checkout.join(".git");
    let first_line = |file: &Path| {
        let text = file.is_file().then(|| fs::read_to_string(file))?.ok()?;
        text.lines().next().map(str::to_owned)
    };
    let linked = first_line(&dot_git).and_then(|line| Some(checkout.join(line.strip_prefix("gitdir: ")?)));
    let own = linked.unwrap_or(dot_git);
    let shared = first_line(&own.join("commondir")).map_or_else(|| own.clone(), |line| own.join(line));
    [own, shared]
}
