//! One run of the build under the agent.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use autofl::home::Home;

use super::guard::Guard;
use super::process::{self, Ending, Limits};
use super::project::{Project, Tool};
use super::recording::{Keep, Recording};
use super::selection::{Reporting, Selection};
use super::sources::Sources;
use super::{agent, gradle, maven};
use crate::daemon::Workspace;
use crate::terminal;
use crate::test_reports::{self, Report};

/// Every JVM reads this, whatever `argLine` a pom sets.
const JVM_OPTIONS_VARIABLE: &str = "JAVA_TOOL_OPTIONS";
/// Tests that overlap in one JVM would share their coverage.
const ONE_TEST_AT_A_TIME: &str = "-Djunit.jupiter.execution.parallel.enabled=false";

pub enum Job<'a> {
    Build { project: &'a Project, selection: Selection, reporting: Reporting },
    Shell(&'a str),
}

pub struct Execution {
    pub ending: Ending,
    pub recording: Recording,
    /// Only those that this run wrote.
    pub reports: Vec<Report>,
    pub has_reported_tests: bool,
    pub log: PathBuf,
}

pub struct Runner<'a> {
    pub workspace: &'a Workspace,
    sources: &'a Sources,
    guard: &'a Guard,
    pub build_args: Vec<String>,
    pub environment: Vec<(&'static str, String)>,
    pub hidden_variables: Vec<String>,
    /// A trial is run quietly, and tells how the build compiles and starts its JVMs.
    pub is_trial: bool,
    logs: PathBuf,
}

impl<'a> Runner<'a> {
    /// `sources` may be those of a copy of the workspace.
    pub fn new(
        workspace: &'a Workspace,
        sources: &'a Sources,
        build_args: &[String],
        guard: &'a Guard,
    ) -> Result<Self> {
        let repo_id = xxhash_rust::xxh3::xxh3_64(workspace.root().as_os_str().as_encoded_bytes());
        let logs = Home::from_env()?.root().join(format!("builds/{repo_id:016x}"));
        fs::create_dir_all(&logs).with_context(|| format!("cannot create {}", logs.display()))?;
        Ok(Self {
            workspace,
            sources,
            guard,
            build_args: build_args.into(),
            environment: Vec::new(),
            hidden_variables: Vec::new(),
            is_trial: false,
            logs,
        })
    }

    /// Where output is kept after the run.
    pub fn log(&self, name: &str) -> PathBuf {
        self.logs.join(name)
    }

    pub async fn run(&self, what: &str, job: &Job<'_>, limits: Limits) -> Result<Execution> {
        let repo = &self.sources.repo;
        let is_quiet = matches!(job, Job::Build { reporting: Reporting::Off, .. });
        let (log, keep) = if is_quiet { ("nearby.log", Keep::Passing) } else { ("tests.log", Keep::All) };
        let log = self.log(if self.is_trial { "trial.log" } else { log });
        let output = File::create(&log).with_context(|| format!("cannot write {}", log.display()))?;
        let folder = self.guard.subfolder()?;
        if self.is_trial {
            File::create(folder.path().join("learn"))?;
        }
        let paths = self.sources.files.iter().filter(|file| !file.path.contains('\n'));
        let list = paths.fold(repo.display().to_string(), |list, file| list + "\n" + &file.path);
        fs::write(folder.path().join("sources.txt"), list)?;
        let command = self.command(job, folder.path())?;
        // Comparing with the files as they were needs no trust in any clock.
        let before: HashMap<_, _> = test_reports::scan(repo).into_iter().map(|old| (old.path, old.written)).collect();

        let spinner = (!self.is_trial).then(|| {
            terminal::note(&format!("Running {what}; the output goes to {}", log.display()));
            terminal::spinner("Running the tests")
        });
        let ending = process::run(command, folder.path(), output, limits, self.guard).await?;
        drop(spinner);

        let mut reports = test_reports::scan(repo);
        reports.retain(|report| before.get(&report.path) != Some(&report.written));
        let has_reported_tests =
            test_reports::summarize(reports.iter(), self.workspace).await?.iter().any(|it| it.has_tests);
        Ok(Execution { has_reported_tests, ending, recording: Recording::read(folder.path(), keep)?, reports, log })
    }

    fn command(&self, job: &Job, folder: &Path) -> Result<Command> {
        let agent = agent::jar()?;
        let options = [format!("-javaagent:{}={}", agent.display(), folder.display()), ONE_TEST_AT_A_TIME.into()];
        let mut command = match job {
            Job::Build { project, selection, reporting } => match project.tool {
                // Gradle compiles in its own JVM, so only there can the agent learn how.
                Tool::Gradle if self.is_trial => {
                    for_every_jvm(gradle::command(project, selection, *reporting, &[], folder)?, &options)
                }
                Tool::Gradle => gradle::command(project, selection, *reporting, &options, folder)?,
                Tool::Maven => {
                    for_every_jvm(maven::command(project, selection, *reporting, &self.build_args), &options)
                }
            },
            Job::Shell(line) => {
                let mut shell = Command::new("sh");
                shell.args(["-c", line]).current_dir(&self.sources.repo);
                for_every_jvm(shell, &options)
            }
        };
        command.args(&self.build_args).envs(self.environment.clone());
        self.hidden_variables.iter().for_each(|name| _ = command.env_remove(name));
        Ok(command)
    }
}

fn for_every_jvm(mut command: Command, options: &[String]) -> Command {
    let mut all = std::env::var_os(JVM_OPTIONS_VARIABLE).unwrap_or_default();
    for option in options {
        all.push(format!(" \"{option}\""));
    }
    command.env(JVM_OPTIONS_VARIABLE, all);
    command
}
