//! What each run is told. The words are in `prompts/`.

use std::collections::HashSet;

use anyhow::Result;
use autofl::text::first_chars;
use autofl::v1::{Cause, CauseKind, DescribeFailureResponse, Failure, FailureKind, Place, Ranker, Tool};
use futures_util::future::try_join_all;
use minijinja::{Value, context};

use super::{Plan, PromptStyle};
use crate::daemon::one_of_each_first;
use crate::daemon::{RankOptions, Session};
use crate::experiments::{Proven, Verdicts};
use crate::llm::Conversation;
use crate::templates;
use crate::terminal::excerpt;

pub const OUT_OF_CALLS: &str = include_str!("prompts/out_of_calls.txt");
pub const NOT_RUN: &str = include_str!("prompts/not_run.txt");
pub const CALL_TOO_LONG: &str = include_str!("prompts/call_too_long.txt");

/// After a proof, the explanation ends with this and a name.
pub const CULPRIT: &str = "Culprit:";

const SUSPECTS: RankOptions = RankOptions { ranker: Ranker::Fused, top: 200, with_source: 0, with_signals: false };
const SHORTLISTED: usize = 10;
const OTHER_FAILURES_SHOWN: usize = 15;
const PROOFS_SHOWN: usize = 3;
const LINES_AROUND_A_CAUSE: u32 = 15;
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
    pub has_shortlist: bool,
    /// The suspects whose changes the task shows.
    pub shown: Vec<Place>,
}

impl Briefing {
    pub fn conversation(&self) -> Conversation {
        Conversation::new(self.system.clone(), self.task.clone())
    }
}

pub fn final_question(style: PromptStyle) -> &'static str {
    Prompts::of(style).final_question.trim()
}

/// Deals the failures out to the runs, round-robin. A guided run gets one of each cause before a second of any.
pub async fn brief_runs(
    session: &Session,
    plan: &Plan,
    tools: &[Tool],
    verdicts: &Verdicts,
    is_proven: bool,
) -> Result<Vec<Briefing>> {
    let total = session.opened.failure_count as usize;
    let per_run = plan.tests_per_run.min(total);
    let is_guided = plan.style == PromptStyle::Guided;
    let groups = match is_guided && total > 1 {
        true => session.rank(&[], RankOptions { top: 1, with_source: 0, ..SUSPECTS }).await?.groups,
        false => Vec::new(),
    };
    let order = one_of_each_first(groups.iter().map(|group| &group.failures[..]), total);
    let shown = order.iter().take(plan.runs * per_run);
    let described = try_join_all(shown.map(|&index| session.describe(index, !is_guided))).await?;
    let all = if is_guided && total > per_run { session.failures().await? } else { Vec::new() };
    let is_unchanged = session.inputs.change.hunks.is_empty();
    // What is proven takes the place of the guesses.
    let suspects = if is_proven || !is_guided && is_unchanged {
        Vec::new()
    } else {
        let options = RankOptions { top: if is_unchanged { SHORTLISTED } else { SUSPECTS.top }, ..SUSPECTS };
        session.suspects(&[], &[], options).await?.suspects
    };
    let (diff, shown) = diff_excerpt(&suspects);
    let proofs = Vec::from_iter(verdicts.all.iter().take(PROOFS_SHOWN).map(proof_context));
    let tools = Vec::from_iter(tools.iter().map(|tool| tool.name.clone()));
    let shortlist: Vec<_> = suspects.iter().take(SHORTLISTED).filter(|_| is_guided).map(suspect_context).collect();
    let causes = if is_proven { code_of_causes(session, verdicts).await? } else { Vec::new() };
    let shared = context! {
        max_calls => plan.max_calls, tools, shortlist, diff, proofs, is_proven, causes, culprit => CULPRIT,
    };
    let (engine, prompts) = (templates::engine(), Prompts::of(plan.style));
    let system = engine.render_str(prompts.system, shared.clone())?;
    let brief = |run: usize| {
        let places = (run * per_run..(run + 1) * per_run).map(|place| place % total);
        let (failures, tests): (Vec<_>, Vec<_>) = places.map(|at| (order[at], failure_context(&described[at]))).unzip();
        let others = order.iter().filter(|index| !failures.contains(index));
        let others = unlike_first(others.filter_map(|&index| all.get(index as usize)));
        let (unlisted, others) =
            (total - per_run - others.len(), Vec::from_iter(others.into_iter().map(other_context)));
        let task = engine.render_str(prompts.task, context! { tests, others, unlisted, ..shared.clone() })?;
        Ok(Briefing { failures, system: system.clone(), task, has_shortlist: is_guided, shown: shown.clone() })
    };
    (0..plan.runs).map(brief).collect()
}

/// What a model would ask for first.
async fn code_of_causes(session: &Session, verdicts: &Verdicts) -> Result<Vec<String>> {
    let proofs = verdicts.all.iter().map(|it| &it.proof);
    let places = proofs.flat_map(|it| it.undo.iter().chain(it.conditions.iter().filter_map(|it| it.place.as_ref())));
    let mut places = Vec::from_iter(places);
    places.dedup_by(|next, shown| {
        next.path == shown.path && next.end_line.abs_diff(shown.end_line) < LINES_AROUND_A_CAUSE
    });
    let mut texts = Vec::new();
    for Place { path, start_line, end_line } in places.into_iter().take(PROOFS_SHOWN) {
        let (first, last) = (start_line.saturating_sub(LINES_AROUND_A_CAUSE).max(1), end_line + LINES_AROUND_A_CAUSE);
        let arguments = serde_json::json!({"path": format!("{path}:{first}-{last}")}).to_string();
        let read = session.call_tool("read_file", &arguments, false).await?;
        texts.extend((!read.is_error).then_some(read.text));
    }
    Ok(texts)
}

fn proof_context(Proven { summary, diff, notes, values, .. }: &Proven) -> Value {
    let told = Vec::from_iter([summary].into_iter().chain(values).chain(notes).map(|line| excerpt(line, 600)));
    context! { told => told.join("\n"), diff => first_chars(diff, LONGEST_DIFF) }
}

fn failure_context(described: &DescribeFailureResponse) -> Value {
    let failure = described.failure.clone().unwrap_or_default();
    let name = failure.test.as_ref().map_or_else(|| reported_name(&failure), |test| test.signature.clone());
    let is_inherited = |class: &String| !name.replace('$', ".").starts_with(&format!("{}.", class.replace('$', ".")));
    let subclass = failure.class_name.filter(|class| failure.test.is_some() && is_inherited(class));
    let DescribeFailureResponse { test_source, trace, output, .. } = described.clone();
    let is_step = failure.kind != FailureKind::Unspecified as i32;
    context! { name, subclass, is_step, reported_as => failure.reported_as, source => test_source, trace, output }
}

fn reported_name(failure: &Failure) -> String {
    Vec::from_iter(failure.class_name.as_deref().into_iter().chain(failure.method.as_deref())).join(".")
}

/// As many as are shown. Those of a test or a kind that is already there come last.
fn unlike_first<'a>(failures: impl Iterator<Item = &'a Failure>) -> Vec<&'a Failure> {
    let (mut tests, mut kinds) = (HashSet::new(), HashSet::new());
    let repeats = |it: &'a Failure| {
        let kind = (&it.root_cause, it.top_frame.as_ref().map(|frame| (&frame.path, frame.line)));
        ((!kinds.insert(kind), !tests.insert((&it.class_name, &it.method))), it)
    };
    let mut failures = Vec::from_iter(failures.map(repeats));
    failures.sort_by_key(|&(repeats, _)| repeats);
    failures.into_iter().map(|(_, failure)| failure).take(OTHER_FAILURES_SHOWN).collect()
}

fn other_context(failure: &Failure) -> Value {
    let (name, message) = (reported_name(failure), excerpt(&failure.root_message, 200));
    context! { number => failure.index + 1, name, cause => failure.root_cause.clone(), message }
}

/// It is named as an answer may name it.
fn suspect_context(suspect: &Cause) -> Value {
    let name = match suspect.kind() {
        CauseKind::Class | CauseKind::Resource | CauseKind::Build => format!("{}:{}", suspect.path, suspect.start_line),
        _ => suspect.name.clone(),
    };
    context! { name, reasons => suspect.reasons.clone() }
}

/// As much of the diff as fits, with the best suspects first, and those of them that fit whole.
fn diff_excerpt(suspects: &[Cause]) -> (String, Vec<Place>) {
    let (mut diff, mut shown) = (String::new(), Vec::new());
    for suspect in suspects.iter().filter(|suspect| !suspect.diff.is_empty()) {
        diff += &format!("+++ {}\n{}\n", suspect.path, suspect.diff.trim_end());
        if diff.len() > LONGEST_DIFF {
            diff.truncate(diff.floor_char_boundary(LONGEST_DIFF));
            return (diff + "\n[...]", shown);
        }
        shown.push(Place { path: suspect.path.clone(), start_line: suspect.start_line, end_line: suspect.end_line });
    }
    (diff, shown)
}
