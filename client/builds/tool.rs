//! What AutoFL needs of a build tool.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::Result;
use autofl::v1::ReportSummary;
use futures_util::future::LocalBoxFuture;
use ignore::DirEntry;
use regex::Captures;

use super::launch::Launch;
use super::project::Project;
use super::report::{Report, Stamp};
use super::selection::Chosen;
use super::sources::{Sources, TestClass};
use crate::jvm::{Jvm, Recording};
use crate::processes::Ending;
use crate::proof::{Library, Step};

/// One is made for each project, and may keep what it learns from run to run.
pub trait Tool {
    fn name(&self) -> &'static str;

    /// The names that it has on `PATH`. The first, with a `w`, is that of its wrapper script.
    fn programs(&self) -> &'static [&'static str];

    /// A folder with any of these holds a build of this tool, or a module of one.
    fn build_files(&self) -> &'static [&'static str];

    /// Tells whether a folder of one of its builds is a module.
    fn module_test(&self) -> fn(&Path) -> bool;

    /// The outermost folder of the build that this module is part of.
    fn root_around<'a>(&self, _repo: &Path, module: &'a Path) -> &'a Path {
        module
    }

    /// Whether its modules may keep the files of another tool, for publishing or for an IDE.
    fn may_enclose_other_builds(&self) -> bool {
        false
    }

    /// When it last left results in this folder.
    fn last_used(&self, _folder: &Path) -> Option<SystemTime> {
        None
    }

    /// The reports that this file or folder is, if this tool wrote it.
    fn reports_at(&self, _entry: &DirEntry) -> Vec<Report> {
        Vec::new()
    }

    /// Those that its runs leave outside the project's folders.
    fn reports_elsewhere(&self, _launch: &Launch) -> Result<Vec<Report>> {
        Ok(Vec::new())
    }

    /// Tells its own reports apart by the run that wrote them, if it can. The reports are newest first.
    fn stamps(&self, reports: &[Report], _heads: &[ReportSummary]) -> Vec<Option<Stamp>> {
        vec![None; reports.len()]
    }

    /// Those of the unit tests that may be run unasked, beside tests that ran code of these modules.
    fn nearby_tests(&self, project: &Project, sources: &Sources, modules: &[PathBuf]) -> Vec<TestClass>;

    /// Runs the chosen tests under the agent. Red tests alone must not make it fail, as far as the tool allows.
    fn run<'a>(&'a self, launch: &'a Launch<'a>) -> LocalBoxFuture<'a, Result<Ending>>;

    /// Sets up a command line of the user's own, which may run this tool.
    fn prepare_foreign(&self, _command: &mut Command, _line: &str, _launch: &Launch) -> Result<()> {
        Ok(())
    }

    /// Whether it ended so only because tests that the agent saw were red.
    fn is_red_only(&self, _ending: Ending, _recording: &Recording) -> bool {
        false
    }

    /// Has later runs do more of the build before the tests. False if there is no more to do.
    fn build_further(&self) -> bool {
        false
    }

    /// Whether builds of two copies leave each other alone, but for their tests. The reports are the user's.
    fn can_run_twice_at_once(&self, _reports: &[Report]) -> bool {
        false
    }

    /// The modules whose output these files cannot change. A tool that has a cache of its own names none.
    fn modules_unaffected_by(&self, _project: &Project, _files: &[PathBuf]) -> Vec<PathBuf> {
        Vec::new()
    }

    /// The same for a step that was not reached.
    fn reach_further(&self) -> bool {
        false
    }

    /// Whether the log of a build that passed shows that this step was among those that ran.
    fn has_run(&self, _step: &Step, _log: &str) -> bool {
        true
    }

    /// The words after its program with which a person runs the launch's one test. `None` if there are none as plain.
    fn plain_arguments(&self, _project: &Project, _test: &Chosen, _module: &Path) -> Option<Vec<String>> {
        None
    }

    /// Those words of a command of the user's that trials need too, such as profiles and properties.
    fn options_in(&self, _words: &[String]) -> Vec<String> {
        Vec::new()
    }

    /// The published library that an entry of a class path is.
    fn library_at(&self, _jar: &Path) -> Option<Library> {
        None
    }

    /// Asks the build's repositories about a library, by its `group:artifact`.
    fn fetch<'a>(
        &'a self,
        _launch: &'a Launch<'a>,
        _name: &'a str,
        _wanted: Wanted<'a>,
    ) -> LocalBoxFuture<'a, Result<Vec<String>>> {
        Box::pin(async { anyhow::bail!("{} cannot be asked for other releases", self.name()) })
    }

    fn log_rules(&self) -> Vec<LogRules>;

    /// Whether a build's output lies in the project's folders, and so can be kept while another build runs.
    fn builds_in_place(&self) -> bool {
        true
    }

    /// A JVM that can run tests on the same output without the tool.
    fn standalone(&self, jvm: Jvm, _copy: &Path) -> Option<Jvm> {
        Some(jvm)
    }

    /// `None` if it is not known where it puts classes, so that only the tool itself can compile them.
    fn layout(&self) -> Option<Layout> {
        None
    }
}

#[derive(Clone, Copy)]
pub enum Wanted<'a> {
    /// All that are published, in any order.
    Versions,
    /// The path of one.
    Jar { version: &'a str, sources: bool },
    /// A sentence for each way by which this module gets the library.
    Paths { module: &'a Path },
}

/// How to read a tool's output. The patterns are regular expressions for one line.
pub struct LogRules {
    /// In its account of a failed step, or at the start of a report of its own.
    pub mark: Option<&'static str>,
    /// A compiler's error, with the groups `path` and `line`, if the tool words them in its own way.
    pub compile_error: Option<&'static str>,
    /// The line that begins its account of a failed step, and one that comes after that.
    pub failed_step: &'static str,
    pub end_of_step: &'static str,
    /// Gives the step's name and target, from that line and the account.
    pub name_step: fn(&Captures, &str) -> (String, Option<String>),
    /// In the name or the account of a step that only ran tests.
    pub test_step: &'static str,
    /// What it prints just before the cause of a failed build.
    pub build_error: &'static str,
    /// Errors before this line were about single tests.
    pub summary: Option<&'static str>,
    /// It gives red tests as its reason to fail.
    pub red_tests: Option<&'static str>,
    /// The tool printed it, and not a test.
    pub own_line: Option<&'static str>,
}

/// Where a tool puts a module's classes.
#[derive(Clone, Copy)]
pub struct Layout {
    /// What the jar of its main code is made from, below the module.
    pub jar_contents: &'static [&'static str],
    /// What spares a module's compilation in another folder, below the module.
    pub compiled: &'static [&'static str],
    /// Whether one of those files names the sources by their whole paths.
    pub lists_sources: fn(&Path) -> bool,
    pub is_main_jar: fn(&Path) -> bool,
    /// Whether an output folder is for a source set, such as `main`.
    pub is_output_for: fn(&Path, &str) -> bool,
}
