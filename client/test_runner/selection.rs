//! Which tests to run, in terms that suit every build tool.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use super::project::{Project, Tool};
use super::sources::{Sources, TestClass, source_set};
use crate::test_reports::{Report, TargetResult, Writer};

/// More classes than this do not fit in one argument, so their whole modules run.
const MOST_CLASSES: usize = 500;

/// An empty set sets no bounds.
#[derive(Default)]
pub struct Selection {
    pub modules: BTreeSet<PathBuf>,
    pub patterns: BTreeSet<String>,
    /// Patterns for Maven's Failsafe.
    pub integration_patterns: BTreeSet<String>,
    /// Names of Gradle tasks.
    pub tasks: BTreeSet<String>,
    /// Bazel's red results, which show the target of a class.
    pub failed_targets: Vec<TargetResult>,
    /// Bazel's targets that run besides, each as its package and name in one path.
    pub whole_targets: BTreeSet<PathBuf>,
    /// Whether the patterns only choose Bazel's targets, and not the tests in them.
    pub is_unfiltered: bool,
}

impl Selection {
    /// Whole classes, each run the way that its last report shows.
    pub fn of_classes(classes: &[TestClass], project: &Project, repo: &Path, reports: &[Report]) -> Self {
        let of_project = reports.iter().filter(|report| report.path.starts_with(&project.root));
        let mut selection =
            Self { failed_targets: of_project.filter_map(Report::failed_target).cloned().collect(), ..Self::default() };
        for class in classes {
            let module = project.module_of(&repo.join(&class.path));
            let in_module = |report: &&Report| module.as_ref().is_none_or(|module| report.path.starts_with(module));
            let own_reports = reports.iter().filter(|report| report.class() == Some(&class.name)).filter(in_module);
            let report = own_reports.clone().max_by_key(|report| report.written);
            let patterns = match report.map(|report| report.writer) {
                Some(Writer::Failsafe) => &mut selection.integration_patterns,
                _ => &mut selection.patterns,
            };
            patterns.insert(class.name.clone());
            match project.tool {
                // A wildcard would make Surefire run the nested fixtures that it normally skips.
                Tool::Maven => patterns.extend(own_reports.filter_map(Report::nested_class).map(String::from)),
                Tool::Gradle => drop(patterns.insert(format!("{}$*", class.name))),
                Tool::Bazel => {}
            }
            let task = report.filter(|report| report.writer == Writer::Gradle).map(Report::folder_name);
            selection.tasks.extend(task.or(source_set(&class.path)).map(str::to_owned));
            selection.modules.extend(module);
        }
        if classes.len() > MOST_CLASSES && project.tool != Tool::Bazel {
            selection.patterns.clear();
        }
        selection
    }

    /// Keeps to these tests of its classes, each a class or `Class#method`.
    pub fn narrowed_to(mut self, tests: &[String], tool: Tool) -> Self {
        if tool == Tool::Bazel {
            self.is_unfiltered = tests.is_empty();
            self.patterns = if tests.is_empty() { self.patterns } else { tests.iter().cloned().collect() };
            return self;
        }
        for patterns in [&mut self.patterns, &mut self.integration_patterns] {
            let own =
                tests.iter().filter(|test| test.split(['$', '#']).next().is_some_and(|class| patterns.contains(class)));
            // JUnit 4 puts the parameters' place after a method's name.
            let forms = |test: &String| {
                [Some(test.clone()), (tool == Tool::Maven && test.contains('#')).then(|| format!("{test}[*]"))]
            };
            *patterns = own.flat_map(forms).flatten().collect();
        }
        self
    }

    /// The user's patterns, in the modules that have such classes unless the user chose the modules too.
    pub fn of_patterns(patterns: &[String], modules: &[PathBuf], project: &Project, sources: &Sources) -> Self {
        let mut selection = Self { patterns: patterns.iter().cloned().collect(), ..Self::default() };
        if project.tool == Tool::Bazel {
            return Self { modules: modules.iter().cloned().collect(), ..selection };
        }
        let files: Vec<_> = patterns.iter().map(|pattern| sources.matching(pattern)).collect();
        selection.tasks = files.iter().flatten().filter_map(|path| source_set(path)).map(str::to_owned).collect();
        // A pattern that names no indexed class may name a Groovy one in any module.
        if modules.is_empty() && files.iter().all(|matches| !matches.is_empty()) {
            let holders = files.iter().flatten().filter_map(|path| project.module_of(&sources.repo.join(path)));
            selection.modules = holders.collect();
        }
        selection.modules.extend(modules.iter().filter_map(|module| project.module_of(module)));
        selection
    }
}

/// The absolute folders that `--module` names.
pub fn chosen_modules(given: &[PathBuf], repo: &Path) -> Result<Vec<PathBuf>> {
    let resolve = |module: &PathBuf| {
        let folder = repo.join(module).canonicalize().unwrap_or_default();
        let (module, shown) = (module.display(), repo.display());
        ensure!(folder.is_dir() && folder.starts_with(repo), "--module {module} is not a folder of {shown}");
        Ok(folder)
    };
    given.iter().map(resolve).collect()
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reporting {
    On,
    /// Leaves the last run's reports as the newest, for the next `locate` to find.
    Off,
}
