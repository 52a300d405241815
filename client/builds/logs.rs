//! Sorting what a user gives as failures: the logs of failed steps are read here, and all else by the daemon.

use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use autofl::folders::has_extension;
use autofl::text::{decode, pattern};

use super::breakages;
use super::report::text_of;
use super::reports::scan;
use super::tools::tools;
use crate::daemon::{JobInputs, Source};

/// `folder` is where the build ran.
pub fn add(source: Source, repo: &Path, folder: &Path, inputs: &mut JobInputs) -> Result<()> {
    let Some(inside) = source.path().filter(|path| path.is_dir()) else {
        let said = read(&source, repo, folder, inputs)?;
        inputs.failures.extend((!said.has_breakage || said.has_red_tests).then_some(source));
        return Ok(());
    };
    let (report, mut has_breakage, mut of_tests) = (scan(inside).into_iter().next(), false, Vec::new());
    let has_reports = report.is_some();
    inputs.tool = inputs.tool.or_else(|| report.and_then(|it| it.tool.or_else(|| writer_of(&text_of(&it.path)))));
    for log in source.files_in(inside, &["log", "txt"]).into_iter().filter(|it| it.path().is_some_and(is_of_a_build)) {
        let said = read(&log, repo, folder, inputs)?;
        has_breakage |= said.has_breakage;
        // Beside reports, it alone may tell of a JVM that died.
        of_tests.extend((said.has_red_tests && has_reports).then_some(log));
    }
    inputs.failures.extend((has_reports || !has_breakage).then_some(source).into_iter().chain(of_tests));
    Ok(())
}

#[derive(Default)]
struct Said {
    has_breakage: bool,
    has_red_tests: bool,
}

fn read(log: &Source, repo: &Path, folder: &Path, inputs: &mut JobInputs) -> Result<Said> {
    let telling = || {
        let mut file = BufReader::new(log.rewound()?.0);
        let head = decode(file.fill_buf()?);
        let is_xml = head.trim_start().starts_with('<');
        anyhow::Ok((head, if is_xml { String::new() } else { breakages::telling_parts(file)? }))
    };
    let (head, text) = telling().with_context(|| format!("cannot read {}", log.name))?;
    inputs.tool = inputs.tool.or_else(|| writer_of(if text.is_empty() { &head } else { &text }));
    if text.is_empty() {
        return Ok(Said::default());
    }
    let found = breakages::read(&text, repo, folder);
    inputs.breakages.extend(found.iter().map(|it| (it.for_daemon(), it.step.clone())));
    Ok(Said { has_breakage: !found.is_empty(), has_red_tests: breakages::has_red_tests(&text) })
}

fn writer_of(text: &str) -> Option<&'static str> {
    let mut all = tools();
    all.retain(|tool| tool.log_rules().iter().filter_map(|it| it.mark).any(|mark| pattern(mark).is_match(text)));
    Some(all.last()?.name())
}

/// A test's own output may quote any error, and has a report beside it.
fn is_of_a_build(log: &Path) -> bool {
    let is_named_after_a_class = has_extension(log, &["txt"]) && log.with_extension("").extension().is_some();
    !is_named_after_a_class && !log.with_extension("xml").is_file()
}
