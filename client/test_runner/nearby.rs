//! Choosing the passing tests that say most about the code that the failing ones ran.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use anyhow::Result;

use super::pom;
use super::project::{Project, Tool};
use super::recording::{Recording, top_level};
use super::sources::{Sources, TestClass, source_set};
use crate::daemon::Workspace;
use crate::test_reports::{Report, duration, summarize};

const MOST_CLASSES: usize = 30;
/// For a class that has no report.
const ASSUMED_DURATION: Duration = Duration::from_secs(1);
/// The rest of the budget is for the build tool to start, and for wrong estimates.
const PLANNED_SHARE: f64 = 0.7;

/// The nearest test classes that have not run yet and should fit in the budget.
pub async fn choose(
    workspace: &Workspace,
    recording: &Recording,
    project: &Project,
    sources: &Sources,
    reports: &[Report],
    budget: Duration,
) -> Result<Vec<TestClass>> {
    let classes = candidates(recording, project, sources);
    let paths = BTreeSet::from_iter(classes.iter().map(|class| class.path.clone()));
    let nearest =
        workspace.nearby_tests(Vec::from_iter(recording.run_by_failing.keys().cloned()), Vec::from_iter(paths)).await?;
    let (mut chosen, mut left) = (Vec::new(), budget.mul_f64(PLANNED_SHARE));
    for class in nearest.iter().flat_map(|path| classes.iter().filter(move |class| class.path == *path)) {
        let own = summarize(reports.iter().filter(|report| report.class() == Some(&class.name)), workspace).await?;
        let needed = own.iter().map(duration).reduce(Duration::saturating_add).unwrap_or(ASSUMED_DURATION);
        if needed <= left {
            left -= needed;
            chosen.push(class.clone());
        }
        if chosen.len() == MOST_CLASSES {
            break;
        }
    }
    Ok(chosen)
}

/// The unit tests of the modules whose code the failing tests ran.
fn candidates(recording: &Recording, project: &Project, sources: &Sources) -> Vec<TestClass> {
    let module_of = |path: &str| project.module_of(&sources.repo.join(path));
    let modules: BTreeSet<_> = recording.run_by_failing.keys().filter_map(|path| module_of(path)).collect();
    let excluded: HashMap<_, _> =
        modules.iter().map(|module| (module, pom::excluded_tests(&project.root, module))).collect();
    let already_run: HashSet<_> = recording.tests.iter().map(|test| top_level(&test.class)).collect();
    let wanted = |TestClass { name, path }: &TestClass| {
        // Bazel's tests often lie in other packages than their code.
        if project.tool == Tool::Bazel {
            return module_of(path).is_some() && !already_run.contains(name.as_str());
        }
        let excluded = module_of(path).and_then(|module| excluded.get(&module));
        // Gradle's other source sets hold slow tests, and have tasks of their own.
        (project.tool == Tool::Maven || source_set(path).is_none_or(|set| set == "test"))
            && excluded.is_some_and(|globs| !globs.is_match(name.replace('.', "/")))
            && !already_run.contains(name.as_str())
    };
    sources.unit_tests().filter(wanted).collect()
}
