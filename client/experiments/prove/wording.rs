//! A finding in words.

use std::collections::BTreeSet;

use autofl::text::{count, first_chars, some_of};
use autofl::v1::{Commit, Failure, Place, ProofVerdict};

use super::{circumstances, diff};
use crate::daemon::Session;
use crate::experiments::outages;
use crate::experiments::verdicts::Proven;
use crate::proof::{Action, Candidate, Edit, Finding, Note, Step, Tally, Test, Trouble, Verdict, Why};
use crate::terminal::excerpt;
use crate::trials::Trials;

const LONGEST_QUOTE: usize = 300;

pub struct Writer<'a> {
    pub session: &'a Session,
    pub failures: &'a [Failure],
    pub trials: &'a Trials,
}

pub fn nothing_proven(test: Option<&Test>) -> String {
    format!("Nothing is proven of {}.", test.map_or("these failures".into(), Test::to_string))
}

impl Writer<'_> {
    pub fn write(&self, finding: &Finding) -> Proven {
        let mut proven = Proven {
            test: finding.test.as_ref().filter(|_| finding.step.is_none()).map(Test::to_string),
            unchanged: finding.unchanged,
            ..Proven::default()
        };
        (proven.proof.failures, proven.proof.trials) = (finding.failures.clone(), finding.trials);
        let (test, unchanged) = (self.title(finding), finding.unchanged);
        let when = finding.setting.as_ref().map(circumstances::when);
        let (verdict, mut summary) = match &finding.verdict {
            Verdict::Infrastructure { outage, is_cleared } => {
                outages::write(outage, *is_cleared, &mut proven);
                (ProofVerdict::Infrastructure, proven.summary.clone())
            }
            Verdict::Environment => (ProofVerdict::Environment, format!("{test} fails {}.", when.unwrap_or_default())),
            Verdict::Flaky if when.is_some() => {
                (ProofVerdict::Flaky, format!("{test} is flaky: it fails every time {}.", when.unwrap_or_default()))
            }
            Verdict::Needs(earlier) => {
                (ProofVerdict::Order, format!("{test} fails alone, and passes after {}.", some_of(earlier)))
            }
            Verdict::Order(earlier) if earlier.last() == finding.test.as_ref() => {
                proven.proof.polluter.clone_from(&proven.test);
                (ProofVerdict::Order, format!("{test} passes once, and fails when it runs again in the same JVM."))
            }
            Verdict::Passes if finding.step.is_some() => (ProofVerdict::Passes, format!("{test} passes here.")),
            Verdict::Flaky if unchanged.is_mixed() => {
                (ProofVerdict::Flaky, format!("{test} is flaky: with nothing changed it {}.", counts(unchanged)))
            }
            Verdict::Flaky => (ProofVerdict::Flaky, format!("{test} is flaky: the same code both passed and failed.")),
            Verdict::Order(earlier) => {
                proven.proof.polluter = earlier.last().map(Test::to_string);
                (ProofVerdict::Order, format!("{test} passes alone, and fails after {}.", some_of(earlier)))
            }
            Verdict::Passes => {
                proven
                    .notes
                    .push("It is fixed, fails rarely, or needs something of the machine where it failed.".into());
                proven.notes.extend(circumstances::ruled_out(finding));
                let runs = count(unchanged.passes as usize, "run");
                (
                    ProofVerdict::Passes,
                    format!("{test} passes here: in all of {runs}, and among its module's other tests."),
                )
            }
            Verdict::Change(undo) => {
                proven.proof.yours = Some(true);
                let (what, it) = self.show(undo, &mut proven);
                proven.proof.undo = in_order(undo).into_iter().map(place_of).collect();
                proven.notes.extend(self.on_the_test_itself(finding, undo));
                (ProofVerdict::Change, format!("{test} fails because of {what}. With {it} put back it passes."))
            }
            Verdict::AlreadyFailing { test_is_new, cause } if !cause.is_empty() => {
                proven.proof.yours = Some(false);
                let (what, it) = self.show(cause, &mut proven);
                proven.proof.undo = in_order(cause).into_iter().map(place_of).collect();
                let (code, base) = (if *test_is_new { "on the code of" } else { "at" }, self.base());
                let summary = format!("Not your change: {test} fails {code} {base} too, because of {what}.");
                (ProofVerdict::AlreadyFailing, format!("{summary} With {it} put back it passes."))
            }
            Verdict::AlreadyFailing { test_is_new: false, .. } => {
                proven.proof.yours = Some(false);
                let summary = format!("Not your change: {test} fails in the same way at {}.", self.base());
                (ProofVerdict::AlreadyFailing, summary)
            }
            Verdict::AlreadyFailing { test_is_new: true, .. } => (
                ProofVerdict::AlreadyFailing,
                format!(
                    "{test} is new, and fails in the same way on the code of {}: the bug is older than the test.",
                    self.base()
                ),
            ),
            Verdict::Likely(undo, undone) => {
                proven.is_likely = true;
                let (what, it) = self.show(undo, &mut proven);
                let (today, undone) = (counts(unchanged), counts(*undone));
                let summary = format!(
                    "{test} likely fails because of {what}. As it is, it {today}; with {it} put back, it {undone}."
                );
                (ProofVerdict::Unspecified, summary + " That is too few runs to rule out chance.")
            }
            Verdict::Unknown => {
                if unchanged != Tally::default() {
                    proven.notes.push(format!("With nothing changed it {}.", counts(unchanged)));
                }
                (ProofVerdict::Unspecified, nothing_proven(finding.test.as_ref().filter(|_| finding.step.is_none())))
            }
        };
        proven.proof.set_verdict(verdict);
        if let Some(setting) = &finding.setting {
            circumstances::add_conditions(setting, &mut proven);
            proven.proof.yours = setting.undo.as_ref().map(|undo| !undo.is_empty());
            match setting.undo.as_deref() {
                Some([]) => summary = format!("Not your change. {summary} So it does at {}.", self.base()),
                Some(undo) => {
                    let (what, it) = self.show(undo, &mut proven);
                    proven.proof.undo = in_order(undo).into_iter().map(place_of).collect();
                    summary += &format!(" That is because of {what}. With {it} put back it passes either way.");
                }
                None => {}
            }
        }
        finding.dependency.iter().for_each(|dependency| circumstances::add_dependency(dependency, &mut proven));
        circumstances::add_values(finding, &mut proven);
        proven.notes.extend(finding.notes.iter().map(|note| self.note(note)));
        Proven { summary, ..proven }
    }

    /// The test, with its row if other rows of it have another verdict.
    fn title(&self, finding: &Finding) -> String {
        let (Some(test), None) = (&finding.test, &finding.step) else {
            return finding.step.as_ref().map(Step::title).unwrap_or_default();
        };
        let is_its = |it: &&Failure| it.class_name.as_ref() == Some(&test.class) && it.method == test.method;
        let (own, others): (Vec<_>, Vec<_>) =
            self.failures.iter().filter(is_its).partition(|it| finding.failures.contains(&it.index));
        match own.first().filter(|first| !others.is_empty() && !first.reported_as.is_empty()) {
            Some(row) => format!("{test}, as {},", excerpt(&row.reported_as, 80)),
            None => test.to_string(),
        }
    }

    fn base(&self) -> String {
        let base = self.session.inputs.change.base.as_ref();
        base.map(|base| format!("{} ({})", base.name, first_chars(&base.commit, 7))).unwrap_or_default()
    }

    /// Adds the diff and the commit. Gives such as "this line, from commit 87cc483", and "it" or "them".
    fn show(&self, undo: &[Candidate], proven: &mut Proven) -> (String, &'static str) {
        let change = &self.session.inputs.change;
        let commits = BTreeSet::from_iter(undo.iter().map(|it| it.commit.as_ref().map(|commit| &commit.0)));
        proven.proof.commit = self.commit_of(&undo[0]);
        proven.diff = diff::shown(&in_order(undo), self.trials);
        let from = match &proven.proof.commit {
            _ if commits.len() > 1 => format!("from {}", count(commits.len(), "commit")),
            Some(commit) => format!("from commit {}", first_chars(&commit.id, 7)),
            None if change.commits.is_empty() => "not yet committed".into(),
            None => "in no commit of its own".into(),
        };
        let lines = |Candidate { edit, .. }: &Candidate| {
            matches!(edit.action, Action::Lines(_)).then(|| edit.lines.len().max(edit.lines_written() as usize))
        };
        match (undo.iter().map(lines).sum::<Option<usize>>(), undo.len()) {
            (Some(1), _) => (format!("this line, {from}"), "it"),
            (Some(lines), _) => (format!("these {lines} lines, {from}"), "them"),
            (None, 1) => (format!("this change, {from}"), "it"),
            (None, hunks) => (format!("these {hunks} changes, {from}"), "them"),
        }
    }

    fn commit_of(&self, hunk: &Candidate) -> Option<Commit> {
        let id = &hunk.commit.as_ref()?.0;
        // The change's own commits include those of submodules.
        let known = self.session.inputs.change.commits.iter().find(|commit| commit.id == *id).cloned();
        known.or_else(|| self.trials.snapshot.history.as_ref()?.describe(id))
    }

    fn on_the_test_itself(&self, finding: &Finding, undo: &[Candidate]) -> Option<String> {
        let test = finding.test.as_ref()?;
        let failure =
            self.failures.iter().find(|it| it.class_name.as_ref() == Some(&test.class) && it.method == test.method)?;
        let own = failure.test.as_ref()?;
        let touches = |path: &str, lines: &std::ops::Range<u32>| {
            path == own.path && own.start_line <= lines.end && lines.start < own.end_line
        };
        if undo.iter().any(|it| touches(&it.edit.path, &it.edit.lines)) {
            return Some("The test itself changed. No undoing of other code that was tried makes it pass.".into());
        }
        let hunks = self.session.inputs.change.hunks.iter().filter(|hunk| touches(&hunk.path, &hunk.lines));
        let is_new = hunks.map(|hunk| hunk.lines.start < own.start_line && own.end_line <= hunk.lines.end).max()?;
        Some(format!("The test itself {} since the base.", if is_new { "is new" } else { "has changed" }))
    }

    fn note(&self, note: &Note) -> String {
        let quoted = |failure: &dyn ToString| excerpt(&failure.to_string(), LONGEST_QUOTE);
        match note {
            Note::BareTrace => "A bare trace names no test to run.".into(),
            Note::NotRun(Why::Absent) => {
                "It did not run in the scratch copy: it is skipped or gone, or the build needs --build-arg.".into()
            }
            Note::NotRun(why) => format!("It did not run to its end in the scratch copy: {}", reason(why)),
            Note::FailsOtherwise(failure) => format!("It now fails in another way than its report says: {}", quoted(failure)),
            Note::Hangs => {
                let limit = humantime::format_duration(self.trials.longest_wait());
                format!("It hangs: with nothing changed it was ended after {limit}. If it is only slow, raise --test-timeout.")
            }
            Note::NoChange => {
                let summary = &self.session.inputs.change.summary;
                format!("{summary} Give the last green commit with --since, and its changes will be tried.")
            }
            Note::FailsOtherwiseAtBase(failure) => format!("At the base it fails in another way: {}", quoted(failure)),
            Note::NotRunAtBase(why) => format!("At the base it did not run to its end: {}", reason(why)),
            Note::BaseIsInexact(files) => {
                format!("It fails on the rest of the base, but Git cannot give {} as it was without a download or a filter.", some_of(files))
            }
            Note::LastPassedAt(commit) => format!("It last passed at commit {}.", first_chars(&commit.0, 7)),
            Note::NeverPassed => "No older commit was found at which it passes.".into(),
            Note::RedOnlyTogether(others) => {
                let places = some_of(in_order(others).iter().map(|it| format!("{}:{}", it.path, it.named_lines().0)));
                let from = self.commit_of(&others[0]).map(|it| format!(", from commit {} by {}", first_chars(&it.id, 7), it.author));
                format!(
                    "That is half of it: the test passes on that commit's own branch, and fails only together with {places}{}. Undoing either makes it pass.",
                    excerpt(&from.unwrap_or_default(), LONGEST_QUOTE)
                )
            }
            Note::RowIsNew => "This row of the test came with the change, so without the change it does not run.".into(),
            Note::RuledOut(members) => format!("Ruled out, each undone alone: the likeliest {}.", count(*members, "change")),
            Note::PassesWithUndone(hunks) => format!("It passed once with {} of the change undone, which were not narrowed down.", count(*hunks, "hunk")),
            Note::NothingUndoneMakesItPass => "No undo was found that makes it pass and holds.".into(),
            Note::NotInRealBuild => "With one undo it passed once, but not in the real build.".into(),
            Note::FlakyWhenUndone(tally) => format!("With some of the change undone it {}.", counts(*tally)),
            Note::EitherPartPasses => {
                "Undoing only part of this makes it pass too, but either part does, so one may only leave the code half undone.".into()
            }
            Note::UndoBreaks(tests) => {
                let names = Vec::from_iter(tests.iter().take(10).map(Test::to_string)).join(", ");
                format!("An undo is not a fix: this one breaks {} that passed: {names}.", count(tests.len(), "nearby test"))
            }
            Note::NeighboursNotRun(trouble) => format!("With the undo, the nearby tests and modules did not all build and run: {}", quoted(trouble)),
            Note::StaleFiles(files) => format!(
                "An earlier run of the test left {}, which keeps it failing. Apply the patch here, which deletes that, or clean the build.",
                some_of(files.iter().map(|file| &file.path))
            ),
            Note::LeftOutOfPatch => "The patch leaves this undo out, since it does not work together with those above.".into(),
            Note::FailsOnlyInItsModule => "It fails when its whole module runs, but no earlier test was found to blame.".into(),
            Note::NeverAlone => "The build ran other tests before it, though it was to run alone.".into(),
            Note::NewTestFailsOnOldCode => "The test is new, and under these conditions it fails on the base's code too.".into(),
            Note::Untried(what) => format!("Not tried: {what}"),
            Note::Stopped(reason) => reason.clone(),
        }
    }
}

fn reason(why: &Why) -> String {
    match why {
        Why::Absent | Why::RowGone => "it is skipped or gone.".into(),
        Why::TimedOut => "it hangs, or is slower than --test-timeout allows.".into(),
        Why::Trouble(trouble @ Trouble::TimedOut(_)) => format!("{trouble}."),
        Why::Trouble(trouble) => first_chars(&trouble.to_string(), 2000).into(),
    }
}

fn counts(Tally { passes, fails }: Tally) -> String {
    match (count(passes as usize, "time"), count(fails as usize, "time")) {
        (passed, _) if fails == 0 => format!("passed {passed}"),
        (_, failed) if passes == 0 => format!("failed {failed}"),
        (passed, failed) => format!("passed {passed} and failed {failed}"),
    }
}

fn in_order(undo: &[Candidate]) -> Vec<&Edit> {
    let mut edits: Vec<_> = undo.iter().map(|it| &it.edit).collect();
    edits.sort_by_key(|edit| (&edit.path, edit.lines.start));
    edits
}

fn place_of(edit: &Edit) -> Place {
    let (start_line, end_line) = edit.named_lines();
    Place { path: edit.path.clone(), start_line, end_line }
}
