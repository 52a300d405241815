//! Which tests a run is for and where they are, in terms that suit every build tool.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::launch::{Launch, Settings};
use super::project::Project;
use super::report::Report;
use super::sources::Sources;
use crate::proof::{Check, Test, top_level};

/// More classes than this do not fit in one argument, so their whole modules run.
const MOST_CLASSES: usize = 500;

pub struct Selection<'a> {
    pub tests: Vec<Chosen<'a>>,
    /// Those that hold the tests. Empty if any module may.
    pub modules: BTreeSet<PathBuf>,
    /// The user's choice of folders, in the copy.
    pub folders: Vec<PathBuf>,
    /// Whether only the tests run, and not all others of their modules.
    pub is_filtered: bool,
}

pub struct Chosen<'a> {
    /// A class, `Class#method`, or a pattern of the user's.
    pub pattern: String,
    pub is_users_own: bool,
    /// Relative to the repository. Empty for a class that is not indexed, such as a Groovy one.
    pub files: Vec<&'a str>,
    /// Those of its class and the classes nested in that, oldest first.
    pub reports: Vec<&'a Report>,
}

impl<'a> Selection<'a> {
    pub fn of(launch: &'a Launch) -> Self {
        let (repo, project) = (&launch.sources.repo, launch.project);
        let (tests, folders): (Vec<_>, Vec<_>) = match launch.check {
            Check::Tests(tests)
            | Check::Rerun { tests, .. }
            | Check::TestsAndUsers { tests, .. }
            | Check::TestsWithin { tests, .. } => (
                tests.iter().map(|it| Chosen::test(it, project, launch.sources, launch.settings)).collect(),
                Vec::new(),
            ),
            Check::ModuleOf(test) => (vec![Chosen::test(test, project, launch.sources, launch.settings)], Vec::new()),
            Check::Step(_) | Check::Shell(_) => Default::default(),
            Check::Suite { patterns, modules } => (
                patterns.iter().map(|it| Chosen::pattern(it, launch)).collect(),
                modules.iter().map(|it| repo.join(it)).collect(),
            ),
        };
        let modules_of = |chosen: &Chosen| -> Vec<_> {
            let reported = chosen.reports.iter().filter(|_| chosen.files.is_empty()).map(|it| repo.join(&it.place));
            chosen
                .files
                .iter()
                .map(|it| repo.join(it))
                .chain(reported)
                .filter_map(|it| project.module_of(&it))
                .collect()
        };
        let holders: Vec<_> = tests.iter().map(modules_of).collect();
        let modules = if !folders.is_empty() {
            folders.iter().filter_map(|folder| project.module_of(folder)).collect()
        } else if holders.iter().any(Vec::is_empty) {
            BTreeSet::new()
        } else {
            holders.into_iter().flatten().collect()
        };
        let classes = BTreeSet::from_iter(tests.iter().map(|it| top_level(&it.pattern))).len();
        let is_filtered = (1..=MOST_CLASSES).contains(&classes) && !matches!(launch.check, Check::ModuleOf(_));
        Self { tests, modules, folders, is_filtered }
    }
}

impl<'a> Chosen<'a> {
    pub fn test(test: &Test, project: &Project, sources: &'a Sources, settings: &'a Settings) -> Self {
        let (class, repo) = (top_level(&test.class), &sources.repo);
        let files = sources.files_of(class);
        let modules: Vec<_> = files.iter().filter_map(|file| project.module_of(&repo.join(file))).collect();
        let is_in_its_module = |report: &Report| {
            modules.is_empty() || modules.iter().any(|module| repo.join(&report.place).starts_with(module))
        };
        let is_its = |report: &&Report| report.class().map(top_level) == Some(class) && is_in_its_module(report);
        let mut reports: Vec<_> = settings.reports.iter().filter(is_its).collect();
        if reports.is_empty() {
            reports.extend(settings.reports.iter().filter(|it| is_in_its_module(it) && it.is_of_suite_with(class)));
        }
        reports.sort_by_key(|report| report.written);
        let pattern = if settings.runs_whole_classes { test.class.clone() } else { test.to_string() };
        Self { pattern, is_users_own: false, files, reports }
    }

    fn pattern(pattern: &str, launch: &'a Launch) -> Self {
        Self {
            pattern: pattern.into(),
            is_users_own: true,
            files: launch.sources.matching(pattern),
            reports: Vec::new(),
        }
    }

    /// Whether the classes nested in it are meant too.
    pub fn is_whole_class(&self) -> bool {
        !self.is_users_own && !self.pattern.contains('#')
    }
}
