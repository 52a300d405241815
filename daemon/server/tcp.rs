//! The TCP listener of a team daemon: its tokens and its TLS.

use std::fs;
use std::net::SocketAddr;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use axum::extract::{Request, State};
use axum::http::header::AUTHORIZATION;
use axum::middleware::{Next, from_fn_with_state};
use axum::response::Response;
use subtle::ConstantTimeEq;
use tonic::Status;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, Server, ServerTlsConfig};

use crate::options::Sharing;

const SHORTEST_TOKEN: usize = 16;
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Settings {
    address: SocketAddr,
    tokens: Arc<[String]>,
    identity: Option<Identity>,
}

impl Settings {
    /// None unless TCP was asked for. It refuses settings that would expose the code.
    pub fn check(sharing: &Sharing) -> Result<Option<Self>> {
        let Some(address) = sharing.listen else { return Ok(None) };
        let tokens = tokens(sharing.token_file.as_deref())?;
        let identity = match (&sharing.tls_cert, &sharing.tls_key) {
            (Some(cert), Some(key)) => Some(Identity::from_pem(read(cert)?, read(key)?)),
            _ => None,
        };
        if !address.ip().to_canonical().is_loopback() {
            ensure!(
                !tokens.is_empty(),
                "{address} is not loopback, so it needs a token; give --token-file or set AUTOFL_TOKEN"
            );
            ensure!(identity.is_some(), "{address} is not loopback, so it needs TLS; give --tls-cert and --tls-key");
        }
        Ok(Some(Self { address, tokens, identity }))
    }

    pub fn bind(&self, mut server: Server) -> Result<(Server, TcpIncoming)> {
        if let Some(identity) = self.identity.clone() {
            let tls = ServerTlsConfig::new().identity(identity).timeout(HANDSHAKE_TIMEOUT);
            server =
                server.tls_config(tls).context("--tls-cert and --tls-key are not a PEM certificate and its key")?;
        }
        let connections =
            TcpIncoming::bind(self.address).with_context(|| format!("cannot listen on {}", self.address))?;
        let (tls, token) = (self.identity.is_some(), !self.tokens.is_empty());
        tracing::info!(address = %connections.local_addr()?, tls, token, "serving TCP");
        Ok((server, connections.with_nodelay(Some(true))))
    }

    pub fn guard(&self, routes: axum::Router) -> axum::Router {
        let check = from_fn_with_state(self.tokens.clone(), authenticate);
        if self.tokens.is_empty() { routes } else { routes.layer(check) }
    }
}

fn read(path: &Path) -> Result<String> {
    fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))
}

fn tokens(file: Option<&Path>) -> Result<Arc<[String]>> {
    let text = file.map_or_else(|| Ok(std::env::var("AUTOFL_TOKEN").unwrap_or_default()), read)?;
    let lines = text.trim_start_matches('\u{FEFF}').lines().map(str::trim);
    let tokens: Arc<[String]> = lines.filter(|line| !line.is_empty()).map(String::from).collect();
    ensure!(file.is_none() || !tokens.is_empty(), "--token-file is empty; make a token with `openssl rand -hex 32`");
    ensure!(
        tokens.iter().all(|token| token.len() >= SHORTEST_TOKEN && token.bytes().all(|byte| byte.is_ascii_graphic())),
        "a token needs {SHORTEST_TOKEN} or more ASCII characters and no spaces; make one with `openssl rand -hex 32`"
    );
    Ok(tokens)
}

/// Health checks need no token, because load balancers cannot send one.
async fn authenticate(State(tokens): State<Arc<[String]>>, request: Request, next: Next) -> Response {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
    let given =
        header.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")).map_or("", |(_, token)| token.trim());
    let is_known = tokens.iter().any(|token| token.as_bytes().ct_eq(given.as_bytes()).into());
    if is_known || request.uri().path().starts_with("/grpc.health.v1.Health/") {
        return next.run(request).await;
    }
    Status::unauthenticated("the token is missing or wrong; set AUTOFL_TOKEN to one that this daemon was given")
        .into_http()
}
