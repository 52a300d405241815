//! Puts together what logs, dumps and reports each say of a test JVM that died.

use std::path::Path;

use autofl::folders::is_dump;

use super::test_method::find_class;
use crate::frameworks::failures::may_skip;
use crate::index::{Snapshot, Type};
use crate::inputs::failures::{self as reported, Ending, Report, Reported, TestName};
use crate::inputs::{Opener, Source};
use crate::session::Failure;

/// Names the test of each death that lacks one. With no failure at all, a test that never ended is one.
pub fn name_tests(snapshot: &Snapshot, repo: &Path, reports: &mut [Report], opener: &Opener) {
    let cannot_skip = |test: &&TestName| {
        let class = find_class(snapshot, test, "");
        let mut family = class.into_iter().flat_map(Type::lineage);
        class.is_some() && !family.any(|class| class.file.source().is_ok_and(|source| may_skip(&source.text)))
    };
    let best_of = |reports: &[Report]| {
        let all = Vec::from_iter(reports.iter().flat_map(|report| &report.unfinished));
        all.iter().copied().find(cannot_skip).or(all.first().copied().filter(|_| all.len() == 1)).cloned()
    };
    let given = best_of(reports);
    if reports.iter().all(|report| report.failures.is_empty()) {
        for Report { failures, unfinished, .. } in reports.iter_mut() {
            let tests = unfinished.iter().filter(cannot_skip).cloned();
            failures.extend(tests.map(|test| Reported::of_death(Some(test), Ending::Unfinished, Vec::new())));
        }
    }
    // Surefire's dumps are not about the tests that Gradle left unfinished.
    let logs = reports.iter_mut().filter(|report| !is_dump(Path::new(&report.name)));
    for failure in logs.flat_map(|report| &mut report.failures).filter(|it| it.test.is_none() && it.ending.is_some()) {
        let task = failure.task.rsplit_once(':').filter(|_| !failure.task.contains(['/', '\\']));
        let of_task = task.and_then(|(project, task)| {
            let folders = project.split(':').chain(["build", "test-results", task]).filter(|it| *it != "..");
            let folder = folders.fold(repo.to_owned(), |path, folder| path.join(folder));
            best_of(&reported::read(&[Source::named("", folder)], opener).ok()?.found)
        });
        failure.test = of_task.or_else(|| given.clone());
    }
}

/// Drops a death that has no stack, if a dump or a hung test tells of the same one with its stack.
pub fn drop_repeats(failures: &mut Vec<Failure>) {
    let has_stack = |it: &Failure| it.top_frame().is_some();
    let is_fatal = |it: &Failure| it.ending.is_some() || it.root_cause().exception.ends_with("OutOfMemoryError");
    if failures.iter().any(|it| it.was_stopped() && has_stack(it)) {
        failures.retain(|it| it.ending != Some(Ending::TimedOut) || it.class.is_some() || has_stack(it));
    }
    let told = Vec::from_iter(failures.iter().filter(|it| is_fatal(it) && has_stack(it)).map(|it| it.class.clone()));
    failures.retain(|it| {
        let is_told = |class: &Option<String>| it.class.is_none() || class.is_none() || *class == it.class;
        it.ending.is_none() || has_stack(it) || !told.iter().any(is_told)
    });
}
