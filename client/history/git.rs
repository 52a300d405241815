//! Asking Git questions, in ways that write nothing and run none of the repository's own programs.

use std::collections::HashMap;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};

/// A larger file is not compared line by line.
pub const LARGEST_TEXT: u64 = 8 << 20;

pub struct Git {
    pub folder: PathBuf,
}

impl Git {
    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.into() }
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.args(["--no-optional-locks", "--literal-pathspecs", "-c", "core.fsmonitor=false"]).args(arguments);
        command.current_dir(&self.folder).env("LC_ALL", "C").stdin(Stdio::null());
        command
    }

    pub fn bytes(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        let output = self.command(arguments).output().context("cannot run git; install it")?;
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr).trim());
        Ok(output.stdout)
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
