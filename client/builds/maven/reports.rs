//! What Surefire and Failsafe leave behind.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use autofl::folders::is_dump;
use autofl::v1::ReportSummary;

use crate::builds::report::{Report, Stamp, is_xml_report, name_of};

pub const TOOL: &str = "Maven";
const SUREFIRE: &str = "surefire-reports";
const FAILSAFE: &str = "failsafe-reports";

pub fn at(path: &Path) -> Option<Report> {
    let is_its = [SUREFIRE, FAILSAFE].contains(&name_of(path.parent()?)) && (is_xml_report(path) || is_dump(path));
    Report::at(Some(path).filter(|_| is_its)?, Some(TOOL))
}

pub fn is_of_failsafe(report: &Report) -> bool {
    report.folder_name() == FAILSAFE
}

/// Stamps of different modules cannot be compared: in one run, each version of the plugin makes its own.
pub fn stamps(reports: &[Report], heads: &[ReportSummary]) -> Vec<Option<Stamp>> {
    let (mut newest, mut superseded) = (HashMap::new(), HashSet::new());
    for (report, head) in reports.iter().zip(heads).filter(|(_, head)| !head.maven_stamp.is_empty()) {
        let (stamp, output_folder) = (&head.maven_stamp, report.path.ancestors().nth(2));
        // Failsafe runs after Surefire, so a newer report of Surefire's is from a later run.
        let before_surefire = is_of_failsafe(report) && newest.contains_key(&(output_folder, SUREFIRE));
        if *newest.entry((output_folder, report.folder_name())).or_insert(stamp) != stamp || before_surefire {
            superseded.insert(stamp);
        }
    }
    let stamp = |run: &String| Stamp { run: run.clone(), is_superseded: superseded.contains(run) };
    heads.iter().map(|head| Some(&head.maven_stamp).filter(|run| !run.is_empty()).map(stamp)).collect()
}
