//! Chooses the run's explanation to show, and says why what it blames is not first, if it is not.

use super::outcome::{Ranker, Ranking};
use super::suspects::Suspect;
use super::votes::Ballot;

pub struct Explanation {
    pub run: usize,
    /// A place among the suspects. `None` if the run named none of them.
    pub suspect: Option<usize>,
    /// Empty if that suspect is the first.
    pub why_not_first: String,
}

impl Explanation {
    /// That of the best suspect that a run names first. `None` if no run explained anything.
    pub fn choose(ranking: &Ranking) -> Option<Self> {
        let suspects = &ranking.suspects;
        let place = |ballot: &Ballot| {
            let first = ballot.accusations().next()?;
            suspects.iter().position(|suspect| first.means(&suspect.place))
        };
        let runs = ranking.ballots.0.iter().enumerate().filter(|(_, it)| !it.run.explanation.trim().is_empty());
        let readings = runs.map(|(run, ballot)| (run, place(ballot), ballot.doubt(ranking.job), ballot));
        let (run, suspect, doubt, ballot) =
            readings.min_by_key(|&(_, suspect, doubt, _)| (suspect.unwrap_or(usize::MAX), doubt.is_some()))?;
        let as_signal = |why: &str| format!("Its answer counts as one signal among the others, because {why}.");
        let names_nothing = ballot.accusations().next().is_none();
        let why_not_first = match (suspect, doubt) {
            (Some(0), _) => String::new(),
            _ if suspects.first().is_some_and(Suspect::is_proven) => "An experiment has proven another cause.".into(),
            _ if ballot.run.answer.trim().is_empty() => "The run ended before it named a culprit.".into(),
            _ if names_nothing => "The run named no single thing that is in the repository.".into(),
            _ if ranking.is_by_votes => "The paper's ranker counts the votes for main methods, in any order.".into(),
            _ if ranking.judgement.stands() => "The runs together favour another suspect.".into(),
            (_, Some(doubt)) => as_signal(doubt),
            _ if ranking.ranker == Ranker::Weighed => as_signal("the ranker is `weighed`"),
            _ if ranking.ballots.answered().count() == 1 => as_signal("no second run confirms it"),
            _ => as_signal("too few of the runs read, explained and named the same cause"),
        };
        Some(Self { run, suspect, why_not_first })
    }
}
