//! The Rank call.

use autofl::v1 as api;
use rustc_hash::FxHashMap;

use super::paging::{DEFAULT_SIZE, Window};
use super::{Daemon, wire};
use crate::error::{Error, Result};
use crate::index::{Member, MemberId};
use crate::ranking::focus::{Focus, Line};
use crate::ranking::{Band, Matrix, Place, Ranker, Ranking, Testimony};

const MOST_RUNS: usize = 100;
pub const MOST_WITH_SOURCE: usize = 50;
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

pub fn band(band: Option<Band>) -> api::ConfidenceBand {
    match band {
        None => api::ConfidenceBand::Unspecified,
        Some(Band::Low) => api::ConfidenceBand::Low,
        Some(Band::Medium) => api::ConfidenceBand::Medium,
        Some(Band::High) => api::ConfidenceBand::High,
    }
}

pub async fn rank(daemon: &Daemon, request: api::RankRequest) -> Result<api::RankResponse> {
    let (runs, ranker) = (read_runs(request.runs)?, read_ranker(request.ranker)?);
    let (session, window) = (daemon.sessions.get(&request.session_id)?, Window::of(request.page, DEFAULT_SIZE)?);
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
        let suspects = &self.ranking.suspects;
        let matrices = if with_signals { self.ranking.matrices()? } else { Vec::new() };
        let rows: FxHashMap<_, _> = matrices.iter().take(1).flat_map(|it| it.suspects.iter().zip(0..)).collect();
        let (ranking, next_page_token) = window.cut(suspects.iter().enumerate(), |(place, &(id, score))| {
            let suspect = self.suspect(id, score, place < with_source)?;
            Ok(if let Some(&row) = rows.get(&id) { with_row(suspect, &matrices, row) } else { suspect })
        })?;
        let feature_names = matrices.iter().take(1).flat_map(|it| &it.columns).map(|&(name, _)| name.into()).collect();
        let total = suspects.len() as u32;
        Ok(api::RankResponse { ranking, next_page_token, total, feature_names, ..Default::default() })
    }

    fn with_summary(&self, page: api::RankResponse) -> Result<api::RankResponse> {
        let ranking = &self.ranking;
        let groups = ranking.assessment.groups.iter().map(|group| {
            let suspects = ranking.of_group(group).into_iter().map(|(id, share)| self.suspect(id, share, false));
            let failures = group.failures.iter().map(|&index| index as u32).collect();
            Ok(api::FailureGroup { failures, ranking: suspects.collect::<Result<_>>()? })
        });
        let readings = ranking.ballots.0.iter().map(|ballot| {
            let names = ballot.names.iter().map(|name| api::NamedMethod {
                text: name.text.clone(),
                resolution: Some(wire::resolution(&ranking.session.snapshot, &name.resolution)),
                place: name
                    .accusation
                    .as_ref()
                    .map(|it| wire::place((it.place.path.to_string(), it.place.lines.clone()))),
            });
            let doubt = ballot.doubt(ranking.session).map(|doubt| doubt.words().into());
            api::RunReading { names: names.collect(), doubt }
        });
        Ok(api::RankResponse {
            runs: readings.collect(),
            groups: groups.collect::<Result<_>>()?,
            confidence: ranking.confidence,
            confidence_band: band(ranking.band()).into(),
            explaining_run: ranking.top().and_then(|top| ranking.ballots.advocate(top)).map(|run| run as u32),
            disagreement: ranking.disagreement().unwrap_or_default(),
            ..page
        })
    }

    fn suspect(&self, id: MemberId, score: f64, with_source: bool) -> Result<api::Suspect> {
        let Ranking { session, ballots, judgement, .. } = &self.ranking;
        let member = session.snapshot.member(id);
        let (place, (lines, weighed)) = (Place::of_member(member), self.focus.on(member)?);
        let focus_lines = Some(judgement.lines_of(&place)).filter(|cited| !cited.is_empty()).unwrap_or(weighed);
        Ok(api::Suspect {
            method: Some(wire::method(member)),
            score,
            votes: ballots.votes(id),
            named_by: ballots.named_by(&place).into_iter().map(|run| run as u32).collect(),
            reasons: self.ranking.reasons(member),
            source: if with_source { source_around(member, &lines, focus_lines[0])? } else { Vec::new() },
            focus_lines,
            changed: session.is_changed(member),
            ..Default::default()
        })
    }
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
