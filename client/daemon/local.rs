//! This user's own daemon: starting it on demand, replacing one of another version, and stopping it.

use std::fs::{self, File, OpenOptions, TryLockError};
use std::path::PathBuf;
use std::process::Stdio;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use autofl::home::Home;
use autofl::v1::ShutdownRequest;
use rustix::process::{Pid, Signal, kill_process};
use tokio::process::{Child, Command};
use tonic::Code;
use tonic::transport::Endpoint;

use super::{Client, Headers, handshake, is_connection_lost};

const PROGRAM: &str = "autofl-daemon";
/// How a daemon exits when another holds the lock.
const EXIT_ALREADY_RUNNING: i32 = 3;
const START_TIMEOUT: Duration = Duration::from_secs(30);
const SHUTDOWN_CALL_TIMEOUT: Duration = Duration::from_secs(2);
/// Longer than the daemon gives its calls to finish.
const EXIT_TIMEOUT: Duration = Duration::from_secs(15);
const POLL: Duration = Duration::from_millis(3);
const LARGEST_LOG: u64 = 8 << 20;

/// Returns once a daemon of this version answers.
pub(super) async fn ensure_running(home: &Home) -> Result<Client> {
    home.prepare()?;
    let client = lazy_client(home)?;
    let deadline = Instant::now() + START_TIMEOUT;
    let mut started: Option<Child> = None;
    while Instant::now() < deadline {
        let other_version = match handshake(&client).await {
            Ok(status) if status.version == autofl::VERSION => return Ok(client),
            Ok(status) => Some(status.version),
            Err(status) if status.code() == Code::Unimplemented => Some("unknown".into()),
            Err(status) if is_connection_lost(&status) => None,
            Err(status) => bail!("cannot use the daemon: {}; run: autofl-client stop", status.message()),
        };
        let ours_runs = started.as_mut().map_or(Ok(false), |child| is_running(child, home))?;
        match other_version {
            Some(version) if ours_runs => bail!(
                "{} is version {version}, but this client is {}; install the two together",
                program()?.display(),
                autofl::VERSION
            ),
            Some(_) => _ = stop(home).await?,
            None if !ours_runs && !is_locked(home) => started = Some(spawn(home)?),
            None => {}
        }
        tokio::time::sleep(POLL).await;
    }
    bail!("the daemon did not start in time; see {}, and run: autofl-client stop", home.log_file().display())
}

/// Returns once the daemon has exited, and says whether there was one.
pub async fn stop(home: &Home) -> Result<bool> {
    let mut client = lazy_client(home)?;
    let holder = lock_holder(home);
    let asked = tokio::time::timeout(SHUTDOWN_CALL_TIMEOUT, client.shutdown(ShutdownRequest {})).await;
    drop(client);
    let agreed = matches!(asked, Ok(Ok(_)));
    let Some(pid) = holder else { return Ok(agreed) };
    for signal in [(!agreed).then_some(Signal::TERM), Some(Signal::KILL)] {
        // The lock proves that the pid is still the daemon's.
        if let Some(signal) = signal.filter(|_| lock_holder(home) == Some(pid)) {
            let _ = kill_process(pid, signal);
        }
        let deadline = Instant::now() + EXIT_TIMEOUT;
        while Instant::now() < deadline {
            if lock_holder(home) != Some(pid) {
                return Ok(true);
            }
            tokio::time::sleep(POLL).await;
        }
    }
    bail!("the daemon (process {}) does not exit", pid.as_raw_nonzero())
}

/// A client that connects on its first call, and again after losing the connection.
fn lazy_client(home: &Home) -> Result<Client> {
    let endpoint = Endpoint::from_shared(format!("unix://{}", home.socket().display()))?;
    Ok(super::client(endpoint.connect_lazy(), Headers::default()))
}

fn is_locked(home: &Home) -> bool {
    File::open(home.lock_file()).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

fn lock_holder(home: &Home) -> Option<Pid> {
    let pid: i32 = fs::read_to_string(home.lock_file()).ok()?.trim().parse().ok()?;
    Pid::from_raw(pid.max(0)).filter(|_| is_locked(home))
}

/// Losing the race to another client's daemon is no error; any other early exit is.
fn is_running(child: &mut Child, home: &Home) -> Result<bool> {
    let Some(status) = child.try_wait()? else { return Ok(true) };
    let log = home.log_file();
    ensure!(
        status.code() == Some(EXIT_ALREADY_RUNNING),
        "the daemon did not start ({status}): {} (from {})",
        String::from_utf8_lossy(&fs::read(&log).unwrap_or_default()).lines().last().unwrap_or("no message"),
        log.display()
    );
    Ok(false)
}

fn program() -> Result<PathBuf> {
    let beside = std::env::current_exe().ok().map(|client| client.with_file_name(PROGRAM));
    let found = beside.filter(|path| path.is_file()).or_else(|| which::which(PROGRAM).ok());
    found.with_context(|| format!("{PROGRAM} is neither beside this program nor on PATH; install it, or pass --daemon"))
}

fn spawn(home: &Home) -> Result<Child> {
    let log_file = home.log_file();
    let log = OpenOptions::new().create(true).append(true).open(&log_file).with_context(|| {
        format!("cannot write {}; free some space, or set AUTOFL_HOME to a writable directory", log_file.display())
    })?;
    if log.metadata()?.len() > LARGEST_LOG {
        log.set_len(0)?;
    }
    let program = program()?;
    let mut command = Command::new(&program);
    command.arg("--on-demand").env("AUTOFL_HOME", home.root()).current_dir(home.root());
    // The daemon lives long and needs no secret.
    for (name, _) in std::env::vars_os() {
        if name.to_str().is_some_and(|name| name.ends_with("_KEY") || name.ends_with("_TOKEN")) {
            command.env_remove(name);
        }
    }
    // In a group of its own, it is out of reach of this terminal's Ctrl-C.
    command.process_group(0).stdin(Stdio::null()).stdout(Stdio::null()).stderr(log);
    command.spawn().with_context(|| format!("cannot run {}", program.display()))
}
