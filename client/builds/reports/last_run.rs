//! Telling the last run's reports from those that earlier runs left behind.
//!
//! No build tool marks its runs outright, so a report counts as the last run's unless something shows otherwise.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashSet};
use std::path::Path;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use autofl::folders::{has_extension, is_build_output, is_dump};
use autofl::text::{count, some_of};
use autofl::v1::{Failure, ReportSummary};

use super::finding::{is_open_test_report, of_user};
use super::reading::{duration, read_failures, summarize};
use crate::builds::report::{Report, Stamp};
use crate::builds::tools::tools;
use crate::daemon::{Source, Workspace};
use crate::history;
use crate::proof::Test;

/// The longest that one build is taken to go without running a test.
const LONGEST_PAUSE: Duration = Duration::from_secs(10 * 60);
/// Files that were copied or unpacked together are this close in time, in any order.
const SAME_MOMENT: Duration = Duration::from_secs(1);
const DAY: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Default)]
pub struct LastRun {
    pub reports: Vec<Report>,
    /// What the results of targets say beyond their failures.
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
        let mut reports = of_user(repo)?;
        // A file that only has a report's name may be a committed sample.
        reports.retain(|report| report.tool.is_some() || is_build_output(&report.place));
        // These repeat the other reports, where there are any.
        if !reports.iter().all(|report| is_open_test_report(&report.path)) {
            reports.retain(|report| !is_open_test_report(&report.path));
        }
        reports.sort_by_key(|report| Reverse(report.written));
        let Some(ended) = reports.first().map(|newest| newest.written) else { return Ok(Self::default()) };

        let heads = summarize(reports.iter(), workspace).await?;
        let edits = edit_times(workspace).await?;
        let mut edited_since = edits.iter().filter(|edit| **edit > ended + SAME_MOMENT).count();
        // A later job of a pipeline checks the commit out anew, and downloads the reports with their own times.
        if edited_since > 0 && edited_since == edits.len() && history::is_commit_before(repo, ended) {
            edited_since = 0;
        }
        let last_edit_before_end = edits.into_iter().filter(|edit| *edit + SAME_MOMENT < ended).max();
        let mut found = Self { age: ended.elapsed().unwrap_or_default(), edited_since, ..Self::default() };
        let (mut began, mut runs) = (ended, HashSet::new());
        for ((report, head), stamp) in reports.iter().zip(&heads).zip(stamps(&reports, &heads)) {
            let is_stale = stamp.as_ref().is_some_and(|stamp| stamp.is_superseded)
                || report.written + LONGEST_PAUSE < began
                || (head.red && last_edit_before_end > Some(report.written + SAME_MOMENT));
            if !is_stale || stamp.as_ref().is_some_and(|stamp| runs.contains(&stamp.run)) {
                runs.extend(stamp.map(|stamp| stamp.run));
                // The durations add up because a tool may write all of a task's reports when it ends.
                began = began.min(report.written).checked_sub(duration(head)).unwrap_or(began);
                if head.red || !is_dump(&report.path) {
                    found.reports.push(report.clone());
                }
            } else if head.red {
                found.ignored.push(report.place.display().to_string());
            }
        }
        found.reports.sort_by(|a, b| a.path.cmp(&b.path));
        found.remarks.extend(flaky_warning(&found.reports, workspace).await?);
        found.remarks.extend(log_warning(&found.reports, repo));
        Ok(found)
    }

    /// Leaves only what a build that began then can have written.
    pub fn keep_since(&mut self, start: SystemTime) {
        self.reports.retain(|report| report.written >= start);
    }

    /// The files to read its failures from.
    pub fn sources(&self, repo: &Path) -> Result<Vec<Source>> {
        let mut sources = Vec::new();
        for (report, file) in self.reports.iter().filter_map(|report| Some((report, report.evidence()?))) {
            if file.starts_with(repo) {
                sources.append(&mut Source::open_all(&[file.into()])?);
            } else {
                sources.push(Source::named(&report.place, file.into()));
            }
        }
        Ok(sources)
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

/// A target that passed on a retry counts as green, so its failed attempts are not located unasked.
async fn flaky_warning(reports: &[Report], workspace: &Workspace) -> Result<Option<String>> {
    let results = reports.iter().filter_map(|report| report.tool.zip(report.result.as_ref()));
    let flaky: Vec<_> = results.filter(|(_, result)| !result.failed_attempts.is_empty()).collect();
    let Some((tool, first)) = flaky.first() else { return Ok(None) };
    let attempts = Vec::from_iter(flaky.iter().flat_map(|(_, result)| result.failed_attempts.clone()));
    // An attempt that names no test still shows that its target is flaky.
    let failures = read_failures(workspace, &mut Source::open_all(&attempts)?).await.unwrap_or_default();
    let name = |failure: Failure| Some(Test { class: failure.class_name?, method: failure.method }.to_string());
    let mut names = BTreeSet::from_iter(failures.into_iter().filter_map(name));
    if names.is_empty() {
        names.extend(flaky.iter().map(|(_, result)| result.target.display().to_string()));
    }
    let first = &first.failed_attempts[0];
    let (names, first) = (some_of(names), first.strip_prefix(workspace.root()).unwrap_or(first).display());
    Ok(Some(format!("flaky, since {tool}'s retry passed: {names}; to locate such a failure, pass --failures {first}")))
}

/// A log may name no failure either, and the build must not look green for that.
fn log_warning(reports: &[Report], repo: &Path) -> Option<String> {
    let failed = reports.iter().filter_map(|report| Some((report.tool?, &report.failed_target()?.evidence)));
    let logs: Vec<_> = failed.filter(|(_, evidence)| has_extension(evidence, &["log"])).collect();
    let (tool, which) =
        (logs.first()?.0, some_of(logs.iter().map(|(_, it)| it.strip_prefix(repo).unwrap_or(it).display())));
    Some(format!("{tool} tests failed with no failure in their test.xml, so the log was read: {which}"))
}

fn stamps(reports: &[Report], heads: &[ReportSummary]) -> Vec<Option<Stamp>> {
    let by_tool: Vec<_> = tools().iter().map(|tool| tool.stamps(reports, heads)).collect();
    (0..reports.len()).map(|at| by_tool.iter().find_map(|stamps| stamps[at].clone())).collect()
}

/// When each source file that the build did not generate was last saved.
async fn edit_times(workspace: &Workspace) -> Result<Vec<SystemTime>> {
    let by_hand = workspace.sources().await?.into_iter().filter(|file| !is_build_output(Path::new(&file.path)));
    Ok(by_hand.filter_map(|file| workspace.root().join(file.path).metadata().ok()?.modified().ok()).collect())
}
