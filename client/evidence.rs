//! What a debugging job starts from: failures, coverage and changes.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::build;
use crate::changes::{self, Change};
use crate::daemon::Source;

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

#[derive(Default)]
pub struct Evidence {
    pub failures: Vec<Source>,
    pub coverage: Vec<Source>,
    pub changes: Vec<Change>,
    pub warnings: Vec<String>,
}

impl Evidence {
    /// What the arguments name.
    pub async fn given(args: &Args, repo: &Path) -> Result<Self> {
        let from_stdin = args.failures.iter().chain(&args.coverage).filter(|path| path.as_os_str() == "-");
        ensure!(from_stdin.count() <= 1, "stdin can be read only once; give the other input as a file");
        let mut evidence = Self::default();
        if let Some(revision) = &args.since {
            evidence.changes = changes::since(repo, revision).await?;
            if evidence.changes.is_empty() {
                evidence.warnings.push(format!("no Java file has changed since {revision}"));
            }
        }
        evidence.failures = Source::open_all(&args.failures)?;
        evidence.coverage = Source::open_all(&args.coverage)?;
        Ok(evidence)
    }

    /// With no failures given, takes the reports that the last build left.
    pub fn or_last_build(mut self, repo: &Path) -> Result<Self> {
        if self.failures.is_empty() {
            let found = build::LastRun::find(repo);
            ensure!(
                !found.reports.is_empty(),
                "no test reports in {}; run the tests first, pass --run-tests, or name a report or log with --failures",
                repo.display()
            );
            self.failures = Source::open_all(&found.reports)?;
            self.warnings.extend(found.stale_warning().into_iter().chain(found.age_warning()));
        }
        Ok(self)
    }
}
