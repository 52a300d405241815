//! Tells a run that has judged the evidence from one that guesses, by what it did.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::accusations::Accusation;
use super::ballots::{Ballot, Ballots};
use crate::ranking::leads::{Place, Subject};
use crate::ranking::rules::judgement as rule;
use crate::session::Session;

impl Ballot<'_> {
    /// Why the run's answer is only one more signal. `None` if it is a judgement.
    pub fn doubt(&self, session: &Session) -> Option<&'static str> {
        let Some(first) = self.accusations().next() else {
            return Some("the run named nothing that is in the repository");
        };
        let is_careful =
            || self.accusations().all(|it| self.has_read(session, it)) && !self.names.iter().any(|it| it.is_made_up());
        let is_explained = || !self.cited_lines(first).is_empty() || self.speaks_of(first);
        Some(match () {
            () if !self.run.saw_shortlist => "the run was not shown the evidence's shortlist",
            () if !self.has_read(session, first) => "the run did not read what it names first",
            () if !is_explained() => "the run's explanation does not speak of what it names first",
            () if self.pinpoints() || is_careful() => return None,
            () => "the run gave no line, and also named code that it had not read or that does not exist",
        })
    }

    fn pinpoints(&self) -> bool {
        self.accusations().next().is_some_and(|first| first.line.is_some() || !self.cited_lines(first).is_empty())
    }

    /// The accused's lines that the explanation gives, in its order.
    fn cited_lines(&self, accused: &Accusation) -> Vec<u32> {
        static CITED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:(?i:\blines?)[\s`*~]*|\bL|[a-z)]:)(\d+)"));
        let numbers = CITED.captures_iter(&self.run.explanation).filter_map(|found| found[1].parse().ok());
        numbers.filter(|line| accused.place.lines.contains(line)).collect()
    }

    fn speaks_of(&self, accused: &Accusation) -> bool {
        let (text, is_word) = (&self.run.explanation, |letter: char| letter.is_alphanumeric() || letter == '_');
        let mut found = accused.words.iter().flat_map(|word| text.match_indices(word.as_str()));
        found.any(|(at, word)| !text[..at].ends_with(is_word) && !text[at + word.len()..].starts_with(is_word))
    }

    /// One line of a method, as a list of callers shows, is enough only if that line is the point.
    fn has_read(&self, session: &Session, accused: &Accusation) -> bool {
        let (place, cited) = (&accused.place, self.cited_lines(accused));
        let mut in_file = self.run.shown.iter().filter(|(path, _)| **path == *place.path).map(|(_, lines)| lines);
        let Subject::Member(id) = place.subject else {
            let is_class = matches!(place.subject, Subject::Class(_));
            return in_file
                .any(|lines| is_class || lines.start() <= place.lines.end() && lines.end() >= place.lines.start());
        };
        let member = session.snapshot.member(id);
        let enough = if member.is_code() && !session.is_changed(member) { rule::LINES_TO_READ } else { 1 };
        in_file.any(|lines| {
            let seen = *lines.start().max(place.lines.start())..=*lines.end().min(place.lines.end());
            seen.clone().take(enough).count() >= place.lines.clone().take(enough).count()
                || cited.iter().chain(&accused.line).any(|line| seen.contains(line))
        })
    }
}

impl Ballots<'_> {
    /// Whether their signals may lift a suspect past the evidence's first: each run has read what it names first, and
    /// no majority names another.
    pub fn may_put_first(&self, session: &Session, suspect: &Place) -> bool {
        let read_first = self.answered().map(|ballot| {
            let is_among_read = |id| ballot.run.read.contains(&session.snapshot.member(id).signature());
            let first = ballot.accusations().next();
            first.filter(|it| ballot.has_read(session, it) || it.place.member().is_some_and(is_among_read))
        });
        let Some(firsts) = read_first.collect::<Option<Vec<_>>>() else { return false };
        let has_majority = |one: &&Accusation| {
            let count = firsts.iter().filter(|it| it.means(&one.place)).count();
            count > 1 && 2 * count > firsts.len()
        };
        firsts.iter().copied().find(has_majority).is_none_or(|it| it.means(suspect))
    }
}

/// What the runs that judged the evidence have decided.
#[derive(Default)]
pub struct Judgement {
    /// Likeliest first. Their shares sum to 1. Empty if the runs have not earned a judgement.
    pub accused: Vec<(Accusation, f64)>,
    /// The lines that the judges give for what they name first.
    lines: Vec<(Place, u32)>,
}

impl Judgement {
    /// It takes several answers that are all judges and agree, or judges that give a line in more than half of them.
    /// `favourite` is the evidence's first suspect, with its chance.
    pub fn of(session: &Session, ballots: &Ballots, favourite: Option<(&Place, f64)>) -> Self {
        let judges = Vec::from_iter(ballots.answered().filter(|ballot| ballot.doubt(session).is_none()));
        let firsts = Vec::from_iter(judges.iter().filter_map(|judge| judge.accusations().next()));
        let is_majority = |count: usize| 2 * count > ballots.answered().count();
        let agreeing = firsts.iter().map(|one| firsts.iter().filter(|it| it.means(&one.place)).count()).max();
        let agreeing = agreeing.filter(|&count| count > 1).unwrap_or(0);
        let is_unanimous = agreeing > 0 && agreeing == ballots.answered().count();
        let is_pinpointed = is_majority(judges.iter().filter(|judge| judge.pinpoints()).count());
        let goes_against_good_evidence = favourite
            .is_some_and(|(place, chance)| chance >= rule::GOOD_EVIDENCE && !firsts.iter().all(|it| it.means(place)));
        let mut judgement = Self::default();
        if !is_unanimous && (!is_pinpointed || goes_against_good_evidence && !is_majority(agreeing)) {
            return judgement;
        }
        for (judge, first) in judges.iter().zip(firsts) {
            for (accused, share) in judge.accusations().zip(rule::shares_by_order(judge.accusations().count())) {
                judgement.add(accused, share / judges.len() as f64);
            }
            let lines = first.line.into_iter().chain(judge.cited_lines(first));
            judgement.lines.extend(lines.map(|line| (first.place.clone(), line)));
        }
        judgement.accused.sort_by(|a, b| b.1.total_cmp(&a.1));
        judgement
    }

    fn add(&mut self, accused: &Accusation, share: f64) {
        match self.accused.iter_mut().find(|(known, _)| accused.means(&known.place)) {
            Some((_, sum)) => *sum += share,
            None => self.accused.push((accused.clone(), share)),
        }
    }

    pub fn stands(&self) -> bool {
        !self.accused.is_empty()
    }

    /// The lines of a place to read first, if the judges give any.
    pub fn lines_of(&self, place: &Place) -> Vec<u32> {
        let mut lines = Vec::new();
        for &(_, line) in self.lines.iter().filter(|(own, _)| own == place) {
            if !lines.contains(&line) && lines.len() < rule::MOST_LINES {
                lines.push(line);
            }
        }
        lines
    }
}
