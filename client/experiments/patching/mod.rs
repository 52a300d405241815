//! `--try-patches`: a model edits main code in the scratch copy, and learns how the tests take it.

mod edits;
mod workshop;

use anyhow::Result;
use autofl::text::count;
use autofl::v1::{CallToolResponse, ProofVerdict, Tool};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::bench::Bench;
use super::tools;
use super::verdicts::{Proven, Verdicts};
use crate::daemon::Session;
use crate::trials::Snapshot;
use workshop::{Accepted, Workshop};

const NAME: &str = "try_patch";
const DESCRIPTION: &str = "Edits main code in a scratch copy and runs the failing tests. Gives the compiler's errors, or \
    each test's outcome and what it printed.";
const CAVEAT: &str = "That shows a way to pass, not where the fault is. A model wrote it, and it has not been applied.";

type Request = (String, oneshot::Sender<Result<String, String>>);

/// The tool, as the runs hold it. They share one scratch copy, and so take turns.
pub struct Patcher(mpsc::UnboundedSender<Request>);

impl Patcher {
    pub fn tool() -> Tool {
        tools::define(NAME, DESCRIPTION, include_str!("tool.json"))
    }

    pub fn is_called(name: &str) -> bool {
        tools::is_called(name, NAME)
    }

    pub async fn try_patch(&self, arguments: &str) -> CallToolResponse {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send((arguments.into(), reply));
        let answer = answer.await.unwrap_or_else(|_| Err("Patches cannot be tried here. Go on by reading.".into()));
        tools::response(answer)
    }
}

/// The other end of a `Patcher`.
pub struct Patching {
    requests: mpsc::UnboundedReceiver<Request>,
    /// The variables that model-written code must not see.
    secret_variables: Vec<String>,
    tried: usize,
    /// The smallest that passed.
    best: Option<Accepted>,
}

impl Patching {
    pub fn new(secret_variables: Vec<String>) -> (Patcher, Self) {
        let (sender, requests) = mpsc::unbounded_channel();
        (Patcher(sender), Self { requests, secret_variables, tried: 0, best: None })
    }

    /// Answers until the `Patcher` is dropped. Gives the best patch, or else a warning.
    pub async fn serve(
        mut self,
        session: &Session,
        bench: &Bench<'_>,
        interrupt: &CancellationToken,
    ) -> Result<Verdicts, String> {
        let served = interrupt.run_until_cancelled(self.answer_all(session, bench)).await;
        let Some(best) = self.best else {
            return Err(match (served, self.tried) {
                (Some(Err(trouble)), _) => format!("patches could not be tried: {trouble:#}"),
                (_, 0) => "the model tried no patch".into(),
                (_, tried) => {
                    format!("the model tried {}, and none passed the failing and nearby tests", count(tried, "edit"))
                }
            });
        };
        bench
            .snapshot()
            .and_then(|snapshot| best.into_verdict(snapshot, self.tried))
            .map_err(|trouble| format!("a patch passed, but Git cannot show it: {trouble:#}"))
    }

    /// Nothing is built before the first request.
    async fn answer_all(&mut self, session: &Session, bench: &Bench<'_>) -> Result<()> {
        let Some(first) = self.requests.recv().await else { return Ok(()) };
        let failures = session.failures().await?;
        let trials = bench.trials(session, &failures, self.secret_variables.clone()).await?;
        let mut workshop = Workshop::open(trials, &failures, bench.options.test_budget).await?;
        let mut request = Some(first);
        while let Some((arguments, reply)) = request {
            let answer = match edits::apply(&arguments, &workshop.trials.real.sources, &workshop.trials.snapshot) {
                Ok(patch) => {
                    self.tried += 1;
                    let (text, accepted) = workshop.try_patch(patch).await?;
                    self.best = accepted.into_iter().chain(self.best.take()).min_by_key(Accepted::size);
                    Ok(text)
                }
                Err(remedy) => Err(remedy),
            };
            let _ = reply.send(answer);
            request = self.requests.recv().await;
        }
        Ok(())
    }
}

impl Accepted {
    fn into_verdict(self, snapshot: &Snapshot, trials: usize) -> Result<Verdicts> {
        let patch = snapshot.patch(&self.patch.edits, &[])?;
        let text = String::from_utf8_lossy(&patch).into_owned();
        let is_shown = |line: &&str| !["diff --git ", "index "].iter().any(|it| line.starts_with(it));
        let diff = text.split_inclusive('\n').filter(is_shown).collect();
        let mut proven = Proven { summary: self.summary, notes: vec![CAVEAT.into()], diff, ..Proven::default() };
        proven.proof.set_verdict(ProofVerdict::Patch);
        (proven.proof.failures, proven.proof.trials, proven.proof.patch) = (self.failures, trials as u32, Some(text));
        Ok(Verdicts { all: vec![proven], patch, ..Verdicts::default() })
    }
}
