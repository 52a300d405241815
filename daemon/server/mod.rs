//! The process around the service: its lock, its listeners, its upkeep and its end.

mod calls;
mod metrics;
mod socket;
mod tcp;
mod upkeep;

use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use autofl::home::Home;
use axum::middleware::from_fn_with_state;
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_stream::wrappers::UnixListenerStream;
use tonic::server::NamedService;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

pub use socket::AlreadyRunning;

use crate::options::Options;
use crate::service::{self, Daemon};
use calls::Calls;

/// The names that health checks ask about: the whole server, and the API.
const HEALTH_NAMES: [&str; 2] = ["", autofl::v1::autofl_service_server::AutoflServiceServer::<()>::NAME];

/// Serves until the daemon is told to stop.
pub fn run(options: &Options) -> Result<()> {
    let shared = tcp::Settings::check(&options.sharing)?;
    let home = Home::from_env()?;
    home.prepare()?;
    let _lock = socket::lock(&home)?;
    let daemon = Arc::new(Daemon::new(home.root(), options)?);
    let runtime = tokio::runtime::Runtime::new().context("cannot start the daemon's threads")?;
    let outcome = runtime.block_on(serve(&home, daemon, shared, options));
    // Work that has outlasted the grace is abandoned. The index and stored coverage survive that.
    runtime.shutdown_background();
    outcome
}

async fn serve(home: &Home, daemon: Arc<Daemon>, shared: Option<tcp::Settings>, options: &Options) -> Result<()> {
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let calls = Arc::new(Calls::new());
    let (health, routes) = routes(&daemon).await?;
    let observed = |routes: axum::Router| Routes::from(routes.layer(from_fn_with_state(calls.clone(), calls::observe)));
    let stopping = || daemon.stopping.clone().cancelled_owned();

    let mut listeners = JoinSet::new();
    if let Some(address) = options.sharing.metrics {
        metrics::serve(address, calls.clone(), daemon.clone()).await?;
    }
    if let Some(shared) = shared {
        let (mut server, connections) = shared.bind(server())?;
        let router = server.add_routes(observed(shared.guard(routes.clone())));
        listeners.spawn(router.serve_with_incoming_shutdown(connections, stopping()));
    }
    let (listener, socket) = socket::bind(home)?;
    let router = server().add_routes(observed(routes));
    listeners.spawn(router.serve_with_incoming_shutdown(UnixListenerStream::new(listener), stopping()));
    tracing::info!(socket = %home.socket().display(), pid = std::process::id(), version = autofl::VERSION, "serving");

    let reason = tokio::select! {
        _ = terminate.recv() => "SIGTERM",
        _ = interrupt.recv() => "SIGINT",
        () = stopping() => "a client asked",
        reason = upkeep::run(&daemon, &calls, &socket, options) => reason,
    };
    tracing::info!(reason, "stopping");
    set_health(&health, ServingStatus::NotServing).await;
    daemon.stopping.cancel();
    drop(socket);
    finish(listeners, daemon, options.limits.shutdown_grace).await;
    Ok(())
}

fn server() -> Server {
    // Pings find the clients that vanished without closing their connection.
    const PING_EVERY: Duration = Duration::from_secs(120);
    const MAX_CALLS_PER_CONNECTION: u32 = 1_024;
    Server::builder().http2_keepalive_interval(Some(PING_EVERY)).max_concurrent_streams(MAX_CALLS_PER_CONNECTION)
}

async fn routes(daemon: &Arc<Daemon>) -> Result<(HealthReporter, axum::Router)> {
    let (health, health_service) = tonic_health::server::health_reporter();
    set_health(&health, ServingStatus::Serving).await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(autofl::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let routes = Routes::new(service::new(daemon.clone()))
        .add_service(health_service)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    Ok((health, routes.into_axum_router()))
}

async fn set_health(health: &HealthReporter, status: ServingStatus) {
    for name in HEALTH_NAMES {
        health.set_service_status(name, status).await;
    }
}

/// Lets calls finish, then lets the index writers save.
async fn finish<T: 'static>(listeners: JoinSet<T>, daemon: Arc<Daemon>, grace: Duration) {
    if tokio::time::timeout(grace, listeners.join_all()).await.is_err() {
        tracing::warn!("some calls did not finish within the grace");
    }
    if tokio::time::timeout(grace, tokio::task::spawn_blocking(move || daemon.registry.close())).await.is_err() {
        tracing::warn!("an index was still being written; the next daemon will catch up");
    }
}
