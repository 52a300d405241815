//! What a debugging job starts from: failures, coverage and changes.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Result, ensure};

use crate::builds::breakages::Breakage;
use crate::builds::reports::{self, LastRun, read_failures};
use crate::builds::{build_args_of, holds_a_build, logs};
use crate::conditions::differences;
use crate::daemon::{JobInputs, Source, Workspace};
use crate::experiments::Options;
use crate::history::Change;
use crate::terminal::{plain, shell_words};

const LAST_LINES: usize = 15;

/// A command of the user's that has just failed.
pub struct RedBuild {
    pub command: Vec<String>,
    pub output: String,
    pub started: SystemTime,
    pub code: u8,
}

#[derive(Clone, Debug, Default, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Evidence")]
pub struct Args {
    /// A test report, folder of reports, log or stack trace; - is stdin; repeatable [default: the build's reports]
    #[arg(long, value_name = "FILE|DIR|-")]
    pub failures: Vec<PathBuf>,
    /// Coverage in any format that AutoFL reads; repeatable [default: stored coverage, if it fits]
    #[arg(long, value_name = "FILE|DIR")]
    pub coverage: Vec<PathBuf>,
    /// The last green Git revision, or none [default: where this branch left the default branch]
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
}

impl Args {
    /// What the arguments name.
    pub fn open(&self, workspace: &Workspace) -> Result<JobInputs> {
        let from_stdin = self.failures.iter().chain(&self.coverage).filter(|path| path.as_os_str() == "-");
        ensure!(from_stdin.count() <= 1, "stdin can be read only once; give the other input as a file");
        let (failures, coverage) = (Source::open_all(&self.failures)?, Source::open_all(&self.coverage)?);
        let files = self.failures.iter().chain(&self.coverage).flat_map(|path| path.canonicalize());
        let change = Change::read(workspace.root(), self.since.as_deref(), &Vec::from_iter(files))?;
        let mut inputs = JobInputs { coverage, change, ..JobInputs::default() };
        failures
            .into_iter()
            .try_for_each(|source| logs::add(source, workspace.root(), workspace.root(), &mut inputs))?;
        let report = self.failures.iter().flat_map(|path| reports::scan(path)).next();
        inputs.differences = report.map(|report| differences(reports::machine_of(&report.path))).unwrap_or_default();
        Ok(inputs)
    }
}

impl RedBuild {
    /// Adds its reports and what its output says, and has trials build as it did.
    pub async fn add_to(self, inputs: &mut JobInputs, options: &mut Options, workspace: &Workspace) -> Result<()> {
        let (root, here) = (workspace.root(), std::env::current_dir()?);
        let mut found = LastRun::find(workspace).await?;
        found.keep_since(self.started);
        let (mut reports, mut of_log) = (found.sources(root)?, JobInputs::default());
        logs::add(Source::spool("the build's output", self.output.as_bytes())?, root, &here, &mut of_log)?;
        let in_reports = read_failures(workspace, &mut reports).await.unwrap_or_default();
        let in_log = read_failures(workspace, &mut of_log.failures).await.unwrap_or_default();
        // The log only repeats the reports, but for a JVM that died before it wrote one.
        let is_news = |it: &autofl::v1::Failure| {
            in_reports.is_empty()
                || it.class_name.is_some() && in_reports.iter().all(|own| own.class_name != it.class_name)
        };
        inputs.failures.extend(reports.into_iter().filter(|_| !in_reports.is_empty()));
        inputs.failures.extend(of_log.failures.into_iter().filter(|_| in_log.iter().any(is_news)));
        inputs.breakages.extend(of_log.breakages);
        inputs.tool = of_log.tool;

        let is_unknown = !inputs.has_failures();
        if is_unknown {
            let text = plain(&self.output);
            let lines = Vec::from_iter(text.lines().filter(|line| !line.trim().is_empty()));
            let end = lines[lines.len().saturating_sub(LAST_LINES)..].join("\n");
            let unknown = Breakage::unknown(&format!("It ended with {}.\n{end}", self.code));
            inputs.breakages.push((unknown.for_daemon(), unknown.step));
        }
        let of_tool = build_args_of(&self.command).filter(|_| !is_unknown);
        if options.test_command.is_none() && of_tool.is_none() && (is_unknown || !holds_a_build(root)) {
            options.test_command = self.line_from(root, &here);
        }
        options.build_args.splice(..0, of_tool.filter(|_| options.test_command.is_none()).unwrap_or_default());
        Ok(())
    }

    fn line_from(&self, root: &Path, here: &Path) -> Option<String> {
        let (folder, line) = (here.strip_prefix(root).ok()?.to_str()?, shell_words(&self.command)?);
        Some(if folder.is_empty() { line } else { format!("cd {} && {line}", shell_words(&[folder.into()])?) })
    }
}

/// With no failures given, takes the reports that the last build left.
pub async fn or_last_build(mut inputs: JobInputs, workspace: &Workspace) -> Result<JobInputs> {
    if !inputs.has_failures() {
        let found = LastRun::find(workspace).await?;
        inputs.failures = found.sources(workspace.root())?;
        ensure!(
            !inputs.failures.is_empty(),
            "no test reports in {}; run the build through `autofl-client run`, pass --run-tests, or name a report or log with --failures",
            workspace.root().display()
        );
        inputs.is_outdated = found.edited_since > 0;
        inputs.warnings.extend(found.warnings().into_iter().chain(found.age_warning()));
    }
    Ok(inputs)
}
