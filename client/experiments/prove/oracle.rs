//! Answers a proof's questions with real trials, for as long as the budget lasts.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;
use autofl::v1::Ranker;

use super::beside;
use super::budget::Budget;
use super::candidates::Evidence;
use crate::builds::{Report, reports};
use crate::conditions::{self, Facts, Machine, Surroundings};
use crate::daemon::{RankOptions, Session};
use crate::experiments::options::Options;
use crate::experiments::{nearby, reproduction};
use crate::history::LARGEST_TEXT;
use crate::proof::{
    Action, Candidate, Changes, Condition, Edit, Experiment, Fidelity, Lack, Oracle, Revision, Run, Span, Stage, Test,
    top_level,
};
use crate::trials::{Trials, read_file};

pub const ALL_SUSPECTS: RankOptions =
    RankOptions { ranker: Ranker::Fused, top: 5000, with_source: 0, with_signals: false };
const MOST_LEFTOVERS: usize = 50;

pub struct RealOracle<'a> {
    pub trials: Trials,
    session: &'a Session,
    /// Of the widest change so far.
    evidence: Evidence,
    /// The lines that the failing tests ran.
    ran: BTreeMap<String, BTreeSet<u32>>,
    options: &'a Options,
    pub budget: Budget<'a>,
    changes: HashMap<Revision, Rc<Changes>>,
    runs: u32,
    /// As the JVM of the first build had it.
    here: Machine,
}

impl<'a> RealOracle<'a> {
    pub fn new(
        trials: Trials,
        session: &'a Session,
        evidence: Evidence,
        options: &'a Options,
        budget: Budget<'a>,
    ) -> Self {
        let ((ran, changes, runs), here) = (Default::default(), Machine::of_this_process());
        Self { trials, session, evidence, ran, options, budget, changes, runs, here }
    }

    async fn run_within_budget(
        &mut self,
        first: &Experiment,
        other: Option<&Experiment>,
    ) -> Result<(Run, Option<Run>)> {
        self.runs += 1;
        self.budget.spinner.set_prefix(format!("Trial {}: ", self.runs));
        let running = async {
            match other {
                Some(other) => beside::run(&mut self.trials, first, other).await,
                None => Ok((self.trials.run(first).await?, None)),
            }
        };
        let (seen, beside) = self.budget.bound(running).await?;
        if first.edits.is_empty() && self.ran.is_empty() {
            self.ran = seen.recording.run_by_failing;
        }
        if let Some(jvm) = seen.recording.jvms.values().next().filter(|_| self.here.properties.is_empty()) {
            self.here.properties.clone_from(&jvm.properties);
            self.here.variables.extend(jvm.environment.clone());
        }
        Ok((seen.run, beside))
    }

    /// The one that the failure comes from.
    fn report_of(&self, test: &Test) -> Option<&Report> {
        let is_its = |report: &&Report| report.class().map(top_level) == Some(top_level(&test.class));
        let given = Vec::from_iter(self.session.inputs.failures.iter().filter_map(|source| source.path()));
        let is_given = |report: &Report| given.iter().any(|path| report.path.starts_with(path));
        self.trials.real.settings.reports.iter().filter(is_its).max_by_key(|it| (is_given(it), it.written))
    }

    /// Those of its run that came before its own, and then that.
    fn reports_up_to(&self, test: &Test) -> Vec<&Report> {
        let Some(its) = self.report_of(test) else { return Vec::new() };
        let mut beside =
            Vec::from_iter(self.trials.real.settings.reports.iter().filter(|it| it.path.parent() == its.path.parent()));
        // Reports that were copied together have lost their order, so only a later one is known to come after.
        beside.retain(|report| report.written <= its.written + Duration::from_secs(1) && report.path != its.path);
        beside.sort_by_key(|report| report.written);
        [beside, vec![its]].concat()
    }

    fn facts(&self, test: &Test) -> Facts {
        let (history, base) = (self.trials.snapshot.history.as_ref(), self.session.inputs.change.base.as_ref());
        let base_time = history.zip(base).and_then(|(history, base)| history.time_of(&base.commit));
        Facts {
            here: self.here.clone(),
            there: self.report_of(test).map(|report| reports::machine_of(&report.path)).unwrap_or_default(),
            base_time: base_time.and_then(|seconds| jiff::Timestamp::from_second(seconds).ok()),
            test_files: self.files_of(test),
        }
    }
}

impl Oracle for RealOracle<'_> {
    async fn run(&mut self, experiment: &Experiment) -> Result<Run> {
        Ok(self.run_within_budget(experiment, None).await?.0)
    }

    async fn run_beside(&mut self, first: &Experiment, other: &Experiment) -> Result<(Run, Option<Run>)> {
        self.run_within_budget(first, Some(other)).await
    }

    fn lowest_fidelity(&self, edits: &[Edit]) -> Fidelity {
        self.trials.lowest_fidelity(edits)
    }

    fn build_further(&mut self, lack: Lack) -> bool {
        self.trials.build_further(lack)
    }

    fn is_idle(&self, candidate: &Candidate) -> bool {
        self.evidence.is_idle(candidate, &self.ran)
    }

    fn changes_since(&mut self, revision: &Revision) -> Result<Rc<Changes>> {
        if !self.changes.contains_key(revision) {
            let difference = self.trials.snapshot.difference_from(&revision.0)?;
            let changes = Changes { candidates: self.evidence.of_edits(difference.edits), missing: difference.missing };
            self.changes.insert(revision.clone(), changes.into());
        }
        Ok(self.changes[revision].clone())
    }

    /// The daemon ranks that change in a session of its own.
    async fn span_since(&mut self, base: &Revision) -> Result<Span> {
        let session = self.session.since(&base.0).await?;
        let suspects = session.suspects(&[], &[], ALL_SUSPECTS).await;
        session.close().await;
        self.evidence = Evidence::new(suspects?.suspects, &session.inputs.change, &self.trials.snapshot);
        self.changes.clear();
        self.evidence.span(&base.0, true)
    }

    fn tip_before_merge(&self, commit: &Revision) -> Option<Revision> {
        self.trials.snapshot.history.as_ref()?.tip_before_merge(&commit.0).map(Revision)
    }

    async fn neighbours(&mut self, test: &Test, edits: &[Edit], time: Duration) -> Result<Vec<Test>> {
        let is_source = |path: &&String| self.trials.real.sources.has(path);
        let mut files = BTreeSet::from_iter(edits.iter().map(|edit| &edit.path).filter(is_source));
        if files.is_empty() {
            files.extend(self.ran.keys());
        }
        let own = vec![Test::class(top_level(&test.class))];
        let time = time.min(self.options.test_budget);
        let others = nearby::choose(&self.trials, files.into_iter().cloned().collect(), &own, time).await?;
        Ok([own, others].concat())
    }

    fn ignored_files(&self) -> Vec<Candidate> {
        self.evidence.of_edits(self.trials.snapshot.ignored_files())
    }

    fn leftovers(&self) -> Vec<Edit> {
        let snapshot = &self.trials.snapshot;
        let leftover = |path: &PathBuf| {
            let file = snapshot.original.join(path);
            file.metadata().ok().filter(|it| it.len() <= LARGEST_TEXT && !snapshot.files.contains_key(path))?;
            Some(Edit::of_file(path.to_str()?, Action::Write(read_file(&file).ok()?)))
        };
        self.trials.written_by_tests.iter().filter_map(leftover).take(MOST_LEFTOVERS).collect()
    }

    fn files_of(&self, test: &Test) -> Vec<String> {
        self.trials.real.sources.files_of(top_level(&test.class)).into_iter().map(String::from).collect()
    }

    fn reported_before(&self, test: &Test) -> Vec<Test> {
        let (mut seen, reports) = (BTreeSet::from([top_level(&test.class)]), self.reports_up_to(test));
        reports
            .into_iter()
            .filter_map(Report::class)
            .map(top_level)
            .filter(|it| seen.insert(*it))
            .map(Test::class)
            .collect()
    }

    fn reported_methods_before(&self, test: &Test) -> Vec<Test> {
        let all = self.reports_up_to(test).into_iter().flat_map(|report| reports::tests_in(&report.path));
        let mut earlier = Vec::from_iter(all.take_while(|other| !test.covers(other)));
        earlier.dedup();
        // A build could not be given so many names, nor their order.
        if self.trials.lowest_fidelity(&[]) == Fidelity::Build { Vec::new() } else { earlier }
    }

    fn settings(&self, stage: Stage, test: &Test, observed: &Run) -> Vec<Vec<Condition>> {
        conditions::settings(stage, &Surroundings { facts: &self.facts(test), observed })
    }

    fn as_here(&self, condition: &Condition) -> Condition {
        conditions::as_here(condition, &self.here)
    }

    fn missing_jdk(&self, test: &Test) -> Option<String> {
        conditions::missing_jdk(&Surroundings { facts: &self.facts(test), observed: &Run::default() })
    }

    fn reproductions(&self, test: &Test, conditions: &[Condition]) -> Vec<(Option<String>, Experiment)> {
        reproduction::commands(&self.trials, self.options, test, conditions)
    }

    fn announce(&mut self, step: &str) {
        self.budget.announce(step);
    }
}
