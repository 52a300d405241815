//! Running the user's own command as a shell would, while keeping what it prints.

use std::io::{self, IsTerminal, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use anyhow::{Context, Result};
use futures_util::stream::{self, StreamExt, select_all};
use rustix::process::{Pid, Signal, kill_process};
use tokio::io::AsyncReadExt;
use tokio::net::unix::pipe::Receiver;
use tokio::signal::unix::{SignalKind, signal};

use super::log::Log;
use super::process::drain;

const PASSED_ON: [Signal; 4] = [Signal::INT, Signal::QUIT, Signal::TERM, Signal::HUP];

pub struct Ended {
    /// For a signal, 128 and its number.
    pub code: u8,
    /// Whether this program was told to stop.
    pub is_cancelled: bool,
}

pub async fn pass_through(words: &[String], log: &mut Log) -> Result<Ended> {
    let listen = |own: Signal| {
        let mut received = signal(SignalKind::from_raw(own.as_raw()))?;
        Ok(stream::poll_fn(move |context| received.poll_recv(context)).map(move |()| own))
    };
    let mut signals = select_all(PASSED_ON.into_iter().map(listen).collect::<io::Result<Vec<_>>>()?);
    let ((out, to_out), (err, to_err)) = (io::pipe()?, io::pipe()?);
    let (mut out, mut err) = (Receiver::from_owned_fd(out.into())?, Receiver::from_owned_fd(err.into())?);
    let mut child = tokio::process::Command::new(&words[0])
        .args(&words[1..])
        .stdin(Stdio::inherit())
        .stdout(to_out)
        .stderr(to_err)
        .spawn()
        .with_context(|| format!("cannot start {}", words[0]))?;

    let mut copy = |bytes: &[u8], mut stream: Box<dyn Write>| {
        let _ = stream.write_all(bytes).and_then(|()| stream.flush());
        log.append(bytes);
    };
    let (mut buffers, mut is_cancelled) = ((vec![0; 1 << 16], vec![0; 1 << 16]), false);
    let status = loop {
        tokio::select! {
            status = child.wait() => break status?,
            Ok(length @ 1..) = out.read(&mut buffers.0) => copy(&buffers.0[..length], Box::new(io::stdout())),
            Ok(length @ 1..) = err.read(&mut buffers.1) => copy(&buffers.1[..length], Box::new(io::stderr())),
            Some(received) = signals.next() => {
                is_cancelled = true;
                // A terminal sends these to the build too, which may take a second one for "stop at once".
                let is_of_terminal = matches!(received, Signal::INT | Signal::QUIT) && io::stdin().is_terminal();
                let own = child.id().and_then(|id| Pid::from_raw(id.try_into().ok()?)).filter(|_| !is_of_terminal);
                let _ = own.map(|own| kill_process(own, received));
            }
        }
    };
    drain(&out, |bytes| copy(bytes, Box::new(io::stdout())));
    drain(&err, |bytes| copy(bytes, Box::new(io::stderr())));
    if status.signal() == Some(Signal::KILL.as_raw()) {
        log.append(b"\nKilled\n");
    }
    let code = status.code().or(status.signal().map(|number| 128 + number)).unwrap_or(1);
    Ok(Ended { code: code as u8, is_cancelled: is_cancelled || status.signal() == Some(Signal::INT.as_raw()) })
}
