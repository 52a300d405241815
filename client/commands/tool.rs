//! `tool`: the daemon's navigation tools, as the model sees them.

use std::process::ExitCode;

use anyhow::{Context, Result, bail, ensure};
use autofl::v1::Tool;
use serde_json::{Map, Value};

use super::{EXIT_NOTHING, connect, evidence, showing};
use crate::daemon::{self, Session};
use crate::experiments::{self, Bench, Inspector};
use crate::{repository, terminal};

#[derive(clap::Args)]
#[group(skip)]
#[command(group(clap::ArgGroup::new("running").args(["allow_run"])))]
pub struct Args {
    /// The tool [default: list them]
    name: Option<String>,
    /// Its arguments, in order or as NAME=VALUE
    arguments: Vec<String>,
    #[command(flatten)]
    repo: repository::Args,
    #[command(flatten)]
    evidence: evidence::Args,
    /// Also offer inspect, which builds a scratch copy and runs the failing test
    #[arg(long)]
    allow_run: bool,
    #[command(flatten)]
    options: experiments::Options,
}

pub async fn run(args: Args, daemon: &daemon::Args) -> Result<ExitCode> {
    let workspace = connect(&args.repo, daemon).await?;
    let mut tools = workspace.tools().await?;
    tools.extend(args.allow_run.then(Inspector::tool));
    let Some(name) = &args.name else {
        terminal::print_lines(tools.iter().map(|tool| format!("{}\n    {}", usage(tool), tool.description)))?;
        return Ok(ExitCode::SUCCESS);
    };
    ensure!(args.allow_run || !Inspector::is_called(name), "{name} runs the failing test; pass --allow-run");
    let tool = tools.iter().find(|tool| tool.name == name.replace('-', "_"));
    let tool = tool.with_context(|| format!("there is no tool {name}; `autofl-client tool` lists them"))?;
    let arguments = arguments_json(tool, &args.arguments)?;

    let has_evidence = !args.evidence.failures.is_empty() || !args.evidence.coverage.is_empty();
    let response = if tool.needs_session || has_evidence {
        let inputs = evidence::or_last_build(args.evidence.open(&workspace)?, &workspace).await?;
        let session = showing("Indexing, and reading the failures", Session::open(workspace, inputs)).await?;
        terminal::warn_all(&session.warnings());
        let response = if Inspector::is_called(&tool.name) {
            let bench = &Bench::new(&args.options, session.workspace.root());
            let inspector = Inspector { session: &session, bench, follows_edits: false };
            Ok(showing("Building, and running the test", inspector.inspect(&arguments, 0)).await)
        } else {
            session.call_tool(&tool.name, &arguments, false).await
        };
        session.close().await;
        response?
    } else {
        showing("Indexing", workspace.call_tool(&tool.name, &arguments)).await?
    };
    terminal::print_lines([response.text.trim_end().to_owned()])?;
    Ok(if response.is_error { ExitCode::from(EXIT_NOTHING) } else { ExitCode::SUCCESS })
}

fn parameters(tool: &Tool) -> Vec<String> {
    tool.schema().get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys).cloned().collect()
}

fn usage(tool: &Tool) -> String {
    parameters(tool).iter().fold(tool.name.clone(), |usage, name| format!("{usage} {}", name.to_uppercase()))
}

fn arguments_json(tool: &Tool, given: &[String]) -> Result<String> {
    let parameters = parameters(tool);
    let mut arguments = Map::new();
    for argument in given {
        let named = argument.split_once('=').filter(|(name, _)| parameters.iter().any(|known| known == name));
        let next = parameters.iter().find(|name| !arguments.contains_key(*name));
        let Some((name, value)) = named.or(next.map(|name| (name.as_str(), argument.as_str()))) else {
            bail!("too many arguments; quote any that holds a space: autofl-client tool {}", usage(tool));
        };
        arguments.insert(name.into(), value.into());
    }
    Ok(Value::Object(arguments).to_string())
}
