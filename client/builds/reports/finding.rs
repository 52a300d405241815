//! Finding the test reports in a repository.

use std::path::{Path, PathBuf};

use anyhow::Result;
use ignore::{DirEntry, WalkBuilder};

use crate::builds::discovery::holds_a_build;
use crate::builds::project::folder_in_home;
use crate::builds::report::{Report, is_xml_report, name_of};
use crate::builds::tools::tools;

/// Folders with no reports of the repository's own, but perhaps with samples that its tests read.
const SKIPPED: [&str; 5] = ["node_modules", "classes", "test-classes", "resources", "generated-sources"];

/// Where `--run-tests` keeps the reports of a run that the user's own do not tell of.
pub fn kept_folder(repo: &Path) -> Result<PathBuf> {
    Ok(folder_in_home("builds", repo)?.join("last-run"))
}

/// Those in the repository, or else those that `--run-tests` has kept since.
pub fn of_user(repo: &Path) -> Result<Vec<Report>> {
    let newest = |reports: &[Report]| reports.iter().map(|report| report.written).max();
    let (own, kept) = (scan(repo), scan(&kept_folder(repo)?));
    Ok(if newest(&kept) > newest(&own) { kept } else { own })
}

/// Every report, old or new, in the order of their paths.
pub fn scan(folder: &Path) -> Vec<Report> {
    let mut walk = WalkBuilder::new(folder);
    walk.standard_filters(false).hidden(true).filter_entry(may_hold_reports).sort_by_file_name(Ord::cmp);
    let (tools, mut reports) = (tools(), Vec::new());
    for entry in walk.build().flatten() {
        let found = tools.iter().map(|tool| tool.reports_at(&entry)).find(|found| !found.is_empty());
        reports.extend(found.unwrap_or_else(|| Vec::from_iter(of_no_tool(&entry))));
    }
    for report in &mut reports {
        report.place = report.path.strip_prefix(folder).unwrap_or(&report.path).into();
    }
    reports
}

fn may_hold_reports(entry: &DirEntry) -> bool {
    let path = entry.path();
    let is_source_root =
        (name_of(path) == "java" || name_of(path) == "kotlin") && path.ancestors().nth(2).map(name_of) == Some("src");
    !(is_source_root || SKIPPED.contains(&name_of(path))) || holds_a_build(path)
}

fn of_no_tool(entry: &DirEntry) -> Option<Report> {
    // TestNG repeats its results there.
    let is_repeat = entry.path().parent().map(name_of) == Some("junitreports");
    let is_report = is_open_test_report(entry.path()) || is_xml_report(entry.path()) && !is_repeat;
    Report::at(Some(entry.path()).filter(|_| is_report)?, None)
}

pub fn is_open_test_report(path: &Path) -> bool {
    let name = name_of(path);
    name == "open-test-report.xml" || name.starts_with("junit-platform-events-") && name.ends_with(".xml")
}
