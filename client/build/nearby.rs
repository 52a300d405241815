//! Choosing the passing tests that say most about the code that the failing ones ran.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::time::Duration;

use super::maven;
use super::project::Project;
use super::recording::{Recording, top_level};
use super::reports::Report;
use super::selection::TestClass;
use super::sources::{Sources, simple_name};

const MOST_CLASSES: usize = 30;
/// For a class that has no report.
const ASSUMED_DURATION: Duration = Duration::from_secs(1);
/// The rest of the budget is for the build tool to start, and for wrong estimates.
const PLANNED_SHARE: f64 = 0.7;

/// The nearest test classes that have not run yet and should fit in the budget.
pub fn choose(
    recording: &Recording,
    project: &Project,
    sources: &Sources,
    reports: &[Report],
    budget: Duration,
) -> Vec<TestClass> {
    let mut left = budget.mul_f64(PLANNED_SHARE);
    let fits = |class: &TestClass| {
        let own_reports = reports.iter().filter(|report| report.class() == Some(&class.name));
        let duration = own_reports.map(|report| report.head().duration).reduce(Duration::saturating_add);
        left.checked_sub(duration.unwrap_or(ASSUMED_DURATION)).map(|rest| left = rest).is_some()
    };
    let classes = candidates(recording, project, sources);
    nearest_first(classes, recording, sources).into_iter().filter(fits).take(MOST_CLASSES).collect()
}

/// The unit tests of the modules whose code the failing tests ran.
fn candidates(recording: &Recording, project: &Project, sources: &Sources) -> Vec<TestClass> {
    let module_of = |path: &str| project.module_of(&sources.repo.join(path));
    let modules: BTreeSet<_> = recording.run_by_failing.iter().filter_map(|path| module_of(path)).collect();
    let excluded: HashMap<_, _> =
        modules.iter().map(|module| (module, maven::excluded_tests(project, module))).collect();
    let already_run: HashSet<_> = recording.tests.iter().map(|test| top_level(&test.class)).collect();
    let wanted = |(path, name): &(&str, String)| {
        let excluded = module_of(path).and_then(|module| excluded.get(&module));
        excluded.is_some_and(|globs| !globs.is_match(name.replace('.', "/"))) && !already_run.contains(name.as_str())
    };
    sources.unit_tests().filter(wanted).map(|(path, name)| TestClass { name, path: path.into() }).collect()
}

/// A test is near if it names the classes that were run, above all those that few other tests name.
fn nearest_first(classes: Vec<TestClass>, recording: &Recording, sources: &Sources) -> Vec<TestClass> {
    let run: HashSet<_> = recording.run_by_failing.iter().map(|path| simple_name(path)).collect();
    let mentions_of = |class: &TestClass| -> BTreeSet<&str> {
        let text = std::fs::read(sources.repo.join(&class.path)).unwrap_or_default();
        let text = String::from_utf8_lossy(&text);
        text.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
            .filter_map(|word| run.get(word))
            .copied()
            .collect()
    };
    let mentions: Vec<_> = classes.iter().map(mentions_of).collect();
    let mut tests_naming: HashMap<&str, f64> = HashMap::new();
    for name in mentions.iter().flatten() {
        *tests_naming.entry(name).or_default() += 1.0;
    }
    let nearness = |class: &TestClass, names: &BTreeSet<&str>| -> f64 {
        let is_named_after = |name: &str| simple_name(&class.path).contains(name);
        names.iter().map(|name| 1.0 / tests_naming[name] + if is_named_after(name) { 1.0 } else { 0.0 }).sum()
    };
    let scored = classes.into_iter().zip(&mentions).map(|(class, names)| (nearness(&class, names), class));
    let mut near: Vec<_> = scored.filter(|(nearness, _)| *nearness > 0.0).collect();
    near.sort_by(|left, right| right.0.total_cmp(&left.0));
    near.into_iter().map(|(_, class)| class).collect()
}
