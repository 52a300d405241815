//! Running a build so that none of its processes is left behind.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};
use tokio::signal::unix::{self, SignalKind};

use crate::terminal::EXIT_ERROR;

/// Holds the run's folder. Processes inherit it, so it also marks those that leave the process group, as Gradle's do.
const RUN_VARIABLE: &str = "AUTOFL_RUN";
/// The time that a JVM gets for its shutdown hooks.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(50);

#[derive(Clone, Copy)]
pub enum Ending {
    Exited(ExitStatus),
    TimedOut,
}

/// The requests to stop, which are held back while a build may be running.
pub struct Signals([unix::Signal; 3]);

impl Signals {
    pub fn hold() -> io::Result<Self> {
        let kinds = [SignalKind::interrupt(), SignalKind::terminate(), SignalKind::hangup()];
        let [interrupt, terminate, hangup] = kinds.map(unix::signal);
        Ok(Self([interrupt?, terminate?, hangup?]))
    }

    /// A signal's default action cannot be restored, so this stands in for it. Ctrl-C is left to `locate`.
    pub fn release(self) {
        let [_, mut terminate, mut hangup] = self.0;
        tokio::spawn(async move {
            tokio::select! { _ = terminate.recv() => {}, _ = hangup.recv() => {} }
            std::process::exit(EXIT_ERROR.into());
        });
    }

    async fn next(&mut self) {
        let [interrupt, terminate, hangup] = &mut self.0;
        tokio::select! { _ = interrupt.recv() => {}, _ = terminate.recv() => {}, _ = hangup.recv() => {} }
    }
}

/// Runs the command with its output in `log`. However that ends, all that it started is ended too.
pub async fn run(
    mut command: Command,
    run_folder: &Path,
    log: File,
    limit: Duration,
    signals: &mut Signals,
) -> Result<Ending> {
    let program = Path::new(command.get_program()).display().to_string();
    command.env(RUN_VARIABLE, run_folder).process_group(0).stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log);
    let mut child =
        tokio::process::Command::from(command).spawn().with_context(|| format!("cannot start {program}"))?;
    let mut mark = OsString::from(format!("{RUN_VARIABLE}="));
    mark.push(run_folder);
    let tree = Tree { group: child.id().and_then(pid), mark };

    let ending = tokio::select! {
        status = child.wait() => Some(status.map(Ending::Exited)),
        () = tokio::time::sleep(limit) => Some(Ok(Ending::TimedOut)),
        () = signals.next() => None,
    };
    tree.end().await;
    match ending {
        Some(ending) => Ok(ending?),
        None => bail!("interrupted; the build and its tests were ended"),
    }
}

struct Tree {
    group: Option<Pid>,
    mark: OsString,
}

impl Tree {
    async fn end(&self) {
        self.send(Signal::TERM);
        let deadline = Instant::now() + GRACE;
        while !self.marked().is_empty() && Instant::now() < deadline {
            tokio::time::sleep(POLL).await;
        }
        self.send(Signal::KILL);
    }

    /// A process that has gone already is no error.
    fn send(&self, signal: Signal) {
        if let Some(group) = self.group {
            let _ = kill_process_group(group, signal);
        }
        for process in self.marked() {
            let _ = kill_process(process, signal);
        }
    }

    fn marked(&self) -> Vec<Pid> {
        let mut system = System::new();
        let environments = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, environments);
        let marked = system.processes().values().filter(|process| process.environ().contains(&self.mark));
        marked.filter_map(|process| pid(process.pid().as_u32())).collect()
    }
}

fn pid(raw: u32) -> Option<Pid> {
    Pid::from_raw(raw.try_into().ok()?)
}
