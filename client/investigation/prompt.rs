//! What each run is told. The words are in `prompts/`.

use anyhow::Result;
use autofl::v1::{Cause, DescribeFailureResponse, Ranker, Suspect};
use futures_util::future::try_join_all;
use minijinja::{Value, context};

use super::{Plan, PromptStyle};
use crate::daemon::{RankOptions, Session};

use crate::llm::Conversation;
use crate::templates;

pub const OUT_OF_CALLS: &str = include_str!("prompts/out_of_calls.txt");
pub const NOT_RUN: &str = include_str!("prompts/not_run.txt");
pub const CALL_TOO_LONG: &str = include_str!("prompts/call_too_long.txt");

const SHORTLIST: RankOptions = RankOptions { ranker: Ranker::Fused, top: 10, with_source: 0, with_signals: false };
const CHANGES: RankOptions = RankOptions { top: 200, ..SHORTLIST };
const LONGEST_DIFF: usize = 12_000;

struct Prompts {
    system: &'static str,
    task: &'static str,
    final_question: &'static str,
}

impl Prompts {
    fn of(style: PromptStyle) -> Self {
        match style {
            PromptStyle::Guided => Self {
                system: include_str!("prompts/guided/system.txt"),
                task: include_str!("prompts/guided/task.txt"),
                final_question: include_str!("prompts/guided/final_question.txt"),
            },
            PromptStyle::Paper => Self {
                system: include_str!("prompts/paper/system.txt"),
                task: include_str!("prompts/paper/task.txt"),
                final_question: include_str!("prompts/paper/final_question.txt"),
            },
        }
    }
}

/// How one run begins. Nothing in it varies between jobs on the same failure, so providers can cache it.
pub struct Briefing {
    pub failures: Vec<u32>,
    pub system: String,
    pub task: String,
}

impl Briefing {
    pub fn conversation(&self) -> Conversation {
        Conversation::new(self.system.clone(), self.task.clone())
    }
}

pub fn final_question(style: PromptStyle) -> &'static str {
    Prompts::of(style).final_question.trim()
}

/// Deals the failures out to the runs, round-robin.
pub async fn brief_runs(session: &Session, plan: &Plan) -> Result<Vec<Briefing>> {
    let total = session.opened.failure_count as usize;
    let per_run = plan.tests_per_run.min(total);
    let shown = 0..total.min(plan.runs * per_run) as u32;
    let described = try_join_all(shown.map(|index| session.describe(index))).await?;
    let shortlist = match plan.style {
        PromptStyle::Guided => session.rank(&[], SHORTLIST).await?.ranking,
        PromptStyle::Paper => Vec::new(),
    };
    let diff = match session.inputs.change.hunks.is_empty() {
        true => String::new(),
        false => diff_excerpt(&session.suspects(&[], &[], CHANGES).await?.suspects),
    };
    let shared = context! {
        max_calls => plan.max_calls,
        other_failures => total - per_run,
        shortlist => shortlist.iter().map(suspect_context).collect::<Vec<_>>(),
        diff => diff,
    };
    let (engine, prompts) = (templates::engine(), Prompts::of(plan.style));
    let system = engine.render_str(prompts.system, shared.clone())?;
    let brief = |run: usize| {
        let failures: Vec<_> = (run * per_run..(run + 1) * per_run).map(|place| (place % total) as u32).collect();
        let tests: Vec<_> = failures.iter().map(|&index| failure_context(&described[index as usize])).collect();
        let task = engine.render_str(prompts.task, context! { tests, ..shared.clone() })?;
        Ok(Briefing { failures, system: system.clone(), task })
    };
    (0..plan.runs).map(brief).collect()
}

fn failure_context(described: &DescribeFailureResponse) -> Value {
    let failure = described.failure.clone().unwrap_or_default();
    let written = Vec::from_iter(failure.class_name.into_iter().chain(failure.method)).join(".");
    let name = failure.test.map_or(written, |test| test.signature);
    let DescribeFailureResponse { test_source, trace, output, .. } = described.clone();
    context! { name, reported_as => failure.reported_as, source => test_source, trace, output }
}

fn suspect_context(suspect: &Suspect) -> Value {
    let signature = suspect.method.as_ref().map(|method| method.signature.clone());
    context! { signature, reasons => suspect.reasons.clone() }
}

/// As much of the diff as fits, with the best suspects first.
fn diff_excerpt(suspects: &[Cause]) -> String {
    let mut diff = String::new();
    for suspect in suspects.iter().filter(|suspect| !suspect.diff.is_empty()) {
        diff += &format!("+++ {}\n{}\n", suspect.path, suspect.diff.trim_end());
        if diff.len() > LONGEST_DIFF {
            diff.truncate(diff.floor_char_boundary(LONGEST_DIFF));
            return diff + "\n[...]";
        }
    }
    diff
}
