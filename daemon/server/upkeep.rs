//! Frees what nobody uses, and notices when an on-demand daemon is no longer needed.

use std::sync::Arc;
use std::time::Duration;

use super::calls::Calls;
use super::socket::Socket;
use crate::options::Options;
use crate::service::Daemon;

/// Returns only when the daemon should stop, with the reason.
pub async fn run(daemon: &Arc<Daemon>, calls: &Calls, socket: &Socket, options: &Options) -> &'static str {
    let limits = &options.limits;
    let period = check_period(limits.session_timeout.min(limits.keep_in_memory).min(limits.keep_on_disk), 60);
    tokio::spawn(free_unused(daemon.clone(), period));
    loop {
        tokio::time::sleep(check_period(options.idle_timeout, 5)).await;
        if options.on_demand && !socket.is_in_place() {
            return "its socket was removed";
        }
        if options.on_demand && calls.idle_for() > options.idle_timeout && daemon.sessions.count() == 0 {
            return "idle";
        }
    }
}

async fn free_unused(daemon: Arc<Daemon>, period: Duration) {
    loop {
        tokio::time::sleep(period).await;
        let daemon = daemon.clone();
        // The panic hook has logged any panic, and the next round tries again.
        let _ = tokio::task::spawn_blocking(move || {
            daemon.expire();
            daemon.registry.maintain();
        })
        .await;
    }
}

fn check_period(timeout: Duration, longest_seconds: u64) -> Duration {
    (timeout / 4).clamp(Duration::from_millis(20), Duration::from_secs(longest_seconds))
}
