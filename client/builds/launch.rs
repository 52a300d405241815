//! One run of the build under the agent.

use std::cell::RefCell;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::rc::Rc;

use anyhow::Result;

use super::project::Project;
use super::report::Report;
use super::sources::Sources;
use crate::conditions::Effect;
use crate::history;
use crate::jvm::agent;
use crate::processes::{self, Ending, Guard, Limits, Log};
use crate::proof::Check;

/// Every JVM reads this, whatever options the build gives it.
const JVM_OPTIONS_VARIABLE: &str = "JAVA_TOOL_OPTIONS";

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// The user's own code runs, for its coverage. It may fill the caches that the user's build does.
    Recording,
    /// Other versions of the code run, and must leave nothing behind.
    Proof,
}

/// What all runs in one copy of the repository share.
#[derive(Clone)]
pub struct Settings {
    pub purpose: Purpose,
    pub build_args: Vec<String>,
    /// The build does not get these.
    pub hidden_variables: Vec<String>,
    /// Whether a filter of methods has proved to be misread.
    pub runs_whole_classes: bool,
    /// The user's reports, which show how each class is run.
    pub reports: Vec<Report>,
    /// The user's repository.
    pub original: PathBuf,
    /// A tool may keep things here for as long as the copy lasts.
    pub scratch: PathBuf,
    /// Where a proof's JVMs make their temporary files.
    pub temporary: PathBuf,
    /// While this file is there, no JVM runs the repository's code.
    pub gate: Option<PathBuf>,
    pub guard: Rc<Guard>,
}

pub struct Launch<'a> {
    pub project: &'a Project,
    pub settings: &'a Settings,
    /// Those of the copy.
    pub sources: &'a Sources,
    pub check: &'a Check,
    pub effect: &'a Effect,
    /// Source files that must be compiled, whether or not the tests need them.
    pub also_compile: &'a [String],
    /// The agent records into it.
    pub folder: &'a Path,
    pub limits: Limits,
    pub log: RefCell<Log>,
}

impl Launch<'_> {
    pub fn is_proof(&self) -> bool {
        self.settings.purpose == Purpose::Proof
    }

    /// Those that are only cut off at a time limit leave none, since their failures are not to be ranked.
    pub fn wants_reports(&self) -> bool {
        !matches!(self.check, Check::TestsWithin { .. })
    }

    /// What a test JVM needs to be recorded.
    pub fn jvm_options(&self) -> Result<Vec<String>> {
        let mut options = Vec::from(agent::jvm_options(&agent::jar()?, self.folder));
        if self.is_proof() {
            options.push(format!("-Djava.io.tmpdir={}", self.settings.temporary.display()));
        }
        options.extend(self.settings.gate.iter().map(|gate| format!("-Dautofl.gate={}", gate.display())));
        options.extend_from_slice(&self.effect.options);
        Ok(options)
    }

    /// Brings the agent into the build's own JVM too, where it learns how the code is compiled.
    pub fn record_every_jvm(&self, command: &mut Command) -> Result<()> {
        let mut all = std::env::var_os(JVM_OPTIONS_VARIABLE).unwrap_or_default();
        all.push(agent::quoted(&self.jvm_options()?));
        command.env(JVM_OPTIONS_VARIABLE, all);
        Ok(())
    }

    /// Runs a line of the shell in the repository's folder, with every JVM recorded.
    pub fn shell(&self, line: &str) -> Result<Command> {
        let mut shell = Command::new("sh");
        shell.args(["-c", line]).current_dir(&self.sources.repo);
        self.record_every_jvm(&mut shell)?;
        Ok(shell)
    }

    /// Forgets what an attempt has printed and recorded, before another.
    pub fn restart(&self) -> Result<()> {
        let path = self.log.borrow().path.clone();
        self.log.replace(Log::create(&path)?);
        let recorded =
            self.folder.read_dir()?.flatten().filter(|it| it.file_name().to_string_lossy().starts_with("jvm-"));
        Ok(recorded.map(|it| it.path()).try_for_each(std::fs::remove_file)?)
    }

    /// Its output goes to the log, unless `stdout` is given.
    #[expect(clippy::await_holding_refcell_ref, reason = "a tool runs one command at a time")]
    pub async fn execute(&self, mut command: Command, stdout: Option<File>) -> Result<Ending> {
        for name in &self.settings.hidden_variables {
            command.env_remove(name);
        }
        self.effect.set_variables(&mut command);
        history::confine(&mut command, &self.settings.guard.folder);
        processes::run(command, stdout, self.folder, &mut self.log.borrow_mut(), self.limits, &self.settings.guard)
            .await
    }
}
