//! Runs Git on one named repository, whatever the environment says, and never its hooks or its remotes.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail, ensure};

/// A larger file is not compared line by line.
pub const LARGEST_TEXT: u64 = 8 << 20;

/// They say where Git and its settings are, and nothing of a repository.
const KEPT_VARIABLES: [&str; 8] = [
    "GIT_EXEC_PATH",
    "GIT_CEILING_DIRECTORIES",
    "GIT_CONFIG_GLOBAL",
    "GIT_CONFIG_SYSTEM",
    "GIT_CONFIG_NOSYSTEM",
    "GIT_CONFIG_COUNT",
    "GIT_CONFIG_KEY_",
    "GIT_CONFIG_VALUE_",
];
/// Git sets these for its hooks, and they bind every later command to that repository.
const REPOSITORY_VARIABLES: [&str; 13] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_PREFIX",
    "GIT_INDEX_FILE",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_QUARANTINE_PATH",
    "GIT_NAMESPACE",
    "GIT_SHALLOW_FILE",
    "GIT_GRAFT_FILE",
    "GIT_CONFIG",
];
/// A partial clone would fetch what it lacks into the user's `.git`, and a split index would be written there.
const SETTINGS: [&str; 4] =
    ["core.fsmonitor=false", "core.hooksPath=/dev/null", "protocol.allow=never", "core.splitIndex=false"];

#[derive(Clone, Default)]
pub struct Git {
    /// Paths are relative to it.
    pub folder: PathBuf,
    pub git_dir: PathBuf,
    pub work_tree: PathBuf,
    /// The names of the filters that are set up.
    pub filters: BTreeSet<String>,
    /// Whether it is a clone that may lack the content of old files.
    pub is_partial: bool,
}

/// Keeps a command that may run Git from finding any repository outside this folder.
pub fn confine(command: &mut Command, folder: &Path) {
    for name in REPOSITORY_VARIABLES {
        command.env_remove(name);
    }
    command.env("GIT_CEILING_DIRECTORIES", folder);
}

/// Git with a clean environment, and as yet no repository.
pub fn bare_command(folder: &Path) -> Command {
    let mut command = Command::new("git");
    for (name, _) in std::env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("GIT_") && !KEPT_VARIABLES.iter().any(|kept| text.starts_with(kept)) {
            command.env_remove(name);
        }
    }
    command.args(["--no-optional-locks", "--literal-pathspecs"]).args(SETTINGS.iter().flat_map(|it| ["-c", it]));
    command.current_dir(folder).env("LC_ALL", "C").env("GIT_NO_LAZY_FETCH", "1").stdin(Stdio::null());
    command
}

pub fn output_of(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().context("cannot run git; install it")?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(output.stdout)
}

/// For a command's stdin, each ended by a NUL.
pub fn list_of(paths: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<std::fs::File> {
    let mut file = tempfile::tempfile().context("cannot create a temporary file; set TMPDIR")?;
    let bytes = paths.into_iter().flat_map(|path| [path.as_ref().as_encoded_bytes(), b"\0"].concat());
    file.write_all(&Vec::from_iter(bytes))?;
    file.rewind()?;
    Ok(file)
}

impl Git {
    /// The repository around a folder. Only here does Git look for one, and so check who owns it.
    pub fn around(folder: &Path) -> Result<Self> {
        let said = output_of(bare_command(folder).args(["rev-parse", "--absolute-git-dir", "--show-toplevel"]))?;
        let said = String::from_utf8_lossy(&said);
        let [git_dir, work_tree] = Vec::from_iter(said.lines())[..] else { bail!("this folder has no work tree") };
        let git =
            Self { folder: folder.into(), git_dir: git_dir.into(), work_tree: work_tree.into(), ..Self::default() };
        let wanted = r"^filter\..*\.(smudge|clean|process)$|\.promisor$|^extensions\.partialclone$";
        let keys = git.text(&["config", "--name-only", "--get-regexp", wanted]).unwrap_or_default();
        let (filters, others): (Vec<_>, Vec<_>) = keys.lines().partition(|key| key.starts_with("filter."));
        let filters =
            filters.iter().filter_map(|key| Some(key.strip_prefix("filter.")?.rsplit_once('.')?.0.to_owned()));
        Ok(Self { filters: filters.collect(), is_partial: !others.is_empty(), ..git })
    }

    /// The repository whose top is this folder, such as a submodule that is checked out.
    pub fn at_top(folder: &Path) -> Option<Self> {
        Self::around(folder).ok().filter(|git| folder.canonicalize().is_ok_and(|it| it == git.work_tree))
    }

    /// The folder's place in the work tree.
    pub fn prefix(&self) -> &Path {
        self.folder.strip_prefix(&self.work_tree).unwrap_or(Path::new(""))
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = bare_command(&self.folder);
        for filter in &self.filters {
            let unset = ["clean=", "smudge=", "process=", "required=false"].map(|key| format!("filter.{filter}.{key}"));
            command.args(unset.iter().flat_map(|setting| ["-c", setting]));
        }
        command.arg("--git-dir").arg(&self.git_dir).arg("--work-tree").arg(&self.work_tree).args(arguments);
        command
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        output_of(&mut self.command(arguments))
    }

    pub fn text(&self, arguments: &[&str]) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.bytes(arguments)?).trim_end_matches('\n').into())
    }

    /// The full hash, if the name is that of a commit.
    pub fn commit(&self, name: &str) -> Option<String> {
        self.text(&["rev-parse", "--verify", "--end-of-options", &format!("{name}^{{commit}}")]).ok()
    }

    /// The paths that `ls-files` gives with these options.
    pub fn files(&self, options: &[&str]) -> Result<Vec<String>> {
        Ok(self.text(&[&["ls-files", "-z"], options].concat())?.split_terminator('\0').map(String::from).collect())
    }

    /// By their ids, without those that are missing or larger than `largest`.
    pub fn blobs<'a>(&self, ids: &[&'a str], largest: u64) -> Result<HashMap<&'a str, Vec<u8>>> {
        let mut blobs = HashMap::new();
        if ids.is_empty() {
            return Ok(blobs);
        }
        let mut command = self.command(&["cat-file", "--batch", "--buffer"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (mut questions, answers) = child.stdin.take().zip(child.stdout.take()).context("git has no pipes")?;
        let mut answers = BufReader::with_capacity(1 << 16, answers);
        std::thread::scope(|scope| -> io::Result<()> {
            scope.spawn(move || questions.write_all((ids.join("\n") + "\n").as_bytes()));
            for &id in ids {
                let mut header = String::new();
                answers.read_line(&mut header)?;
                let Some(size) = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok()) else {
                    continue;
                };
                if size <= largest {
                    let mut blob = vec![0; size as usize];
                    answers.read_exact(&mut blob)?;
                    blobs.insert(id, blob);
                }
                io::copy(&mut (&mut answers).take(if size <= largest { 1 } else { size + 1 }), &mut io::sink())?;
            }
            Ok(())
        })?;
        child.wait()?;
        Ok(blobs)
    }
}
