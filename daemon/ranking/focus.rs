//! Chooses the lines of a suspect to read first.

use std::collections::BTreeSet;

use super::candidates::Bag;
use super::fitted::{Fitted, LINE_SIGNALS};
use super::rules::lines as rule;
use super::signals::ochiai;
use crate::error::Result;
use crate::index::Member;
use crate::languages::facts::LineRole;
use crate::session::{Failure, Session};

pub const MOST_FOCUS_LINES: usize = 3;
/// The rest of a longer method is not weighed.
const MOST_LINES: usize = 2000;

pub struct Line {
    pub number: u32,
    pub run_by_failing: bool,
    /// From 0 to 1, against the method's other lines.
    pub suspicion: f64,
}

/// `None` for a line that does nothing, or that no failing test ran.
type Signals = Option<[f32; LINE_SIGNALS.len()]>;

/// All the member's lines, weighed, and the numbers of the one to three to read first.
pub fn on(session: &Session, member: Member) -> Result<(Vec<Line>, Vec<u32>)> {
    let mut lines = Vec::from_iter(measure_lines(session, member)?.into_iter().map(|(line, _)| line));
    let heaviest = lines.iter().map(|line| line.suspicion).fold(f64::MIN_POSITIVE, f64::max);
    lines.iter_mut().for_each(|line| line.suspicion /= heaviest);
    let first = focus_lines(member, &lines);
    Ok((lines, first))
}

/// What the weights read of each line that may be chosen: its number, a signal's name and its value.
pub fn signals(session: &Session, member: Member) -> Result<impl Iterator<Item = (u32, &'static str, f32)>> {
    Ok(measure_lines(session, member)?.into_iter().flat_map(|(line, signals)| {
        let values = signals.into_iter().flatten();
        LINE_SIGNALS.into_iter().zip(values).map(move |(signal, value)| (line.number, signal, value))
    }))
}

/// Each line has its odds for its suspicion.
fn measure_lines(session: &Session, member: Member) -> Result<Vec<(Line, Signals)>> {
    let (source, scorer) = (member.file.source()?, &Fitted::get()?.lines);
    let weights = LINE_SIGNALS.map(|signal| scorer.weight(signal));
    let coverage = session.coverage.as_ref();
    let recorded = coverage.and_then(|coverage| coverage.members.get(&member.id)).map_or(&[][..], |hits| &hits.lines);
    let all_failing = coverage.map_or(0, |coverage| coverage.failing_tests);
    let frames = session.failures.iter().flat_map(Failure::all_frames).filter(|frame| frame.member == Some(member.id));
    let on_trace: BTreeSet<_> = frames.map(|frame| frame.line).filter(|it| member.lines().contains(it)).collect();
    // Some tools record one line for a whole method, which says nothing of the others.
    let knows_lines = recorded.iter().filter(|line| line.failing > 0).count() > 1;
    let best =
        recorded.iter().map(|line| ochiai(line.failing, line.passing, all_failing)).fold(f32::MIN_POSITIVE, f32::max);
    let changes = session.changes.get(&member.file.id).map_or(&[][..], Vec::as_slice);
    let first_of_body = source.line_of(member.decl.body_start);

    let measure = |number: u32| {
        let text = source.line(number).trim();
        let role = member.file.language().line_role(text);
        let hits = recorded.binary_search_by_key(&number, |line| line.line).ok().map(|at| recorded[at]);
        let is_on_trace = on_trace.contains(&number);
        let run_by_failing = is_on_trace || hits.is_some_and(|hits| hits.failing > 0);
        let in_body = number > first_of_body || (number == first_of_body && number == member.end_line());
        let is_changed = role != LineRole::Idle && changes.iter().any(|changed| changed.contains(&number));
        let may_have_run = in_body && role != LineRole::Idle && (run_by_failing || !knows_lines);
        let rarity = hits.filter(|_| knows_lines).map_or(0.0, |it| ochiai(it.failing, it.passing, all_failing) / best);
        let signals = [
            is_on_trace.into(),
            on_trace.range(number + 1..).next().map_or(0.0, |frame| 1.0 / (frame - number) as f32),
            on_trace.last().is_some_and(|&last| number <= last).into(),
            rarity * rarity,
            (rarity >= 1.0).into(),
            (role == LineRole::Decides).into(),
            (Bag::of(text).distinct() as f32).ln_1p(),
        ];
        let signals = (is_on_trace || is_changed || may_have_run).then_some(signals);
        let score = signals.map(|it| it.iter().zip(weights).map(|(value, weight)| value * weight).sum());
        let odds = score.map_or(0.0, |score: f32| f64::from(score).exp());
        (Line { number, run_by_failing, suspicion: if is_changed { odds * rule::CHANGED } else { odds } }, signals)
    };
    Ok(member.lines().take(MOST_LINES).map(measure).collect())
}

/// Most suspicious first. The declaration's line if none stands out.
fn focus_lines(member: Member, lines: &[Line]) -> Vec<u32> {
    let mut best: Vec<_> = lines.iter().filter(|line| line.suspicion > rule::STANDS_OUT).collect();
    best.sort_by(|a, b| b.suspicion.total_cmp(&a.suspicion));
    let best = Vec::from_iter(best.iter().take(MOST_FOCUS_LINES).map(|line| line.number));
    if best.is_empty() { vec![member.start_line()] } else { best }
}
