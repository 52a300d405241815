//! `doctor`: checks each part of the set-up, and says how to fix it.

use std::path::Path;
use std::process::ExitCode;
use std::time::Duration;

use anyhow::{Result, ensure};
use autofl::text::count;
use autofl::v1::Tool;
use serde::Serialize;
use serde_json::json;

use super::{EXIT_NOTHING, Printing, showing};
use crate::builds::Build;
use crate::config::{Config, Settings};
use crate::daemon::{self, Workspace};
use crate::jvm::Jdk;
use crate::llm::{Ask, Conversation, Endpoint, Model, Tuning};
use crate::repository;
use crate::terminal::{self};

/// Enough for a local server to load its model.
const MODEL_TIMEOUT: Duration = Duration::from_secs(60);
/// Room for a little reasoning. A model that uses it all up has answered too.
const REPLY_TOKENS: u64 = 1024;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    #[command(flatten)]
    repo: repository::Args,
    #[command(flatten)]
    printing: Printing,
    #[command(flatten)]
    settings: Settings,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    state: &'static str,
    detail: String,
}

impl Check {
    const FAILED: &str = "failed";

    fn required(name: &'static str, outcome: Result<impl ToString>) -> Self {
        match outcome {
            Ok(found) => Self { name, state: "ok", detail: found.to_string() },
            Err(error) => Self { name, state: Self::FAILED, detail: format!("{error:#}") },
        }
    }

    /// For a part that `locate` can do without.
    fn absent(name: &'static str, detail: String) -> Self {
        Self { name, state: "absent", detail }
    }

    fn for_running_tests(name: &'static str, outcome: Result<impl ToString>) -> Self {
        match outcome {
            Err(error) => Self::absent(name, format!("only --run-tests needs it: {error:#}")),
            found => Self::required(name, found),
        }
    }
}

pub async fn run(args: Args, daemon: &daemon::Args) -> Result<ExitCode> {
    let root = args.repo.root()?;
    let mut checks = vec![
        Check::required("daemon", showing("Indexing", try_daemon(daemon, &root)).await),
        Check::for_running_tests("jdk", Jdk::find()),
        Check::for_running_tests("build", Build::find(&root, None).map(|build| build.project)),
    ];
    checks.push(match Config::load(&args.settings, &root) {
        Err(error) => Check::required("settings", Err::<&str, _>(error)),
        Ok(config) => {
            terminal::warn_all(&config.warnings);
            match config.endpoint {
                Some(endpoint) => {
                    Check::required("model", showing("Trying the model", try_model(endpoint, config.tuning)).await)
                }
                None => Check::absent(
                    "model",
                    "locate ranks by evidence alone; add one with --model or AUTOFL_MODEL".into(),
                ),
            }
        }
    });
    let lines = checks.iter().map(|check| format!("{:7}{:9}{}", check.state, check.name, check.detail));
    args.printing.print(&json!({"checks": checks}), lines)?;
    let healthy = checks.iter().all(|check| check.state != Check::FAILED);
    Ok(if healthy { ExitCode::SUCCESS } else { ExitCode::from(EXIT_NOTHING) })
}

async fn try_daemon(daemon: &daemon::Args, root: &Path) -> Result<String> {
    let index = Workspace::connect(daemon, root.to_owned()).await?.index().await?;
    terminal::warn_all(&index.notices);
    ensure!(index.files > 0, "it runs, but finds no source file in {}; pass --repo", index.repo);
    Ok(format!("{} indexed in {}", count(index.files as usize, "source file"), index.repo))
}

/// One short request with no code in it. It offers a tool, since a server may refuse only those.
async fn try_model(endpoint: Endpoint, tuning: Tuning) -> Result<String> {
    endpoint.require_key()?;
    let found = format!("{} answers at {}", endpoint.model, endpoint.address());
    let model = Model::new(endpoint, Tuning { timeout: tuning.timeout.or(Some(MODEL_TIMEOUT)), ..tuning })?;
    let parameters_json = json!({"type": "object", "properties": {}}).to_string();
    let tools = [Tool { name: "ping".into(), description: "Does nothing.".into(), parameters_json, ..Tool::default() }];
    let mut conversation = Conversation::new("This is a test of the connection.".into(), "Say OK.".into());
    model
        .reply(&mut conversation, Ask { tools: &tools, may_call: true, reply_limit: Some(REPLY_TOKENS) }, &|_| {})
        .await?;
    Ok(found)
}
