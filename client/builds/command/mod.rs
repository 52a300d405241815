//! `--test-command`: a shell command of the user's own, which chooses its tests itself and may run any tool.

use std::path::{Path, PathBuf};

use anyhow::Result;
use futures_util::FutureExt;
use futures_util::future::LocalBoxFuture;

use super::launch::Launch;
use super::project::Project;
use super::sources::{Sources, TestClass};
use super::tool::{LogRules, Tool};
use crate::jvm::Jvm;
use crate::processes::Ending;

pub struct Shell {
    line: String,
    tools: Vec<Box<dyn Tool>>,
}

impl Shell {
    pub fn new(line: &str, tools: Vec<Box<dyn Tool>>) -> Self {
        Self { line: line.into(), tools }
    }

    async fn execute(&self, launch: &Launch<'_>) -> Result<Ending> {
        let copy = &launch.sources.repo;
        let line = self.line.replace(&*launch.settings.original.to_string_lossy(), &copy.to_string_lossy());
        let mut shell = launch.shell(&line)?;
        for tool in &self.tools {
            tool.prepare_foreign(&mut shell, &line, launch)?;
        }
        launch.execute(shell, None).await
    }
}

impl Tool for Shell {
    fn name(&self) -> &'static str {
        "the test command"
    }

    fn programs(&self) -> &'static [&'static str] {
        &["sh"]
    }

    fn build_files(&self) -> &'static [&'static str] {
        &[]
    }

    fn module_test(&self) -> fn(&Path) -> bool {
        |_| false
    }

    fn nearby_tests(&self, _: &Project, _: &Sources, _: &[PathBuf]) -> Vec<TestClass> {
        Vec::new()
    }

    fn run<'a>(&'a self, launch: &'a Launch<'a>) -> LocalBoxFuture<'a, Result<Ending>> {
        self.execute(launch).boxed_local()
    }

    fn log_rules(&self) -> Vec<LogRules> {
        self.tools.iter().flat_map(|tool| tool.log_rules()).collect()
    }

    /// Output that lies outside the copy cannot be kept from one run to the next.
    fn standalone(&self, jvm: Jvm, copy: &Path) -> Option<Jvm> {
        let is_in_copy = jvm.class_path.iter().any(|entry| jvm.folder.join(entry).starts_with(copy));
        let in_place = self.tools.iter().filter(|tool| tool.builds_in_place());
        in_place.into_iter().try_fold(jvm, |jvm, tool| tool.standalone(jvm, copy)).filter(|_| is_in_copy)
    }
}
