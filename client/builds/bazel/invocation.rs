//! One run of some tests: a query finds the targets, and `hook.sh` brings the agent into each test's sandbox.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io::BufReader;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use autofl::text::some_of;

use super::rules::Rules;
use super::server::Server;
use super::targets::{Choice, Targets};
use crate::builds::launch::Launch;
use crate::builds::selection::Selection;
use crate::jvm::agent;
use crate::processes::{Ending, RUN_VARIABLE};
use crate::proof::Check;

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

pub struct Invocation<'a> {
    pub server: &'a Server,
    pub launch: &'a Launch<'a>,
}

impl Invocation<'_> {
    pub async fn run(&self) -> Result<Ending> {
        let (project, selection) = (self.launch.project, Selection::of(self.launch));
        let mut options = Vec::from(COMMON_OPTIONS.map(String::from));
        if !project.root.join("MODULE.bazel").is_file() {
            // Bazel 7 would make that file.
            options.push("--noenable_bzlmod".into());
        }

        if let Check::Step(step) = self.launch.check {
            let mut command = self.server.starting_command(project);
            command.arg("build").args(options).args(&TEST_OPTIONS[..1]).arg("--noremote_upload_local_results");
            command.args(&self.launch.settings.build_args).arg("--").args(&step.targets);
            command.args(step.targets.is_empty().then_some("//..."));
            return self.launch.execute(command, None).await;
        }

        let (choice, is_nearby) = (Choice::new(self.launch, &selection), !self.launch.wants_reports());
        let (mut rules, mut ending) = self.query(&choice.near_packages(), &options).await?;
        if choice.lacks_some(&rules) && !is_nearby && !rules.is_unknown {
            (rules, ending) = self.query(&choice.all_packages(), &options).await?;
        }
        let mut targets = choice.targets(&rules);
        targets.retain(|label, _| !is_nearby || rules.tests.get(label).is_some_and(|test| !test.is_manual));
        if targets.is_empty() || matches!(ending, Ending::TimedOut(_)) {
            let is_complete = ending.is_success();
            let tests = if selection.tests.is_empty() {
                "JVM tests".into()
            } else {
                some_of(selection.tests.iter().map(|it| &it.pattern))
            };
            ensure!(
                self.launch.is_proof() || is_nearby || !is_complete,
                "no test target of the Bazel workspace in {} runs {tests}; check --test, --module and the BUILD files",
                self.launch.project.root.display()
            );
            return Ok(ending);
        }
        if !is_nearby && !choice.is_of_whole_modules() {
            options.extend(NO_FILTERS.map(String::from));
        }
        self.launch.execute(self.test_command(&targets, &options)?, None).await
    }

    /// Only the names of packages go into the query. It reads their BUILD files and follows no dependency.
    async fn query(&self, packages: &BTreeSet<PathBuf>, options: &[String]) -> Result<(Rules, Ending)> {
        let names = packages.iter().filter_map(|package| package.to_str()).filter(|name| !name.contains('"'));
        let (query, answer) = (self.launch.folder.join("query"), self.launch.folder.join("rules"));
        fs::write(&query, format!("kind(rule, set({}))", String::from_iter(names.map(|it| format!("\"//{it}:*\" ")))))?;
        let mut command = self.server.starting_command(self.launch.project);
        command.args(["query", "--output=xml", "--noimplicit_deps"]).args(options);
        command.arg(format!("--query_file={}", query.display()));
        let ending = self.launch.execute(command, Some(File::create(&answer)?)).await?;
        let mut rules = Rules::read(BufReader::new(File::open(&answer)?));
        rules.is_unknown = rules.tests.is_empty() && !ending.is_success();
        Ok((rules, ending))
    }

    fn test_command(&self, targets: &Targets, options: &[String]) -> Result<Command> {
        // The sandbox may hide the home folder, as it hides /tmp.
        let (built, list) = (agent::jar()?, self.launch.folder.join("targets"));
        let jar = self.launch.folder.join(built.file_name().unwrap_or_default());
        fs::copy(built, &jar)?;
        fs::write(
            self.launch.folder.join("jvm-options"),
            agent::quoted(&agent::jvm_options(&jar, self.launch.folder)) + &agent::quoted(&self.launch.effect.options),
        )?;
        fs::write(self.launch.folder.join("hook.sh"), include_str!("hook.sh"))?;
        let filters = targets.iter().filter_map(|(label, filter)| Some(format!("{label}\n{}\n", filter.as_ref()?)));
        fs::write(self.launch.folder.join("filters"), String::from_iter(filters))?;
        fs::write(&list, String::from_iter(targets.keys().map(|label| format!("{label}\n"))))?;

        let (mut command, shared) = (self.server.command(self.launch.project), self.launch.folder.display());
        command.arg("test").args(options).args(TEST_OPTIONS).arg(format!("--target_pattern_file={}", list.display()));
        command.args([format!("--sandbox_add_mount_pair={shared}"), format!("--sandbox_writable_path={shared}")]);
        command.args([format!("--test_env={RUN_VARIABLE}"), format!("--test_env=BASH_ENV=${RUN_VARIABLE}/hook.sh")]);
        command.args(self.launch.effect.variables.iter().map(|(name, _)| format!("--test_env={name}")));
        command.args(&self.launch.settings.build_args);
        Ok(command)
    }
}
