//! A JVM that compiles or runs tests on request. `agent/src/autofl/worker` is its other half.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};

use super::agent;
use super::recording::Jvm;
use crate::processes::{Guard, Log, Process};

const ANSWER: &[u8] = b"autofl-answer ";
/// A short life is over before the optimizing compiler has paid for itself.
pub const QUICK_START: &str = "-XX:TieredStopAtLevel=1";
/// Parts of the options that serve a debugger or a coverage tool. The worker uses the class path alone.
#[rustfmt::skip]
const FOREIGN_OPTIONS: [&str; 8] = [
    "autofl-agent.jar", "jacoco", "jdwp", "--module-path", "--patch-module", "--add-reads", "ALL-MODULE-PATH", "-Djdk.module.",
];
const LONGEST_LINE: u64 = 1 << 20;
const OUTPUT_KEPT: usize = 64 << 10;

pub enum Reply {
    Answer(String),
    TimedOut,
    Died,
}

pub struct Worker {
    process: Process,
    log: Log,
    /// The end of what it printed during the last request.
    printed: Vec<u8>,
    _folder: TempDir,
}

impl Worker {
    /// One that only compiles, on the tests' JDK.
    pub fn compiler(jvm: &Jvm, folder: &Path, guard: &Rc<Guard>, log: &Path) -> Result<Self> {
        let mut command = java(jvm);
        command.current_dir(folder).args(["-XX:+UseSerialGC", "-Xss8m", "-Duser.language=en"]);
        Self::start(command, &[], guard.subfolder()?, guard, log)
    }

    /// One that is set up as the build set up its test JVM. `libraries` stay loaded for all its life.
    pub async fn tester(jvm: &Jvm, libraries: &[PathBuf], guard: &Rc<Guard>, log: &Path) -> Result<Self> {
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
        guard: &Rc<Guard>,
        log: &Path,
    ) -> Result<Self> {
        let class_path = libraries.iter().cloned().chain([agent::jar()?.with_file_name(agent::WORKER_JAR)]);
        command.arg("-cp").arg(std::env::join_paths(class_path)?).arg("autofl.worker.Worker").stdin(Stdio::piped());
        let process = Process::start(command, None, folder.path(), guard)?;
        Ok(Self { process, log: Log::create(log)?, printed: Vec::new(), _folder: folder })
    }

    /// After any reply but an answer, the worker is of no more use.
    pub async fn ask(&mut self, words: &[String], limit: Duration) -> Reply {
        self.printed.clear();
        match tokio::time::timeout(limit, self.exchange(words)).await {
            Ok(Ok(answer)) => Reply::Answer(answer),
            Ok(Err(_)) => Reply::Died,
            Err(_) => Reply::TimedOut,
        }
    }

    pub fn printed(&self) -> String {
        autofl::text::decode(&self.printed)
    }

    async fn exchange(&mut self, words: &[String]) -> io::Result<String> {
        let request =
            format!("{}\0", words.len()) + &String::from_iter(words.iter().map(|it| it.replace('\0', "") + "\0"));
        let input = self.process.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?;
        input.write_all(request.as_bytes()).await?;
        let mut output = BufReader::new(&mut self.process.output);
        loop {
            let mut line = Vec::new();
            if (&mut output).take(LONGEST_LINE).read_until(b'\n', &mut line).await? == 0 {
                return Err(io::ErrorKind::UnexpectedEof.into());
            }
            if let Some(answer) = line.strip_prefix(ANSWER) {
                return Ok(String::from_utf8_lossy(answer.trim_ascii_end()).into_owned());
            }
            self.log.append(&line);
            self.printed.extend(line);
            if self.printed.len() > 2 * OUTPUT_KEPT {
                self.printed.drain(..self.printed.len() - OUTPUT_KEPT);
            }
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
