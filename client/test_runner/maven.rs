//! Driving Maven from its command line.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;

use super::project::Project;
use super::selection::{Reporting, Selection};

const OPTIONS: [&str; 9] = [
    "--batch-mode",
    // The build cache extension would keep this run, with its failures ignored, as a success.
    "-Dmaven.build.cache.enabled=false",
    // Later modules must still run.
    "-Dmaven.test.failure.ignore=true",
    "-DtrimStackTrace=false",
    "-Dsurefire.skipAfterFailureCount=0",
    // A module that is only built as a dependency has none of the chosen tests.
    "-DfailIfNoTests=false",
    "-Dsurefire.failIfNoSpecifiedTests=false",
    "-Dfailsafe.failIfNoSpecifiedTests=false",
    "-Dit.failIfNoSpecifiedTests=false",
];

pub fn command(project: &Project, selection: &Selection, reporting: Reporting, build_args: &[String]) -> Command {
    let list = |items: &BTreeSet<String>| Vec::from_iter(items.iter().map(|item| with_wildcards(item))).join(",");
    let mut command = project.command();
    command.args(OPTIONS);
    if reporting == Reporting::Off {
        command.arg("-DdisableXmlReport=true");
    }
    if !selection.modules.is_empty() && selection.modules != BTreeSet::from([project.root.clone()]) {
        let folders = selection.modules.iter().flat_map(|module| module.strip_prefix(&project.root));
        let folders = folders.map(|folder| Path::new(".").join(folder).display().to_string()).collect();
        command.args(["--projects", &list(&folders), "--also-make"]);
    }
    if !selection.patterns.is_empty() {
        command.arg(format!("-Dtest={}", list(&selection.patterns)));
    } else if !selection.integration_patterns.is_empty() {
        command.arg("-Dtest=NoUnitTestHasThisName");
    }
    if selection.integration_patterns.is_empty() {
        // Each phase that is named runs all the earlier ones again, the tests among them.
        command
            .args((!build_args.iter().any(|it| ["package", "verify", "install"].contains(&&**it))).then_some("test"));
    } else {
        command.arg(format!("-Dit.test={}", list(&selection.integration_patterns))).arg("verify");
    }
    command
}

/// A Kotlin test's name may hold the marks with which Surefire joins and negates patterns.
fn with_wildcards(pattern: &str) -> String {
    match pattern.split_once('#').filter(|(_, method)| method.contains(' ')) {
        Some((class, method)) => format!("{class}#{}", method.replace([',', '+', '!', '#', '%'], "?")),
        None => pattern.into(),
    }
}
