//! A team daemon, over TCP.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use reqwest::Url;
use tonic::metadata::AsciiMetadataValue;
use tonic::service::Interceptor;
use tonic::transport::{Certificate, ClientTlsConfig, Endpoint};
use tonic::{Request, Status};

use super::{Client, explain, handshake};
use crate::network::is_loopback;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Pings tell a long call from a dead peer.
const PING_INTERVAL: Duration = Duration::from_secs(30);

/// What goes with every call.
#[derive(Clone, Default)]
pub struct Headers(Vec<(&'static str, AsciiMetadataValue)>);

impl Interceptor for Headers {
    fn call(&mut self, mut request: Request<()>) -> Result<Request<()>, Status> {
        for (name, value) in &self.0 {
            request.metadata_mut().insert(*name, value.clone());
        }
        Ok(request)
    }
}

pub(super) async fn connect(address: &str, authority: Option<&Path>, affinity: &str) -> Result<Client> {
    let mut endpoint = match Url::parse(address) {
        Ok(url) if url.scheme() == "https" => Endpoint::from_shared(address.to_owned())?.tls_config(tls(authority)?)?,
        Ok(url) if url.scheme() == "http" => {
            ensure!(is_loopback(&url), "--daemon {address} would send the token and reports in the clear; use https");
            Endpoint::from_shared(address.to_owned())?
        }
        _ => bail!("--daemon {address} is not a URL such as https://autofl.example.com:7411"),
    };
    endpoint = endpoint.connect_timeout(CONNECT_TIMEOUT).http2_keep_alive_interval(PING_INTERVAL);
    let client = super::client(endpoint.connect_lazy(), headers(affinity)?);
    handshake(&client).await.map_err(explain).with_context(|| format!("cannot use {address}"))?;
    Ok(client)
}

fn tls(authority: Option<&Path>) -> Result<ClientTlsConfig> {
    let Some(file) = authority else { return Ok(ClientTlsConfig::new().with_native_roots()) };
    let pem = std::fs::read(file).with_context(|| format!("cannot read --daemon-ca {}", file.display()))?;
    Ok(ClientTlsConfig::new().ca_certificate(Certificate::from_pem(pem)))
}

fn headers(affinity: &str) -> Result<Headers> {
    let mut headers = vec![("autofl-affinity", xxhash_rust::xxh3::xxh3_64(affinity.as_bytes()).into())];
    if let Some(token) = std::env::var("AUTOFL_TOKEN").ok().filter(|token| !token.trim().is_empty()) {
        let bearer = format!("Bearer {}", token.trim()).parse();
        let mut bearer: AsciiMetadataValue = bearer.context("AUTOFL_TOKEN holds a character that no header can")?;
        bearer.set_sensitive(true);
        headers.push(("authorization", bearer));
    }
    Ok(Headers(headers))
}
