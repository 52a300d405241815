//! Running a build so that none of its processes is left behind, and so that a test that hangs is noticed.

use std::fs::{self, File};
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::process::Child;

use super::guard::Guard;
use super::log::Log;
use super::tree::{RUN_VARIABLE, Tree};

const POLL: Duration = Duration::from_millis(250);
/// Enough to empty the largest pipe.
const PIPE_READS: usize = 16;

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

impl Ending {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Exited(status) if status.success())
    }
}

/// A process and all that it starts. They are killed when this is dropped.
pub struct Process {
    pub child: Child,
    /// Its stderr, and its stdout unless that was given a file.
    pub output: Receiver,
    tree: Tree,
    guard: Rc<Guard>,
}

impl Process {
    /// `folder` is one in the guard's.
    pub fn start(mut command: Command, stdout: Option<File>, folder: &Path, guard: &Rc<Guard>) -> Result<Self> {
        let program = Path::new(command.get_program()).display().to_string();
        let (reader, writer) = io::pipe()?;
        let stdout = stdout.map_or_else(|| writer.try_clone().map(Stdio::from), |file| Ok(file.into()))?;
        command.stdout(stdout).stderr(writer).env(RUN_VARIABLE, folder).process_group(0);
        let output = Receiver::from_owned_fd(reader.into())?;
        let child =
            tokio::process::Command::from(command).spawn().with_context(|| format!("cannot start {program}"))?;
        let groups = Vec::from_iter(child.id().and_then(|id| i32::try_from(id).ok()));
        groups.iter().for_each(|&group| guard.tell(group.into()));
        let tree = Tree { groups, folder: folder.into() };
        Ok(Self { child, output, tree, guard: guard.clone() })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.tree.kill();
        self.tree.groups.iter().for_each(|&group| self.guard.tell((-group).into()));
    }
}

/// Runs the command to its end, or to a limit.
pub async fn run(
    mut command: Command,
    stdout: Option<File>,
    folder: &Path,
    log: &mut Log,
    limits: Limits,
    guard: &Rc<Guard>,
) -> Result<Ending> {
    command.stdin(Stdio::null());
    let (mut process, start) = (Process::start(command, stdout, folder, guard)?, Instant::now());
    let (mut ticks, mut buffer) = (tokio::time::interval(POLL), vec![0; 1 << 16]);
    let ending = loop {
        tokio::select! {
            status = process.child.wait() => break Ending::Exited(status?),
            Ok(length @ 1..) = process.output.read(&mut buffer) => log.append(&buffer[..length]),
            _ = ticks.tick() => {
                if start.elapsed() > limits.whole {
                    break Ending::TimedOut(limits.whole);
                } else if has_hung(folder, limits.one_test) {
                    break Ending::TimedOut(limits.one_test);
                }
            }
        }
    };
    if matches!(ending, Ending::TimedOut(_)) {
        // The agent then records the running test as one that hung.
        File::create(folder.join("cut-off"))?;
    }
    process.tree.end();
    drain(&process.output, |bytes| log.append(bytes));
    Ok(ending)
}

/// A process that lives on may hold the pipe open, so only what is in it by now is read.
pub(super) fn drain(pipe: &Receiver, mut take: impl FnMut(&[u8])) {
    let mut buffer = vec![0; 1 << 16];
    for _ in 0..PIPE_READS {
        match rustix::io::read(pipe, &mut buffer) {
            Ok(length @ 1..) => take(&buffer[..length]),
            _ => break,
        }
    }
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
