//! Prometheus metrics. They name no repository, path or test.

use std::net::SocketAddr;
use std::sync::Arc;

use anyhow::{Context, Result};
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use tokio::net::TcpListener;

use super::calls::Calls;
use crate::service::Daemon;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

/// Starts serving /metrics, for as long as the process runs.
pub async fn serve(address: SocketAddr, calls: Arc<Calls>, daemon: Arc<Daemon>) -> Result<()> {
    let listener = TcpListener::bind(address).await.with_context(|| format!("cannot serve metrics on {address}"))?;
    tracing::info!(address = %listener.local_addr()?, "serving metrics");
    let scrape = move || {
        let text = render(&calls, &daemon).map_err(|_| StatusCode::INTERNAL_SERVER_ERROR);
        std::future::ready(([(CONTENT_TYPE, OPEN_METRICS)], text))
    };
    let router = axum::Router::new().route("/metrics", axum::routing::get(scrape));
    tokio::spawn(axum::serve(listener, router).into_future());
    Ok(())
}

fn render(calls: &Calls, daemon: &Daemon) -> Result<String, std::fmt::Error> {
    let mut registry = Registry::with_prefix("autofl");
    registry.register("calls", "Calls that have ended", calls.counts.clone());
    registry.register("call_seconds", "Time from a call's start to its answer", calls.seconds.clone());
    registry.register("calls_in_flight", "Calls that are running or waiting", calls.in_flight.clone());
    let repositories = daemon.registry.statuses();
    let polled = repositories.iter().filter(|status| status.polling).count();
    let files = repositories.iter().map(|status| status.counts().files as usize).sum();
    for (name, help, value) in [
        ("sessions", "Open sessions", daemon.sessions.count()),
        ("repositories", "Repositories in memory", repositories.len()),
        ("repositories_polled", "Repositories whose edits cannot be watched", polled),
        ("indexed_files", "Source files in those repositories", files),
    ] {
        registry.register(name, help, ConstGauge::new(value as i64));
    }
    let mut text = String::new();
    prometheus_client::encoding::text::encode(&mut text, &registry)?;
    Ok(text)
}
