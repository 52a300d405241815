//! The sources to measure on, and what ctags and ripgrep take for them.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use regex::bytes::Regex;

use crate::sandbox::Sandbox;
use crate::table::median;

pub struct Baseline {
    pub ctags: Duration,
    pub ripgrep: Duration,
}

pub fn ctags(sandbox: &Sandbox) -> Result<Duration> {
    time(Command::new("ctags").args(["-R", "--languages=Java", "-f"]).arg(sandbox.root.join("tags")).arg(&sandbox.repo))
}

pub fn ripgrep(sandbox: &Sandbox) -> Result<Duration> {
    time(Command::new("rg").args(["-n", "computeIfAbsent"]).arg(&sandbox.repo))
}

/// Brings a folder's files into the page cache.
pub fn read_through(folder: &Path) -> Result<()> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).build().flatten();
    for entry in entries.filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file())) {
        std::io::copy(&mut fs::File::open(entry.path())?, &mut std::io::sink())?;
    }
    Ok(())
}

/// The wall time of a command that must succeed.
pub fn time(command: &mut Command) -> Result<Duration> {
    let began = Instant::now();
    let output = command.output().with_context(|| format!("cannot run {command:?}; is it installed?"))?;
    ensure!(output.status.success(), "{command:?} failed: {}", String::from_utf8_lossy(&output.stderr));
    Ok(began.elapsed())
}

pub fn median_time(command: &mut Command, runs: usize) -> Result<Duration> {
    Ok(median((0..runs).map(|_| time(command)).collect::<Result<_>>()?))
}

pub fn unpack(zip: &Path, folder: &Path) -> Result<()> {
    time(Command::new("unzip").arg("-q").arg(zip).arg("-d").arg(folder))?;
    settle(folder)
}

/// Copies the sources so many times, renaming each copy's packages so that no content repeats.
pub fn multiply(sources: &Path, folder: &Path, copies: usize) -> Result<()> {
    let declaration = Regex::new(r"(?m)^(package|import(?: static)?|(?:open )?module) ")?;
    for file in java_files(sources) {
        let text = fs::read(&file)?;
        for copy in 0..copies {
            let target = folder.join(format!("copy{copy}")).join(file.strip_prefix(sources)?);
            fs::create_dir_all(target.parent().context("a file has a folder")?)?;
            fs::write(target, declaration.replace_all(&text, format!("$1 copy{copy}.").as_bytes()))?;
        }
    }
    settle(folder)
}

/// Writes the new files out, so that the kernel does not do it during a measure.
fn settle(folder: &Path) -> Result<()> {
    time(Command::new("sync").arg("-f").arg(folder)).map(drop)
}

/// In a fixed order that has nothing to do with folders.
pub fn java_files(folder: &Path) -> Vec<PathBuf> {
    let entries = ignore::WalkBuilder::new(folder).sort_by_file_name(Ord::cmp).build().flatten();
    let mut files: Vec<_> = entries.map(ignore::DirEntry::into_path).collect();
    files.retain(|path| path.extension().is_some_and(|extension| extension == "java"));
    fastrand::Rng::with_seed(1).shuffle(&mut files);
    files
}

/// Adds a class with one method to the end of a file.
pub fn append_method(file: &Path, method: &str) -> Result<()> {
    let mut text = fs::read(file)?;
    text.extend(format!("\nclass Added_{method} {{ void {method}() {{}} }}\n").bytes());
    Ok(fs::write(file, text)?)
}
