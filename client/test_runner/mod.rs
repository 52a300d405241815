//! Runs the user's tests with their own build, under the coverage agent.

mod agent;
mod diagnosis;
mod gradle;
mod jdk;
mod maven;
mod nearby;
mod plan;
mod pom;
mod process;
mod project;
mod recording;
mod rerun;
mod runner;
mod selection;
mod sources;

use std::path::PathBuf;
use std::time::Duration;

pub use jdk::Jdk;
pub use project::Project;
pub use rerun::run_tests;

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Running the tests")]
pub struct Args {
    /// Rerun the failing tests and nearby passing ones, recording the lines of each; with no reports, run the suite
    #[arg(long, conflicts_with = "coverage")]
    pub run_tests: bool,
    /// Run only the tests of the module in this folder of the repository; repeatable
    #[arg(long = "module", value_name = "DIR", requires = "run_tests")]
    modules: Vec<PathBuf>,
    /// Run exactly these tests, such as CartTest, com.acme.*Test or CartTest#total; repeatable
    #[arg(long = "test", value_name = "PATTERN", value_delimiter = ',', requires = "run_tests")]
    tests: Vec<String>,
    /// Pass this to Maven or Gradle, such as --build-arg=-Pci; repeatable
    #[arg(long = "build-arg", value_name = "ARG", allow_hyphen_values = true, requires = "run_tests")]
    build_args: Vec<String>,
    /// Run the tests with this shell command, in the repository, in place of Maven or Gradle
    #[arg(long, value_name = "COMMAND", requires = "run_tests", conflicts_with_all = ["modules", "tests", "build_args"])]
    test_command: Option<String>,
    /// The time to spend on nearby passing tests; 0s runs none
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = humantime::parse_duration)]
    test_budget: Duration,
    /// End the build if it takes longer than this
    #[arg(long, value_name = "TIME", default_value = "30m", value_parser = humantime::parse_duration)]
    test_timeout: Duration,
}
