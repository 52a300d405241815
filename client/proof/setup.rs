//! From a session to a lab in a scratch copy of its repository.

use anyhow::{Result, ensure};
use autofl::home::Home;
use autofl::v1::Failure;

use super::finding::Journal;
use super::lab::{Build, Lab};
use super::outcome::Test;
use super::scratch::Scratch;
use crate::daemon::Session;
use crate::test_reports;
use crate::test_runner::guard::Guard;
use crate::test_runner::plan::failing_classes;
use crate::test_runner::runner::Runner;
use crate::test_runner::sources::Sources;
use crate::test_runner::{Options, Project};

pub const BARE_TRACE: &str = "A bare trace names no test to run.";
/// More would not fit in one argument of the build.
const MOST_TESTS_AT_ONCE: usize = 200;

pub async fn copy(session: &Session, failures: &[Failure], guard: &Guard) -> Result<(Scratch, Sources)> {
    ensure!(failures.iter().any(|failure| failure.class_name.is_some()), BARE_TRACE);
    let scratch = Scratch::copy(session.workspace.root(), &guard.folder, Home::from_env()?.root())?;
    let sources = Sources { repo: scratch.root.clone(), files: session.workspace.sources().await? };
    Ok((scratch, sources))
}

pub async fn lab<'a>(
    session: &'a Session,
    options: &Options,
    failures: &[Failure],
    journal: &'a Journal,
    scratch: Scratch,
    sources: &'a Sources,
    guard: &'a Guard,
) -> Result<Lab<'a>> {
    let (workspace, root) = (&session.workspace, scratch.root.clone());
    let (repo, classes) = (workspace.root(), failing_classes(failures, sources));
    let build = match (&options.test_command, classes.first()) {
        (Some(line), _) => Build::Command(line.replace(&*repo.to_string_lossy(), &root.to_string_lossy())),
        (None, Some(class)) => Build::Tool(Project::around(repo, &repo.join(&class.path))?.in_copy(repo, &root)),
        (None, None) => Build::Tool(Project::find(repo)?.in_copy(repo, &root)),
    };
    let mut reports = test_reports::scan(repo);
    let given = session
        .inputs
        .failures
        .iter()
        .filter_map(|source| source.path())
        .filter(|it| it.is_dir() && !it.starts_with(repo));
    reports.extend(given.flat_map(test_reports::scan));
    let slowest = test_reports::summarize(reports.iter(), workspace).await?.iter().map(test_reports::duration).max();
    for report in &mut reports {
        report.path = root.join(report.path.strip_prefix(repo).unwrap_or(&report.path));
    }
    let runner = Runner::new(workspace, sources, &options.build_args, guard)?;
    let mut lab = Lab::new(journal, scratch, build, sources, guard, runner, (reports, options.limits(slowest)))?;
    lab.classes = classes;
    Ok(lab)
}

/// As many as one build can be given.
pub fn distinct_tests<'a>(failures: impl Iterator<Item = &'a Failure>) -> Vec<Test> {
    let mut tests = Vec::new();
    for test in failures.filter_map(Test::of) {
        tests.extend((tests.len() < MOST_TESTS_AT_ONCE && !tests.contains(&test)).then_some(test));
    }
    tests
}
