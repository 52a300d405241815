//! The flags that run tests.

use std::path::PathBuf;
use std::time::Duration;

use crate::processes::Limits;

/// A proof needs several passing runs of a test, so one that takes more of the budget could not be proven anyway.
const SHARE_FOR_ONE_TEST: u32 = 5;

#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Running the tests", group(clap::ArgGroup::new("running").args(["run_tests", "prove", "try_patches"]).multiple(true)))]
pub struct Args {
    /// Rerun the failing tests and nearby passing ones, recording the lines of each; with no reports, run the suite
    #[arg(long, conflicts_with = "coverage")]
    pub run_tests: bool,
    /// Show the cause by experiment, in a scratch copy: rerun the test, and undo hunks of the change until it passes
    #[arg(long)]
    pub prove: bool,
    /// Let the model edit main code in a scratch copy and run the tests on it; this runs code that a model wrote
    #[arg(long)]
    pub try_patches: bool,
    /// Run only the tests of the module in this folder of the repository; repeatable
    #[arg(long = "module", value_name = "DIR", requires = "run_tests", conflicts_with = "test_command")]
    pub modules: Vec<PathBuf>,
    /// Run exactly these tests, such as CartTest, com.acme.*Test or CartTest#total; repeatable
    #[arg(
        long = "test",
        value_name = "PATTERN",
        value_delimiter = ',',
        requires = "run_tests",
        conflicts_with = "test_command"
    )]
    pub tests: Vec<String>,
    #[command(flatten)]
    pub options: Options,
}

/// How the tests are run. A command that has these defines the group `running`, of the flags that run them.
#[derive(Clone, Debug, clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Running the tests")]
pub struct Options {
    /// End the experiments after this long, with what was learnt
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = humantime::parse_duration)]
    pub prove_budget: Duration,
    /// Pass this to the build tool, such as --build-arg=-Pci; repeatable
    #[arg(long = "build-arg", value_name = "ARG", allow_hyphen_values = true, requires = "running")]
    pub build_args: Vec<String>,
    /// Run the tests with this shell command, in a copy of the repository, in place of the build tool
    #[arg(long, value_name = "COMMAND", requires = "running", conflicts_with = "build_args")]
    pub test_command: Option<String>,
    /// The time to spend on nearby passing tests; 0s runs none
    #[arg(long, value_name = "TIME", default_value = "60s", value_parser = humantime::parse_duration)]
    pub test_budget: Duration,
    /// End the build if it takes longer than this [default: 30m, and less for one test that hangs]
    #[arg(long, value_name = "TIME", value_parser = humantime::parse_duration)]
    test_timeout: Option<Duration>,
}

impl Args {
    /// As `--run-tests` alone.
    pub fn rerun(options: Options) -> Self {
        Self { run_tests: true, prove: false, try_patches: false, modules: Vec::new(), tests: Vec::new(), options }
    }
}

impl Options {
    /// `slowest` is the longest time that a report gives for a class.
    pub fn limits(&self, slowest: Option<Duration>) -> Limits {
        let (minute, given) = (Duration::from_secs(60), self.test_timeout);
        let one_test = slowest.map_or(5 * minute, |slowest| slowest.saturating_mul(10).clamp(minute, 30 * minute));
        Limits {
            whole: given.unwrap_or(30 * minute),
            one_test: given.unwrap_or(Duration::from_secs(one_test.as_secs())),
        }
    }

    pub fn limits_of_a_proof(&self, slowest: Option<Duration>) -> Limits {
        let one_test = (self.prove_budget / SHARE_FOR_ONE_TEST).max(slowest.unwrap_or_default().saturating_mul(2));
        Limits {
            one_test: self.test_timeout.unwrap_or(Duration::from_secs(one_test.as_secs())),
            ..self.limits(slowest)
        }
    }
}
