//! `coverage import` and `coverage export`.

use std::path::PathBuf;

use anyhow::Result;
use autofl::text::count;

use super::{connect, showing};
use crate::daemon::{self, Source};
use crate::report::Coverage;
use crate::{repository, terminal};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Replace the repository's stored coverage, which locate uses when it is given none
    Import {
        /// Coverage in any format that AutoFL reads; - is stdin
        #[arg(required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        repo: repository::Args,
    },
    /// Write the stored coverage to a file that loads on any machine
    Export {
        /// The file to write
        file: PathBuf,
        #[command(flatten)]
        repo: repository::Args,
    },
}

pub async fn run(command: Command, daemon: &daemon::Args) -> Result<()> {
    match command {
        Command::Import { files, repo } => {
            let sources = Source::open_all(&files)?;
            let workspace = connect(&repo, daemon).await?;
            let imported = showing("Reading the coverage", workspace.import_coverage(&sources)).await?;
            terminal::warn_all(&imported.warnings);
            let coverage = Coverage::from(imported.coverage.unwrap_or_default());
            let files = count(coverage.files as usize, "file");
            terminal::print_lines([format!("Stored {}, over {files}.", coverage.describe())])
        }
        Command::Export { file, repo } => connect(&repo, daemon).await?.export_coverage(&file).await,
    }
}
