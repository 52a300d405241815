//! Ends a build or a worker with all that it started.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use sysinfo::{ProcessRefreshKind, ProcessesToUpdate, System, UpdateKind};

/// Holds the run's folder. Processes inherit it, so it also marks those that leave the process group, as a build's daemon does.
pub const RUN_VARIABLE: &str = "AUTOFL_RUN";
/// The time that a JVM gets for its shutdown hooks.
const GRACE: Duration = Duration::from_secs(5);
const POLL: Duration = Duration::from_millis(50);

pub struct Tree {
    pub groups: Vec<i32>,
    /// The processes that are marked with it, or with a folder in it, belong too.
    pub folder: PathBuf,
}

impl Tree {
    pub fn end(&self) {
        self.send(Signal::TERM);
        let deadline = Instant::now() + GRACE;
        while !self.marked().is_empty() && Instant::now() < deadline {
            std::thread::sleep(POLL);
        }
        self.kill();
    }

    pub fn kill(&self) {
        self.send(Signal::KILL);
    }

    /// A process that has gone already is no error.
    fn send(&self, signal: Signal) {
        self.groups.iter().filter_map(|&group| Pid::from_raw(group)).for_each(|it| _ = kill_process_group(it, signal));
        self.marked().into_iter().for_each(|process| _ = kill_process(process, signal));
    }

    fn marked(&self) -> Vec<Pid> {
        let mut system = System::new();
        let environments = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, environments);
        let is_mark = |entry: &std::ffi::OsString| {
            let entry = entry.to_string_lossy();
            let value = entry.strip_prefix(RUN_VARIABLE).and_then(|rest| rest.strip_prefix('='));
            value.is_some_and(|folder| Path::new(folder).starts_with(&self.folder))
        };
        let marked = system.processes().values().filter(|process| process.environ().iter().any(is_mark));
        marked.filter_map(|process| Pid::from_raw(process.pid().as_u32().try_into().ok()?)).collect()
    }
}
