//! What happens around every call: it is counted and logged, and a panic ends only that call.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{Request, State};
use axum::middleware::Next;
use axum::response::Response;
use futures_util::FutureExt;
use parking_lot::Mutex;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use tonic::{Code, Status};

use crate::error::Error;

type Labels<const N: usize> = [(&'static str, String); N];

pub struct Calls {
    pub in_flight: Gauge,
    pub counts: Family<Labels<2>, Counter>,
    pub seconds: Family<Labels<1>, Histogram>,
    last_ended: Mutex<Instant>,
}

impl Calls {
    pub fn new() -> Self {
        let seconds =
            Family::new_with_constructor((|| Histogram::new(exponential_buckets(0.0001, 4.0, 11))) as fn() -> _);
        Self { in_flight: Gauge::default(), counts: Family::default(), seconds, last_ended: Mutex::new(Instant::now()) }
    }

    pub fn idle_for(&self) -> Duration {
        if self.in_flight.get() > 0 { Duration::ZERO } else { self.last_ended.lock().elapsed() }
    }
}

/// A call in flight. It is recorded when dropped, so that a call whose client vanished counts too.
struct Call<'a> {
    calls: &'a Calls,
    path: &'a str,
    began: Instant,
    status: Status,
}

impl Drop for Call<'_> {
    fn drop(&mut self) {
        let (code, ended) = (self.status.code(), Instant::now());
        let seconds = (ended - self.began).as_secs_f64();
        // These two answer any path, and a label for each would grow without bound.
        let is_known = !matches!(code, Code::Unimplemented | Code::Unauthenticated);
        let method = self.path.rsplit('/').next().filter(|_| is_known).unwrap_or("other");
        self.calls.counts.get_or_create(&[("method", method.into()), ("code", format!("{code:?}"))]).inc();
        self.calls.seconds.get_or_create(&[("method", method.into())]).observe(seconds);
        *self.calls.last_ended.lock() = ended;
        self.calls.in_flight.dec();
        match code {
            Code::Ok => tracing::debug!(method, ?code, seconds, "call"),
            _ => tracing::info!(method, ?code, seconds, error = self.status.message(), "call"),
        }
    }
}

pub async fn observe(State(calls): State<Arc<Calls>>, request: Request, next: Next) -> Response {
    let uri = request.uri().clone();
    calls.in_flight.inc();
    let mut call = Call { calls: &calls, path: uri.path(), began: Instant::now(), status: Status::cancelled("") };
    let response = AssertUnwindSafe(next.run(request)).catch_unwind().await;
    let response = response.unwrap_or_else(|_| Status::from(Error::panicked()).into_http());
    // An error comes in the headers. Success comes in trailers, after the body.
    call.status = Status::from_header_map(response.headers()).unwrap_or_else(|| Status::ok(""));
    if call.status.code() != Code::OutOfRange {
        return response;
    }
    // tonic's own code for a message that is too large is not the one that gRPC specifies.
    call.status =
        Error::Exhausted("the request is larger than the limit of 4 MiB; send inputs with Upload".into()).into();
    call.status.clone().into_http()
}
