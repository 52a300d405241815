//! Telling the last run's reports from those that earlier runs left behind.

use std::cmp::Reverse;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::reports::{self, Head, Report, Writer};
use crate::terminal::{count, some_of};

/// The longest that one build is taken to go without running a test.
const LONGEST_PAUSE: Duration = Duration::from_secs(10 * 60);
const OLD: Duration = Duration::from_secs(24 * 60 * 60);
const OUTPUT_FOLDERS: [&str; 3] = ["target", "build", "out"];

#[derive(Default)]
pub struct LastRun {
    pub reports: Vec<PathBuf>,
    pub warnings: Vec<String>,
}

/// The reports of the repository's last test run.
pub fn last_run(repo: &Path) -> LastRun {
    let mut reports = reports::scan(repo);
    // A file that only has a report's name may be a committed sample.
    reports.retain(|report| report.writer != Writer::Other || is_build_output(relative(report, repo)));
    reports.sort_by_key(|report| Reverse(report.written));
    let Some(newest) = reports.first() else { return LastRun::default() };

    let mut found = LastRun { reports: Vec::new(), warnings: age_warning(newest).into_iter().collect() };
    let mut run = Run { began: newest.written, surefire: None, failsafe: None };
    let mut red_and_stale = Vec::new();
    for report in &reports {
        let head = report.head();
        if run.admit(report, &head) {
            found.reports.push(report.path.clone());
        } else if head.is_red {
            red_and_stale.push(relative(report, repo).display().to_string());
        }
    }
    found.reports.sort();
    if !red_and_stale.is_empty() {
        found.warnings.push(format!(
            "ignored {} with failures from before the last test run: {}; to use one, pass it to --failures",
            count(red_and_stale.len(), "stale report"),
            some_of(&red_and_stale)
        ));
    }
    found
}

/// A test run, pieced together from its newest report backwards.
struct Run {
    began: SystemTime,
    surefire: Option<String>,
    failsafe: Option<String>,
}

impl Run {
    fn admit(&mut self, report: &Report, head: &Head) -> bool {
        let follows_closely = report.written + LONGEST_PAUSE >= self.began;
        let belongs = match (report.writer, &head.maven_run) {
            (Writer::Surefire, Some(stamp)) => same_stamp(&mut self.surefire, stamp, follows_closely),
            // Within one run Failsafe comes after Surefire.
            (Writer::Failsafe, Some(stamp)) => {
                let may_start = follows_closely && self.surefire.as_ref().is_none_or(|surefire| surefire < stamp);
                same_stamp(&mut self.failsafe, stamp, may_start)
            }
            _ => follows_closely,
        };
        if belongs {
            // The durations add up because Gradle writes all of a task's reports when it ends.
            self.began = self.began.min(report.written).checked_sub(head.duration).unwrap_or(self.began);
        }
        belongs
    }
}

fn same_stamp(known: &mut Option<String>, stamp: &str, may_start: bool) -> bool {
    if known.is_none() && may_start {
        *known = Some(stamp.to_owned());
    }
    known.as_deref() == Some(stamp)
}

fn age_warning(newest: &Report) -> Option<String> {
    let days = newest.written.elapsed().ok()?.as_secs() / OLD.as_secs();
    let age = count(days as usize, "day");
    (days > 0).then(|| format!("the newest test report is {age} old; run the tests again, or pass --run-tests"))
}

fn is_build_output(path: &Path) -> bool {
    path.iter().any(|folder| OUTPUT_FOLDERS.iter().any(|name| folder == *name))
}

fn relative<'a>(report: &'a Report, repo: &Path) -> &'a Path {
    report.path.strip_prefix(repo).unwrap_or(&report.path)
}
