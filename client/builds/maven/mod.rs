//! Maven, with Surefire and Failsafe.

mod arguments;
mod local_repository;
mod pom;
mod reactor;
mod releases;
mod reports;
mod steps;

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::Result;
use autofl::v1::ReportSummary;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use ignore::DirEntry;

use super::launch::Launch;
use super::project::{Project, within};
use super::report::{Report, Stamp, name_of};
use super::selection::Chosen;
use super::sources::{Sources, TestClass};
use super::tool::{Layout, LogRules, Tool, Wanted};
use crate::jvm::QUICK_START;
use crate::processes::Ending;
use crate::proof::{Check, Library, Step};
use reactor::Reactor;

const POM: &str = "pom.xml";

#[derive(Default)]
pub struct Maven {
    /// Whether modules are packaged, and not only tested.
    packages: Cell<bool>,
    /// The options for a stand-in, once a proof has needed something that the user's local repository lacks.
    stand_in: OnceCell<Vec<String>>,
    reactor: OnceCell<Reactor>,
    /// The last step that was checked, and how often its build has had to go further.
    step: RefCell<Option<(Step, usize)>>,
}

impl Maven {
    /// A proof runs offline, so that it leaves the user's local repository alone, until it has to download.
    async fn build(&self, launch: &Launch<'_>) -> Result<Ending> {
        let mut command = launch.project.command();
        if let Check::Step(step) = launch.check {
            let further = self.step.take().filter(|(last, _)| last == step).map_or(0, |(_, further)| further);
            self.step.replace(Some((step.clone(), further)));
            command.args(arguments::of_step(step, further, &launch.project.root));
        } else {
            command.args(arguments::of(launch, self.packages.get()));
        }
        launch.record_every_jvm(&mut command)?;
        command.env("MAVEN_OPTS", format!("{QUICK_START} {}", std::env::var("MAVEN_OPTS").unwrap_or_default()));
        let is_offline = launch.is_proof() && self.stand_in.get().is_none();
        if is_offline {
            command.arg("--offline");
        }
        command.args(&launch.settings.build_args).args(self.stand_in.get().into_iter().flatten());
        let ending = launch.execute(command, None).await?;
        if is_offline && !ending.is_success() && launch.log.borrow().text().contains("offline mode") {
            let options = local_repository::stand_in(launch)?;
            self.stand_in.get_or_init(|| options);
            launch.restart()?;
            return Box::pin(self.build(launch)).await;
        }
        Ok(ending)
    }
}

impl Tool for Maven {
    fn name(&self) -> &'static str {
        reports::TOOL
    }

    fn programs(&self) -> &'static [&'static str] {
        &["mvn"]
    }

    fn build_files(&self) -> &'static [&'static str] {
        &[POM]
    }

    fn module_test(&self) -> fn(&Path) -> bool {
        |folder| folder.join(POM).is_file()
    }

    fn root_around<'a>(&self, repo: &Path, module: &'a Path) -> &'a Path {
        within(repo, module).fold(module, |root, folder| if pom::aggregates(folder, root) { folder } else { root })
    }

    fn last_used(&self, folder: &Path) -> Option<SystemTime> {
        folder.join("target/surefire-reports").metadata().ok()?.modified().ok()
    }

    fn reports_at(&self, entry: &DirEntry) -> Vec<Report> {
        Vec::from_iter(reports::at(entry.path()))
    }

    fn stamps(&self, reports: &[Report], heads: &[ReportSummary]) -> Vec<Option<Stamp>> {
        reports::stamps(reports, heads)
    }

    fn nearby_tests(&self, project: &Project, sources: &Sources, modules: &[PathBuf]) -> Vec<TestClass> {
        pom::unit_tests(project, sources, |module| modules.iter().any(|it| it == module))
    }

    fn run<'a>(&'a self, launch: &'a Launch<'a>) -> LocalBoxFuture<'a, Result<Ending>> {
        self.build(launch).boxed_local()
    }

    /// The command may install what it builds.
    fn prepare_foreign(&self, command: &mut Command, line: &str, launch: &Launch) -> Result<()> {
        if launch.is_proof() && (line.contains("mvn") || launch.sources.repo.join(POM).exists()) {
            let own = std::env::var("MAVEN_OPTS").unwrap_or_default();
            command.env("MAVEN_OPTS", format!("{own} {}", local_repository::mirrored(launch)?));
        }
        Ok(())
    }

    fn build_further(&self) -> bool {
        !self.packages.replace(true)
    }

    /// Before Failsafe's tests, a build may start servers.
    fn can_run_twice_at_once(&self, reports: &[Report]) -> bool {
        !reports.iter().any(reports::is_of_failsafe)
    }

    fn modules_unaffected_by(&self, project: &Project, files: &[PathBuf]) -> Vec<PathBuf> {
        self.reactor.get_or_init(|| Reactor::read(&project.root)).unaffected_by(files)
    }

    fn reach_further(&self) -> bool {
        let mut last = self.step.borrow_mut();
        let has_more = last.as_mut().filter(|(step, further)| steps::reach(step, further + 1).is_some());
        has_more.map(|(_, further)| *further += 1).is_some()
    }

    fn has_run(&self, step: &Step, log: &str) -> bool {
        steps::has_run(step, log)
    }

    fn plain_arguments(&self, project: &Project, test: &Chosen, module: &Path) -> Option<Vec<String>> {
        arguments::plain(project, test, module)
    }

    fn options_in(&self, words: &[String]) -> Vec<String> {
        arguments::carried(words)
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
        releases::fetch(launch, name, wanted).boxed_local()
    }

    fn log_rules(&self) -> Vec<LogRules> {
        vec![LogRules {
            mark: Some("Failed to execute goal|surefire-test-report|failsafe-test-report|surefirebooter"),
            compile_error: Some(r"^\[ERROR\] (?:file://)?(?<path>/.*?\.(?:java|kts?)):[ (\[]*(?<line>\d+)"),
            failed_step: steps::FAILED,
            end_of_step: steps::END,
            name_step: steps::name,
            test_step: "^maven-(surefire|failsafe)-plugin",
            build_error: r"^\[ERROR\] ",
            summary: Some("BUILD FAILURE$"),
            red_tests: Some("for the individual test results"),
            own_line: Some(r"^\[(INFO|WARNING|ERROR)\]"),
        }]
    }

    fn layout(&self) -> Option<Layout> {
        Some(Layout {
            jar_contents: &["target/classes"],
            compiled: &[
                "target/classes",
                "target/test-classes",
                "target/generated-sources",
                "target/generated-test-sources",
                "target/maven-status",
            ],
            lists_sources: |file| name_of(file) == "inputFiles.lst",
            is_main_jar: |jar| {
                jar.parent().is_some_and(|folder| folder.ends_with("target")) && !name_of(jar).ends_with("-tests.jar")
            },
            is_output_for: |folder, set| name_of(folder) == if set == "main" { "classes" } else { "test-classes" },
        })
    }
}
