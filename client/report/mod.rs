//! The outcome of a job, and its formats. `Report` is the JSON; every other format is a view of it.

mod code;
mod format;
mod html;
mod markdown;
mod proof;
mod sarif;
mod suspect;
mod text;
mod wording;

use std::collections::BTreeMap;

use anyhow::Result;
use autofl::folders::checkout_of;
use autofl::v1::{self, ConfidenceBand, RankResponse, Verdict};
use serde::Serialize;

use crate::daemon::{RankOptions, Session};
use crate::experiments::Verdicts;
use crate::investigation::{Call, Findings, RunRecord};
use crate::llm::Usage;
pub use code::{Coverage, Failure, Method, Resolution};
pub use format::{Format, Output};
use proof::Proof;
use suspect::Suspect;
pub use text::View;

#[derive(Clone, Copy, Debug, Default, PartialEq, clap::ValueEnum, serde::Deserialize, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Ranker {
    /// By all the evidence; a model that has read the code and explains the failure by it comes first
    #[default]
    Fused,
    /// The same, but a model is only ever one more signal
    Weighed,
    /// By the model's votes, as in the AutoFL paper
    Paper,
}

/// How much a report holds.
#[derive(Clone, Copy)]
pub struct Extent {
    /// Suspects; 0 is all.
    pub top: usize,
    /// How many suspects come with their source, and how many failures with their test and trace.
    pub detailed: Detailed,
    pub signals: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Detailed {
    pub suspects: u32,
    pub failures: usize,
}

#[derive(Default, Serialize)]
pub struct Report {
    #[serde(skip)]
    repo: std::path::PathBuf,
    /// Empty unless the repository is a folder of a larger Git checkout.
    #[serde(skip)]
    folder_in_checkout: std::path::PathBuf,
    /// Whether the change is the cause of any failure. False only if it is that of none, and `None` if neither was shown.
    pub yours: Option<bool>,
    /// Set if the confidence is low.
    pub advice: Option<String>,
    pub proofs: Vec<Proof>,
    /// Empty if no change is proven and no patch passed.
    #[serde(skip)]
    patch: Vec<u8>,
    /// Where the reader finds the patch that undoes what is proven.
    #[serde(skip)]
    patch_file: Option<std::path::PathBuf>,
    pub failures: Vec<Failure>,
    pub flaky_tests: Vec<String>,
    pub suspects: Vec<Suspect>,
    /// How far to trust the first suspect.
    #[serde(skip)]
    pub band: Option<&'static str>,
    pub change: ChangeSummary,
    pub ranking: Vec<Ranked>,
    /// Methods in all, of which `ranking` holds the first.
    pub candidates: u32,
    pub ranker: Ranker,
    pub confidence: Option<Confidence>,
    pub groups: Vec<Group>,
    /// The explanation that argues best for the top suspect.
    pub explanation: Option<String>,
    pub disagreement: Option<String>,
    /// Why the best suspect that a run explains is not the first.
    pub why_not_first: Option<String>,
    #[serde(skip)]
    explained: Option<v1::Explanation>,
    pub coverage: Coverage,
    pub model: Option<String>,
    pub runs: Vec<RunSummary>,
    pub usage: Usage,
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub feature_names: Vec<String>,
}

#[derive(Default, Serialize)]
pub struct ChangeSummary {
    pub base: Option<String>,
    pub hunks: usize,
    pub summary: String,
}

/// A member in the ranking.
#[derive(Serialize)]
pub struct Ranked {
    #[serde(flatten)]
    pub method: Method,
    pub score: f64,
    pub votes: f64,
    /// Places in `runs`.
    pub named_by: Vec<u32>,
    pub reasons: Vec<String>,
    pub focus_lines: Vec<u32>,
    pub changed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub signals: Option<BTreeMap<String, f64>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub features: Vec<f32>,
}

#[derive(Serialize)]
pub struct Confidence {
    pub value: f64,
    pub band: &'static str,
}

#[derive(Serialize)]
pub struct Group {
    /// Places in `failures`.
    pub failures: Vec<u32>,
    pub ranking: Vec<Ranked>,
}

#[derive(Serialize)]
pub struct RunSummary {
    /// Places in `failures`.
    pub failures: Vec<u32>,
    pub calls: Vec<Call>,
    pub explanation: String,
    pub answer: Option<String>,
    /// What the answer was taken for: signatures, or else `path:line`.
    pub named: Vec<String>,
    pub unresolved: Vec<String>,
    /// Why the answer is only one more signal. `None` for a judgement.
    pub doubt: Option<String>,
    pub error: Option<String>,
    pub usage: Usage,
}

impl Report {
    /// Has the daemon rank the session, and gathers all that is known.
    pub async fn compile(
        session: &Session,
        findings: Findings,
        verdicts: Verdicts,
        ranker: Ranker,
        extent: Extent,
    ) -> Result<Self> {
        let Some(base) = &verdicts.found_base else {
            return Self::of(session, findings, verdicts, ranker, extent).await;
        };
        let wider = session.since(base).await?;
        let report = Self::of(&wider, findings, verdicts, ranker, extent).await;
        wider.close().await;
        report
    }

    async fn of(
        session: &Session,
        findings: Findings,
        verdicts: Verdicts,
        ranker: Ranker,
        extent: Extent,
    ) -> Result<Self> {
        let (repo, change) = (session.workspace.root(), &session.inputs.change);
        let base = change.base.as_ref().map(|base| base.commit.clone());
        let proven: Vec<_> = verdicts.all.iter().map(|it| it.proof.clone()).collect();
        let mut report = Self {
            repo: repo.into(),
            folder_in_checkout: repo.strip_prefix(checkout_of(repo).unwrap_or(repo))?.into(),
            yours: match proven.iter().any(|it| it.yours == Some(true)) {
                true => Some(true),
                false => (!proven.is_empty() && proven.iter().all(|it| it.yours.is_some())).then_some(false),
            },
            proofs: verdicts.all.into_iter().map(Proof::from).collect(),
            patch: verdicts.patch,
            patch_file: verdicts.saved_patch,
            change: ChangeSummary { base, hunks: change.hunks.len(), summary: change.summary.clone() },
            flaky_tests: session.opened.flaky_tests.clone(),
            coverage: session.opened.coverage.clone().unwrap_or_default().into(),
            ranker,
            model: findings.model,
            ..Self::default()
        };
        let mut notes = [findings.warnings, verdicts.warnings].concat();
        if !findings.runs.is_empty() && findings.runs.iter().all(|run| run.answer.is_none()) {
            report.ranker = Ranker::Fused;
            notes.push("no run gave an answer, so this ranking is by evidence alone".into());
        }
        if session.opened.failure_count > 0 {
            report.failures = list_failures(session, extent.detailed.failures).await?;
            let runs: Vec<_> = findings.runs.iter().map(RunRecord::for_ranking).collect();
            let options = extent.options(report.ranker);
            let (ranked, listed) = tokio::try_join!(
                session.rank_under(&runs, &proven, RankOptions { with_source: 0, ..options }),
                session.suspects(&runs, &proven, options)
            )?;
            report.band = band_name(listed.confidence_band());
            report.why_not_first = listed.explanation.as_ref().and_then(|it| non_empty(it.why_not_first.clone()));
            report.explained = listed.explanation;
            report.suspects = listed.suspects.into_iter().map(Suspect::from).collect();
            if report.suspects.iter().any(|it| it.is_called_by_proven) {
                let first = report.proofs.iter_mut().find(|proof| proof.verdict == "change");
                first
                    .into_iter()
                    .for_each(|it| it.notes.push("The change calls new code, which is ranked next below.".into()));
            }
            report.take_ranking(ranked, findings.runs, extent.signals);
            if session.inputs.is_outdated {
                report.doubt_all();
            }
            let is_settled = report.proofs.iter().any(|proof| proof.verdict != "unknown");
            report.advice = report.advise(session.inputs.is_outdated).filter(|_| !is_settled);
        }
        report.warnings = [session.warnings(), notes].concat();
        Ok(report)
    }

    /// The JSON, in which the suspects that the text report shows with code have it too.
    pub fn with_source_lines(&self) -> Result<serde_json::Value> {
        let mut json = serde_json::to_value(self)?;
        for (place, suspect) in self.suspects.iter().enumerate().filter(|(_, it)| !it.source.is_empty()) {
            let lines = suspect.excerpt().into_iter().flatten();
            json["suspects"][place]["source"] =
                lines.map(|it| serde_json::json!({"line": it.number, "text": it.text})).collect();
        }
        Ok(json)
    }

    /// Points the reader to one of the files that the job writes, if that is the patch.
    pub fn name_patch_among(&mut self, outputs: &[Output]) {
        let written = outputs.iter().find(|output| output.format == Format::Patch && !self.patch.is_empty());
        if let Some((own, written)) = self.patch_file.as_mut().zip(written) {
            own.clone_from(&written.file);
        }
    }

    /// The code may no longer fail as reported, or even compile. Only an experiment on it still counts.
    fn doubt_all(&mut self) {
        let low = band_name(ConfidenceBand::Low);
        if !self.proofs.iter().any(|proof| matches!(proof.verdict, "change" | "order" | "environment")) {
            self.band = self.band.and(low);
        }
        self.confidence.iter_mut().zip(low).for_each(|(confidence, low)| confidence.band = low);
    }

    fn take_ranking(&mut self, ranked: RankResponse, records: Vec<RunRecord>, signals: bool) {
        self.confidence = band_name(ranked.confidence_band()).map(|band| Confidence { value: ranked.confidence, band });
        let suspects = |ranking: Vec<_>, signals| ranking.into_iter().map(|one| Ranked::new(one, signals)).collect();
        self.ranking = suspects(ranked.ranking, signals);
        (self.candidates, self.feature_names) = (ranked.total, ranked.feature_names);
        let group =
            |group: v1::FailureGroup| Group { failures: group.failures, ranking: suspects(group.ranking, false) };
        self.groups = ranked.groups.into_iter().map(group).collect();
        self.disagreement = non_empty(ranked.disagreement);

        let readings = ranked.runs.into_iter().chain(std::iter::repeat_with(Default::default));
        self.runs =
            records.into_iter().zip(readings).map(|(record, reading)| RunSummary::new(record, reading)).collect();
        let explaining = ranked.explaining_run.and_then(|place| self.runs.get(place as usize));
        self.explanation = explaining.and_then(|run| non_empty(run.explanation.clone()));
        self.runs.iter().for_each(|run| self.usage += run.usage);
    }
}

fn band_name(band: ConfidenceBand) -> Option<&'static str> {
    match band {
        ConfidenceBand::Unspecified => None,
        ConfidenceBand::Low => Some("low"),
        ConfidenceBand::Medium => Some("medium"),
        ConfidenceBand::High => Some("high"),
    }
}

async fn list_failures(session: &Session, detailed: usize) -> Result<Vec<Failure>> {
    let mut failures: Vec<Failure> = session.failures().await?.into_iter().map(Failure::from).collect();
    for (index, failure) in failures.iter_mut().enumerate().take(detailed) {
        let described = session.describe(index as u32, false).await?;
        (failure.test_source, failure.trace) = (described.test_source, described.trace);
    }
    Ok(failures)
}

impl Extent {
    fn options(self, ranker: Ranker) -> RankOptions {
        let ranker = match ranker {
            Ranker::Fused => v1::Ranker::Fused,
            Ranker::Weighed => v1::Ranker::Weighed,
            Ranker::Paper => v1::Ranker::Paper,
        };
        RankOptions { ranker, top: self.top, with_source: self.detailed.suspects, with_signals: self.signals }
    }
}

impl Ranked {
    /// As `path:line`, at the line to open first.
    fn place(&self, prefix: &std::path::Path) -> String {
        self.method.place(prefix, self.focus_lines.first().copied().unwrap_or(self.method.start_line))
    }

    fn new(suspect: v1::Suspect, signals: bool) -> Self {
        Self {
            method: suspect.method.unwrap_or_default().into(),
            score: suspect.score,
            votes: suspect.votes,
            named_by: suspect.named_by,
            reasons: suspect.reasons,
            focus_lines: suspect.focus_lines,
            changed: suspect.changed,
            signals: signals.then(|| suspect.signals.into_iter().collect()),
            features: suspect.features,
        }
    }
}

impl RunSummary {
    fn new(record: RunRecord, reading: v1::RunReading) -> Self {
        let (mut named, mut unresolved) = (Vec::new(), Vec::new());
        for name in reading.names {
            let resolution = name.resolution.unwrap_or_default();
            match (resolution.verdict(), resolution.matches.into_iter().next(), name.place) {
                (Verdict::Exact | Verdict::Likely, Some(method), _) => named.push(method.signature),
                (.., Some(place)) => named.push(format!("{}:{}", place.path, place.start_line)),
                _ => unresolved.push(name.text),
            }
        }
        let RunRecord { failures, calls, explanation, answer, error, usage, .. } = record;
        Self { failures, calls, explanation, answer, named, unresolved, doubt: reading.doubt, error, usage }
    }
}

fn non_empty(text: String) -> Option<String> {
    (!text.is_empty()).then_some(text)
}
