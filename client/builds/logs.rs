//! Sorting what a user gives as failures: the logs of failed steps are read here, and all else by the daemon.

use std::io::{BufRead, BufReader};
use std::path::Path;

use anyhow::{Context, Result};
use autofl::folders::has_extension;

use super::breakages;
use super::reports::scan;
use crate::daemon::{JobInputs, Source};

/// `folder` is where the build ran.
pub fn add(source: Source, repo: &Path, folder: &Path, inputs: &mut JobInputs) -> Result<()> {
    let Some(inside) = source.path().filter(|path| path.is_dir()) else {
        let said = read(&source, repo, folder, inputs)?;
        inputs.failures.extend((!said.has_breakage || said.has_red_tests).then_some(source));
        return Ok(());
    };
    let (has_reports, mut has_breakage, mut of_tests) = (!scan(inside).is_empty(), false, Vec::new());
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
        let is_xml = autofl::text::decode(file.fill_buf()?).trim_start().starts_with('<');
        if is_xml { Ok(String::new()) } else { breakages::telling_parts(file) }
    };
    let text = telling().with_context(|| format!("cannot read {}", log.name))?;
    if text.is_empty() {
        return Ok(Said::default());
    }
    let found = breakages::read(&text, repo, folder);
    inputs.breakages.extend(found.iter().map(|it| (it.for_daemon(), it.step.clone())));
    Ok(Said { has_breakage: !found.is_empty(), has_red_tests: breakages::has_red_tests(&text) })
}

/// A test's own output may quote any error, and has a report beside it.
fn is_of_a_build(log: &Path) -> bool {
    let is_named_after_a_class = has_extension(log, &["txt"]) && log.with_extension("").extension().is_some();
    !is_named_after_a_class && !log.with_extension("xml").is_file()
}
