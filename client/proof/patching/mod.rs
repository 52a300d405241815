//! `--try-patches`: a model edits main code in the scratch copy, and learns how the tests take it.

mod edits;
mod workshop;

use anyhow::Result;
use autofl::home::Home;
use autofl::text::count;
use autofl::v1::{CallToolResponse, ProofVerdict, Tool};
use tokio::sync::{mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::finding::{Finding, Journal};
use super::setup;
use crate::daemon::Session;
use crate::test_runner::Options;
use crate::test_runner::guard::Guard;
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
        let (name, description, parameters_json) = (NAME.into(), DESCRIPTION.into(), include_str!("tool.json").into());
        Tool { name, description, parameters_json, in_paper: false, needs_session: true }
    }

    pub fn is_called(name: &str) -> bool {
        name.rsplit('.').next() == Some(NAME)
    }

    pub async fn try_patch(&self, arguments: &str) -> CallToolResponse {
        let (reply, answer) = oneshot::channel();
        let _ = self.0.send((arguments.into(), reply));
        let answer = answer.await.unwrap_or_else(|_| Err("Patches cannot be tried here. Go on by reading.".into()));
        CallToolResponse { is_error: answer.is_err(), text: answer.unwrap_or_else(|text| text), ..Default::default() }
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
        options: &Options,
        interrupt: &CancellationToken,
    ) -> Result<Finding, String> {
        let served = interrupt.run_until_cancelled(self.answer_all(session, options)).await;
        let Some(best) = self.best else {
            return Err(match (served, self.tried) {
                (Some(Err(trouble)), _) => format!("patches could not be tried: {trouble:#}"),
                (_, 0) => "the model tried no patch".into(),
                (_, tried) => {
                    format!("the model tried {}, and none passed the failing and nearby tests", count(tried, "edit"))
                }
            });
        };
        best.into_finding(session, self.tried)
            .map_err(|trouble| format!("a patch passed, but Git cannot show it: {trouble:#}"))
    }

    /// Nothing is copied or built before the first request.
    async fn answer_all(&mut self, session: &Session, options: &Options) -> Result<()> {
        let Some(first) = self.requests.recv().await else { return Ok(()) };
        let (guard, journal, failures) =
            (Guard::start(&Home::from_env()?)?, Journal::quiet(), session.failures().await?);
        let (scratch, sources) = setup::copy(session, &failures, &guard).await?;
        let mut lab = setup::lab(session, options, &failures, &journal, scratch, &sources, &guard).await?;
        lab.hide_variables(self.secret_variables.clone());
        let mut workshop = Workshop::open(lab, session, &failures, options.test_budget).await?;
        let mut request = Some(first);
        while let Some((arguments, reply)) = request {
            let answer = match edits::apply(&arguments, &sources, |path| workshop.today(path)) {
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
    fn into_finding(self, session: &Session, trials: usize) -> Result<Finding> {
        let patch = String::from_utf8_lossy(&self.patch.files.patch(session.workspace.root())?).into_owned();
        let shown =
            patch.split_inclusive('\n').filter(|line| !["diff --git ", "index "].iter().any(|it| line.starts_with(it)));
        let mut finding = Finding {
            summary: self.summary,
            notes: vec![CAVEAT.into()],
            diff: shown.collect(),
            undoing: self.patch.files,
            ..Finding::default()
        };
        finding.proof.set_verdict(ProofVerdict::Patch);
        (finding.proof.failures, finding.proof.trials, finding.proof.patch) =
            (self.failures, trials as u32, Some(patch));
        Ok(finding)
    }
}

/// A patch gives the verdict only where `--prove` has none. Undoing a proven change is preferred to it.
pub fn with_patch(mut findings: Vec<Finding>, mut patch: Finding) -> Vec<Finding> {
    if findings.is_empty() {
        return vec![patch];
    }
    if findings.iter().any(|it| it.proof.verdict() == ProofVerdict::Change) {
        patch.undoing = Default::default();
    }
    let is_fixed = |it: &&mut Finding| it.proof.failures.iter().all(|at| patch.proof.failures.contains(at));
    for finding in findings.iter_mut().filter(is_fixed) {
        match finding.proof.verdict() {
            // Such a test may have passed by chance.
            ProofVerdict::Flaky | ProofVerdict::Passes => continue,
            ProofVerdict::Unspecified => finding.summary.clone_from(&patch.summary),
            _ => finding.notes.push(patch.summary.clone()),
        }
        if finding.proof.verdict() == ProofVerdict::Unspecified {
            finding.proof.set_verdict(ProofVerdict::Patch);
        }
        finding.diff +=
            &if finding.diff.is_empty() { patch.diff.clone() } else { format!("\nThe model's patch:\n{}", patch.diff) };
        finding.notes.push(CAVEAT.into());
        finding.proof.patch.clone_from(&patch.proof.patch);
        finding.undoing.0.extend(patch.undoing.0.clone());
    }
    findings
}
