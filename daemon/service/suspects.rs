//! The ListSuspects call, and Rank, which gives a part of the same list.

use autofl::v1 as api;

use super::paging::{DEFAULT_SIZE, Window};
use super::ranking::{band, members, read_ranker, read_runs, source_around};
use super::{Daemon, wire};
use crate::error::Result;
use crate::index::{File, is_test_path};
use crate::languages::facts::MemberKind;
use crate::project::{Owners, WITHHELD};
use crate::ranking::focus::{self, Line, MOST_FOCUS_LINES};
use crate::ranking::{Explanation, Job, Part, Proven, Ranking, Shown, Standing, Subject, Suspect};
use crate::session::Commit;

const CONTEXT_LINES: u32 = 2;
const MOST_WITH_SOURCE: usize = 50;
const MOST_PARTS_SHOWN: usize = 4;
const MOST_LINES_A_SIDE: usize = 20;
const MOST_SHOWN_LINES: usize = 40;

pub async fn rank(daemon: &Daemon, request: api::RankRequest) -> Result<api::RankResponse> {
    let api::RankRequest { session_id, ranker, runs, page, with_source, with_signals } = request;
    let (proofs, as_ranking) = (Vec::new(), true);
    let request =
        api::ListSuspectsRequest { session_id, ranker, runs, page, with_source, with_signals, proofs, as_ranking };
    Ok(list(daemon, request).await?.ranking.unwrap_or_default())
}

pub async fn list(daemon: &Daemon, request: api::ListSuspectsRequest) -> Result<api::ListSuspectsResponse> {
    let (runs, ranker) = (read_runs(request.runs)?, read_ranker(request.ranker)?);
    let (job, window) = (daemon.sessions.get(&request.session_id)?, Window::of(request.page, DEFAULT_SIZE)?);
    let change = request.proofs.iter().map(standing).max().unwrap_or(Standing::Suspected);
    let proofs: Vec<_> = request.proofs.into_iter().map(proven).collect();
    let with_source = MOST_WITH_SOURCE.min(request.with_source as usize);
    let work = move || {
        let ranking = Ranking::of(&job, ranker, &runs, &proofs, change)?;
        if request.as_ranking {
            let ranking = Some(members(&ranking, window, with_source, request.with_signals)?);
            return Ok(api::ListSuspectsResponse { ranking, ..Default::default() });
        }
        let writer = Writer { job: &job, ranking: &ranking, owners: Owners::of(&job.repo) };
        let cause = |(place, suspect)| {
            let cause = writer.cause(suspect, place < with_source)?;
            if request.with_signals { writer.with_signals(cause, suspect, place < MOST_WITH_SOURCE) } else { Ok(cause) }
        };
        let (suspects, next_page_token) = window.cut(ranking.suspects.iter().enumerate(), cause)?;
        let explanation = Explanation::choose(&ranking).map(|it| api::Explanation {
            run: it.run as u32,
            suspect: it.suspect.map(|place| place as u32),
            why_not_first: it.why_not_first,
        });
        Ok(api::ListSuspectsResponse {
            suspects,
            next_page_token,
            total: ranking.suspects.len() as u32,
            confidence_band: band(ranking.suspects.first()).into(),
            explanation,
            ranking: None,
        })
    };
    daemon.compute.run(work).await
}

fn standing(proof: &api::Proof) -> Standing {
    use api::ProofVerdict::{AlreadyFailing, Environment, Flaky, Infrastructure, Order, Passes};
    match (proof.yours, proof.verdict()) {
        (Some(false), _) | (None, Passes | AlreadyFailing | Infrastructure) => Standing::Cleared,
        (None, Flaky | Order | Environment) => Standing::Doubtful,
        _ => Standing::Suspected,
    }
}

fn proven(proof: api::Proof) -> Proven {
    let places = proof.conditions.into_iter().filter_map(|it| it.place).map(wire::read_place);
    match proof.undo.is_empty() {
        true => Proven::Depending(places.collect(), proof.polluter),
        false => Proven::Undoing(proof.undo.into_iter().map(wire::read_place).collect()),
    }
}

struct Writer<'a> {
    job: &'a Job,
    ranking: &'a Ranking<'a>,
    owners: Owners,
}

impl Writer<'_> {
    fn cause(&self, suspect: &Suspect, with_source: bool) -> Result<api::Cause> {
        let (job, place, parts) = (self.job, &suspect.place, suspect.parts());
        let file = job.snapshot.file_at(&place.path);
        let (kind, name) = match &place.subject {
            Subject::Member(id) => (kind_of(job.snapshot.member(*id).kind()), job.snapshot.member(*id).signature()),
            Subject::Class(id) => (api::CauseKind::Class, job.snapshot.class(*id).qualified_name()),
            Subject::DeletedMember(id, kind, name) => {
                (kind_of(*kind), format!("{}.{name}", job.snapshot.class(*id).qualified_name()))
            }
            Subject::Source(name) => (api::CauseKind::Class, name.clone()),
            Subject::Resource => (api::CauseKind::Resource, place.path.to_string()),
            Subject::Build => (api::CauseKind::Build, place.path.to_string()),
        };
        let commit = parts.first().and_then(|part| job.change.commits.get(job.change.hunks[part.hunk].commit?));
        let mut cause = api::Cause {
            kind: kind.into(),
            name,
            path: place.path.to_string(),
            start_line: *place.lines.start(),
            end_line: *place.lines.end(),
            test: file.map_or_else(|| is_test_path(&place.path), File::is_test),
            score: suspect.score,
            reasons: self.ranking.reasons(suspect)?,
            commit: commit.cloned().map(|Commit { id, author, subject }| api::Commit { id, author, subject }),
            hunks: parts.iter().map(|part| part.hunk as u32).collect(),
            called_by_proven: suspect.is_called_by_proven(),
            owners: self.owners.of_file(&place.path),
            ..Default::default()
        };
        cause.named_by = self.ranking.ballots.named_by(place).into_iter().map(|run| run as u32).collect();

        if let Some(member) = suspect.member(job) {
            let lines;
            (lines, cause.focus_lines) = self.ranking.lines(member, suspect)?;
            cause.source = if with_source { source_around(member, &lines, cause.focus_lines[0])? } else { Vec::new() };
            cause.votes = self.ranking.ballots.votes(member.id);
        } else {
            cause.focus_lines = place.lines.clone().take(MOST_FOCUS_LINES).collect();
        }
        if file.is_some() && !with_source && parts.is_empty() {
            return Ok(cause);
        }
        match Shown::of(job, &place.path)? {
            Some(shown) => {
                if with_source && place.member().is_none() {
                    cause.source = lines_around(&shown, &cause);
                }
                cause.diff = self.diff(&shown, parts, cause.focus_lines[0]);
            }
            // The reasons for a change quote it.
            None if !parts.is_empty() => cause.reasons = vec![WITHHELD.into()],
            None => cause.reasons.push(WITHHELD.into()),
        }
        Ok(cause)
    }

    fn with_signals(&self, mut cause: api::Cause, suspect: &Suspect, of_lines: bool) -> Result<api::Cause> {
        cause.signals.extend(suspect.signals().into_iter().map(|(signal, value)| (signal.into(), value)));
        if let Some(member) = suspect.member(self.job).filter(|_| of_lines) {
            let signals = focus::signals(self.job, member)?;
            cause.signals.extend(signals.map(|(line, signal, value)| (format!("{signal}@{line}"), value.into())));
        }
        Ok(cause)
    }

    /// The parts that came with the likeliest one's commit. A long one is cut to the lines near `focus`.
    fn diff(&self, shown: &Shown, parts: &[Part], focus: u32) -> String {
        let hunks = &self.job.change.hunks;
        let of_commit = parts.iter().filter(|part| hunks[part.hunk].commit == hunks[parts[0].hunk].commit);
        let mut parts: Vec<_> = of_commit.take(MOST_PARTS_SHOWN).collect();
        parts.sort_by_key(|part| part.lines.start);
        let mut diff = String::new();
        for part in parts {
            let is_long = part.lines.len() > MOST_LINES_A_SIDE && part.lines.contains(&focus);
            let first =
                if is_long { focus.saturating_sub(CONTEXT_LINES).max(part.lines.start) } else { part.lines.start };
            diff += &shown.diff(&hunks[part.hunk], &(first..part.lines.end), MOST_LINES_A_SIDE);
        }
        diff
    }
}

fn lines_around(shown: &Shown, cause: &api::Cause) -> Vec<api::SourceLine> {
    let text = shown.text();
    let last =
        if text.text.is_empty() { 0 } else { cause.end_line.saturating_add(CONTEXT_LINES).min(text.last_line()) };
    let line = |number| Line { number, run_by_failing: false, suspicion: cause.focus_lines.contains(&number).into() };
    let numbers = (cause.start_line.saturating_sub(CONTEXT_LINES).max(1)..=last).take(MOST_SHOWN_LINES);
    let mut lines: Vec<_> = numbers.map(|number| wire::source_line(text, &line(number))).collect();
    if let Shown::Source(file, _) = shown {
        wire::highlight(file.language(), &mut lines);
    }
    lines
}

fn kind_of(kind: MemberKind) -> api::CauseKind {
    match kind {
        MemberKind::Method => api::CauseKind::Method,
        MemberKind::Constructor => api::CauseKind::Constructor,
        MemberKind::Initializer => api::CauseKind::Initializer,
        MemberKind::Field => api::CauseKind::Field,
    }
}
