//! The AutoFL method: several independent runs in which a model reads the code, explains the failure and names
//! its culprits.

mod prompt;
mod record;
mod run;

use std::time::Duration;

use anyhow::Result;
use autofl::text::count;
use autofl::v1::{Ranker, Tool};
use futures_util::{StreamExt, stream};
use indicatif::{MultiProgress, ProgressBar};
use serde_json::Value;
use tokio_util::sync::CancellationToken;

use crate::daemon::{RankOptions, Session};
use crate::experiments::{Inspector, Patcher, Verdicts};
use crate::llm::{Ask, Model};
use crate::terminal;
use prompt::Briefing;
pub use record::{Call, RunRecord, save_transcripts};
use run::Inquiry;

/// Runs start this far apart, so that a server sees them in order and a repeated job pairs up the same way.
const STAGGER: Duration = Duration::from_millis(3);
/// If so many agree, and the user has not asked for a number of runs, no more are made.
const FIRST_RUNS: usize = 2;
const CALLS_AFTER_A_PROOF: usize = 4;
/// Every tool costs tokens in every request, and these only help to find a cause.
const FOR_THE_SEARCH: [&str; 7] = [
    "get_covered_classes",
    "get_covered_methods",
    "get_comments",
    "search_code",
    "get_callees",
    "get_class_outline",
    "get_failure",
];
/// It is not offered when nothing has changed.
const DIFF_TOOL: &str = "get_diff";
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
    aids: Aids<'a>,
    /// Whether experiments have left only the explanation to give.
    is_proven: bool,
    /// One for each run.
    briefings: Vec<Briefing>,
}

/// The tools that run tests, where the user allows them.
pub struct Aids<'a> {
    pub patcher: Option<Patcher>,
    pub inspector: Option<Inspector<'a>>,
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
    pub async fn prepare(
        session: &'a Session,
        model: &'a Model,
        mut plan: Plan,
        aids: Aids<'a>,
        verdicts: &Verdicts,
    ) -> Result<Self> {
        let mut tools = session.workspace.tools().await?;
        // With a proof there is nothing left to vote on.
        let is_proven = verdicts.is_settled() && plan.style == PromptStyle::Guided;
        if is_proven {
            tools.retain(|tool| !FOR_THE_SEARCH.contains(&&*tool.name));
            plan.runs = if plan.stops_early { 1 } else { plan.runs };
            plan.max_calls = plan.max_calls.min(if aids.patcher.is_some() { usize::MAX } else { CALLS_AFTER_A_PROOF });
        }
        tools.retain(|tool| tool.name != DIFF_TOOL || !session.inputs.change.hunks.is_empty());
        tools.extend(aids.patcher.as_ref().map(|_| Patcher::tool()));
        tools.extend(aids.inspector.map(|_| Inspector::tool()));
        tools.retain(|tool| plan.max_calls > 0 && (tool.in_paper || plan.style == PromptStyle::Guided));
        let mut briefings = prompt::brief_runs(session, &plan, &tools, verdicts, is_proven).await?;
        if let Some(cap) = plan.max_tokens {
            // A few runs that finish are worth more than many that are cut off.
            let first_prompt = model.fit(&mut briefings[0].conversation(), &tools).max(1);
            briefings.truncate((cap / (first_prompt * PROMPTS_PER_USEFUL_RUN)).clamp(1, plan.runs as u64) as usize);
        }
        Ok(Self { session, model, plan, tools, aids, is_proven, briefings })
    }

    pub fn first_request(&self) -> Value {
        let ask = Ask { tools: &self.tools, may_call: true, reply_limit: None };
        self.model.request_body(&mut self.briefings[0].conversation(), ask)
    }

    /// Returns when every run has ended, or at once with what is known when `interrupt` fires.
    pub async fn conduct(&self, interrupt: &CancellationToken) -> Findings {
        let (all, lines) = (self.briefings.len(), &MultiProgress::new());
        let first =
            if self.plan.stops_early && self.plan.style == PromptStyle::Guided { FIRST_RUNS.min(all) } else { all };
        if lines.is_hidden() {
            let most = if first < all { "up to " } else { "" };
            terminal::note(&format!("Investigating with {}: {most}{}", self.model.endpoint().model, count(all, "run")));
        }
        let mut records = Vec::new();
        let runs = async {
            self.run_until(first, &mut records, lines).await;
            if first < all && !self.agree(&records).await {
                self.run_until(all, &mut records, lines).await;
            }
        };
        interrupt.run_until_cancelled(runs).await;
        for record in records.iter_mut().filter(|record| record.answer.is_none()) {
            record.error.get_or_insert_with(|| "interrupted".into());
        }
        let warnings = self.warnings(&records);
        Findings { model: Some(self.model.endpoint().model.clone()), runs: records, warnings }
    }

    /// Makes further runs, until there are so many.
    async fn run_until(&self, runs: usize, records: &mut Vec<RunRecord>, lines: &MultiProgress) {
        let (done, allowance) = (records.len(), self.plan.max_tokens.map(|cap| cap / self.briefings.len() as u64));
        records.extend(self.briefings[done..runs].iter().map(RunRecord::new));
        let runs = stream::iter(self.briefings.iter().zip(records).enumerate().skip(done)).then(|run| async move {
            if run.0 > done {
                tokio::time::sleep(STAGGER).await;
            }
            run
        });
        let complete = |(place, (briefing, record)): (usize, (&Briefing, _))| {
            let line = lines.add(ProgressBar::new_spinner().with_prefix(format!("run {}: ", place + 1)));
            let progress = terminal::start_spinning(line, "starting");
            Inquiry {
                job: self,
                conversation: briefing.conversation(),
                record,
                allowance,
                progress,
                has_explained: false,
            }
            .complete()
        };
        runs.for_each_concurrent(self.plan.concurrency, complete).await;
    }

    /// Whether all the runs name the same thing first.
    async fn agree(&self, records: &[RunRecord]) -> bool {
        let runs: Vec<_> = records.iter().map(RunRecord::for_ranking).collect();
        let options = RankOptions { ranker: Ranker::Weighed, top: 1, with_source: 0, with_signals: false };
        let Ok(ranked) = self.session.rank(&runs, options).await else { return false };
        let firsts: Vec<_> = ranked.runs.iter().map(|run| run.names.first().and_then(|it| it.place.as_ref())).collect();
        firsts.iter().all(|first| first.is_some() && *first == firsts[0])
    }

    fn warnings(&self, records: &[RunRecord]) -> Vec<String> {
        let total = records.len();
        let mut warnings = self.model.warnings();
        if self.briefings.len() < self.plan.runs {
            warnings.push(format!(
                "--max-tokens allows only {} of {}",
                self.briefings.len(),
                count(self.plan.runs, "run")
            ));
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
