//! Driving Bazel: a query finds the targets, and `hook.sh` brings the agent into each test's sandbox.

mod rules;
mod server;
mod targets;

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::BufReader;
use std::os::unix::process::ExitStatusExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::sync::LazyLock;

use anyhow::{Result, ensure};
use autofl::coverage::Outcome;
use autofl::text::{decode, pattern, some_of};
use regex::Regex;

use super::agent;
use super::guard::Guard;
use super::process::{self, Ending, Limits};
use super::project::Project;
use super::recording::{Jvm, NO_MATCH, Recording};
use super::selection::{Reporting, Selection};
use super::sources::Sources;
use super::tree::RUN_VARIABLE;
use rules::Rules;
pub use server::Server;
use targets::{Choice, Targets};

/// The exit code of a build that worked, and whose tests did not all pass.
const TESTS_FAILED: i32 = 3;
const LOCK_FILE: &str = "MODULE.bazel.lock";

/// Plain output, and no word of this run to the files and services that follow the user's own.
const COMMON_OPTIONS: [&str; 7] = [
    "--color=no",
    "--curses=no",
    "--keep_going",
    "--bes_backend=",
    "--build_event_binary_file=",
    "--build_event_json_file=",
    "--build_event_text_file=",
];
const TEST_OPTIONS: [&str; 11] = [
    "--experimental_convenience_symlinks=ignore",
    // The agent sees only a test that really runs, and a retry would hide how it ended.
    "--cache_test_results=no",
    "--flaky_test_attempts=1",
    "--runs_per_test=1",
    "--test_keep_going",
    "--noremote_upload_local_results",
    "--build_tests_only",
    "--test_output=errors",
    "--test_summary=short",
    "--show_result=0",
    "--noshow_progress",
];
/// These would drop even a target that is asked for by name.
const NO_FILTERS: [&str; 4] =
    ["--test_tag_filters=", "--test_size_filters=", "--test_timeout_filters=", "--test_lang_filters="];

/// One run of some tests.
pub struct Run<'a> {
    pub server: &'a Server,
    pub project: &'a Project,
    pub selection: &'a Selection,
    pub reporting: Reporting,
    pub sources: &'a Sources,
    pub is_trial: bool,
    pub build_args: &'a [String],
    pub hidden_variables: &'a [String],
    pub folder: &'a Path,
    pub log: &'a Path,
    pub limits: Limits,
    pub guard: &'a Guard,
}

impl Run<'_> {
    pub async fn conduct(&self) -> Result<Ending> {
        let may_lock = !self.is_trial && self.project.root.join(LOCK_FILE).is_file();
        let ending = self.attempt(if may_lock { "error" } else { "off" }).await?;
        let has_failed = matches!(ending, Ending::Exited(status) if !status.success());
        // A lock file that is out of date must not be brought up to date by us.
        if may_lock && has_failed && decode(&fs::read(self.log)?).contains("--lockfile_mode=update") {
            File::create(self.log)?;
            return self.attempt("off").await;
        }
        Ok(ending)
    }

    async fn attempt(&self, lockfile_mode: &str) -> Result<Ending> {
        let mut options = Vec::from(COMMON_OPTIONS.map(String::from));
        if !self.project.root.join("MODULE.bazel").is_file() {
            // Bazel 7 would make that file.
            options.push("--noenable_bzlmod".into());
        } else if !self.is_trial {
            options.push(format!("--lockfile_mode={lockfile_mode}"));
        }

        let (choice, is_nearby) =
            (Choice::new(self.project, self.selection, self.sources), self.reporting == Reporting::Off);
        let (mut rules, mut ending) = self.query(&choice.near_packages(), &options).await?;
        if choice.lacks_some(&rules) && !is_nearby && !rules.is_unknown {
            (rules, ending) = self.query(&choice.all_packages(), &options).await?;
        }
        let mut targets = choice.targets(&rules);
        targets.retain(|label, _| !is_nearby || rules.tests.get(label).is_some_and(|test| !test.is_manual));
        if targets.is_empty() || matches!(ending, Ending::TimedOut(_)) {
            let is_complete = matches!(ending, Ending::Exited(status) if status.success());
            let tests =
                if self.selection.patterns.is_empty() { "JVM tests".into() } else { some_of(&self.selection.patterns) };
            ensure!(
                self.is_trial || is_nearby || !is_complete,
                "no test target of the Bazel workspace in {} runs {tests}; check --test, --module and the BUILD files",
                self.project.root.display()
            );
            return Ok(ending);
        }
        if !is_nearby && !choice.is_of_whole_modules() {
            options.extend(NO_FILTERS.map(String::from));
        }
        self.execute(self.test_command(&targets, &options)?, None).await
    }

    /// Only the names of packages go into the query. It reads their BUILD files and follows no dependency.
    async fn query(&self, packages: &BTreeSet<PathBuf>, options: &[String]) -> Result<(Rules, Ending)> {
        let names = packages.iter().filter_map(|package| package.to_str()).filter(|name| !name.contains('"'));
        let (query, answer) = (self.folder.join("query"), self.folder.join("rules"));
        fs::write(&query, format!("kind(rule, set({}))", String::from_iter(names.map(|it| format!("\"//{it}:*\" ")))))?;
        let mut command = self.server.starting_command(self.project);
        command.args(["query", "--output=xml", "--noimplicit_deps"]).args(options);
        command.arg(format!("--query_file={}", query.display()));
        let ending = self.execute(command, Some(File::create(&answer)?)).await?;
        let mut rules = Rules::read(BufReader::new(File::open(&answer)?));
        rules.is_unknown = rules.tests.is_empty() && !matches!(ending, Ending::Exited(status) if status.success());
        Ok((rules, ending))
    }

    fn test_command(&self, targets: &Targets, options: &[String]) -> Result<Command> {
        // The sandbox may hide the home folder, as it hides /tmp.
        let (built, list) = (agent::jar()?, self.folder.join("targets"));
        let jar = self.folder.join(built.file_name().unwrap_or_default());
        fs::copy(built, &jar)?;
        fs::write(self.folder.join("jvm-options"), agent::quoted(&agent::jvm_options(&jar, self.folder)))?;
        fs::write(self.folder.join("hook.sh"), include_str!("hook.sh"))?;
        let filters = targets.iter().filter_map(|(label, filter)| Some(format!("{label}\n{}\n", filter.as_ref()?)));
        fs::write(self.folder.join("filters"), String::from_iter(filters))?;
        fs::write(&list, String::from_iter(targets.keys().map(|label| format!("{label}\n"))))?;

        let (mut command, shared) = (self.server.command(self.project), self.folder.display());
        command.arg("test").args(options).args(TEST_OPTIONS).arg(format!("--target_pattern_file={}", list.display()));
        command.args([format!("--sandbox_add_mount_pair={shared}"), format!("--sandbox_writable_path={shared}")]);
        command.args([format!("--test_env={RUN_VARIABLE}"), format!("--test_env=BASH_ENV=${RUN_VARIABLE}/hook.sh")]);
        command.args(self.build_args);
        Ok(command)
    }

    async fn execute(&self, mut command: Command, answer: Option<File>) -> Result<Ending> {
        self.hidden_variables.iter().for_each(|name| _ = command.env_remove(name));
        let log = File::options().append(true).open(self.log)?;
        let output = answer.map_or_else(|| log.try_clone(), Ok)?;
        process::run(command, self.folder, (output, log), self.limits, self.guard).await
    }
}

/// Maven and Gradle are told to ignore red tests. Bazel cannot be, so its exit code is, if the agent saw the reason.
pub fn ignoring_red_tests(ending: Ending, recording: &Recording) -> Ending {
    let is_explained = recording.tests.iter().any(|test| test.outcome == Outcome::Failed || test.class == NO_MATCH);
    match ending {
        Ending::Exited(status) if status.code() == Some(TESTS_FAILED) && is_explained => {
            Ending::Exited(ExitStatus::from_raw(0))
        }
        other => other,
    }
}

/// The same JVM on the runfiles that stay in the output base. Its sandbox is gone when the test ends.
pub fn outside_the_sandbox(jvm: &Jvm) -> Jvm {
    static SANDBOX: LazyLock<Regex> = LazyLock::new(|| pattern(r"/sandbox/[\w-]+/\d+/execroot/"));
    let mut jvm = jvm.clone();
    let moved = |text: &str| SANDBOX.replace_all(text, "/execroot/").into_owned();
    for text in jvm.options.iter_mut().chain(jvm.environment.values_mut()).chain(jvm.properties.values_mut()) {
        *text = moved(text);
    }
    for path in jvm.class_path.iter_mut().chain([&mut jvm.folder]) {
        *path = moved(&path.to_string_lossy()).into();
    }
    jvm
}
