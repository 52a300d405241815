//! What a debugging job starts from: failures, coverage and changes.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use crate::builds::reports::LastRun;
use crate::daemon::{JobInputs, Source, Workspace};
use crate::history::Change;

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
        Ok(JobInputs { failures, coverage, change, ..JobInputs::default() })
    }
}

/// With no failures given, takes the reports that the last build left.
pub async fn or_last_build(mut inputs: JobInputs, workspace: &Workspace) -> Result<JobInputs> {
    if inputs.failures.is_empty() {
        let found = LastRun::find(workspace).await?;
        inputs.failures = found.sources(workspace.root())?;
        ensure!(
            !inputs.failures.is_empty(),
            "no test reports in {}; run the tests first, pass --run-tests, or name a report or log with --failures",
            workspace.root().display()
        );
        inputs.is_outdated = found.edited_since > 0;
        inputs.warnings.extend(found.warnings().into_iter().chain(found.age_warning()));
    }
    Ok(inputs)
}
