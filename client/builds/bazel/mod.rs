//! Bazel, on a server of our own.

mod invocation;
mod rules;
mod server;
mod targets;
mod testlogs;

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::SystemTime;

use anyhow::Result;
use autofl::text::{first_chars, pattern};
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;
use ignore::DirEntry;
use regex::Regex;

use super::launch::Launch;
use super::project::{Project, folder_in_home, has_any};
use super::report::Report;
use super::sources::{Sources, TestClass};
use super::tool::{LogRules, Tool};
use crate::jvm::{Jvm, Recording};
use crate::processes::Ending;
use invocation::Invocation;
use server::Server;

/// The exit code of a build that worked, and whose tests did not all pass.
const TESTS_FAILED: i32 = 3;

#[derive(Default)]
pub struct Bazel {
    server: OnceCell<Server>,
}

impl Bazel {
    /// A proof builds code that the user never had, so its output base is not worth keeping.
    fn server(&self, launch: &Launch) -> Result<&Server> {
        if let Some(server) = self.server.get() {
            return Ok(server);
        }
        let workspace = launch.settings.original.join(launch.project.root.strip_prefix(&launch.sources.repo)?);
        let kept_in = folder_in_home("bazel", &workspace)?;
        let server = Server::new((!launch.is_proof()).then_some(&kept_in), &launch.settings.guard)?;
        Ok(self.server.get_or_init(|| server))
    }
}

impl Tool for Bazel {
    fn name(&self) -> &'static str {
        testlogs::TOOL
    }

    fn programs(&self) -> &'static [&'static str] {
        &["bazel", "bazelisk"]
    }

    fn build_files(&self) -> &'static [&'static str] {
        testlogs::WORKSPACE_FILES
    }

    fn module_test(&self) -> fn(&Path) -> bool {
        |folder| has_any(folder, &["BUILD", "BUILD.bazel"])
    }

    fn may_enclose_other_builds(&self) -> bool {
        true
    }

    fn last_used(&self, folder: &Path) -> Option<SystemTime> {
        testlogs::reports_in(&folder.join("bazel-testlogs")).iter().map(|report| report.written).max()
    }

    fn reports_at(&self, entry: &DirEntry) -> Vec<Report> {
        if testlogs::is_testlogs(entry) { testlogs::reports_in(entry.path()) } else { Vec::new() }
    }

    fn reports_elsewhere(&self, launch: &Launch) -> Result<Vec<Report>> {
        Ok(self.server(launch)?.reports())
    }

    /// Its tests often lie in other packages than their code.
    fn nearby_tests(&self, project: &Project, sources: &Sources, _: &[PathBuf]) -> Vec<TestClass> {
        sources.unit_tests().filter(|class| project.module_of(&sources.repo.join(&class.path)).is_some()).collect()
    }

    fn run<'a>(&'a self, launch: &'a Launch<'a>) -> LocalBoxFuture<'a, Result<Ending>> {
        async move { Invocation { server: self.server(launch)?, launch }.run().await }.boxed_local()
    }

    fn is_red_only(&self, ending: Ending, recording: &Recording) -> bool {
        let is_explained = recording.has_failure() || recording.has_empty_runner;
        is_explained && matches!(ending, Ending::Exited(status) if status.code() == Some(TESTS_FAILED))
    }

    fn options_in(&self, words: &[String]) -> Vec<String> {
        words
            .iter()
            .filter(|word| ["--config=", "--define=", "--java", "--tool_java"].iter().any(|it| word.starts_with(it)))
            .cloned()
            .collect()
    }

    fn log_rules(&self) -> Vec<LogRules> {
        vec![LogRules {
            mark: None,
            compile_error: None,
            failed_step: r"^ERROR: (?:/\S*/)?\S*:\d+:\d+: (?<action>.*?) failed: ",
            end_of_step: r"^(INFO|ERROR|Target|FAILED|Use --)",
            name_step: |found, message| {
                let label = pattern(r"\(from target (@*//\S+?)\)").captures(message).map(|it| it[1].to_owned());
                (first_chars(&found["action"], 200).split(" (").next().unwrap_or_default().into(), label)
            },
            test_step: "^Testing ",
            build_error: r"^ERROR: (/.*:\d+:\d+: |Skipping '|no such |[Ee]rror (loading|computing))",
            summary: None,
            red_tests: None,
            own_line: Some("^(Loading: |Computing main repo)"),
        }]
    }

    fn builds_in_place(&self) -> bool {
        false
    }

    /// The same JVM on the runfiles that stay in the output base. Its sandbox is gone when the test ends.
    fn standalone(&self, mut jvm: Jvm, _: &Path) -> Option<Jvm> {
        static SANDBOX: LazyLock<Regex> = LazyLock::new(|| pattern(r"/sandbox/[\w-]+/\d+/execroot/"));
        let moved = |text: &str| SANDBOX.replace_all(text, "/execroot/").into_owned();
        for text in jvm.options.iter_mut().chain(jvm.environment.values_mut()).chain(jvm.properties.values_mut()) {
            *text = moved(text);
        }
        for path in jvm.class_path.iter_mut().chain([&mut jvm.folder]) {
            *path = moved(&path.to_string_lossy()).into();
        }
        let server = self.server.get()?;
        if let Some(temporary) = jvm.environment.get("TEST_TMPDIR").filter(|it| server.holds(Path::new(it))) {
            std::fs::create_dir_all(temporary).ok()?;
        }
        jvm.folder.is_dir().then_some(jvm)
    }
}
