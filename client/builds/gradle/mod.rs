//! Gradle, driven through an init script that reads a plan from the run's folder.

mod releases;
mod steps;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use ignore::DirEntry;
use serde_json::json;

use super::launch::Launch;
use super::project::{Project, has_any, within};
use super::report::{Report, is_xml_report, name_of};
use super::selection::{Chosen, Selection};
use super::sources::{Sources, TestClass, source_set};
use super::tool::{Layout, LogRules, Tool, Wanted};
use crate::jvm::Jvm;
use crate::processes::Ending;
use crate::proof::{Check, Library, Nature};

const NAME: &str = "Gradle";
const SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const BUILD_FILES: &[&str] = &["build.gradle", "build.gradle.kts", SETTINGS[0], SETTINGS[1]];
const OPTIONS: [&str; 7] = [
    // A shared daemon could not be ended on Ctrl-C without harm to the user's other builds.
    "--no-daemon",
    "--console=plain",
    "--continue",
    "--no-configure-on-demand",
    "-Dorg.gradle.isolated-projects=false",
    "-Dorg.gradle.unsafe.isolated-projects=false",
    "-Dorg.gradle.configuration-cache=false",
];

pub struct Gradle;

impl Tool for Gradle {
    fn name(&self) -> &'static str {
        NAME
    }

    fn programs(&self) -> &'static [&'static str] {
        &["gradle"]
    }

    fn build_files(&self) -> &'static [&'static str] {
        BUILD_FILES
    }

    /// A project needs no build file of its own.
    fn module_test(&self) -> fn(&Path) -> bool {
        |folder| has_any(folder, BUILD_FILES) || folder.join("src").is_dir()
    }

    fn root_around<'a>(&self, repo: &Path, module: &'a Path) -> &'a Path {
        within(repo, module).find(|folder| has_any(folder, &SETTINGS)).unwrap_or(module)
    }

    fn last_used(&self, folder: &Path) -> Option<SystemTime> {
        folder.join("build/test-results").metadata().ok()?.modified().ok()
    }

    fn reports_at(&self, entry: &DirEntry) -> Vec<Report> {
        let path = entry.path();
        let is_its = is_xml_report(path) && path.ancestors().skip(1).take(2).any(|it| name_of(it) == "test-results");
        Vec::from_iter(is_its.then(|| Report::at(path, Some(NAME))).flatten())
    }

    /// The other source sets hold slow tests, and have tasks of their own.
    fn nearby_tests(&self, project: &Project, sources: &Sources, modules: &[PathBuf]) -> Vec<TestClass> {
        let is_near = |class: &TestClass| {
            source_set(&class.path).is_none_or(|set| set == "test")
                && project.module_of(&sources.repo.join(&class.path)).is_some_and(|it| modules.contains(&it))
        };
        sources.unit_tests().filter(is_near).collect()
    }

    fn run<'a>(&'a self, launch: &'a Launch<'a>) -> LocalBoxFuture<'a, Result<Ending>> {
        run(launch).boxed_local()
    }

    /// Before the tests of another task, a build may start servers.
    fn can_run_twice_at_once(&self, reports: &[Report]) -> bool {
        reports.iter().all(|report| report.tool != Some(NAME) || report.folder_name() == "test")
    }

    /// A daemon would keep its own settings, and a test that passed would count as up to date.
    fn plain_arguments(&self, _: &Project, test: &Chosen, module: &Path) -> Option<Vec<String>> {
        let task = *tasks_of(test).first()?;
        let clean = format!("clean{}{}", task.get(..1)?.to_uppercase(), task.get(1..)?);
        let folder = module.to_str().filter(|it| !it.is_empty()).into_iter().flat_map(|module| ["-p", module]);
        let (own_task, pattern) = (
            if module.as_os_str().is_empty() { format!(":{task}") } else { task.into() },
            test.pattern.replacen('#', ".", 1),
        );
        let own = ["--no-daemon", "--no-build-cache", &clean, &own_task, "--tests", &pattern].map(String::from);
        Some(folder.map(String::from).chain(own).collect())
    }

    fn options_in(&self, words: &[String]) -> Vec<String> {
        let is_carried =
            |word: &&String| word.len() > 2 && ["-D", "-P", "--offline"].iter().any(|it| word.starts_with(it));
        words.iter().filter(is_carried).cloned().collect()
    }

    fn library_at(&self, jar: &Path) -> Option<Library> {
        releases::library_at(jar)
    }

    fn fetch<'a>(
        &'a self,
        launch: &'a Launch<'a>,
        name: &'a str,
        wanted: Wanted<'a>,
    ) -> LocalBoxFuture<'a, Result<Vec<String>>> {
        releases::fetch(launch, name, wanted, &OPTIONS).boxed_local()
    }

    fn log_rules(&self) -> Vec<LogRules> {
        vec![LogRules {
            mark: Some(r#"\* What went wrong:|<testsuite .* hostname=".*>\s*<properties/>"#),
            compile_error: None,
            failed_step: steps::FAILED,
            end_of_step: steps::END,
            name_step: steps::name,
            test_step: steps::OF_TESTS,
            build_error: r"^\* What went wrong",
            summary: None,
            red_tests: Some("There were failing tests"),
            own_line: Some("^> Task :"),
        }]
    }

    fn standalone(&self, mut jvm: Jvm, _: &Path) -> Option<Jvm> {
        jvm.options.retain(|option| !option.contains("org.gradle"));
        Some(jvm)
    }

    fn layout(&self) -> Option<Layout> {
        Some(Layout {
            jar_contents: &[
                "build/classes/java/main",
                "build/classes/kotlin/main",
                "build/classes/groovy/main",
                "build/resources/main",
            ],
            compiled: &[],
            lists_sources: |_| false,
            is_main_jar: |jar| {
                let is_of_tests = ["-tests.jar", "-test-fixtures.jar"].iter().any(|end| name_of(jar).ends_with(end));
                jar.parent().is_some_and(|folder| folder.ends_with("libs")) && !is_of_tests
            },
            is_output_for: |folder, set| name_of(folder) == set,
        })
    }
}

async fn run(launch: &Launch<'_>) -> Result<Ending> {
    let (project, selection) = (launch.project, Selection::of(launch));
    let module_of = |file: &str| project.module_of(&launch.sources.repo.join(file));
    let mut modules = selection.modules.clone();
    let is_in_folder =
        |class: &TestClass| selection.folders.iter().any(|it| launch.sources.repo.join(&class.path).starts_with(it));
    modules.extend(launch.sources.unit_tests().filter(is_in_folder).filter_map(|class| module_of(&class.path)));
    let step = if let Check::Step(step) = launch.check { Some(step) } else { None };
    if let Some(task) = step.iter().flat_map(|step| &step.targets).find(|task| !steps::may_run(task)) {
        anyhow::bail!("The task {task} is not run in a trial, since it may reach beyond this machine.");
    }
    let plan = json!({
        "steps": step.map(|step| &step.targets),
        "compilesAll": step.is_some_and(|step| step.nature == Nature::Compile),
        "modules": modules,
        "compiled": BTreeSet::from_iter(launch.also_compile.iter().filter_map(|file| module_of(file))),
        "tasks": BTreeSet::from_iter(selection.tests.iter().flat_map(tasks_of)),
        "patterns": BTreeSet::from_iter(selection.tests.iter().filter(|_| selection.is_filtered).flat_map(patterns_of)),
        "jvmOptions": if launch.is_proof() { Vec::new() } else { launch.jvm_options()? },
        "reports": launch.wants_reports(),
        "cache": launch.is_proof().then(|| launch.settings.scratch.join("gradle-cache")),
    });
    fs::write(launch.folder.join("plan.json"), plan.to_string())?;
    let script = launch.folder.join("init.gradle");
    fs::write(&script, include_str!("init.gradle"))?;

    let mut command = project.command();
    command.args(OPTIONS).arg("--init-script").arg(script).arg(":autoflTests");
    if launch.is_proof() {
        // Gradle compiles in its own JVM, so only there can the agent learn how.
        launch.record_every_jvm(&mut command)?;
        command.args(["--build-cache", "--no-parallel"]);
    }
    command.args(&launch.settings.build_args);
    launch.execute(command, None).await
}

/// A report's folder is named after its task.
fn tasks_of<'a>(test: &'a Chosen) -> Vec<&'a str> {
    match test.reports.last().filter(|report| report.tool == Some(NAME)) {
        Some(report) => vec![report.folder_name()],
        None => test.files.iter().filter_map(|file| source_set(file)).collect(),
    }
}

fn patterns_of(test: &Chosen) -> Vec<String> {
    let mut patterns = vec![test.pattern.clone()];
    if test.is_whole_class() {
        patterns.push(format!("{}$*", test.pattern));
    }
    patterns
}
