//! What has changed since the tests last passed, as Git knows it.
//!
//! Hunks are taken commit by commit and followed to today's lines. Each thus has its commit and the very text that it
//! replaced, even in a file that is new since the base.

mod base;
mod filters;
mod frozen;
mod git;
mod hunk;
mod lending;
mod patch;
mod reading;
mod records;
mod wire;

use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use anyhow::{Context, Result};
use autofl::text::count;
use autofl::v1::Commit;

pub use base::Base;
use base::Choice;
pub use frozen::Frozen;
use git::Git;
pub use git::{LARGEST_TEXT, confine};
pub use hunk::{Before, Hunk, as_text, differences, exact_differences, lines};
pub use patch::diff_of_sides;
use records::Record;

/// Older commits, and those past so many versions of files, count as one change with no commit.
const MOST_COMMITS: usize = 500;
const MOST_VERSIONS: usize = 10_000;
const MOST_FILES: usize = 10_000;
const MOST_HUNKS: usize = 20_000;

#[derive(Default)]
pub struct Change {
    pub base: Option<Base>,
    /// One sentence on what was compared, or on why nothing was.
    pub summary: String,
    /// Newest first in each repository.
    pub commits: Vec<Commit>,
    /// In path order. Those of different commits may overlap.
    pub hunks: Vec<Hunk>,
    pub warnings: Vec<String>,
    /// Whether the user named the base.
    pub is_given: bool,
}

impl Change {
    /// `since` is what `--since` was given. `inputs` are files that the job reads, and so no part of the change.
    pub fn read(repo: &Path, since: Option<&str>, inputs: &[std::path::PathBuf]) -> Result<Self> {
        let mut change = Self::default();
        let (base, git) = match base::choose(repo, since, &mut change.warnings)? {
            Choice::Base(base, git) => (base, git),
            Choice::None(reason) => return Ok(Self { summary: format!("No change is known: {reason}."), ..change }),
        };
        match change.add(&git, "", &base.commit, base.is_ancestor) {
            Err(cause) if since.is_none() => change.warnings.push(format!("cannot read the changes: {cause:#}")),
            outcome => outcome.with_context(|| format!("cannot read the changes since {}", base.name))?,
        }
        let is_input =
            |hunk: &Hunk| inputs.iter().any(|input| input != repo && repo.join(&hunk.path).starts_with(input));
        change.hunks.retain(|hunk| hunk.commit.is_some() || hunk.before != Before::NoFile || !is_input(hunk));
        if change.hunks.len() > MOST_HUNKS {
            let all = change.hunks.len();
            change.hunks.sort_by_key(|hunk| hunk.commit);
            change.hunks.truncate(MOST_HUNKS);
            change.cut_down(&format!("{all} hunks, so only the newest {MOST_HUNKS} count"));
        }
        change.hunks.sort_by(|a, b| a.path.cmp(&b.path));
        change.warn_of_cut_text();
        if since.is_some() && change.hunks.is_empty() {
            change.warnings.push(format!("nothing has changed since {}", base.name));
        }
        Ok(Self { summary: change.describe(&base), base: Some(base), is_given: since.is_some(), ..change })
    }

    /// Adds one repository's hunks, and those of its submodules.
    fn add(&mut self, git: &Git, prefix: &str, base: &str, is_ancestor: bool) -> Result<()> {
        let (net, untracked, log) = std::thread::scope(|scope| {
            let untracked = scope.spawn(|| reading::untracked(git));
            let log = scope.spawn(|| if is_ancestor { records::log(git, base, MOST_COMMITS) } else { Ok(Vec::new()) });
            (records::since(git, base), untracked.join(), log.join())
        });
        let (mut net, untracked, mut log) = (net?, untracked.expect("no panic")?, log.expect("no panic")?);
        let filtered = filters::filtered(git, git.command(&[]), net.iter().map(|record| &record.path))?;
        for record in net.extract_if(.., |it| filtered.contains(&it.path) && !it.is_deleted) {
            if filters::has_changed(git, base, &record) {
                self.hunks.push(Hunk::new(&format!("{prefix}{}", record.path), 0..0, Before::Opaque));
            }
        }
        self.warn_of_missing_blobs(git, base, &net);
        net.extend(untracked.iter().cloned());
        if net.len() > MOST_FILES {
            // Files that were only touched go first.
            net.sort_by_key(|record| record.new.is_none());
            self.cut_down(&format!("{} files, so only {MOST_FILES} count", net.len()));
            net.truncate(MOST_FILES);
        }
        let (all, mut versions) = (log.len(), 0);
        log.retain(|logged| {
            versions += logged.records.len();
            versions <= MOST_VERSIONS
        });
        let is_cut = all == MOST_COMMITS || log.len() < all;
        if is_cut {
            self.cut_down(&format!("many commits, so only the newest {} are told apart", log.len()));
        }

        let mut hunks = Vec::new();
        if !log.is_empty() {
            let uncommitted = [records::since(git, "HEAD")?, untracked].concat();
            let mut steps = reading::by_commit(&uncommitted, &log, self.commits.len() as u32);
            // A file that is back as it was has not changed.
            let changed: HashSet<_> = net.iter().map(|record| &record.path).collect();
            steps.retain(|path, steps| changed.contains(path) || steps[0].record.is_deleted);
            hunks = reading::hunks(git, &steps)?;
        }
        if log.is_empty() || is_cut || log.iter().any(|logged| logged.is_merge) {
            let mut rest = reading::hunks(git, &reading::in_one_step(&net))?;
            rest.retain(|hunk| {
                let of_file = &hunks[hunks.partition_point(|it: &Hunk| it.path < hunk.path)..];
                !of_file.iter().take_while(|it| it.path == hunk.path).any(|it| it.touches(hunk))
            });
            hunks.extend(rest);
        }
        self.commits.extend(log.into_iter().map(|logged| logged.commit));
        self.hunks.extend(hunks.into_iter().map(|hunk| within(prefix, hunk)));
        net.iter().filter(|record| record.is_submodule).for_each(|record| self.add_submodule(git, prefix, record));
        Ok(())
    }

    fn add_submodule(&mut self, outer: &Git, prefix: &str, record: &Record) {
        let (git, path) = (Git::at_top(&outer.folder.join(&record.path)), format!("{prefix}{}", record.path));
        let known = git.zip(record.old.as_deref()).filter(|(git, old)| git.commit(old).is_some());
        let mut add = |(git, old): (Git, &str)| {
            let is_ancestor = git.bytes(&["merge-base", "--is-ancestor", old, "HEAD"]).is_ok();
            self.add(&git, &format!("{path}/"), old, is_ancestor)
        };
        if known.is_none_or(|known| add(known).is_err()) {
            self.warnings.push(format!("the submodule {path} counts as one change: its earlier commit is not here"));
            self.hunks.push(Hunk::new(&path, 0..0, Before::Opaque));
        }
    }

    /// A partial clone has an old file's content only once some command of the user's has asked for it.
    fn warn_of_missing_blobs(&mut self, git: &Git, base: &str, records: &[Record]) {
        let has_blob =
            |record: &Record| record.old.as_ref().is_none_or(|id| git.bytes(&["cat-file", "-e", id]).is_ok());
        let lacking = records.iter().filter(|it| git.is_partial && !it.is_submodule && !has_blob(it)).count();
        if lacking > 0 {
            let (files, base) = (count(lacking, "file"), &base[..7]);
            self.warnings.push(format!(
                "this partial clone lacks the old text of {files}, so each counts as one change; \
                 `git log -p {base}..HEAD >/dev/null` fetches it"
            ));
        }
    }

    fn cut_down(&mut self, how: &str) {
        self.warnings.push(format!("the change has {how}; give a later commit to --since"));
    }

    fn describe(&self, base: &Base) -> String {
        let id = &base.commit[..7];
        let name = if base.commit.starts_with(&base.name) { id.into() } else { format!("{} ({id})", base.name) };
        let commits = BTreeSet::from_iter(self.hunks.iter().map(|hunk| hunk.commit));
        let files = count(self.hunks.chunk_by(|a, b| a.path == b.path).count(), "file");
        let from = match (commits.iter().flatten().count(), commits.contains(&None)) {
            (0, false) => return format!("Nothing has changed since {name}."),
            (0, true) if self.commits.is_empty() && base.is_ancestor => ", all uncommitted".into(),
            (0, true) => String::new(),
            (commits, false) => format!(", from {}", count(commits, "commit")),
            (commits, true) => format!(", from {} and other work", count(commits, "commit")),
        };
        format!("Changed since {name}: {} in {files}{from}.", count(self.hunks.len(), "hunk"))
    }
}

fn within(prefix: &str, mut hunk: Hunk) -> Hunk {
    hunk.path.insert_str(0, prefix);
    if let Before::Path(old) = &mut hunk.before {
        old.insert_str(0, prefix);
    }
    hunk
}

/// Those of the paths that Git tracks, in a submodule too.
pub fn tracked<'a>(repo: &Path, paths: impl Iterator<Item = &'a str>) -> HashSet<String> {
    let paths: Vec<_> = paths.collect::<BTreeSet<_>>().into_iter().collect();
    let Some(git) = Some(repo).filter(|_| !paths.is_empty()).and_then(|repo| Git::around(repo).ok()) else {
        return HashSet::new();
    };
    let ask = |paths: &[&str]| git.files(&[&["--recurse-submodules", "--"], paths].concat());
    paths.chunks(500).flat_map(ask).flatten().collect()
}

/// Whether the work tree is just a commit that was made before this time.
pub fn is_commit_before(repo: &Path, time: SystemTime) -> bool {
    let check = || {
        let git = Git::around(repo).ok()?;
        let seconds = git.text(&["log", "-1", "--no-show-signature", "--format=%ct"]).ok()?.parse().ok()?;
        Some(UNIX_EPOCH + Duration::from_secs(seconds) <= time && records::since(&git, "HEAD").ok()?.is_empty())
    };
    check().unwrap_or(false)
}

/// All that Git tracks in this folder. Empty if it is in no repository.
pub fn all_tracked(repo: &Path) -> Vec<String> {
    Git::around(repo).and_then(|git| git.files(&["--recurse-submodules"])).unwrap_or_default()
}
