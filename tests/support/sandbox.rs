//! A scratch repository with its own `AUTOFL_HOME`, and so its own daemon.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use autofl::home::Home;
use autofl::v1::autofl_service_client::AutoflServiceClient;
use tonic::transport::Channel;

/// A path under `tests/fixtures`.
pub fn fixture(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures").join(path)
}

pub struct Sandbox {
    _dir: tempfile::TempDir,
    pub root: PathBuf,
    pub repo: PathBuf,
    pub home: Home,
    daemons: Vec<Child>,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        Self {
            code: output.status.code(),
            stdout: String::from_utf8_lossy(&output.stdout).into(),
            stderr: String::from_utf8_lossy(&output.stderr).into(),
        }
    }

    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|_| panic!("no JSON in {self:#?}"))
    }
}

impl Sandbox {
    pub fn empty() -> Self {
        let dir = tempfile::tempdir().unwrap();
        let root = dir.path().canonicalize().unwrap();
        fs::create_dir(root.join("repo")).unwrap();
        Self { repo: root.join("repo"), home: Home::at(root.join("home")), root, _dir: dir, daemons: Vec::new() }
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::empty();
        for (path, text) in files {
            sandbox.write(path, text);
        }
        sandbox
    }

    pub fn copy_of(project: &Path) -> Self {
        let sandbox = Self::empty();
        assert!(Command::new("cp").arg("-R").arg(project.join(".")).arg(&sandbox.repo).status().unwrap().success());
        sandbox
    }

    /// Writes a file of the repository and returns its absolute path.
    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.repo.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// Replaces the one occurrence of `old` in a file of the repository.
    #[track_caller]
    pub fn edit(&self, path: &str, old: &str, new: &str) {
        let text = fs::read_to_string(self.repo.join(path)).unwrap();
        assert_eq!(text.matches(old).count(), 1, "{old:?} in {path}");
        self.write(path, text.replace(old, new));
    }

    /// Runs Git in the repository, with none of the developer's own settings.
    #[track_caller]
    pub fn git(&self, arguments: &[&str]) -> String {
        let mut git = self.command("git");
        git.env("GIT_CONFIG_GLOBAL", "/dev/null").args(["-c", "user.name=Team", "-c", "user.email=team@example.com"]);
        // A large commit starts `git gc`, which must not go on beside what is measured next.
        let outcome =
            Outcome::of(git.args(["-c", "init.defaultBranch=main", "-c", "gc.autoDetach=false"]).args(arguments));
        assert_eq!(outcome.code, Some(0), "{outcome:#?}");
        outcome.stdout.trim_end().into()
    }

    /// Commits every file, in a new Git repository if need be, and gives the hash.
    pub fn commit(&self, subject: &str) -> String {
        self.git(&["init", "--quiet"]);
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--message", subject]);
        self.git(&["rev-parse", "HEAD"])
    }

    pub fn repo_name(&self) -> String {
        self.repo.to_str().unwrap().into()
    }

    /// The client, to be run in the repository, with none of the developer's own settings.
    pub fn client(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_autofl-client"))
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(self.client().args(args))
    }

    pub fn daemon(&self) -> Command {
        self.command(env!("CARGO_BIN_EXE_autofl-daemon"))
    }

    /// Starts the daemon in the foreground and connects to it.
    pub async fn serve(&mut self, args: &[&str]) -> AutoflServiceClient<Channel> {
        self.serve_with(self.daemon().args(args)).await
    }

    /// The same, with a command that runs the daemon.
    pub async fn serve_with(&mut self, command: &mut Command) -> AutoflServiceClient<Channel> {
        let log = fs::File::create(self.root.join("daemon.log")).unwrap();
        let daemon = command.stderr(log).spawn().unwrap();
        self.daemons.push(daemon);
        AutoflServiceClient::new(self.channel().await)
    }

    /// Connects to the daemon, waiting for it to listen.
    pub async fn channel(&self) -> Channel {
        let endpoint = tonic::transport::Endpoint::from_shared(format!("unix://{}", self.home.socket().display()));
        let endpoint = endpoint.unwrap();
        for _ in 0..3000 {
            if let Ok(channel) = endpoint.connect().await {
                return channel;
            }
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
        panic!("no daemon listens: {:?}", fs::read_to_string(self.root.join("daemon.log")));
    }

    /// Runs `stop` without blocking the runtime, whose connections the daemon waits to close.
    pub async fn stop(&self) {
        assert!(tokio::process::Command::from(self.client()).arg("stop").output().await.unwrap().status.success());
    }

    /// Sends SIGKILL to the daemons that `serve` started.
    pub fn kill_daemons(&mut self) {
        for mut daemon in self.daemons.drain(..) {
            let _ = daemon.kill();
            let _ = daemon.wait();
        }
    }

    /// A program to be run in the repository, with this sandbox's home.
    pub fn command(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars() {
            if ["AUTOFL_", "OPENAI_", "ANTHROPIC_", "GITHUB_", "CI_", "CHANGE_"]
                .iter()
                .any(|prefix| name.starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        command.env_remove("CI").env("AUTOFL_HOME", self.home.root()).env("XDG_CONFIG_HOME", self.root.join("config"));
        command.current_dir(&self.repo).stdin(Stdio::null());
        command
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        self.kill_daemons();
        let _ = self.client().current_dir(&self.root).arg("stop").output();
    }
}
