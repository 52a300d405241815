//! Git's lists of changed files, for a comparison with the work tree and for each commit.

use anyhow::Result;
use autofl::v1::Commit;

use super::git::Git;

/// To find a file that was both renamed and edited, Git would need content that a partial clone may lack.
fn raw(git: &Git) -> [&'static str; 6] {
    let renames = if git.is_partial { "--find-renames=100%" } else { "--find-renames" };
    ["--raw", "-z", "--no-abbrev", renames, "--relative", "--ignore-submodules=none"]
}

/// One file, before and after.
#[derive(Clone, Debug, Default)]
pub struct Record {
    pub path: String,
    pub renamed_from: Option<String>,
    /// The id of its blob, if it was there.
    pub old: Option<String>,
    /// The same, if it is there and not changed in the work tree.
    pub new: Option<String>,
    pub is_deleted: bool,
    pub is_submodule: bool,
    /// Whether it gained or lost the right to be run.
    pub changes_mode: bool,
}

pub struct Logged {
    pub commit: Commit,
    pub is_merge: bool,
    pub records: Vec<Record>,
}

/// Unlike `git diff`, this never rewrites Git's index. It may list a file that was only touched.
pub fn since(git: &Git, commit: &str) -> Result<Vec<Record>> {
    let text = git.text(&[&["diff-index"], &raw(git)[..], &[commit, "--"]].concat())?;
    Ok(parse(&mut text.split('\0')))
}

pub fn between(git: &Git, old: &str, new: &str) -> Result<Vec<Record>> {
    let text = git.text(&[&["diff-tree", "-r"], &raw(git)[..], &[old, new, "--"]].concat())?;
    Ok(parse(&mut text.split('\0')))
}

/// Newest first.
pub fn log(git: &Git, base: &str, most: usize) -> Result<Vec<Logged>> {
    let (range, most) = (format!("{base}..HEAD"), format!("--max-count={most}"));
    let options =
        ["--format=%x00%x00%H%x00%P.%x00%aN.%x00%s.", "--encoding=UTF-8", "--no-show-signature", "--no-color"];
    let scope = ["--topo-order", "--full-history", "--no-follow", &most, &range, "--", "."];
    let text = git.text(&[&["log"], &raw(git)[..], &options, &scope].concat())?;
    // The full stops keep an empty field from reading as the gap between two commits.
    let commit = |entry: &str| {
        let mut fields = entry.trim_start_matches(['\0', '\n']).split('\0');
        let (id, parents, author, subject) = (fields.next()?, fields.next()?, fields.next()?, fields.next()?);
        let [author, subject] =
            [author, subject].map(|text| autofl::text::first_chars(text.strip_suffix('.').unwrap_or(text), 200).into());
        let commit = Commit { id: id.into(), author, subject };
        Some(Logged { commit, is_merge: parents.contains(' '), records: parse(&mut fields) })
    };
    Ok(text.split("\0\0").filter_map(commit).collect())
}

fn parse<'a>(fields: &mut impl Iterator<Item = &'a str>) -> Vec<Record> {
    let id = |id: &str| id.contains(|digit| digit != '0').then(|| id.to_owned());
    let mut next = || {
        let head: Vec<_> = fields.next()?.trim_start().strip_prefix(':')?.split(' ').collect();
        let [old_mode, new_mode, old, new, status] = head[..] else { return None };
        let renamed_from = if status.starts_with('R') { Some(fields.next()?.to_owned()) } else { None };
        let (is_deleted, is_submodule) = (status == "D", [old_mode, new_mode].contains(&"160000"));
        let (path, old, new) = (fields.next()?.into(), id(old), id(new));
        let changes_mode = old_mode != new_mode && [old_mode, new_mode].iter().all(|mode| mode.starts_with("100"));
        Some(Record { path, renamed_from, old, new, is_deleted, is_submodule, changes_mode })
    };
    std::iter::from_fn(&mut next).collect()
}
