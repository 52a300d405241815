//! Takes a run's reports out of the scratch copy.

use std::fs;
use std::path::Path;
use std::slice;

use anyhow::Result;

use crate::builds::Report;
use crate::builds::reports::kept_folder;
use crate::daemon::Source;
use crate::trials::{Observation, copy_with_time};

/// A report holds all that its tests printed. A larger one is read, and not kept.
const LARGEST_KEPT: u64 = 8 << 20;

/// The run's reports, and the stack of a test that hung. `folder` holds them until the next run.
pub fn collect(seen: &Observation, folder: &Path) -> Result<Vec<Source>> {
    let _ = fs::remove_dir_all(folder);
    let mut results = Vec::new();
    for (report, file) in seen.reports.iter().filter_map(|report| Some((report, report.evidence()?))) {
        let place = report.place.with_file_name(file.file_name().unwrap_or_default());
        if file.metadata()?.len() > LARGEST_KEPT {
            results.push(Source::spool(&place.to_string_lossy(), fs::File::open(file)?)?);
        } else {
            copy_with_time(file, &folder.join(&place))?;
            results.push(Source::named(&place, folder.join(&place)));
        }
    }
    if seen.recording.has_hung() {
        let as_failure = |line: &str| match line.starts_with('\t') {
            true => format!("{line}\n"),
            false => {
                format!("--- {}\njava.util.concurrent.TimeoutException: the test hung here\n", line.replace('#', "::"))
            }
        };
        let stacks = String::from_iter(seen.recording.unfinished.lines().map(as_failure));
        results.push(Source::spool("the hung test", stacks.as_bytes())?);
    } else if results.is_empty() && seen.recording.has_failure() {
        // A command of the user's own may write no report, and then its output has the traces.
        results = Source::open_all(slice::from_ref(&seen.log))?;
    }
    Ok(results)
}

/// Lets a later `locate` find this run, as if its reports lay in the repository. Part of a run might read as green.
pub fn keep_as_last_run(seen: &Observation, repo: &Path) -> Result<()> {
    let folder = kept_folder(repo)?;
    let _ = fs::remove_dir_all(&folder);
    let can_keep = |report: &Report| {
        report.result.is_none() && report.path.metadata().is_ok_and(|file| file.len() <= LARGEST_KEPT)
    };
    if seen.reports.iter().all(can_keep) {
        seen.reports.iter().try_for_each(|report| copy_with_time(&report.path, &folder.join(&report.place)))?;
    }
    Ok(())
}
