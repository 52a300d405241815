//! What a debugging job starts from: failures, coverage and changes.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::daemon::{JobInputs, Source, Workspace};
use crate::history;
use crate::test_reports::LastRun;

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
    /// The last green Git revision: methods changed since are marked and favoured
    #[arg(long, value_name = "REV")]
    pub since: Option<String>,
}

impl Args {
    /// What the arguments name.
    pub async fn open(&self, workspace: &Workspace) -> Result<JobInputs> {
        let from_stdin = self.failures.iter().chain(&self.coverage).filter(|path| path.as_os_str() == "-");
        ensure!(from_stdin.count() <= 1, "stdin can be read only once; give the other input as a file");
        let (failures, coverage) = (Source::open_all(&self.failures)?, Source::open_all(&self.coverage)?);
        let mut inputs = JobInputs { failures, coverage, ..JobInputs::default() };
        if let Some(revision) = &self.since {
            let sources = workspace.sources().await?;
            inputs.changes = history::since(workspace.root(), revision).await?;
            inputs.changes.retain(|change| sources.binary_search_by_key(&&change.file.path, |it| &it.path).is_ok());
            if inputs.changes.is_empty() {
                inputs.warnings.push(format!("no Java file has changed since {revision}"));
            }
        }
        Ok(inputs)
    }
}

/// With no failures given, takes the reports that the last build left.
pub async fn or_last_build(mut inputs: JobInputs, workspace: &Workspace) -> Result<JobInputs> {
    if inputs.failures.is_empty() {
        let found = LastRun::find(workspace).await?;
        ensure!(
            !found.reports.is_empty(),
            "no test reports in {}; run the tests first, pass --run-tests, or name a report or log with --failures",
            workspace.root().display()
        );
        inputs.failures = Source::open_all(&found.reports)?;
        inputs.warnings.extend(found.stale_warning().into_iter().chain(found.age_warning()));
    }
    Ok(inputs)
}
