//! Runs each experiment in the quickest way that its fidelity allows.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use autofl::folders::is_build_output;
use autofl::secrets::masked;
use autofl::text::{count, some_of};
use autofl::v1::Failure as Reported;

use super::borrowed::Borrowed;
use super::compiler::Compiler;
use super::copy::Copy;
use super::files::{Entry, Layer};
use super::observation::Observation;
use super::output::Output;
use super::patience::Patience;
use super::real_build::RealBuild;
use super::snapshot::Snapshot;
use super::testers::{Batch, Testers};
use crate::builds::{Build, Purpose, Report, Settings, Sources, Wanted, folder_in_home};
use crate::conditions::{effect_of, written};
use crate::daemon::Workspace;
use crate::processes::{Limits, Log};
use crate::proof::{Check, Condition, Edit, Experiment, Failure, Fidelity, File, Kind, Lack, Nature, Outcome, Trouble};
use crate::terminal::excerpt;

/// Besides the snapshot's own: those of the base, of the likeliest undo, and of one more.
const OUTPUTS_KEPT: usize = 3;

/// Those that some edits change. `None` if one is gone.
type Files = BTreeMap<String, Option<File>>;

pub struct Setup<'a> {
    pub workspace: &'a Workspace,
    /// In the user's repository.
    pub build: Build,
    pub purpose: Purpose,
    pub failures: &'a [Reported],
    pub reports: Vec<Report>,
    pub build_args: Vec<String>,
    pub hidden_variables: Vec<String>,
    pub limits: Limits,
}

pub struct Trials {
    pub snapshot: Rc<Snapshot>,
    pub real: RealBuild,
    /// Where output is kept after the job.
    pub logs: PathBuf,
    copy: Copy,
    limits: Limits,
    patience: Patience,
    /// The build of the snapshot as it is, and the last few of any edits, newest last.
    unedited: Option<Rc<Output>>,
    recent: Vec<Rc<Output>>,
    borrowed: Borrowed,
    /// What the first of those ran.
    first_check: Option<Check>,
    compiler: Option<Compiler>,
    testers: Testers,
    /// The files that tests have written on the snapshot as it is.
    pub written_by_tests: BTreeSet<PathBuf>,
    /// A line for each trial.
    record: Log,
}

impl Trials {
    pub async fn new(snapshot: &Rc<Snapshot>, setup: Setup<'_>) -> Result<Self> {
        let Setup { workspace, build, purpose, failures, reports, build_args, hidden_variables, limits } = setup;
        let (original, guard) = (snapshot.original.clone(), snapshot.guard.clone());
        let (scratch, logs) = (guard.subfolder()?.keep(), folder_in_home("builds", &original)?);
        let copy = Copy::new(snapshot, &scratch)?;
        let build = Build { project: build.project.in_copy(&original, &copy.root), ..build };
        let sources = Sources::new(copy.root.clone(), workspace.sources().await?, failures);
        let settings = Settings {
            purpose,
            build_args,
            hidden_variables,
            reports,
            original,
            scratch,
            temporary: copy.temporary.clone(),
            gate: None,
            guard,
            runs_whole_classes: false,
        };
        Self::in_copy(
            snapshot,
            copy,
            RealBuild { build, settings, sources, workspace: workspace.clone() },
            logs,
            limits,
        )
    }

    fn in_copy(
        snapshot: &Rc<Snapshot>,
        mut copy: Copy,
        real: RealBuild,
        logs: PathBuf,
        limits: Limits,
    ) -> Result<Self> {
        fs::create_dir_all(&logs).with_context(|| format!("cannot create {}", logs.display()))?;
        copy.set(&[&snapshot.files])?;
        Ok(Self {
            snapshot: snapshot.clone(),
            real,
            record: Log::create(&logs.join("trials.log"))?,
            testers: Testers::new(&snapshot.guard, &logs.join("worker.log")),
            logs,
            copy,
            limits,
            patience: Patience::default(),
            unedited: None,
            recent: Vec::new(),
            borrowed: Borrowed::default(),
            first_check: None,
            compiler: None,
            written_by_tests: BTreeSet::new(),
        })
    }

    /// Trials in another copy, whose tests wait at a gate. `None` if the tool cannot build two copies at once.
    pub fn twin(&self) -> Result<Option<Self>> {
        let RealBuild { build, settings, sources, workspace } = &self.real;
        if !build.tool.can_run_twice_at_once(&settings.reports) {
            return Ok(None);
        }
        let scratch = self.snapshot.guard.subfolder()?.keep();
        let (copy, gate) = (Copy::new(&self.snapshot, &scratch)?, scratch.join("gate"));
        let Some(build) = build.anew_in(&self.copy.root, &copy.root) else { return Ok(None) };
        fs::File::create(&gate)?;
        let settings = Settings { scratch, temporary: copy.temporary.clone(), gate: Some(gate), ..settings.clone() };
        let (mut sources, workspace) = (sources.clone(), workspace.clone());
        sources.repo.clone_from(&copy.root);
        let real = RealBuild { build, settings, sources, workspace };
        let mut twin = Self::in_copy(&self.snapshot, copy, real, self.logs.join("beside"), self.limits)?;
        twin.borrow_output(&self.borrowed.spared_by)?;
        Ok(Some(twin))
    }

    /// Starts builds from the user's own output of the modules that these files cannot reach.
    pub fn borrow_output(&mut self, files: &[String]) -> Result<()> {
        let Some(layout) = self.real.build.tool.layout().filter(|_| !files.is_empty()) else { return Ok(()) };
        let (modules, store) = (self.unaffected_by(files), self.snapshot.guard.subfolder()?.keep());
        let borrowed = Borrowed::take(&self.snapshot.original, &self.copy.root, modules, layout, &store)?;
        self.borrowed = Borrowed { spared_by: files.into(), ..borrowed };
        Ok(())
    }

    fn unaffected_by<'f>(&self, files: impl IntoIterator<Item = &'f String>) -> Vec<PathBuf> {
        let files: Vec<_> = files.into_iter().map(|file| self.copy.root.join(file)).collect();
        self.real.build.tool.modules_unaffected_by(&self.real.build.project, &files)
    }

    pub fn lowest_fidelity(&self, edits: &[Edit]) -> Fidelity {
        match &self.compiler {
            Some(compiler) if edits.iter().all(|edit| compiler.can_make(edit)) => Fidelity::Warm,
            _ if self.unedited.as_ref().is_none_or(|output| output.jvms.is_empty()) => Fidelity::Build,
            _ if edits.is_empty() || self.real.build.tool.builds_in_place() => Fidelity::NewJvm,
            _ => Fidelity::Build,
        }
    }

    /// Has later builds do more before the tests. False if there is no more to do.
    pub fn build_further(&mut self, lack: Lack) -> bool {
        let does_more = match lack {
            Lack::Tests => !std::mem::replace(&mut self.real.settings.runs_whole_classes, true),
            Lack::Steps => self.real.build.tool.reach_further(),
            Lack::Artifacts => self.real.build.tool.build_further(),
        };
        if does_more {
            self.forget_output();
        }
        does_more
    }

    fn forget_output(&mut self) {
        (self.unedited, self.recent, self.compiler, self.borrowed) = Default::default();
    }

    /// Stale output must not be in one arm only, so edits that reach a borrowed module end the loan.
    async fn end_loan_if_reached(&mut self, files: &Files) -> Result<()> {
        if self.borrowed.modules.is_empty() {
            return Ok(());
        }
        let unaffected = self.unaffected_by(files.keys());
        if self.borrowed.modules.iter().any(|module| !unaffected.contains(module)) {
            self.forget_output();
            if let Some(check) = self.first_check.clone() {
                self.by_build(&Experiment::of(check, Fidelity::Build), &BTreeMap::new()).await?;
            }
        }
        Ok(())
    }

    /// The output that a build with these files edited need not make again.
    fn reusable(&self, files: &Files) -> Layer {
        let modules = BTreeSet::from_iter(self.unaffected_by(files.keys()));
        let Some(unedited) = self.unedited.as_ref().filter(|_| !files.is_empty()) else {
            return self.borrowed.files.clone();
        };
        let is_spared = |path: &Path| {
            let module = path.ancestors().find(|folder| !is_build_output(folder)).filter(|it| *it != path);
            module.is_some_and(|module| modules.contains(&self.copy.root.join(module)))
        };
        unedited.files.iter().filter(|(path, _)| is_spared(path)).map(|(path, it)| (path.clone(), it.clone())).collect()
    }

    /// For a test that has not been seen to pass.
    pub fn longest_wait(&self) -> Duration {
        self.limits.one_test
    }

    /// Where the output of a real build for this check goes.
    pub fn log_for(&self, check: &Check) -> PathBuf {
        self.logs.join(match (self.real.settings.purpose, check) {
            (Purpose::Proof, _) => "trial.log",
            (Purpose::Recording, Check::TestsWithin { .. }) => "nearby.log",
            (Purpose::Recording, _) => "tests.log",
        })
    }

    pub async fn run(&mut self, experiment: &Experiment) -> Result<Observation> {
        let (start, files) = (Instant::now(), self.snapshot.edited(&experiment.edits));
        self.end_loan_if_reached(&files).await?;
        let (mut seen, fidelity) = match self.without_build(experiment, &files).await? {
            Some(seen) => seen,
            None if experiment.conditions.iter().any(|it| matches!(it.kind, Kind::After | Kind::Library)) => {
                self.after_a_build(experiment, &files).await?
            }
            None => (self.by_build(experiment, &files).await?, Fidelity::Build),
        };
        // A JVM that is killed at a limit cannot tell that its test hung.
        if matches!(seen.run.trouble, Some(Trouble::TimedOut(_))) {
            let died = seen.run.ran.iter_mut().filter(|ran| ran.failure() == Some(&Failure::Died));
            died.for_each(|ran| ran.outcome = Outcome::Failed(Failure::Hung));
        }
        seen.run.time = start.elapsed();
        if experiment.conditions.is_empty() {
            self.patience.learn(&seen.run);
        }
        self.write_down(experiment, fidelity, &seen);
        Ok(seen)
    }

    /// No build tool can order tests or swap a jar, so a JVM of ours does that on the build's output.
    async fn after_a_build(&mut self, experiment: &Experiment, files: &Files) -> Result<(Observation, Fidelity)> {
        let in_jvm = Experiment { fidelity: Fidelity::NewJvm, ..experiment.clone() };
        if self.outputs_of(experiment).next().is_none() {
            let built = self.by_build(&Experiment { conditions: Vec::new(), ..experiment.clone() }, files).await?;
            if built.run.trouble.is_some() {
                return Ok((built, Fidelity::Build));
            }
        }
        let mut unfit = Observation::default();
        unfit.run.trouble = Some(Trouble::Broke("these tests cannot be run in a JVM apart from the build".into()));
        Ok(self.without_build(&in_jvm, files).await?.unwrap_or((unfit, Fidelity::Build)))
    }

    /// `None` if it takes the real build.
    async fn without_build(
        &mut self,
        experiment: &Experiment,
        files: &Files,
    ) -> Result<Option<(Observation, Fidelity)>> {
        let Experiment { edits, conditions, check, fidelity } = experiment;
        let can_compile = self.lowest_fidelity(edits) == Fidelity::Warm;
        let tests = match check {
            _ if *fidelity == Fidelity::Build => return Ok(None),
            Check::Tests(tests) => &tests[..],
            Check::Step(step) if step.nature == Nature::Compile && can_compile => &[],
            _ => return Ok(None),
        };
        let is_warm =
            can_compile && *fidelity == Fidelity::Warm && conditions.iter().all(|it| it.kind.suits_a_warm_jvm());
        let built = self.outputs_of(experiment).find(|it| !is_warm && !tests.is_empty() && it.by_jvm(tests).is_some());
        let Some(output) = built.clone().or(self.unedited.clone().filter(|_| can_compile)) else { return Ok(None) };
        let Some(groups) = output.by_jvm(tests) else { return Ok(None) };
        if !is_warm {
            self.testers.end_all();
        }
        self.copy.set(&[&self.snapshot.files, &output.files, &layer_of(files)])?;

        let (mut seen, fidelity) = (Observation::default(), if is_warm { Fidelity::Warm } else { Fidelity::NewJvm });
        let (mut compiler, effect) =
            (self.compiler.as_mut().filter(|_| built.is_none()), effect_of(conditions, is_warm));
        if let Some(warm) = &mut compiler {
            match warm.update(&mut self.copy, files, &effect, &self.real.workspace).await {
                Ok(errors) if errors.is_empty() => {}
                Ok(errors) => {
                    seen.run.trouble = Some(Trouble::DoesNotCompile(errors));
                    return Ok(Some((seen, fidelity)));
                }
                Err(trouble) => {
                    self.record.append(format!("Left to the real build: {trouble:#}\n").as_bytes());
                    return Ok(None);
                }
            }
        }
        for (place, tests) in groups {
            let (jvm, classes) = (&output.jvms[place], compiler.as_ref().map(|compiler| &compiler.classes));
            let class_path = effect.class_path(classes.map_or(&jvm.class_path, |classes| &classes.class_paths[place]));
            let (own, libraries) =
                class_path.into_iter().partition(|it| is_warm && classes.is_some_and(|all| all.is_own(it)));
            let unknown = (self.limits.one_test * (tests.len() + effect.earlier.len()) as u32).min(self.limits.whole);
            let is_as_quick = effect.earlier.is_empty() && conditions.iter().all(|it| it.kind != Kind::Delay);
            let limit = self.patience.limit_for(&tests).filter(|_| is_as_quick).unwrap_or(unknown);
            let (reloaded, sources) = (is_warm.then_some((place, own)), &self.real.sources);
            let batch = Batch { jvm, libraries, reloaded, tests: &tests, effect: &effect, sources, limit };
            let mut tested = self.testers.run(batch).await?;
            tested.recording.ran.iter_mut().for_each(|ran| ran.jvm = place);
            tested.recording.add_to(&mut seen.run);
            seen.run.trouble = seen.run.trouble.or(tested.trouble);
            seen.printed += &tested.printed;
        }
        if edits.is_empty() && conditions.is_empty() && !is_warm && !tests.is_empty() {
            let written = self.copy.written_since().into_iter().filter(|(_, metadata)| metadata.is_file());
            self.written_by_tests.extend(written.map(|(path, _)| path));
        }
        Ok(Some((seen, fidelity)))
    }

    fn outputs_of(&self, wanted: &Experiment) -> impl Iterator<Item = Rc<Output>> {
        // Where a tool builds elsewhere, each build writes over the last.
        let unedited = self.unedited.iter().filter(|_| self.real.build.tool.builds_in_place());
        let fits = |it: &&Rc<Output>| {
            it.edits == wanted.edits && it.conditions.iter().all(|own| wanted.conditions.contains(own))
        };
        unedited.chain(self.recent.iter().rev()).filter(fits).cloned()
    }

    /// What the last plain build with these edits made.
    pub fn output_with(&self, edits: &[Edit]) -> Option<Rc<Output>> {
        self.outputs_of(&Experiment::new(edits, &[], Fidelity::Build)).next()
    }

    /// Has the build tool ask its repositories about a library.
    pub async fn fetch(&mut self, name: &str, wanted: Wanted<'_>) -> Result<Vec<String>> {
        self.copy.set(&[&self.snapshot.files])?;
        self.real.fetch(name, wanted, self.limits, &self.logs.join("releases.log")).await
    }

    async fn by_build(&mut self, experiment: &Experiment, files: &Files) -> Result<Observation> {
        let Experiment { conditions, check, .. } = experiment;
        self.testers.end_all();
        let (mut limits, mut earlier) = (self.limits, None);
        match check {
            Check::TestsWithin { time, .. } => (limits.whole, earlier) = (*time, self.outputs_of(experiment).next()),
            Check::Tests(tests) if conditions.is_empty() => {
                limits.one_test = self.patience.limit_for(tests).unwrap_or(limits.one_test)
            }
            _ => {}
        }
        let reused = earlier.as_ref().map_or_else(|| self.reusable(files), |output| output.files.clone());
        self.copy.set(&[&self.snapshot.files, &reused, &layer_of(files)])?;
        let seen = self.real.run(check, &effect_of(conditions, false), limits, &self.log_for(check)).await?;
        if earlier.is_none() && !matches!(check, Check::Command(_)) {
            self.keep_output(experiment, reused, &seen)?;
        }
        Ok(seen)
    }

    fn keep_output(&mut self, experiment: &Experiment, reused: Layer, seen: &Observation) -> Result<()> {
        let kept = if self.real.build.tool.builds_in_place() { OUTPUTS_KEPT - 1 } else { 0 };
        self.recent.drain(..self.recent.len().saturating_sub(kept));
        let is_compilation = matches!(&experiment.check, Check::Step(step) if step.nature == Nature::Compile);
        if seen.recording.jvms.is_empty() && !is_compilation {
            return Ok(());
        }
        let store = self.snapshot.guard.subfolder()?;
        let output = Rc::new(Output::take(&self.copy, store, &self.real.build, experiment, reused, seen)?);
        self.recent.push(output.clone());
        // A later build may take its classes from a cache, and so not show how they are compiled.
        let is_known = self.unedited.as_ref().is_some_and(|first| !first.jvms.is_empty() || output.jvms.is_empty());
        if !experiment.edits.is_empty() || !experiment.conditions.is_empty() || is_known {
            return Ok(());
        }
        (self.unedited, self.first_check) = (Some(output.clone()), Some(experiment.check.clone()));
        if let (Purpose::Proof, Some(layout)) = (self.real.settings.purpose, self.real.build.tool.layout()) {
            self.copy.set(&[&self.snapshot.files, &output.files])?;
            let (sources, log) = (&self.real.sources.files, self.logs.join("compiler.log"));
            self.compiler = Compiler::new(&self.snapshot, &output, &self.copy, layout, sources, log);
        }
        Ok(())
    }

    fn write_down(&mut self, experiment: &Experiment, fidelity: Fidelity, seen: &Observation) {
        let (run, edits) = (&seen.run, &experiment.edits);
        let places = some_of(edits.iter().map(|edit| format!("{}:{}", edit.path, edit.named_lines().0)));
        let failed: Vec<_> =
            run.ran.iter().filter_map(|ran| Some(format!("{}: {}", ran.test, ran.failure()?))).collect();
        let named = |it: &Condition| format!(", {}", excerpt(&masked(&written(it)), 100));
        let under = String::from_iter(experiment.conditions.iter().take(4).map(named));
        let trouble = run.trouble.as_ref().map(Trouble::to_string).unwrap_or_default();
        let (ran, outcome) = (count(run.ran.len(), "test"), excerpt(&format!("{} {trouble}", some_of(&failed)), 600));
        let line = format!(
            "{fidelity:?}, {:.2?}, edits [{places}]{under}: {} of {ran} failed. {outcome}\n",
            run.time,
            failed.len()
        );
        self.record.append(line.as_bytes());
    }
}

fn layer_of(files: &Files) -> Layer {
    files.iter().map(|(path, file)| (path.into(), file.clone().map(Entry::Held))).collect()
}
