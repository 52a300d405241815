//! Running a build so that none of its processes is left behind, and so that a test that hangs is noticed.

use std::fs::{self, File};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::process::Child;

use super::guard::Guard;
use super::tree::{RUN_VARIABLE, Tree};

const POLL: Duration = Duration::from_millis(250);

#[derive(Clone, Copy)]
pub struct Limits {
    pub whole: Duration,
    pub one_test: Duration,
}

#[derive(Clone, Copy)]
pub enum Ending {
    Exited(ExitStatus),
    /// With the limit that it passed.
    TimedOut(Duration),
}

/// A process and all that it starts. They are killed when this is dropped.
pub struct Process<'a> {
    pub child: Child,
    tree: Tree,
    guard: &'a Guard,
}

impl<'a> Process<'a> {
    /// `folder` is one in the guard's.
    pub fn start(mut command: Command, folder: &Path, guard: &'a Guard) -> Result<Self> {
        let program = Path::new(command.get_program()).display().to_string();
        command.env(RUN_VARIABLE, folder).process_group(0);
        let child =
            tokio::process::Command::from(command).spawn().with_context(|| format!("cannot start {program}"))?;
        let groups = Vec::from_iter(child.id().and_then(|id| i32::try_from(id).ok()));
        groups.iter().for_each(|&group| guard.tell(group.into()));
        Ok(Self { child, tree: Tree { groups, folder: folder.into() }, guard })
    }
}

impl Drop for Process<'_> {
    fn drop(&mut self) {
        self.tree.kill();
        self.tree.groups.iter().for_each(|&group| self.guard.tell((-group).into()));
    }
}

/// Runs the command with its two streams in these files.
pub async fn run(
    mut command: Command,
    folder: &Path,
    (output, errors): (File, File),
    limits: Limits,
    guard: &Guard,
) -> Result<Ending> {
    command.stdin(Stdio::null()).stdout(output).stderr(errors);
    let (mut process, start) = (Process::start(command, folder, guard)?, Instant::now());
    let ending = loop {
        match tokio::time::timeout(POLL, process.child.wait()).await {
            Ok(status) => break Ending::Exited(status?),
            Err(_) if start.elapsed() > limits.whole => break Ending::TimedOut(limits.whole),
            Err(_) if has_hung(folder, limits.one_test) => break Ending::TimedOut(limits.one_test),
            Err(_) => {}
        }
    };
    if matches!(ending, Ending::TimedOut(_)) {
        // The agent then records the running test as failed.
        File::create(folder.join("cut-off"))?;
    }
    process.tree.end();
    Ok(ending)
}

/// The agent appends a plus to a JVM's file when a test starts, and a minus when it ends.
fn has_hung(folder: &Path, limit: Duration) -> bool {
    let is_old = |file: &Path| {
        file.metadata().and_then(|it| it.modified()).is_ok_and(|it| it.elapsed().is_ok_and(|age| age > limit))
    };
    let mut files = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    files.any(|it| {
        it.extension().is_some_and(|end| end == "beat")
            && is_old(&it)
            && fs::read(&it).is_ok_and(|it| it.ends_with(b"+"))
    })
}
