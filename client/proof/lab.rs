//! Runs trials in the scratch copy, by the real build or by a worker.

use std::collections::HashMap;
use std::fs::File;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::io::Write;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::Result;
use autofl::folders::is_build_file;
use autofl::text::{pattern, some_of};

use super::classes::Classes;
use super::finding::Journal;
use super::maven_repository::stand_in;
use super::outcome::{DIED, HUNG, Outcome, Test, Trial, output_in};
use super::quick::Quick;
use super::scratch::Scratch;
use super::undo::Undo;
use crate::daemon::Workspace;
use crate::terminal::excerpt;
use crate::test_reports::Report;
use crate::test_runner::guard::Guard;
use crate::test_runner::process::{Ending, Limits};
use crate::test_runner::recording::{Jvm, top_level};
use crate::test_runner::runner::{Execution, Job, Runner};
use crate::test_runner::selection::{Reporting, Selection};
use crate::test_runner::sources::{Sources, TestClass};
use crate::test_runner::{Project, Tool, bazel, diagnosis, nearby};

const OFFLINE: &str = "--offline";
/// A trial in a worker may take so many times as long as the slowest that changed nothing.
const PATIENCE: u32 = 5;
const LEAST_PATIENCE: Duration = Duration::from_secs(5);

/// From the quickest to the most faithful.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Engine {
    /// One JVM, in which the project's classes are loaded anew for each trial.
    Warm,
    /// A new JVM for each trial.
    Fresh,
    Build,
}

pub enum Build {
    Tool(Project),
    Command(String),
}

pub struct Lab<'a> {
    pub journal: &'a Journal,
    pub scratch: Scratch,
    pub build: Build,
    pub sources: &'a Sources,
    guard: &'a Guard,
    runner: Runner<'a>,
    /// A line for each trial of the studied test.
    record: File,
    /// The user's, as if they lay in the scratch copy. They show how each class is run.
    reports: Vec<Report>,
    /// The files of the failing tests' classes.
    pub classes: Vec<TestClass>,
    limits: Limits,
    quick: Option<Quick<'a>>,
    /// Whether the output may hold something that today's files would not give.
    is_littered: bool,
    /// How long the first build took.
    pub build_time: Duration,
    slowest_quick: Option<Duration>,

    pub test: Test,
    pub invocations: usize,
    pub engine: Engine,
    outcomes: HashMap<u64, Outcome>,
    /// The last build, if it changed nothing and was to run the studied test alone, but ran others before it.
    pub crowded: Option<Trial>,
}

impl<'a> Lab<'a> {
    pub fn new(
        journal: &'a Journal,
        scratch: Scratch,
        build: Build,
        sources: &'a Sources,
        guard: &'a Guard,
        mut runner: Runner<'a>,
        (reports, limits): (Vec<Report>, Limits),
    ) -> Result<Self> {
        runner.is_trial = true;
        match &build {
            Build::Tool(project) if project.tool == Tool::Maven => {
                runner.build_args.extend([OFFLINE, "-Dsurefire.rerunFailingTestsCount=0"].map(String::from))
            }
            Build::Tool(project) if project.tool == Tool::Bazel => {}
            Build::Tool(_) => runner.build_args.push("--no-build-cache".into()),
            Build::Command(line) if line.contains("mvn") || scratch.root.join("pom.xml").exists() => {
                let option = stand_in(&scratch.root, &[], &guard.folder.join("maven"))?;
                runner
                    .environment
                    .push(("MAVEN_OPTS", format!("{} {option}", std::env::var("MAVEN_OPTS").unwrap_or_default())));
            }
            Build::Command(_) => {}
        }
        let (classes, quick, is_littered, build_time, slowest_quick, invocations, outcomes) = Default::default();
        let (test, engine) = (Test { class: String::new(), method: None }, Engine::Build);
        Ok(Self {
            journal,
            scratch,
            build,
            sources,
            guard,
            record: File::create(runner.log("trials.log"))?,
            runner,
            reports,
            classes,
            limits,
            quick,
            is_littered,
            build_time,
            slowest_quick,
            test,
            invocations,
            engine,
            outcomes,
            crowded: None,
        })
    }

    /// A worker takes its environment from the build's JVM, so it lacks them too.
    pub fn hide_variables(&mut self, names: Vec<String>) {
        self.runner.hidden_variables = names;
    }

    /// The passing test classes that say most about what this trial's failing tests ran. A command chooses its own.
    pub async fn nearby_classes(&self, workspace: &Workspace, trial: &Trial, budget: Duration) -> Result<Vec<String>> {
        let Build::Tool(project) = &self.build else { return Ok(Vec::new()) };
        let classes = nearby::choose(workspace, &trial.recording, project, self.sources, &self.reports, budget).await?;
        Ok(classes.into_iter().map(|class| class.name).collect())
    }

    fn uses(&self, tool: Tool) -> bool {
        matches!(&self.build, Build::Tool(project) if project.tool == tool)
    }

    /// With no JVM to imitate, every trial takes the real build. So it does with Bazel, whose own server is warm.
    pub fn set_up_worker(&mut self, jvm: Option<&Jvm>, compilations: &[Vec<String>]) {
        let is_of_use = matches!(self.build, Build::Tool(_)) && !self.uses(Tool::Bazel);
        self.imitate(jvm.filter(|_| is_of_use).cloned(), compilations);
    }

    /// Bazel cannot make a runner heed its filter. A new JVM on the jars of this trial can run any tests, so long as
    /// nothing is undone. False if there is none to be had.
    pub fn leave_bazel(&mut self, trial: &Trial) -> Result<bool> {
        let Some(at) = trial.jvm_of(&self.test) else { return Ok(false) };
        let jvm = bazel::outside_the_sandbox(&trial.recording.jvms[at]);
        if !jvm.folder.is_dir() {
            return Ok(false);
        }
        let temporary = jvm.environment.get("TEST_TMPDIR").filter(|it| Path::new(it).starts_with(&self.guard.folder));
        temporary.map(std::fs::create_dir_all).transpose()?;
        self.imitate(Some(jvm), &[]);
        self.use_engine(Engine::Fresh);
        Ok(true)
    }

    pub fn return_to_bazel(&mut self) {
        self.quick = None;
        self.use_engine(Engine::Build);
    }

    /// Whether Bazel ran other tests before the studied one in its JVM.
    fn had_company(&self, trial: &Trial) -> bool {
        let in_its_jvm = trial.recording.tests.iter().filter(|ran| ran.jvm == trial.jvm_of(&self.test));
        self.uses(Tool::Bazel) && in_its_jvm.take_while(|ran| !self.test.is(ran)).next().is_some()
    }

    fn imitate(&mut self, jvm: Option<Jvm>, compilations: &[Vec<String>]) {
        self.quick = jvm.map(|jvm| {
            let (classes, logs) = (
                Classes::new(&self.scratch.root, &jvm, compilations),
                ["worker.log", "compiler.log"].map(|it| self.runner.log(it)),
            );
            Quick::new(self.runner.workspace, self.guard, logs, jvm, classes, &self.sources.files)
        });
    }

    /// From now on the trials are of this test, which ran in `first`.
    pub fn study(&mut self, test: Test, first: &Trial) {
        (self.invocations, self.test, self.slowest_quick) = (test.invocations(&first.recording), test, None);
        self.use_engine(if self.quick.is_some() { Engine::Warm } else { Engine::Build });
    }

    pub fn use_engine(&mut self, engine: Engine) {
        self.engine = engine;
        self.outcomes.clear();
    }

    /// Whether undoing this takes the real build.
    pub fn is_slow(&self, undo: &Undo) -> bool {
        self.engine == Engine::Build || !self.quick.as_ref().is_some_and(|quick| quick.can_try(undo, &self.scratch))
    }

    pub fn has_tried(&self, undo: &Undo) -> bool {
        self.outcomes.contains_key(&key_of(undo))
    }

    /// The studied test's outcome. A state is tried once only.
    pub async fn outcome(&mut self, undo: &Undo) -> Result<Outcome> {
        let key = key_of(undo);
        if !self.outcomes.contains_key(&key) {
            let outcome = self.again(self.engine, undo).await?;
            self.outcomes.insert(key, outcome);
        }
        Ok(self.outcomes[&key].clone())
    }

    /// The same, whether or not it has been tried.
    pub async fn again(&mut self, engine: Engine, undo: &Undo) -> Result<Outcome> {
        let test = self.test.clone();
        let (start, shown) = (Instant::now(), if self.is_slow(undo) { Engine::Build } else { engine });
        let trial = self.run(engine, std::slice::from_ref(&test), undo).await?;
        let outcome = trial.outcome(&test, self.invocations);
        if engine == Engine::Build {
            self.crowded = (undo.0.is_empty() && self.had_company(&trial)).then_some(trial);
        }
        let (files, said) = (some_of(undo.0.keys()), excerpt(&format!("{outcome:?}"), 1000));
        writeln!(self.record, "{shown:?}, {:.2?}, undoing [{files}]: {said}", start.elapsed())?;
        Ok(outcome)
    }

    pub async fn run(&mut self, engine: Engine, tests: &[Test], undo: &Undo) -> Result<Trial> {
        self.journal.count_trial();
        self.scratch.set(undo)?;
        let quick = self.quick.as_mut().filter(|quick| engine != Engine::Build && quick.can_try(undo, &self.scratch));
        if let Some(quick) = quick {
            let usual =
                self.slowest_quick.map_or(self.limits.one_test, |slowest| (slowest * PATIENCE).max(LEAST_PATIENCE));
            let (limit, start) = (if tests.len() > 1 { self.limits.whole } else { usual }, Instant::now());
            match quick.run(&self.scratch, undo, tests, engine == Engine::Fresh, limit).await {
                Ok(trial) => {
                    if undo.0.is_empty() && tests.len() == 1 {
                        let has_hung = trial.trouble == Some(Outcome::Failed(HUNG.into()));
                        self.slowest_quick = self.slowest_quick.max(Some(if has_hung {
                            self.build_time.min(limit) / PATIENCE / 4
                        } else {
                            start.elapsed()
                        }));
                    }
                    return Ok(trial);
                }
                Err(trouble) => {
                    self.journal
                        .note(format!("Trials used the real build, since the worker could not be used: {trouble:#}."));
                    quick.make_way()?;
                    (self.quick, self.engine) = (None, Engine::Build);
                }
            }
        }
        self.by_build(tests, undo).await
    }

    /// Has Maven package the modules, as a test that reads a sibling's jar needs. False if that is no option.
    pub fn start_packaging(&mut self) -> bool {
        let can = self.uses(Tool::Maven) && !self.runner.build_args.iter().any(|it| it == "package");
        self.runner.build_args.extend(can.then(|| "package".into()));
        can
    }

    /// With no tests, the studied test's whole module runs.
    async fn by_build(&mut self, tests: &[Test], undo: &Undo) -> Result<Trial> {
        self.quick.as_mut().map(Quick::make_way).transpose()?;
        let litters = undo
            .0
            .iter()
            .any(|(path, content)| is_build_file(path) || content.is_none() || self.scratch.today(path).is_none());
        if (std::mem::replace(&mut self.is_littered, litters) || litters) && !self.uses(Tool::Bazel) {
            self.scratch.delete_build_output()?;
        }
        let start = Instant::now();
        let mut run = self.execute(tests).await?;
        let said = |run: &Execution| autofl::text::decode(&std::fs::read(&run.log).unwrap_or_default());
        if let Some(at) = self.runner.build_args.iter().rposition(|it| it == OFFLINE)
            && matches!(run.ending, Ending::Exited(status) if !status.success())
            && said(&run).contains("offline mode")
        {
            self.runner.build_args.remove(at);
            let option = stand_in(&self.scratch.root, &self.runner.build_args, &self.guard.folder.join("maven"))?;
            self.runner.build_args.push(option);
            run = self.execute(tests).await?;
        }
        if self.build_time.is_zero() {
            self.build_time = start.elapsed();
            if matches!(run.ending, Ending::Exited(_)) {
                self.limits.one_test = self.limits.one_test.min((self.build_time * 3).max(4 * LEAST_PATIENCE));
            }
        }
        let trouble = match (run.ending, diagnosis::problem(&run)) {
            (Ending::TimedOut(_), _) => Some(Outcome::Failed(HUNG.into())),
            _ if !run.recording.unfinished.is_empty() => Some(Outcome::Failed(DIED.into())),
            (Ending::Exited(status), Some(problem))
                if !status.success() || run.recording.tests.is_empty() && run.has_reported_tests =>
            {
                Some(Outcome::Broken(self.with_whole_paths(problem)))
            }
            _ => None,
        };
        Ok(Trial { recording: run.recording, trouble, output: output_in(&run.log, 0) })
    }

    /// Bazel's compilers name a file from the workspace's root.
    fn with_whole_paths(&self, errors: String) -> String {
        let Build::Tool(project @ Project { tool: Tool::Bazel, .. }) = &self.build else { return errors };
        let whole = |found: &regex::Captures| format!("{}{}", &found[1], project.root.join(&found[2]).display());
        pattern(r"(?m)^( +)([^\s:]+\.(?:java|kt):\d+)").replace_all(&errors, whole).into_owned()
    }

    async fn execute(&self, tests: &[Test]) -> Result<Execution> {
        let job = match &self.build {
            Build::Command(line) => Job::Shell(line),
            Build::Tool(project) => {
                let wanted = if tests.is_empty() { std::slice::from_ref(&self.test) } else { tests };
                let classes = wanted.iter().flat_map(|test| self.files_of(top_level(&test.class)));
                let selection =
                    Selection::of_classes(&Vec::from_iter(classes), project, &self.scratch.root, &self.reports);
                let selection = selection.narrowed_to(&Vec::from_iter(tests.iter().map(Test::to_string)), project.tool);
                Job::Build { project, selection, reporting: Reporting::On }
            }
        };
        self.runner.run("a trial", &job, self.limits).await
    }

    fn files_of(&self, name: &str) -> Vec<TestClass> {
        let failing = Vec::from_iter(self.classes.iter().filter(|class| class.name == name).cloned());
        let any = || {
            self.sources
                .matching(name)
                .into_iter()
                .map(|path| TestClass { name: name.into(), path: path.into() })
                .collect()
        };
        if failing.is_empty() { any() } else { failing }
    }

    /// The classes that the user's build ran in the studied test's JVM, in the order of their reports.
    pub fn reported_classes(&self) -> Vec<&str> {
        let is_its = |report: &&Report| report.class() == Some(top_level(&self.test.class));
        let folder = self
            .reports
            .iter()
            .filter(is_its)
            .max_by_key(|report| report.written)
            .and_then(|report| report.path.parent());
        let mut beside: Vec<_> = self.reports.iter().filter(|report| report.path.parent() == folder).collect();
        beside.sort_by_key(|report| report.written);
        let mut seen = std::collections::HashSet::new();
        beside.into_iter().filter_map(Report::class).filter(|class| seen.insert(*class)).collect()
    }
}

fn key_of(undo: &Undo) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(undo)
}
