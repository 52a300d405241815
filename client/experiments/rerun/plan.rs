//! What to run first: the user's tests, else the classes that failed, else the suite.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use autofl::text::some_of;
use autofl::v1::Failure;

use crate::builds::{Build, Report, Sources};
use crate::experiments::bench::Bench;
use crate::experiments::options::Args;
use crate::proof::{Check, Test, top_level};

pub struct Plan {
    pub build: Build,
    pub check: Check,
    /// For a person.
    pub description: String,
}

impl Plan {
    /// `reports` are those that `earlier` was read from.
    pub fn new(args: &Args, bench: &Bench, earlier: &[Failure], reports: &[Report], sources: &Sources) -> Result<Self> {
        let (repo, patterns) = (&sources.repo, args.tests.clone());
        let modules = args.modules.iter().map(|module| folder_in(repo, module)).collect::<Result<Vec<_>>>()?;
        if bench.options.test_command.is_some() {
            let (build, check) = (bench.build(None)?, Check::Suite { patterns, modules });
            return Ok(Self { build, check, description: "the test command".into() });
        }
        let is_chosen = |path: &Path| modules.is_empty() || modules.iter().any(|module| path.starts_with(module));
        let file_of =
            |class: &str| sources.files_of(top_level(class)).into_iter().map(Path::new).find(|it| is_chosen(it));
        // A nested class is named beside its outer one, which need not run it.
        let classes = earlier.iter().filter_map(|it| it.class_name.as_deref()).flat_map(|it| [top_level(it), it]);
        let is_reported = |class: &str| reports.iter().any(|it| it.class() == Some(class) && is_chosen(&it.place));
        let mut failing = BTreeSet::from_iter(classes.filter(|class| file_of(class).is_some() || is_reported(class)));
        let failed_targets = || reports.iter().filter(|report| report.failed_target().is_some());

        let named = patterns.iter().flat_map(|pattern| sources.matching(pattern)).map(Path::new);
        let failed = failing.iter().filter_map(|class| file_of(class)).chain(failed_targets().map(|it| &*it.place));
        let place =
            modules.iter().map(PathBuf::as_path).chain(named).chain(failed.filter(|_| patterns.is_empty())).next();
        let build = bench.build(place)?;
        let is_in_build = |path: &Path| repo.join(path).starts_with(&build.project.root);
        failing.retain(|class| file_of(class).is_none_or(is_in_build));
        let targets = failed_targets().filter(|it| is_in_build(&it.place)).filter_map(Report::failed_target);
        let workspace = build.project.root.strip_prefix(repo)?;
        let targets =
            BTreeSet::from_iter(targets.map(|it| &it.target).filter(|it| is_chosen(&workspace.join(it))).cloned());

        let (what, check) = if !patterns.is_empty() {
            (some_of(&patterns), Check::Suite { patterns, modules })
        } else if !failing.is_empty() || !targets.is_empty() {
            let what =
                if failing.is_empty() { some_of(targets.iter().map(|it| it.display())) } else { some_of(&failing) };
            (
                what,
                Check::Rerun {
                    tests: failing.into_iter().map(Test::class).collect(),
                    targets: Vec::from_iter(targets),
                },
            )
        } else {
            let what = if modules.is_empty() { "the whole suite" } else { "the tests of the chosen modules" };
            (what.into(), Check::Suite { patterns, modules })
        };
        Ok(Self { description: format!("{what} with {}", build.project), build, check })
    }
}

/// What `--module` names, relative to the repository.
fn folder_in(repo: &Path, module: &Path) -> Result<PathBuf> {
    let folder = repo.join(module).canonicalize().unwrap_or_default();
    ensure!(
        folder.is_dir() && folder.starts_with(repo),
        "--module {} is not a folder of {}",
        module.display(),
        repo.display()
    );
    Ok(folder.strip_prefix(repo)?.into())
}
