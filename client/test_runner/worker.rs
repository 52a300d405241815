//! A warm JVM that compiles or runs tests on request. `agent/src/autofl/worker` is its other half.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::process::ChildStdout;

use super::agent;
use super::guard::Guard;
use super::process::Process;
use super::recording::Jvm;

const ANSWER: &str = "autofl-answer ";
/// A short life is over before the optimizing compiler has paid for itself.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1";
/// Parts of the options that serve the build tool, a debugger or a coverage tool. The worker uses the class path alone.
#[rustfmt::skip]
const FOREIGN_OPTIONS: [&str; 9] = [
    "autofl-agent.jar", "jacoco", "jdwp", "org.gradle", "--module-path", "--patch-module", "--add-reads", "ALL-MODULE-PATH",
    "-Djdk.module.",
];

pub enum Reply {
    Answer(String),
    TimedOut,
    Died,
}

pub struct Worker<'a> {
    process: Process<'a>,
    answers: BufReader<ChildStdout>,
    _folder: TempDir,
}

impl<'a> Worker<'a> {
    /// One that only compiles, on the tests' JDK.
    pub fn compiler(jvm: &Jvm, guard: &'a Guard, log: &Path) -> Result<Self> {
        let mut command = java(jvm);
        command.args(["-XX:+UseSerialGC", "-Xss8m", "-Duser.language=en"]);
        Self::start(command, &[], guard.subfolder()?, guard, log)
    }

    /// One that is set up as the build set up its test JVM. `libraries` stay loaded for all its life.
    pub async fn tester(jvm: &Jvm, libraries: &[PathBuf], guard: &'a Guard, log: &Path) -> Result<Self> {
        let (mut command, folder) = (java(jvm), guard.subfolder()?);
        let is_own = |option: &&String| {
            !FOREIGN_OPTIONS.iter().any(|it| option.contains(it))
                && (!option.starts_with("--add-modules") || option.contains("jdk."))
        };
        command.args(jvm.options.iter().filter(is_own));
        command.arg(format!("-javaagent:{}={}", agent::jar()?.display(), folder.path().display()));
        let mut worker = Self::start(command, libraries, folder, guard, log)?;
        let properties = jvm.properties.iter().filter(|(name, _)| !name.starts_with("jdk.module."));
        let words =
            ["properties".into()].into_iter().chain(properties.flat_map(|(name, value)| [name.clone(), value.clone()]));
        worker.ask(&Vec::from_iter(words), Duration::from_secs(60)).await;
        Ok(worker)
    }

    fn start(
        mut command: Command,
        libraries: &[PathBuf],
        folder: TempDir,
        guard: &'a Guard,
        log: &Path,
    ) -> Result<Self> {
        let class_path = libraries.iter().cloned().chain([agent::jar()?.with_file_name(agent::WORKER_JAR)]);
        command.arg("-cp").arg(std::env::join_paths(class_path)?).arg("autofl.worker.Worker");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(File::create(log)?);
        let mut process = Process::start(command, folder.path(), guard)?;
        let answers = BufReader::new(process.child.stdout.take().context("the worker has no output")?);
        Ok(Self { process, answers, _folder: folder })
    }

    /// After any reply but an answer, the worker is of no more use.
    pub async fn ask(&mut self, words: &[String], limit: Duration) -> Reply {
        let exchange = async {
            let request =
                format!("{}\0", words.len()) + &String::from_iter(words.iter().map(|it| it.replace('\0', "") + "\0"));
            self.process.child.stdin.as_mut()?.write_all(request.as_bytes()).await.ok()?;
            let mut lines = (&mut self.answers).split(b'\n');
            loop {
                if let Some(answer) = String::from_utf8_lossy(&lines.next_segment().await.ok()??).strip_prefix(ANSWER) {
                    return Some(answer.to_owned());
                }
            }
        };
        match tokio::time::timeout(limit, exchange).await {
            Ok(answer) => answer.map_or(Reply::Died, Reply::Answer),
            Err(_) => Reply::TimedOut,
        }
    }
}

/// The options from the environment are among those that the JVM has told.
fn java(jvm: &Jvm) -> Command {
    let mut command =
        Command::new(Path::new(jvm.properties.get("java.home").map_or("", String::as_str)).join("bin/java"));
    command
        .env_clear()
        .envs(jvm.environment.iter().filter(|(name, _)| !name.contains("JAVA") || !name.ends_with("_OPTIONS")));
    command.current_dir(&jvm.folder).arg(QUICK_START);
    command
}
