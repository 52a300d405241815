//! A thousand sessions, open and calling at once.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use autofl::v1::{self, Method};
use futures_util::future::try_join_all;
use tonic::transport::Channel;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_client::HealthClient;

use crate::calls::tool_call;
use crate::rig::{Client, Rig, class_and_name};
use crate::table::Table;

const SESSIONS: usize = 1000;
const CONNECTIONS: usize = 20;
const CALLS_EACH: usize = 30;

struct Caller<'a> {
    channel: Channel,
    session: String,
    /// Where this session's failure, and no other's, was thrown.
    method: &'a Method,
}

pub async fn thousand_sessions(rig: &mut Rig, table: &mut Table) -> Result<()> {
    let mut channels = Vec::new();
    for _ in 0..CONNECTIONS {
        channels.push(rig.sandbox.channel().await);
    }
    let opening = rig.samples.iter().map(|sample| &sample.method).take(SESSIONS).zip(channels.iter().cycle());
    let callers = try_join_all(opening.map(|(method, channel)| Caller::open(rig, channel.clone(), method))).await?;
    try_join_all(callers.iter().map(Caller::check_isolation)).await?;

    let tools = time_all(callers.iter().map(Caller::call_tools)).await?;
    let health = time_all(callers.iter().map(Caller::check_health)).await?;
    let per_second = |elapsed: Duration| (SESSIONS * CALLS_EACH) as f64 / elapsed.as_secs_f64();
    table.fact("1,000 sessions calling at once", "no errors, no cross-talk");
    let measured = format!("{:.0} / {:.0} a second", per_second(health), per_second(tools));
    let ratio = tools.div_duration_f64(health);
    table.ratio("Health checks, against those sessions' tool calls", &measured, ratio, (f64::INFINITY, 2.0));
    Ok(())
}

async fn time_all(work: impl Iterator<Item = impl Future<Output = Result<()>>>) -> Result<Duration> {
    let began = Instant::now();
    try_join_all(work).await?;
    Ok(began.elapsed())
}

impl<'a> Caller<'a> {
    async fn open(rig: &Rig, channel: Channel, method: &'a Method) -> Result<Self> {
        let opened = Client::new(channel.clone()).open_session(rig.session_failing_in(method)).await?;
        Ok(Self { channel, session: opened.into_inner().session_id, method })
    }

    async fn check_isolation(&self) -> Result<()> {
        let request = v1::ListFailuresRequest { session_id: self.session.clone(), page: None };
        let failures = Client::new(self.channel.clone()).list_failures(request).await?.into_inner().failures;
        let places: Vec<_> =
            failures.iter().flat_map(|failure| &failure.top_frame).map(|at| (&*at.path, at.line)).collect();
        let own = (&*self.method.path, self.method.end_line);
        ensure!(places == [own], "the session of {:?} holds {failures:?}", class_and_name(self.method));
        Ok(())
    }

    async fn call_tools(&self) -> Result<()> {
        let mut client = Client::new(self.channel.clone());
        for _ in 0..CALLS_EACH {
            tool_call(&mut client, &self.session, self.method).await?;
        }
        Ok(())
    }

    async fn check_health(&self) -> Result<()> {
        let mut client = HealthClient::new(self.channel.clone());
        for _ in 0..CALLS_EACH {
            client.check(HealthCheckRequest::default()).await?;
        }
        Ok(())
    }
}
