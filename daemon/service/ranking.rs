//! The Rank call.

use autofl::v1 as api;

use super::paging::{DEFAULT_SIZE, Window};
use super::{Daemon, wire};
use crate::error::{Error, Result};
use crate::index::{Member, MemberId};
use crate::ranking::focus::{Focus, Line};
use crate::ranking::{Band, Evidence, Ranker, Ranking, Run, Signals};

const MOST_RUNS: usize = 100;
const MOST_WITH_SOURCE: usize = 50;
const MOST_SOURCE_LINES: usize = 200;

pub async fn rank(daemon: &Daemon, request: api::RankRequest) -> Result<api::RankResponse> {
    if request.runs.len() > MOST_RUNS {
        return Err(Error::Invalid(format!("{} runs were sent; send {MOST_RUNS} at most", request.runs.len())));
    }
    let ranker = match api::Ranker::try_from(request.ranker) {
        Ok(api::Ranker::Unspecified | api::Ranker::Fused) => Ranker::Fused,
        Ok(api::Ranker::Paper) => Ranker::Paper,
        Err(_) => return Err(Error::Invalid(format!("this daemon has no ranker {}", request.ranker))),
    };
    let (session, window) = (daemon.sessions.get(&request.session_id)?, Window::of(request.page, DEFAULT_SIZE)?);
    let as_run = |api::Run { explanation, answer, read, listed }| Run { explanation, answer, read, listed };
    let runs: Vec<_> = request.runs.into_iter().map(as_run).collect();
    let with_source = MOST_WITH_SOURCE.min(request.with_source as usize);
    let work = move || {
        let answer = Answer { ranking: Ranking::of(&session, ranker, &runs)?, focus: Focus::new(&session)? };
        let page = answer.page(window, with_source, request.with_signals)?;
        if window.start == 0 { answer.with_summary(page) } else { Ok(page) }
    };
    daemon.compute.run(work).await
}

struct Answer<'a> {
    ranking: Ranking<'a>,
    focus: Focus<'a>,
}

impl Answer<'_> {
    fn page(&self, window: Window, with_source: usize, with_signals: bool) -> Result<api::RankResponse> {
        let Ranking { session, suspects, .. } = &self.ranking;
        // Once runs have spoken, all the evidence is one signal among theirs.
        let by_evidence_alone = suspects.first().is_some_and(|top| top.signals.is_empty());
        let of_evidence = (with_signals && by_evidence_alone).then(|| Evidence::signals(session)).transpose()?;
        let mut failure = None;
        let (ranking, next_page_token) = window.cut(suspects.iter().enumerate(), |(place, suspect)| {
            let signals = of_evidence.as_ref().and_then(|all| all.get(&suspect.member)).unwrap_or(&suspect.signals);
            let signals = if with_signals { signal_map(signals) } else { Default::default() };
            let described = self.suspect(suspect.member, suspect.score, place < with_source);
            api::Suspect { signals, ..described.map_err(|error| failure = Some(error)).unwrap_or_default() }
        });
        let total = suspects.len() as u32;
        failure.map_or(Ok(api::RankResponse { ranking, next_page_token, total, ..Default::default() }), Err)
    }

    fn with_summary(&self, page: api::RankResponse) -> Result<api::RankResponse> {
        let ranking = &self.ranking;
        let band = match ranking.band() {
            None => api::ConfidenceBand::Unspecified,
            Some(Band::Low) => api::ConfidenceBand::Low,
            Some(Band::Medium) => api::ConfidenceBand::Medium,
            Some(Band::High) => api::ConfidenceBand::High,
        };
        let groups = ranking.evidence.groups.iter().map(|group| {
            let suspects = ranking.of_group(group).into_iter().map(|(id, share)| self.suspect(id, share, false));
            let failures = group.failures.iter().map(|&index| index as u32).collect();
            Ok(api::FailureGroup { failures, ranking: suspects.collect::<Result<_>>()? })
        });
        let readings = ranking.ballots.0.iter().map(|ballot| {
            let names = ballot.names.iter().map(|(text, found)| api::NamedMethod {
                text: text.clone(),
                resolution: Some(wire::resolution(&ranking.session.snapshot, found)),
            });
            api::RunReading { names: names.collect() }
        });
        Ok(api::RankResponse {
            runs: readings.collect(),
            groups: groups.collect::<Result<_>>()?,
            confidence: ranking.confidence,
            confidence_band: band.into(),
            explaining_run: ranking.top().and_then(|top| ranking.ballots.advocate(top)).map(|run| run as u32),
            disagreement: ranking.disagreement().unwrap_or_default(),
            ..page
        })
    }

    fn suspect(&self, id: MemberId, score: f64, with_source: bool) -> Result<api::Suspect> {
        let Ranking { session, ballots, .. } = &self.ranking;
        let member = session.snapshot.member(id);
        let (lines, focus_lines) = self.focus.on(member)?;
        Ok(api::Suspect {
            method: Some(wire::method(member)),
            score,
            votes: ballots.votes(id),
            named_by: ballots.named_by(id).into_iter().map(|run| run as u32).collect(),
            reasons: self.ranking.reasons(member),
            source: if with_source { source_around(member, &lines, focus_lines[0])? } else { Vec::new() },
            focus_lines,
            changed: session.is_changed(member),
            signals: Default::default(),
        })
    }
}

fn signal_map(signals: &Signals) -> std::collections::HashMap<String, f64> {
    signals.iter().map(|&(name, value)| (name.to_owned(), (f64::from(value) * 1e4).round() / 1e4)).collect()
}

fn source_around(member: Member, lines: &[Line], centre: u32) -> Result<Vec<api::SourceLine>> {
    let source = member.file.source()?;
    let above = ((centre - member.start_line()) as usize).saturating_sub(MOST_SOURCE_LINES / 2);
    let shown = lines.iter().skip(above.min(lines.len().saturating_sub(MOST_SOURCE_LINES))).take(MOST_SOURCE_LINES);
    Ok(shown.map(|line| wire::source_line(&source, line)).collect())
}
