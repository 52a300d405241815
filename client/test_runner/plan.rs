//! What to run first: the user's tests, else the classes that failed, else the suite.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use autofl::text::some_of;
use autofl::v1::Failure;

use super::Args;
use super::pom;
use super::project::{Project, Tool};
use super::recording::top_level;
use super::selection::{Selection, chosen_modules};
use super::sources::{Sources, TestClass};
use crate::test_reports::Report;

pub struct Plan {
    pub project: Project,
    pub selection: Selection,
    /// For a person.
    pub description: String,
    /// Whether only the failing classes run, so that nearby tests have something to add.
    pub is_rerun: bool,
}

impl Plan {
    /// `failed_targets` are Bazel's reports among those that `earlier` was read from.
    pub fn new(
        args: &Args,
        earlier: &[Failure],
        failed_targets: &[Report],
        sources: &Sources,
        reports: &[Report],
    ) -> Result<Self> {
        let repo = &sources.repo;
        let modules = chosen_modules(&args.modules, repo)?;
        let is_chosen =
            |path: &str| modules.is_empty() || modules.iter().any(|module| repo.join(path).starts_with(module));
        let mut failing = if args.tests.is_empty() { failing_classes(earlier, sources) } else { Vec::new() };
        failing.retain(|class| is_chosen(&class.path));

        let named = args.tests.iter().flat_map(|pattern| sources.matching(pattern));
        let first_test =
            named.chain(failing.iter().map(|class| class.path.as_str())).next().map(|path| repo.join(path));
        let first_log = failed_targets.first().map(|report| &report.path);
        let project = match modules.first().or(first_test.as_ref()).or(first_log) {
            Some(place) => Project::around(repo, place)?,
            None => Project::find(repo)?,
        };
        failing.retain(|class| repo.join(&class.path).starts_with(&project.root));

        // A target whose JVM died, or whose tests are not indexed, has no failing class to go by.
        let unexplained = failed_targets
            .iter()
            .filter(|report| project.tool == Tool::Bazel && report.path.starts_with(&project.root))
            .filter_map(Report::failed_target)
            .filter(|result| !failing.iter().any(|class| result.blames(&class.name)))
            .map(|result| result.target.clone());
        let is_in_module = |target: &PathBuf| is_chosen(&project.root.join(target).to_string_lossy());
        let whole_targets = BTreeSet::from_iter(unexplained.filter(is_in_module));
        let is_rerun = args.tests.is_empty() && !(failing.is_empty() && whole_targets.is_empty());

        let (selection, what) = if !args.tests.is_empty() {
            (Selection::of_patterns(&args.tests, &modules, &project, sources), some_of(&args.tests))
        } else if is_rerun {
            let targets = whole_targets.iter().map(|target| target.display().to_string());
            let names: Vec<_> = failing.iter().map(|class| class.name.clone()).chain(targets).collect();
            let mut selection = Selection { whole_targets, ..Selection::of_classes(&failing, &project, repo, reports) };
            let nested = earlier.iter().filter_map(|failure| failure.class_name.clone());
            selection
                .patterns
                .extend(Vec::from_iter(nested.filter(|class| selection.patterns.contains(top_level(class)))));
            (selection, some_of(&names))
        } else if !modules.is_empty() {
            (whole_modules(&modules, &project, sources), "the tests of the chosen modules".into())
        } else {
            (Selection::default(), "the whole suite".into())
        };
        Ok(Self { description: format!("{what} with {project}"), project, selection, is_rerun })
    }
}

pub fn failing_classes(failures: &[Failure], sources: &Sources) -> Vec<TestClass> {
    let mut classes = BTreeSet::new();
    let tests: BTreeSet<_> = failures.iter().filter_map(class_and_declaration).collect();
    for (name, declared_in) in tests {
        // An inherited test is declared in another file, perhaps of another module.
        let mut files = sources.matching(name);
        if let Some(declared_in) = declared_in.filter(|path| files.is_empty() || files.contains(path)) {
            files = vec![declared_in];
        }
        classes.extend(files.into_iter().map(|path| TestClass { name: name.into(), path: path.into() }));
    }
    classes.into_iter().collect()
}

fn class_and_declaration(failure: &Failure) -> Option<(&str, Option<&str>)> {
    Some((top_level(failure.class_name.as_deref()?), failure.test.as_ref().map(|test| test.path.as_str())))
}

/// Maven would also test the modules that these depend on, unless it is told the classes.
fn whole_modules(modules: &[PathBuf], project: &Project, sources: &Sources) -> Selection {
    if project.tool == Tool::Bazel {
        return Selection { modules: modules.iter().cloned().collect(), ..Selection::default() };
    }
    let mut classes = Vec::new();
    let mut holders = BTreeSet::from_iter(modules.iter().filter_map(|module| project.module_of(module)));
    for module in modules {
        let excluded = pom::excluded_tests(&project.root, module);
        for class in sources.unit_tests().filter(|class| sources.repo.join(&class.path).starts_with(module)) {
            holders.extend(project.module_of(&sources.repo.join(&class.path)));
            if project.tool == Tool::Maven && !excluded.is_match(class.name.replace('.', "/")) {
                classes.push(class);
            }
        }
    }
    Selection { modules: holders, ..Selection::of_classes(&classes, project, &sources.repo, &[]) }
}
