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
use crate::conditions::Effect;
use crate::processes::{Guard, Log, Process};

const ANSWER: &[u8] = b"autofl-answer ";
/// A short life is over before the optimizing compiler has paid for itself.
pub const QUICK_START: &str = "-XX:TieredStopAtLevel=1";
/// Parts of the options that serve a debugger or a coverage tool. The worker uses the class path alone.
#[rustfmt::skip]
const FOREIGN_OPTIONS: [&str; 8] = [
    "autofl-agent.jar", "jacoco", "jdwp", "--module-path", "--patch-module", "--add-reads", "ALL-MODULE-PATH", "-Djdk.module.",
];
/// The properties that a JVM sets by itself when it needs them.
const OF_THE_JVM: [&str; 2] = ["jdk.module.", "user.timezone"];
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
    /// One that only compiles.
    pub fn compiler(jdk: &Path, folder: &Path, guard: &Rc<Guard>, log: &Path) -> Result<Self> {
        let mut command = Command::new(jdk.join("bin/java"));
        command.current_dir(folder).env_remove("JAVA_TOOL_OPTIONS");
        command.args([QUICK_START, "-XX:+UseSerialGC", "-Xss8m", "-Duser.language=en"]);
        Self::start(command, &[], guard.subfolder()?, guard, log)
    }

    /// One that is set up as the build set up its test JVM, whose own options outweigh the effect's. `libraries` stay loaded
    /// for all its life. `folder` is its agent's.
    pub async fn tester(
        jvm: &Jvm,
        effect: &Effect,
        libraries: &[PathBuf],
        folder: TempDir,
        guard: &Rc<Guard>,
        log: &Path,
    ) -> Result<Self> {
        let mut command = Command::new(effect.java_home.clone().unwrap_or_else(|| jvm.home()).join("bin/java"));
        // The options from the environment are among those that the JVM has told.
        let variables =
            jvm.environment.iter().filter(|(name, _)| !name.contains("JAVA") || !name.ends_with("_OPTIONS"));
        effect.set_variables(command.env_clear().envs(variables));
        command.current_dir(&jvm.folder).arg(QUICK_START).args(&effect.options);
        let is_own = |option: &&String| {
            !FOREIGN_OPTIONS.iter().any(|it| option.contains(it))
                && (!option.starts_with("--add-modules") || option.contains("jdk."))
        };
        command.args(jvm.options.iter().filter(is_own));
        command.arg(format!("-javaagent:{}={}", agent::jar()?.display(), folder.path().display()));
        let mut worker = Self::start(command, libraries, folder, guard, log)?;
        let properties =
            jvm.properties.iter().filter(|(name, _)| !OF_THE_JVM.iter().any(|start| name.starts_with(start)));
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
