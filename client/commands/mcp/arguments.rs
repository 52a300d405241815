//! What an agent may pass to the tools that give a report.

use std::path::PathBuf;

use anyhow::{Context, Result};
use rmcp::schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Value;

use crate::builds::logs;
use crate::commands::evidence;
use crate::daemon::{JobInputs, Source, Workspace};

/// The comments are what the agent reads.
#[derive(Deserialize, JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
#[serde(deny_unknown_fields)]
pub struct Arguments {
    /// Test reports, folders of them, or logs. With neither these nor a trace, the last build's reports are read.
    #[serde(default, deserialize_with = "one_or_many")]
    failures: Vec<PathBuf>,
    /// The text of a stack trace, a build log or a test report.
    #[serde(default)]
    trace: String,
    /// Coverage files.
    #[serde(default, deserialize_with = "one_or_many")]
    pub coverage: Vec<PathBuf>,
    /// The last Git revision at which the tests passed. Changes since are favoured. By default they are the uncommitted work and
    /// the branch's own commits; "none" turns that off.
    #[serde(default)]
    since: String,
    /// How many suspects to return; 0 is all.
    #[serde(default)]
    pub top: Option<usize>,
    /// For prove and run_tests: return at once, and leave the result for collect.
    #[serde(default, rename = "background")]
    _background: bool,
}

/// Models often give one path bare where the schema has a list.
fn one_or_many<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<PathBuf>, D::Error> {
    match Value::deserialize(input)? {
        Value::String(path) => Ok(vec![path.into()]),
        many => serde_json::from_value(many).map_err(serde::de::Error::custom),
    }
}

impl Arguments {
    pub fn open(self, workspace: &Workspace) -> Result<JobInputs> {
        let root = workspace.root();
        // Only what is on disk: a pipe or a device, such as this program's own stdin, would never end.
        let on_disk = |path: PathBuf| {
            let found = Some(root.join(&path)).filter(|found| found.is_file() || found.is_dir());
            found.with_context(|| format!("{} is not a file or folder in {}", path.display(), root.display()))
        };
        let args = evidence::Args {
            failures: self.failures.into_iter().map(on_disk).collect::<Result<_>>()?,
            coverage: self.coverage.into_iter().map(on_disk).collect::<Result<_>>()?,
            since: Some(self.since).filter(|revision| !revision.is_empty()),
        };
        let mut inputs = args.open(workspace)?;
        if !self.trace.is_empty() {
            logs::add(Source::spool("trace", self.trace.as_bytes())?, root, root, &mut inputs)?;
        }
        Ok(inputs)
    }
}
