//! Telling the last run's reports from those that earlier runs left behind.
//!
//! No build tool marks its runs outright, so a report counts as the last run's unless something shows otherwise.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::Result;
use autofl::folders::{has_extension, is_build_output, is_dump};
use autofl::text::{count, some_of};
use autofl::v1::{Failure, ReportSummary};

use super::finding::{Report, Writer, duration, is_open_test_report, read_failures, scan, summarize, test_name};
use super::testlogs::TargetResult;
use crate::daemon::{Source, Workspace};

/// The longest that one build is taken to go without running a test.
const LONGEST_PAUSE: Duration = Duration::from_secs(10 * 60);
/// Files that were copied or unpacked together are this close in time, in any order.
const SAME_MOMENT: Duration = Duration::from_secs(1);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default)]
pub struct LastRun {
    pub reports: Vec<PathBuf>,
    /// Those of Bazel's targets that failed in it.
    pub failed_targets: Vec<Report>,
    /// What Bazel's results say beyond their failures.
    remarks: Vec<String>,
    /// Reports of earlier runs that hold failures, relative to the repository.
    ignored: Vec<String>,
    age: Duration,
    /// Source files that were saved after it.
    pub edited_since: usize,
}

impl LastRun {
    pub async fn find(workspace: &Workspace) -> Result<Self> {
        let repo = workspace.root();
        let relative = |report: &Report| report.path.strip_prefix(repo).unwrap_or(&report.path).to_owned();
        let mut reports = scan(repo);
        // A file that only has a report's name may be a committed sample.
        reports.retain(|report| report.writer != Writer::Other || is_build_output(&relative(report)));
        // These repeat the other reports, where there are any.
        if !reports.iter().all(|report| is_open_test_report(&report.path)) {
            reports.retain(|report| !is_open_test_report(&report.path));
        }
        reports.sort_by_key(|report| Reverse(report.written));
        let Some(ended) = reports.first().map(|newest| newest.written) else { return Ok(Self::default()) };

        let heads = summarize(reports.iter(), workspace).await?;
        let superseded = superseded_stamps(&reports, &heads);
        let edits = edit_times(workspace).await?;
        let edited_since = edits.iter().filter(|edit| **edit > ended + SAME_MOMENT).count();
        let last_edit_before_end = edits.into_iter().filter(|edit| *edit + SAME_MOMENT < ended).max();
        let mut found = Self { age: ended.elapsed().unwrap_or_default(), edited_since, ..Self::default() };
        let (mut began, mut stamps) = (ended, HashSet::new());
        let mut results = Vec::new();
        for (report, head) in reports.iter().zip(&heads) {
            let stamp = stamp_of(head);
            let is_stale = stamp.is_some_and(|stamp| superseded.contains(stamp))
                || report.written + LONGEST_PAUSE < began
                || (head.red && last_edit_before_end > Some(report.written + SAME_MOMENT));
            if !is_stale || stamp.is_some_and(|stamp| stamps.contains(stamp)) {
                stamps.extend(stamp);
                // The durations add up because Gradle writes all of a task's reports when it ends.
                began = began.min(report.written).checked_sub(duration(head)).unwrap_or(began);
                found.reports.extend(report.evidence().filter(|it| head.red || !is_dump(it)).map(Path::to_owned));
                results.extend(report.result.as_ref());
                found.failed_targets.extend(report.failed_target().map(|_| report.clone()));
            } else if head.red {
                found.ignored.push(relative(report).display().to_string());
            }
        }
        found.reports.sort();
        found.remarks.extend(flaky_warning(&results, workspace).await?);
        found.remarks.extend(log_warning(&results, repo));
        Ok(found)
    }

    /// About what was left out, or read in place of a report.
    pub fn warnings(&self) -> Vec<String> {
        self.stale_warning().into_iter().chain(self.remarks.iter().cloned()).collect()
    }

    fn stale_warning(&self) -> Option<String> {
        let (how_many, which) = (count(self.ignored.len(), "stale report"), some_of(&self.ignored));
        let warning = format!("ignored {how_many} with failures from before the last test run: {which}");
        (!self.ignored.is_empty()).then(|| warning + "; to use one, pass it to --failures")
    }

    pub fn age_warning(&self) -> Option<String> {
        let problem = match (self.edited_since, self.age.as_secs() / DAY.as_secs()) {
            (0, 0) => return None,
            (0, days) => format!("the newest test report is {} old", count(days as usize, "day")),
            (files, _) => {
                let files = count(files, "source file");
                format!(
                    "{files} changed after the last test run, and a build that does not compile leaves no new report"
                )
            }
        };
        Some(problem + "; run the tests again, or pass --run-tests")
    }
}

/// Bazel calls a target that passed on a retry green, so its failed attempts are not located unasked.
async fn flaky_warning(results: &[&TargetResult], workspace: &Workspace) -> Result<Option<String>> {
    let attempts = Vec::from_iter(results.iter().flat_map(|result| result.failed_attempts.clone()));
    let Some(first) = attempts.first() else { return Ok(None) };
    // An attempt that names no test still shows that its target is flaky.
    let failures = read_failures(workspace, &mut Source::open_all(&attempts)?).await.unwrap_or_default();
    let name = |failure: &Failure| Some(test_name(failure.class_name.as_deref()?, failure.method.as_deref()));
    let mut names = BTreeSet::from_iter(failures.iter().filter_map(name));
    if names.is_empty() {
        let flaky = results.iter().filter(|result| !result.failed_attempts.is_empty());
        names.extend(flaky.map(|result| result.target.display().to_string()));
    }
    let (names, first) = (some_of(names), first.strip_prefix(workspace.root()).unwrap_or(first).display());
    Ok(Some(format!("flaky, since Bazel's retry passed: {names}; to locate such a failure, pass --failures {first}")))
}

/// A log may name no failure either, and the build must not look green for that.
fn log_warning(results: &[&TargetResult], repo: &Path) -> Option<String> {
    let logs = results.iter().filter(|it| it.has_failed && has_extension(&it.evidence, &["log"]));
    let logs = Vec::from_iter(logs.map(|it| it.evidence.strip_prefix(repo).unwrap_or(&it.evidence).display()));
    let which = some_of(&logs);
    (!logs.is_empty())
        .then(|| format!("Bazel tests failed with no failure in their test.xml, so the log was read: {which}"))
}

/// The stamps that a later Maven run has followed in some folder. The reports are newest first.
///
/// Stamps of different modules cannot be compared: in one run, each version of the plugin makes its own.
fn superseded_stamps<'a>(reports: &[Report], heads: &'a [ReportSummary]) -> HashSet<&'a str> {
    let mut newest = HashMap::new();
    let mut superseded = HashSet::new();
    for (report, head) in reports.iter().zip(heads) {
        let Some(stamp) = stamp_of(head) else { continue };
        let output_folder = report.path.ancestors().nth(2);
        // Failsafe runs after Surefire, so a newer report of Surefire's is from a later run.
        let before_surefire =
            report.writer == Writer::Failsafe && newest.contains_key(&(output_folder, Writer::Surefire));
        if *newest.entry((output_folder, report.writer)).or_insert(stamp) != stamp || before_surefire {
            superseded.insert(stamp);
        }
    }
    superseded
}

fn stamp_of(summary: &ReportSummary) -> Option<&str> {
    Some(summary.maven_stamp.as_str()).filter(|stamp| !stamp.is_empty())
}

/// When each source file that the build did not generate was last saved.
async fn edit_times(workspace: &Workspace) -> Result<Vec<SystemTime>> {
    let by_hand = workspace.sources().await?.into_iter().filter(|file| !is_build_output(Path::new(&file.path)));
    Ok(by_hand.filter_map(|file| workspace.root().join(file.path).metadata().ok()?.modified().ok()).collect())
}
