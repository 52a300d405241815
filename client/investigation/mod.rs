//! The AutoFL method: several independent runs in which a model reads the code, explains the failure and names
//! its culprits.

mod prompt;
mod record;
mod run;

use std::time::Duration;

use anyhow::Result;
use autofl::text::count;
use autofl::v1::Tool;
use futures_util::{StreamExt, stream};
use indicatif::{MultiProgress, ProgressBar};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::daemon::Session;
use crate::llm::{Ask, Model};
use crate::terminal;
use prompt::Briefing;
pub use record::{Call, RunRecord, save_transcripts};
use run::Inquiry;

/// Runs start this far apart, so that a server sees them in order and a repeated job pairs up the same way.
const STAGGER: Duration = Duration::from_millis(3);
/// Under a token cap, a run is worth starting if it can afford its first prompt this many times.
const PROMPTS_PER_USEFUL_RUN: u64 = 6;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PromptStyle {
    /// The failure, the evidence's shortlist and every tool
    #[default]
    Guided,
    /// As in the AutoFL paper: the failure and four tools, with no hints
    Paper,
}

#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub runs: usize,
    /// Whether no more runs start once the first ones agree.
    pub stops_early: bool,
    pub concurrency: usize,
    pub max_calls: usize,
    pub style: PromptStyle,
    pub tests_per_run: usize,
    pub max_tokens: Option<u64>,
}

pub struct Investigation<'a> {
    session: &'a Session,
    model: &'a Model,
    plan: Plan,
    tools: Vec<Tool>,
    /// One for each run.
    briefings: Vec<Briefing>,
}

/// What the runs found.
#[derive(Default)]
pub struct Findings {
    /// `None` if no model was asked.
    pub model: Option<String>,
    pub runs: Vec<RunRecord>,
    pub warnings: Vec<String>,
}

impl<'a> Investigation<'a> {
    pub async fn prepare(session: &'a Session, model: &'a Model, plan: Plan) -> Result<Self> {
        let mut tools = session.workspace.tools().await?;
        tools.retain(|tool| plan.max_calls > 0 && (tool.in_paper || plan.style == PromptStyle::Guided));
        let mut briefings = prompt::brief_runs(session, &plan).await?;
        if let Some(cap) = plan.max_tokens {
            // A few runs that finish are worth more than many that are cut off.
            let first_prompt = model.fit(&mut briefings[0].conversation(), &tools).max(1);
            briefings.truncate((cap / (first_prompt * PROMPTS_PER_USEFUL_RUN)).clamp(1, plan.runs as u64) as usize);
        }
        Ok(Self { session, model, plan, tools, briefings })
    }

    pub fn first_request(&self) -> Value {
        let ask = Ask { tools: &self.tools, may_call: true, reply_limit: None };
        self.model.request_body(&mut self.briefings[0].conversation(), ask)
    }

    /// Returns when every run has ended, or at once with what is known when `interrupt` fires.
    pub async fn conduct(&self, interrupt: &CancellationToken) -> Findings {
        let mut records: Vec<_> = self.briefings.iter().map(RunRecord::new).collect();
        let allowance = self.plan.max_tokens.map(|cap| cap / records.len() as u64);
        let lines = &MultiProgress::new();
        if lines.is_hidden() {
            terminal::note(&format!(
                "Investigating with {}: {}",
                self.model.endpoint().model,
                count(records.len(), "run")
            ));
        }
        let runs = stream::iter(self.briefings.iter().zip(&mut records).enumerate()).then(|run| async {
            if run.0 > 0 {
                tokio::time::sleep(STAGGER).await;
            }
            run
        });
        let runs = runs.for_each_concurrent(self.plan.concurrency, |(place, (briefing, record))| async move {
            let line = lines.add(ProgressBar::new_spinner().with_prefix(format!("run {}: ", place + 1)));
            let progress = terminal::start_spinning(line, "starting");

            Inquiry { job: self, conversation: briefing.conversation(), record, allowance, progress }.complete().await;
        });
        interrupt.run_until_cancelled(runs).await;
        for record in records.iter_mut().filter(|record| record.answer.is_none()) {
            record.error.get_or_insert_with(|| "interrupted".into());
        }
        let warnings = self.warnings(&records);
        Findings { model: Some(self.model.endpoint().model.clone()), runs: records, warnings }
    }

    fn warnings(&self, records: &[RunRecord]) -> Vec<String> {
        let total = records.len();
        let mut warnings = self.model.warnings();
        if total < self.plan.runs {
            warnings.push(format!("--max-tokens allows only {} of {}", total, count(self.plan.runs, "run")));
        }
        let errors: Vec<_> = records.iter().filter_map(|record| record.error.as_ref()).collect();
        for (place, error) in errors.iter().enumerate() {
            if !errors[..place].contains(error) {
                let times = errors.iter().filter(|other| *other == error).count();
                warnings.push(format!("{times} of {} failed: {error}", count(total, "run")));
            }
        }
        warnings
    }
}
