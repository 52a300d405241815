//! Turns one Git repository's changed files into hunks.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use anyhow::Result;
use autofl::folders::is_build_output;

use super::git::{Git, LARGEST_TEXT};
use super::hunk::{self, Before, Hunk};
use super::records::{Logged, Record};

/// Each thread compares so many files with one Git process, and holds their versions meanwhile.
const FILES_AT_ONCE: usize = 250;

/// What one commit, or the work since the last, did to a file.
#[derive(Clone)]
pub struct Step {
    pub record: Record,
    pub commit: Option<u32>,
    /// Whether it is known to end in today's file, which is quicker to read than its blob.
    pub is_last: bool,
}

/// By each file's path today.
pub type Steps = BTreeMap<String, Vec<Step>>;

/// Files that Git neither tracks nor ignores, but for what a build wrote.
pub fn untracked(git: &Git) -> Result<Vec<Record>> {
    let paths = git.files(&["--others", "--exclude-standard"])?.into_iter();
    let own = paths.filter(|path| !path.ends_with('/') && !is_build_output(Path::new(path)));
    Ok(own.map(|path| Record { path, ..Record::default() }).collect())
}

/// One step for each file.
pub fn in_one_step(records: &[Record]) -> Steps {
    let files = records.iter().filter(|record| !record.is_submodule);
    files
        .map(|record| (record.path.clone(), vec![Step { record: record.clone(), commit: None, is_last: true }]))
        .collect()
}

/// Each commit's steps, newest first, under the name that the file has today.
pub fn by_commit(uncommitted: &[Record], log: &[Logged], first_commit: u32) -> Steps {
    let commits = log.iter().zip(first_commit..).map(|(logged, place)| (&logged.records[..], Some(place)));
    let has_merge = log.iter().any(|logged| logged.is_merge);
    let (mut steps, mut today) = (Steps::new(), HashMap::<&str, &str>::new());
    for (records, commit) in std::iter::once((uncommitted, None)).chain(commits) {
        let mut renames = Vec::new();
        for record in records.iter().filter(|record| !record.is_submodule) {
            let path = today.get(record.path.as_str()).copied().unwrap_or(&record.path);
            renames.extend(record.renamed_from.as_deref().map(|old| (old, path)));
            let of_file = steps.entry(path.into()).or_default();
            // A merge may have joined the newest commit's version with another branch's.
            let is_last = of_file.is_empty() && (commit.is_none() || !has_merge);
            of_file.push(Step { record: record.clone(), commit, is_last });
        }
        today.extend(renames);
    }
    steps
}

/// In path order.
pub fn hunks(git: &Git, steps: &Steps) -> Result<Vec<Hunk>> {
    let files: Vec<_> = steps.iter().collect();
    let threads = std::thread::available_parallelism().map_or(1, usize::from);
    let share = |files: &[(&String, &Vec<Step>)]| {
        files.chunks(FILES_AT_ONCE).map(|files| compare(git, files)).collect::<Result<Vec<_>>>()
    };
    std::thread::scope(|scope| {
        let shares = files.chunks(files.len().div_ceil(threads).max(FILES_AT_ONCE / 10));
        let workers: Vec<_> = shares.map(|files| scope.spawn(move || share(files))).collect();
        let mut hunks = Vec::new();
        for worker in workers {
            hunks.extend(worker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?.into_iter().flatten());
        }
        Ok(hunks)
    })
}

fn compare(git: &Git, files: &[(&String, &Vec<Step>)]) -> Result<Vec<Hunk>> {
    let versions = files.iter().flat_map(|(_, steps)| steps.iter());
    let ids = versions.flat_map(|it| [it.record.old.as_deref(), it.record.new.as_deref().filter(|_| !it.is_last)]);
    let blobs = git.blobs(&Vec::from_iter(ids.flatten().collect::<BTreeSet<_>>()), LARGEST_TEXT)?;
    let blob = |id: &Option<String>| id.as_deref().and_then(|id| blobs.get(id));
    let mut hunks = Vec::new();
    for &(path, steps) in files {
        let today = read(&git.folder.join(path));
        for (age, Step { record, commit, is_last }) in steps.iter().enumerate() {
            let whole = |before| Hunk { commit: *commit, ..Hunk::new(path, 0..0, before) };
            let (old, new) = (blob(&record.old), if *is_last { today.as_ref() } else { blob(&record.new) });
            if record.is_deleted || !git.folder.join(path).is_symlink() && !git.folder.join(path).exists() {
                hunks.extend(
                    (age == 0 && record.is_deleted).then(|| whole(Before::Deleted(old.cloned().unwrap_or_default()))),
                );
                continue;
            }
            hunks.extend(record.renamed_from.clone().map(|old| whole(Before::Path(old))));
            if record.changes_mode {
                hunks.push(whole(Before::Opaque));
            }
            let [old_text, new_text, today] = [old, new, today.as_ref()].map(|it| it.and_then(|it| hunk::as_text(it)));
            match (new_text, today) {
                _ if record.old.is_some() && (record.old == record.new || old.is_some() && old == new) => {}
                (Some(new), Some(today)) if old_text.is_some() == record.old.is_some() => {
                    let found = hunk::between(path, old_text.as_deref(), &new, (new != today).then_some(&*today));
                    hunks.extend(found.into_iter().map(|hunk| Hunk { commit: *commit, ..hunk }));
                }
                _ if record.old.is_none() => hunks.push(whole(Before::NoFile)),
                _ => hunks.push(whole(Before::Opaque)),
            }
        }
    }
    Ok(hunks)
}

/// A link reads as its target's name, which is what Git stores.
fn read(path: &Path) -> Option<Vec<u8>> {
    match path.symlink_metadata().ok()? {
        link if link.is_symlink() => Some(path.read_link().ok()?.into_os_string().into_encoded_bytes()),
        file if file.is_file() && file.len() <= LARGEST_TEXT => std::fs::read(path).ok(),
        _ => None,
    }
}
