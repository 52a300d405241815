//! One request to a model's server, with a deadline and bounded retries.

use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use backon::{BackoffBuilder, ExponentialBuilder};
use reqwest::header::HeaderMap;
use reqwest::{Client, Response, StatusCode, redirect};
use serde_json::Value;

use super::bounds::LARGEST_BODY;
use super::endpoint::Endpoint;
use super::refusal::{Kind, Refusal};
use crate::network::is_loopback;

const RETRIES: usize = 4;
const FIRST_PAUSE: Duration = Duration::from_millis(500);
/// A server that asks for more patience than this is not waited for. A limit by the minute asks for up to 61 s.
const LONGEST_PAUSE: Duration = Duration::from_secs(90);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

pub struct Transport {
    client: Client,
    timeout: Duration,
}

impl Transport {
    pub fn new(endpoint: &Endpoint, timeout: Duration) -> Result<Self> {
        // This fails only if a provider is installed already.
        #[allow(deprecated, reason = "the other provider, aws-lc, is slow to build")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        // A redirect would carry the key and the code to a host that the user never named.
        let mut client = Client::builder().redirect(redirect::Policy::none());
        client = client.connect_timeout(CONNECT_TIMEOUT).timeout(timeout);
        client = client.user_agent(concat!("autofl/", env!("CARGO_PKG_VERSION")));
        if is_loopback(&endpoint.url) {
            client = client.no_proxy();
        }
        if endpoint.url.scheme() == "http" {
            // Loading the system's certificates is slow, and fails in a container that has none.
            client = client.tls_certs_only([]);
        }
        Ok(Self { client: client.build().context("cannot set up HTTPS")?, timeout })
    }

    pub async fn post(
        &self,
        endpoint: &Endpoint,
        body: &Value,
        on_wait: &(impl Fn(&str) + Sync),
    ) -> Result<Value, Refusal> {
        let backoff = ExponentialBuilder::new().with_min_delay(FIRST_PAUSE).with_max_times(RETRIES).with_jitter();
        let mut pauses = backoff.build().enumerate();
        loop {
            let refusal = match self.attempt(endpoint, body).await {
                Ok(reply) => return Ok(reply),
                Err(refusal) => refusal,
            };
            let pause = match (refusal.kind, pauses.next()) {
                (Kind::Busy, Some((_, pause))) => refusal.retry_after.unwrap_or(pause),
                // These seldom mend themselves, and a timed-out reply may have been paid for.
                (Kind::Unreachable | Kind::TimedOut, Some((0, pause))) => pause,
                _ => return Err(refusal),
            };
            if pause > LONGEST_PAUSE {
                return Err(Refusal::new(Kind::Busy, format!("{refusal}; it asks to wait {} s", pause.as_secs())));
            }
            on_wait(&format!("retrying in {:.0} s: {refusal}", pause.as_secs_f64().ceil()));
            tokio::time::sleep(pause).await;
        }
    }

    async fn attempt(&self, endpoint: &Endpoint, body: &Value) -> Result<Value, Refusal> {
        let request = self.client.post(endpoint.url.clone()).json(body).headers(endpoint.headers.clone());
        let response = request.send().await.map_err(|error| self.broken(endpoint, error))?;
        let (status, retry_after) = (response.status(), retry_after(response.headers()));
        let text = self.read_body(endpoint, response).await?;
        let refused = |status| {
            let refusal = Refusal::from_response(status, &endpoint.redact(&text));
            Refusal { retry_after: retry_after.or(refusal.retry_after), ..refusal }
        };
        if !status.is_success() {
            return Err(refused(status));
        }
        let json: Value = serde_json::from_str(&text).map_err(|_| Refusal::not_a_reply(&endpoint.redact(&text)))?;
        if json["error"].is_null() {
            return Ok(json);
        }
        // Gateways pass their upstream's error on inside a 200.
        let inner = json["error"]["code"].as_u64().and_then(|code| StatusCode::from_u16(code.try_into().ok()?).ok());
        // The Responses API names the cause of a response that failed.
        let is_passing = matches!(json["error"]["code"].as_str(), Some("server_error" | "rate_limit_exceeded"));
        let refusal = refused(inner.unwrap_or(status));
        Err(if is_passing { Refusal { kind: Kind::Busy, ..refusal } } else { refusal })
    }

    async fn read_body(&self, endpoint: &Endpoint, mut response: Response) -> Result<String, Refusal> {
        let mut body = Vec::new();
        while let Some(chunk) = response.chunk().await.map_err(|error| self.broken(endpoint, error))? {
            body.extend_from_slice(&chunk);
            if body.len() > LARGEST_BODY {
                return Err(Refusal::new(Kind::Oversized, format!("the reply is over {} MiB", LARGEST_BODY >> 20)));
            }
        }
        Ok(String::from_utf8_lossy(&body).into_owned())
    }

    fn broken(&self, endpoint: &Endpoint, error: reqwest::Error) -> Refusal {
        let address = endpoint.address();
        if error.is_timeout() && !error.is_connect() {
            return Refusal::new(Kind::TimedOut, format!("no reply from {address} in {} s", self.timeout.as_secs()));
        }
        let kind = if error.is_connect() { Kind::Unreachable } else { Kind::Busy };
        let error = anyhow::Error::from(error.without_url());
        Refusal::new(kind, format!("no connection to {address}: {}", error.root_cause()))
    }
}

/// Milliseconds (OpenAI and Azure), seconds or an HTTP date.
fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name)?.to_str().ok();
    let number = |name, unit: f64| Duration::try_from_secs_f64(header(name)?.trim().parse::<f64>().ok()? * unit).ok();
    number("retry-after-ms", 0.001).or_else(|| number("retry-after", 1.0)).or_else(|| {
        let time = httpdate::parse_http_date(header("retry-after")?).ok()?;
        Some(time.duration_since(SystemTime::now()).unwrap_or_default())
    })
}
