//! A Bazel server of our own, on an output base of its own, so that the user's logs and analysis cache are left alone.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use super::testlogs;
use crate::builds::project::Project;
use crate::builds::report::Report;
use crate::jvm::NO_MATCH;
use crate::processes::{Guard, RUN_VARIABLE, Tree};
use crate::terminal;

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

    pub fn holds(&self, path: &Path) -> bool {
        path.starts_with(&self.output_base)
    }

    /// Those of every configuration.
    pub fn reports(&self) -> Vec<Report> {
        let within = |folder: PathBuf| folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let configurations = within(self.output_base.join("execroot")).flat_map(|root| within(root.join("bazel-out")));
        let mut reports =
            Vec::from_iter(configurations.flat_map(|folder| testlogs::reports_in(&folder.join("testlogs"))));
        for report in &mut reports {
            report.place = report.path.iter().skip_while(|folder| *folder != "bazel-out").collect();
        }
        // A target or a shard in which the filter left no test has not failed.
        reports.retain(|report| !report.failed_target().is_some_and(|result| result.blames(NO_MATCH)));
        reports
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
