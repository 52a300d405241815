//! Maven's command line for a selection of tests.

use std::collections::BTreeSet;
use std::path::Path;

use super::{pom, reports, steps};
use crate::builds::launch::Launch;
use crate::builds::project::Project;
use crate::builds::selection::{Chosen, Selection};
use crate::proof::{Nature, Step};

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
/// A retry would hide how a test ended.
const NO_RERUNS: [&str; 2] = ["-Dsurefire.rerunFailingTestsCount=0", "-Dfailsafe.rerunFailingTestsCount=0"];
/// A half-undone change may break a rule of style, which says nothing of its tests.
const CHECKS: [&str; 12] = [
    "checkstyle.skip",
    "pmd.skip",
    "cpd.skip",
    "spotbugs.skip",
    "findbugs.skip",
    "spotless.check.skip",
    "spotless.apply.skip",
    "spring-javaformat.skip",
    "formatter.skip",
    "fmt.skip",
    "license.skip",
    "rat.skip",
];
const MOST_CLASSES: usize = 500;

/// Each has a value, which may be the next word.
const CARRIED: [&str; 9] =
    ["-D", "-P", "-s", "-gs", "-t", "--define", "--activate-profiles", "--settings", "--toolchains"];

/// The checks run too, since one of them may be the step.
pub fn of_step(step: &Step, further: usize, root: &Path) -> Vec<String> {
    let others = CHECKS.iter().filter(|_| step.nature == Nature::Compile).map(|check| format!("-D{check}=true"));
    OPTIONS.map(String::from).into_iter().chain(others).chain(steps::arguments(step, further, root)).collect()
}

pub fn plain(project: &Project, test: &Chosen, module: &Path) -> Option<Vec<String>> {
    if test.reports.last().is_some_and(|it| reports::is_of_failsafe(it))
        || pom::has_suite_files(&project.root, &project.root.join(module))
    {
        return None;
    }
    let mut words = vec!["test".into(), format!("-Dtest={}", with_wildcards(&test.pattern))];
    if let Some(module) = module.to_str().filter(|module| !module.is_empty()) {
        words.extend(
            ["-pl", module, "-am", "-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"]
                .map(String::from),
        );
    }
    Some(words)
}

/// Profiles, settings and properties, but for those that choose or skip tests.
pub fn carried(words: &[String]) -> Vec<String> {
    let (mut words, mut kept) = (words.iter(), Vec::new());
    while let Some(word) = words.next() {
        if CARRIED.contains(&word.as_str()) {
            kept.push(Vec::from_iter([word].into_iter().chain(words.next()).cloned()));
        } else if ["-D", "-P", "--settings=", "--activate-profiles=", "--offline"].iter().any(|it| word.starts_with(it))
            || word == "-o"
        {
            kept.push(vec![word.clone()]);
        }
    }
    let chooses_tests = |option: &Vec<String>| {
        ["-Dtest=", "-Dit.test=", "-DskipTests"].iter().any(|it| option.concat().starts_with(it))
    };
    kept.into_iter().filter(|option| !chooses_tests(option)).flatten().collect()
}

pub fn of(launch: &Launch, packages: bool) -> Vec<String> {
    let mut arguments = Vec::from(OPTIONS.map(String::from));
    if launch.is_proof() {
        arguments.extend(NO_RERUNS.map(String::from));
        arguments.extend(CHECKS.map(|check| format!("-D{check}=true")));
    }
    if !launch.wants_reports() {
        arguments.push("-DdisableXmlReport=true".into());
    }

    let (project, mut selection) = (launch.project, Selection::of(launch));
    // Naming a test makes the plugins ignore the suite's file, with its parameters and listeners.
    let is_users_own = selection.tests.iter().any(|test| test.is_users_own);
    selection.is_filtered &=
        is_users_own || !selection.modules.iter().any(|it| pom::has_suite_files(&project.root, it));
    let (integration, unit): (Vec<_>, Vec<_>) =
        selection.tests.iter().partition(|test| test.reports.last().is_some_and(|it| reports::is_of_failsafe(it)));
    let mut modules = selection.modules.clone();
    let mut patterns = BTreeSet::from_iter(unit.into_iter().filter(|_| selection.is_filtered).flat_map(patterns_of));
    if selection.tests.is_empty() && !selection.folders.is_empty() {
        // Maven would also test the modules that these depend on, unless it is told the classes.
        let is_in_folder = |path: &Path| selection.folders.iter().any(|folder| path.starts_with(folder));
        let mut classes = pom::unit_tests(project, launch.sources, |_| true);
        classes.retain(|class| is_in_folder(&launch.sources.repo.join(&class.path)));
        modules.extend(classes.iter().filter_map(|class| project.module_of(&launch.sources.repo.join(&class.path))));
        if classes.len() <= MOST_CLASSES {
            patterns = classes.into_iter().map(|class| class.name).collect();
        }
    }
    if !modules.is_empty() {
        let users = launch.also_compile.iter().filter_map(|file| project.module_of(&launch.sources.repo.join(file)));
        modules.extend(users.filter(|module| pom::is_in_reactor(&project.root, module)));
    }
    if !modules.is_empty() && modules != BTreeSet::from([project.root.clone()]) {
        let folders = modules.iter().flat_map(|module| module.strip_prefix(&project.root));
        let folders = folders.map(|folder| Path::new(".").join(folder).display().to_string());
        arguments.extend(["--projects".into(), Vec::from_iter(folders).join(","), "--also-make".into()]);
    }

    if !patterns.is_empty() {
        arguments.push(format!("-Dtest={}", filter_of(&patterns)));
    } else if !integration.is_empty() {
        arguments.push("-Dtest=NoUnitTestHasThisName".into());
    }
    if !integration.is_empty() && selection.is_filtered {
        let patterns = BTreeSet::from_iter(integration.iter().flat_map(|test| patterns_of(test)));
        arguments.push(format!("-Dit.test={}", filter_of(&patterns)));
    }
    // Each phase that is named runs all the earlier ones again, the tests among them.
    let names_a_phase = launch.settings.build_args.iter().any(|it| ["package", "verify", "install"].contains(&&**it));
    if !integration.is_empty() {
        arguments.push("verify".into());
    } else if !names_a_phase {
        arguments.push(if packages { "package" } else { "test" }.into());
    }
    arguments
}

/// Before 2.19, Surefire reads only a class's first mention, so its methods are joined.
fn filter_of(patterns: &BTreeSet<String>) -> String {
    let (mut filter, mut last_class) = (String::new(), None);
    for pattern in patterns {
        match pattern.split_once('#') {
            Some((class, method)) if last_class == Some(class) => filter += &format!("+{method}"),
            parts => {
                filter += &format!(",{pattern}");
                last_class = parts.map(|(class, _)| class);
            }
        }
    }
    filter.split_off(1)
}

fn patterns_of(test: &Chosen) -> Vec<String> {
    let mut patterns = vec![with_wildcards(&test.pattern)];
    if test.is_whole_class() {
        // A wildcard would make Surefire run the nested fixtures that it normally skips.
        let classes = test.reports.iter().filter_map(|report| report.class());
        patterns.extend(classes.filter(|class| class.contains('$')).map(String::from));
    } else if !test.is_users_own {
        // JUnit 4 puts the parameters' place after a method's name.
        patterns.push(format!("{}[*]", patterns[0]));
    }
    patterns
}

/// A Kotlin test's name may hold the marks with which Surefire joins and negates patterns.
fn with_wildcards(pattern: &str) -> String {
    match pattern.split_once('#').filter(|(_, method)| method.contains(' ')) {
        Some((class, method)) => format!("{class}#{}", method.replace([',', '+', '!', '#', '%'], "?")),
        None => pattern.into(),
    }
}
