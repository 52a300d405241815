//! The answer to Rank, and what ListSuspects shares with it.

use autofl::v1 as api;
use rustc_hash::FxHashMap;

use super::paging::Window;
use super::wire;
use crate::error::{Error, Result};
use crate::index::Member;
use crate::ranking::focus::Line;
use crate::ranking::{HIGH_CHANCE, MEDIUM_CHANCE, Matrix, Ranker, Ranking, Suspect, Testimony};

const MOST_RUNS: usize = 100;
const MOST_SOURCE_LINES: usize = 200;

pub fn read_ranker(ranker: i32) -> Result<Ranker> {
    match api::Ranker::try_from(ranker) {
        Ok(api::Ranker::Unspecified | api::Ranker::Fused) => Ok(Ranker::Fused),
        Ok(api::Ranker::Weighed) => Ok(Ranker::Weighed),
        Ok(api::Ranker::Paper) => Ok(Ranker::Paper),
        Err(_) => Err(Error::Invalid(format!("this daemon has no ranker {ranker}"))),
    }
}

pub fn read_runs(runs: Vec<api::Run>) -> Result<Vec<Testimony>> {
    if runs.len() > MOST_RUNS {
        return Err(Error::Invalid(format!("{} runs were sent; send {MOST_RUNS} at most", runs.len())));
    }
    let as_run = |api::Run { explanation, answer, read, listed, saw_shortlist, shown }| {
        let shown = shown.into_iter().map(wire::read_place).collect();
        Testimony { explanation, answer, read, listed, saw_shortlist, shown }
    };
    Ok(runs.into_iter().map(as_run).collect())
}

/// For the first suspect.
pub fn band(first: Option<&Suspect>) -> api::ConfidenceBand {
    match first.map(|first| if first.is_proven() { 1.0 } else { first.score }) {
        None => api::ConfidenceBand::Unspecified,
        Some(HIGH_CHANCE..) => api::ConfidenceBand::High,
        Some(MEDIUM_CHANCE..) => api::ConfidenceBand::Medium,
        Some(_) => api::ConfidenceBand::Low,
    }
}

/// The part of the list that is members of main code.
pub fn members(ranking: &Ranking, window: Window, with_source: usize, with_signals: bool) -> Result<api::RankResponse> {
    let matrices = if with_signals { ranking.matrices()? } else { Vec::new() };
    let rows: FxHashMap<_, _> = matrices.iter().take(1).flat_map(|it| it.suspects.iter().zip(0..)).collect();
    let (listed, next_page_token) = window.cut(ranking.members().enumerate(), |(place, (member, it))| {
        let score = if ranking.is_by_votes { ranking.ballots.votes(member.id) } else { it.score };
        let suspect = api::Suspect { score, ..describe(ranking, member, it, place < with_source)? };
        Ok(if let Some(&row) = rows.get(&Some(member.id)) { with_row(suspect, &matrices, row) } else { suspect })
    })?;
    let feature_names = matrices.iter().take(1).flat_map(|it| &it.columns).map(|&(name, _)| name.into()).collect();
    let total = ranking.members().count() as u32;
    let page = api::RankResponse { ranking: listed, next_page_token, total, feature_names, ..Default::default() };
    if window.start == 0 { with_summary(ranking, page) } else { Ok(page) }
}

fn with_summary(ranking: &Ranking, page: api::RankResponse) -> Result<api::RankResponse> {
    let first = ranking.members().next();
    let groups = ranking.job.assessment()?.groups.iter().map(|group| {
        let suspects = ranking.of_group(group)?.into_iter();
        let suspects =
            suspects.map(|(member, it, score)| Ok(api::Suspect { score, ..describe(ranking, member, it, false)? }));
        let failures = group.failures.iter().map(|&index| index as u32).collect();
        Ok(api::FailureGroup { failures, ranking: suspects.collect::<Result<_>>()? })
    });
    let readings = ranking.ballots.0.iter().map(|ballot| {
        let names = ballot.names.iter().map(|name| api::NamedMethod {
            text: name.text.clone(),
            resolution: Some(wire::resolution(&ranking.job.snapshot, &name.resolution)),
            place: name.accusation.as_ref().map(|it| wire::place((it.place.path.to_string(), it.place.lines.clone()))),
        });
        api::RunReading { names: names.collect(), doubt: ballot.doubt(ranking.job).map(String::from) }
    });
    Ok(api::RankResponse {
        runs: readings.collect(),
        groups: groups.collect::<Result<_>>()?,
        confidence: first.map_or(0.0, |(_, suspect)| suspect.score),
        confidence_band: band(first.map(|(_, suspect)| suspect)).into(),
        explaining_run: first.and_then(|(member, _)| ranking.ballots.advocate(member)).map(|run| run as u32),
        disagreement: ranking.disagreement().unwrap_or_default(),
        ..page
    })
}

/// All but its score.
fn describe(ranking: &Ranking, member: Member, suspect: &Suspect, with_source: bool) -> Result<api::Suspect> {
    let (lines, focus_lines) = ranking.lines(member, suspect)?;
    Ok(api::Suspect {
        method: Some(wire::method(member)),
        votes: ranking.ballots.votes(member.id),
        named_by: ranking.ballots.named_by(&suspect.place).into_iter().map(|run| run as u32).collect(),
        reasons: ranking.reasons(suspect)?,
        source: if with_source { source_around(member, &lines, focus_lines[0])? } else { Vec::new() },
        focus_lines,
        changed: !suspect.parts().is_empty(),
        ..Default::default()
    })
}

fn with_row(mut suspect: api::Suspect, matrices: &[Matrix], row: usize) -> api::Suspect {
    for (name, values) in matrices.iter().flat_map(|matrix| &matrix.columns) {
        suspect.features.push(values[row]);
        *suspect.signals.entry((*name).into()).or_default() += f64::from(values[row]) / matrices.len() as f64;
    }
    suspect.signals.retain(|_, mean| *mean != 0.0);
    suspect.signals.values_mut().for_each(|mean| *mean = (*mean * 1e4).round() / 1e4);
    suspect
}

pub fn source_around(member: Member, lines: &[Line], centre: u32) -> Result<Vec<api::SourceLine>> {
    let source = member.file.source()?;
    let above = ((centre - member.start_line()) as usize).saturating_sub(MOST_SOURCE_LINES / 2);
    let shown = lines.iter().skip(above.min(lines.len().saturating_sub(MOST_SOURCE_LINES))).take(MOST_SOURCE_LINES);
    let mut shown: Vec<_> = shown.map(|line| wire::source_line(&source, line)).collect();
    wire::highlight(member.file.language(), &mut shown);
    Ok(shown)
}
