//! The sentences and excerpts that the formats for people share.

use autofl::folders::checkout_of;
use autofl::text::{count, some_of};

use super::code::Kind;
use super::{Coverage, Failure, Group, Ranker, Report, Suspect};
use crate::daemon::one_of_each_first;
use crate::terminal::{excerpt, one_line};

pub const FAILURES_SHOWN: usize = 3;
pub const SUSPECTS_WITH_CODE: u32 = 3;
pub const IF_IT_WAS_RED: &str = "If the build was red all the same, it may not have compiled, or its test JVM may have died \
    with no report. Run it through `autofl-client run`, or give its log to --failures.";
/// Beside a verdict on every failure, a less likely suspect is only noise.
const LEAST_BESIDE_A_VERDICT: f64 = 0.05;
const PROSE_COLUMNS: usize = 100;

impl Report {
    /// What every format for people begins with. `None` if nothing failed.
    pub fn answer(&self) -> Option<String> {
        let is_doubted = |verdict: &str| !self.proofs.is_empty() && self.proofs.iter().all(|it| it.verdict == verdict);
        let is_suspected = self.band != Some("low") && self.suspects.first().is_some_and(|first| first.changed);
        let answer = match self.yours {
            Some(true) if self.proofs.iter().any(|proof| proof.yours == Some(false)) => {
                "Yes, for some of the failures."
            }
            Some(true) => "Yes.",
            Some(false) => "No.",
            None if is_doubted("infrastructure") || is_doubted("passes") => "Likely not.",
            None if self.change.hunks == 0 => "No change is known.",
            None if is_suspected && !self.is_settled() => "Likely, but that is not proven.",
            None => "That is not known.",
        };
        (!self.failures.is_empty()).then(|| format!("Is it your change? {answer}"))
    }

    /// For a URL, from the top of the checkout.
    pub fn encoded(&self, path: &str) -> String {
        let encode = |byte: u8| match byte {
            b'/' | b'-' | b'.' | b'_' | b'~' => char::from(byte).into(),
            _ if byte.is_ascii_alphanumeric() => char::from(byte).into(),
            _ => format!("%{byte:02X}"),
        };
        self.folder_in_checkout.join(path).to_string_lossy().bytes().map(encode).collect::<String>()
    }

    pub fn headline(&self) -> String {
        match self.failures.len() {
            0 => "No failure to locate".into(),
            failures => count(failures, "failure"),
        }
    }

    /// The few to show: one of each cause, the largest first.
    pub fn leading_failures(&self) -> impl Iterator<Item = &Failure> {
        let order = one_of_each_first(self.groups.iter().map(|group| &group.failures[..]), self.failures.len());
        order.into_iter().take(FAILURES_SHOWN).filter_map(|index| self.failures.get(index as usize))
    }

    /// That the cause is not known, if it is not, with the one thing that would help most.
    pub(super) fn advise(&self, may_be_outdated: bool) -> Option<String> {
        let step = match () {
            _ if self.band != Some("low") => return None,
            _ if may_be_outdated => "Run again with --run-tests: the code has changed since these reports",
            _ if self.change.hunks > 0 && self.proofs.is_empty() => {
                "Run again with --prove, which undoes changes until the test passes"
            }
            _ if self.change.hunks == 0 && checkout_of(&self.repo).is_some() => {
                "Run again with --since REV, naming the last revision that was green"
            }
            _ if !matches!(self.coverage.kind, Kind::Spectrum) => {
                "Run again with --run-tests, which records what each test runs"
            }
            _ if self.model.is_none() => "Run again with --model NAME, to have a model read the code",
            _ => "Run again with --try-patches, to let the model test a fix",
        };
        Some(format!("Low confidence: AutoFL does not know the cause. {step}."))
    }

    /// Whether experiments have given every failure a verdict. A model's patch says nothing of the cause.
    pub fn is_settled(&self) -> bool {
        !self.proofs.is_empty() && self.proofs.iter().all(|proof| !matches!(proof.verdict, "unknown" | "patch"))
    }

    /// Those that people are shown.
    pub fn listed_suspects(&self) -> &[Suspect] {
        let is_listed =
            |it: &&Suspect| !self.is_settled() || it.is_called_by_proven || it.score >= LEAST_BESIDE_A_VERDICT;
        &self.suspects[..self.suspects.iter().take_while(is_listed).count()]
    }

    /// Whether the suspects would only repeat the verdicts' diffs, or point at code that is not at fault.
    pub fn is_told_by_verdicts(&self) -> bool {
        let leaves_a_question = self
            .proofs
            .iter()
            .any(|proof| proof.undo.is_empty() && !matches!(proof.verdict, "passes" | "infrastructure"));
        let adds = |suspect: &Suspect| leaves_a_question || suspect.is_called_by_proven;
        self.is_settled() && !self.listed_suspects().iter().any(adds)
    }

    /// The command that undoes what is proven.
    pub fn undo_command(&self) -> Option<String> {
        Some(format!("git apply {}", shlex::try_quote(&self.patch_file.as_ref()?.to_string_lossy()).ok()?))
    }

    pub fn flaky_names(&self) -> Option<String> {
        (!self.flaky_tests.is_empty()).then(|| one_line(&some_of(&self.flaky_tests)))
    }

    pub fn suspects_heading(&self) -> String {
        match self.band {
            _ if self.suspects.is_empty() => "No suspects: the failures lead to no code in this repository".into(),
            Some(band) => format!("Suspects ({band} confidence)"),
            None => "Suspects".into(),
        }
    }

    /// What the model adds to the ranking, under headings.
    pub fn commentary(&self) -> impl Iterator<Item = (String, &str)> {
        let explanation = self.explanation_shown().map(|(suspect, text)| match suspect {
            Some(0) => ("The model's explanation".into(), text),
            Some(place) => (format!("The model's explanation, for suspect {}", place + 1), text),
            None => ("The model's explanation, for none of these suspects".into(), text),
        });
        let why = self.why_not_first.as_deref().map(|text| ("Why that is not first".into(), text));
        let disagreement = self.disagreement.as_deref().map(|text| ("The model and the evidence differ".into(), text));
        explanation.into_iter().chain(why).chain(disagreement)
    }

    /// The explanation, if it argues for the first suspect.
    pub fn top_explanation(&self) -> Option<&str> {
        self.explanation_shown().filter(|(suspect, _)| *suspect == Some(0)).map(|(_, text)| text)
    }

    /// The groups know methods only, so they are left out beside proofs, or a change that fits all the failures.
    pub fn shown_groups(&self) -> &[Group] {
        let is_explained = self.band == Some("high") && self.suspects.first().is_some_and(|first| first.changed);
        if is_explained || !self.proofs.is_empty() { &[] } else { &self.groups }
    }

    /// With the place of the suspect that it argues for.
    fn explanation_shown(&self) -> Option<(Option<u32>, &str)> {
        let explained = self.explained.as_ref()?;
        Some((explained.suspect, &self.runs.get(explained.run as usize)?.explanation))
    }

    /// What the ranking rests on.
    pub fn basis(&self) -> String {
        let coverage = self.coverage.describe();
        let answered = self.runs.iter().filter(|run| run.answer.is_some()).count();
        let Some(model) = self.model.as_ref().filter(|_| answered > 0) else {
            return format!("Ranked by evidence alone, with {coverage}.");
        };
        let by = if self.ranker == Ranker::Paper { "the votes of" } else { "evidence and" };
        let about = if self.usage.estimated { "about " } else { "" };
        let (runs, tokens) = (count(answered, "run"), self.usage.total());
        format!("Ranked by {by} {runs} of {model} ({about}{tokens} tokens), with {coverage}.")
    }

    /// A chance, or votes.
    pub fn score_of(&self, suspect: &Suspect) -> String {
        match (self.ranker, if self.ranker == Ranker::Paper { suspect.votes } else { suspect.score }) {
            (Ranker::Paper, 1.0) => "1 vote".into(),
            (Ranker::Paper, votes) => format!("{} votes", (votes * 100.0).round() / 100.0),
            (_, ..0.005) => "<1%".into(),
            (_, 0.995..1.0) => ">99%".into(),
            (_, share) => format!("{:.0}%", share * 100.0),
        }
    }

    pub fn groups_heading(&self) -> String {
        format!("The failures seem to have {}", count(self.groups.len(), "cause"))
    }

    /// Such as "CartTest.total and 3 more".
    pub fn members_of(&self, group: &Group) -> String {
        let first = group.failures.first().and_then(|&index| self.failures.get(index as usize));
        let first = first.map(Failure::title).unwrap_or_default();
        match group.failures.len() {
            0 | 1 => first,
            size => format!("{first} and {} more", size - 1),
        }
    }
}

impl Coverage {
    pub fn describe(&self) -> &'static str {
        match self.kind {
            Kind::None => "no coverage",
            Kind::Aggregate => "aggregate coverage",
            Kind::FailingOnly => "coverage of the failing tests",
            Kind::Spectrum => "coverage of failing and passing tests",
        }
    }
}

impl Failure {
    pub fn title(&self) -> String {
        let Some(name) = self.test_name() else {
            return self.reported_as.clone().filter(|_| self.kind != "test").unwrap_or("A stack trace".into());
        };
        let Some(reported) = self.reported_as.as_deref().map(|reported| excerpt(reported, 80)) else { return name };
        match self.method.as_deref().and_then(|method| reported.strip_prefix(method)) {
            Some(invocation) if invocation.starts_with(['(', '[', '{']) => name + invocation,
            _ => format!("{name} ({reported})"),
        }
    }

    /// The exception, its message and its root cause, on one line.
    pub fn summary(&self) -> String {
        if let Some(cause) = self.root_cause.as_ref().filter(|_| self.message_is_dump) {
            return match self.root_message == self.message {
                true => "The context failed to start, for a cause that this test does not give".into(),
                false => format!("The context failed to start: {cause}: {}", excerpt(&self.root_message, 400)),
            };
        }
        let message = excerpt(&self.message, if self.kind == "test" { 240 } else { 600 });
        let parts = [self.exception.as_deref().unwrap_or_default(), &message];
        let thrown = parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(": ");
        match &self.root_cause {
            Some(cause) if self.root_cause != self.exception => format!("{thrown} (caused by {cause})"),
            _ => thrown,
        }
    }
}

/// Breaks long lines between words.
pub fn wrap(text: &str) -> String {
    let mut lines = Vec::new();
    for mut line in text.lines() {
        while let Some(space) = line.char_indices().nth(PROSE_COLUMNS).and_then(|(end, _)| line[..end].rfind(' ')) {
            lines.push(&line[..space]);
            line = &line[space + 1..];
        }
        lines.push(line);
    }
    lines.join("\n")
}
