//! The commands. Each module holds its arguments and what they do.

mod coverage;
mod doctor;
mod evidence;
mod locate;
mod lookup;
mod mcp;
mod reproduce;
mod run;
mod status;
mod tool;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, FromArgMatches};

use crate::daemon::{self, Workspace};
use crate::processes::{GUARD_COMMAND, serve_guard};
use crate::{repository, terminal};

/// There was no failure to locate, a tool found nothing, or a check failed.
const EXIT_NOTHING: u8 = 1;

/// Names the cause of a red JVM build, with or without a language model.
#[derive(clap::Parser)]
#[command(name = "autofl-client", version = autofl::VERSION, max_term_width = 120)]
#[command(after_help = include_str!("examples/main.txt"))]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    daemon: daemon::Args,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Name what may have made the tests fail
    #[command(after_help = include_str!("examples/locate.txt"))]
    Locate(Box<locate::Args>),
    /// Run a build as it is, and explain it if it is red
    Run(Box<run::Args>),
    /// Run one test under the conditions that make it fail; exit with 1 if it does
    Reproduce(reproduce::Args),
    /// Find the method that a loosely written name means
    Resolve(lookup::ResolveArgs),
    /// Search names, signatures and Javadoc
    Search(lookup::SearchArgs),
    /// Run one of the model's navigation tools, or list them
    #[command(after_help = include_str!("examples/tool.txt"))]
    Tool(tool::Args),
    /// Load or save the coverage that the daemon keeps
    #[command(subcommand)]
    Coverage(coverage::Command),
    /// Serve locate and the navigation tools to a coding agent, over MCP on stdio
    Mcp(mcp::Args),
    /// Index a repository, and return once that is done
    Index(status::IndexArgs),
    /// Show the daemon and its indexes
    Status(Printing),
    /// Stop the daemon
    Stop,
    /// Check the daemon, the JDK, the build tool and the model, and say how to fix each
    Doctor(Box<doctor::Args>),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    #[command(name = GUARD_COMMAND, hide = true)]
    Guard { name: String },
}

impl Cli {
    pub fn from_command_line() -> Self {
        let matches = ignoring_empty_variables(Self::command()).get_matches();
        Self::from_arg_matches(&matches).unwrap_or_else(|error| error.exit())
    }

    pub async fn run(self) -> Result<ExitCode> {
        let daemon = &self.daemon;
        match self.command {
            Command::Locate(args) => return locate::run(*args, daemon, None).await,
            Command::Run(args) => return run::run(*args, daemon).await,
            Command::Reproduce(args) => return reproduce::run(args, daemon).await,
            Command::Tool(args) => return tool::run(args, daemon).await,
            Command::Doctor(args) => return doctor::run(*args, daemon).await,
            Command::Resolve(args) => lookup::resolve(args, daemon).await?,
            Command::Search(args) => lookup::search(args, daemon).await?,
            Command::Coverage(command) => coverage::run(command, daemon).await?,
            Command::Index(args) => status::index(args, daemon).await?,
            Command::Status(printing) => status::status(printing, daemon).await?,
            Command::Mcp(args) => mcp::run(args, daemon).await?,
            Command::Stop => status::stop(daemon).await?,
            Command::Completions { shell } => print_completions(shell)?,
            Command::Guard { name } => serve_guard(&name)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// CI systems pass a variable that is not set as an empty one.
fn ignoring_empty_variables(command: clap::Command) -> clap::Command {
    let is_empty = |arg: &clap::Arg| arg.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    command.mut_args(|arg| if is_empty(&arg) { arg.env(None) } else { arg }).mut_subcommands(ignoring_empty_variables)
}

#[derive(clap::Args)]
struct Printing {
    /// How to print the result
    #[arg(long, default_value = "text")]
    format: TextOrJson,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum TextOrJson {
    Text,
    Json,
}

impl Printing {
    fn print(&self, json: &impl serde::Serialize, lines: impl IntoIterator<Item = String>) -> Result<()> {
        match self.format {
            TextOrJson::Text => terminal::print_lines(lines),
            TextOrJson::Json => terminal::print_json(json),
        }
    }
}

async fn connect(repo: &repository::Args, daemon: &daemon::Args) -> Result<Workspace> {
    Workspace::connect(daemon, repo.root()?).await
}

/// Shows a spinner for as long as the work takes.
async fn showing<T>(message: &str, work: impl Future<Output = T>) -> T {
    let _spinner = terminal::spinner(message);
    work.await
}

fn print_completions(shell: clap_complete::Shell) -> Result<()> {
    // Into memory first: the generator panics on a closed pipe.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "autofl-client", &mut script);
    terminal::print(script)
}
