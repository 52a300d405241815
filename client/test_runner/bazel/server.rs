//! A Bazel server of our own, on an output base of its own, so that the user's logs and analysis cache are left alone.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use crate::terminal;
use crate::test_reports::{self, Report};
use crate::test_runner::guard::Guard;
use crate::test_runner::project::Project;
use crate::test_runner::tree::{RUN_VARIABLE, Tree};

/// It starts with the first query, stays warm for all the runs, and is ended when this is dropped.
pub struct Server {
    output_base: PathBuf,
    tree: Tree,
    _lock: Option<File>,
}

impl Server {
    /// The output base lies in `kept_in`, unless another client uses that. Else it goes when the guard's folder does.
    pub fn new(kept_in: Option<&Path>, guard: &Guard) -> Result<Self> {
        let tree = Tree { groups: Vec::new(), folder: guard.subfolder()?.keep() };
        let claimed = kept_in.map(|folder| claim(folder).with_context(|| format!("cannot use {}", folder.display())));
        let Some((output_base, lock)) = claimed.transpose()?.flatten() else {
            return Ok(Self { output_base: tree.folder.join("base"), tree, _lock: None });
        };
        terminal::note(&format!(
            "Bazel builds in {}, apart from your own output base. It is kept to speed up the next run, and may be deleted",
            output_base.display()
        ));
        Ok(Self { output_base, tree, _lock: Some(lock) })
    }

    /// Bazel, ready for a command's name.
    pub fn command(&self, project: &Project) -> Command {
        let mut command = project.command();
        command.arg(format!("--output_base={}", self.output_base.display())).arg("--nobatch");
        command
    }

    /// The same, but a server that this starts bears our mark and not the run's, and so outlives the run.
    pub fn starting_command(&self, project: &Project) -> Command {
        let (bazel, mut command) = (self.command(project), Command::new("sh"));
        command.args(["-c", &format!("{RUN_VARIABLE}=$0 exec \"$@\"")]).arg(&self.tree.folder);
        command.arg(bazel.get_program()).args(bazel.get_args()).current_dir(&project.root);
        command
    }

    /// Those of every configuration.
    pub fn reports(&self) -> Vec<Report> {
        let within = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let configurations = within(self.output_base.join("execroot")).flat_map(|root| within(root.join("bazel-out")));
        configurations.flat_map(|folder| test_reports::in_testlogs(&folder.join("testlogs"))).collect()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.tree.end();
    }
}

fn claim(folder: &Path) -> Result<Option<(PathBuf, File)>> {
    fs::create_dir_all(folder)?;
    let (output_base, lock) = (folder.canonicalize()?.join("base"), File::create(folder.join("lock"))?);
    if lock.try_lock().is_err() {
        return Ok(None);
    }
    // Bazel would wait for the process that a killed server has named there.
    let _ = fs::remove_dir_all(output_base.join("server"));
    Ok(Some((output_base, lock)))
}
