//! One run of the build under the agent.

use std::collections::HashMap;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use anyhow::{Context, Result};
use autofl::home::Home;

use super::bazel::{self, Server};
use super::guard::Guard;
use super::process::{self, Ending, Limits};
use super::project::{Project, Tool};
use super::recording::{Keep, NO_MATCH, Recording};
use super::selection::{Reporting, Selection};
use super::sources::Sources;
use super::{agent, gradle, maven};
use crate::daemon::Workspace;
use crate::terminal;
use crate::test_reports::{self, Report};

/// Every JVM reads this, whatever `argLine` a pom sets.
const JVM_OPTIONS_VARIABLE: &str = "JAVA_TOOL_OPTIONS";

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
    bazel: OnceLock<Server>,
}

impl<'a> Runner<'a> {
    /// `sources` may be those of a copy of the workspace.
    pub fn new(
        workspace: &'a Workspace,
        sources: &'a Sources,
        build_args: &[String],
        guard: &'a Guard,
    ) -> Result<Self> {
        let logs = folder_for("builds", workspace.root())?;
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
            bazel: OnceLock::new(),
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
        let jar = agent::jar()?;
        let server = match job {
            Job::Build { project, .. } if project.tool == Tool::Bazel => Some(self.bazel_server(project)?),
            _ => None,
        };
        let scan = || server.map_or_else(|| test_reports::scan(repo), Server::reports);
        // Comparing with the files as they were needs no trust in any clock.
        let before: HashMap<_, _> = scan().into_iter().map(|old| (old.path, old.written)).collect();

        let spinner = (!self.is_trial).then(|| {
            terminal::note(&format!("Running {what}; the output goes to {}", log.display()));
            terminal::spinner("Running the tests")
        });
        let ending = match (job, server) {
            (Job::Build { project, selection, reporting }, Some(server)) => {
                let Self { sources, guard, is_trial, ref build_args, ref hidden_variables, .. } = *self;
                let (reporting, folder, log) = (*reporting, folder.path(), &log);
                bazel::Run {
                    server,
                    project,
                    selection,
                    reporting,
                    sources,
                    is_trial,
                    build_args,
                    hidden_variables,
                    folder,
                    log,
                    limits,
                    guard,
                }
                .conduct()
                .await?
            }
            _ => {
                let command = self.command(job, &jar, folder.path())?;
                process::run(command, folder.path(), (output.try_clone()?, output), limits, self.guard).await?
            }
        };
        drop(spinner);

        let mut reports = scan();
        reports.retain(|report| before.get(&report.path) != Some(&report.written));
        // A target or a shard in which the filter left no test has not failed.
        reports.retain(|report| !report.failed_target().is_some_and(|result| result.blames(NO_MATCH)));
        let has_reported_tests =
            test_reports::summarize(reports.iter(), self.workspace).await?.iter().any(|it| it.has_tests);
        let recording = Recording::read(folder.path(), keep)?;
        let ending = if server.is_some() { bazel::ignoring_red_tests(ending, &recording) } else { ending };
        Ok(Execution { has_reported_tests, ending, recording, reports, log })
    }

    /// A scratch copy lies elsewhere each time, so its output base is not worth keeping.
    fn bazel_server(&self, project: &Project) -> Result<&Server> {
        if let Some(server) = self.bazel.get() {
            return Ok(server);
        }
        let kept_in = folder_for("bazel", &project.root)?;
        let server = Server::new((!self.is_trial).then_some(&kept_in), self.guard)?;
        Ok(self.bazel.get_or_init(|| server))
    }

    fn command(&self, job: &Job, jar: &Path, folder: &Path) -> Result<Command> {
        let options = agent::jvm_options(jar, folder);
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
                Tool::Bazel => unreachable!("Bazel takes more than one command"),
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

/// A repository's or a workspace's own folder of this kind in the home.
fn folder_for(kind: &str, root: &Path) -> Result<PathBuf> {
    let id = xxhash_rust::xxh3::xxh3_64(root.as_os_str().as_encoded_bytes());
    Ok(Home::from_env()?.root().join(format!("{kind}/{id:016x}")))
}

fn for_every_jvm(mut command: Command, options: &[String]) -> Command {
    let mut all = std::env::var_os(JVM_OPTIONS_VARIABLE).unwrap_or_default();
    all.push(agent::quoted(options));
    command.env(JVM_OPTIONS_VARIABLE, all);
    command
}
