//! What the trials of one job share: the scratch copy, its builds and its JVMs.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::PathBuf;
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Context, Result};
use autofl::v1::Failure as Reported;

use super::borrowed::Borrowed;
use super::compiler::Compiler;
use super::copy::Copy;
use super::files::{Entry, Layer};
use super::output::Output;
use super::patience::Patience;
use super::real_build::RealBuild;
use super::snapshot::Snapshot;
use super::testers::Testers;
use crate::builds::{Build, Purpose, Report, Settings, Sources, Wanted, folder_in_home};
use crate::daemon::Workspace;
use crate::processes::{Limits, Log};
use crate::proof::{Check, Edit, Fidelity, File, Lack};

/// Those that some edits change. `None` if one is gone.
pub(super) type Files = BTreeMap<String, Option<File>>;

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
    pub(super) copy: Copy,
    pub(super) limits: Limits,
    pub(super) patience: Patience,
    /// The build of the snapshot as it is, and the last few of any edits, newest last.
    pub(super) unedited: Option<Rc<Output>>,
    pub(super) recent: Vec<Rc<Output>>,
    pub(super) borrowed: Borrowed,
    /// What the first of those ran.
    pub(super) first_check: Option<Check>,
    pub(super) compiler: Option<Compiler>,
    pub(super) testers: Testers,
    /// The files that tests have written on the snapshot as it is.
    pub written_by_tests: BTreeSet<PathBuf>,
    /// A line for each trial.
    pub(super) record: Log,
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

    /// Has the build tool ask its repositories about a library.
    pub async fn fetch(&mut self, name: &str, wanted: Wanted<'_>) -> Result<Vec<String>> {
        self.copy.set(&[&self.snapshot.files])?;
        self.real.fetch(name, wanted, self.limits, &self.logs.join("releases.log")).await
    }
}

pub(super) fn layer_of(files: &Files) -> Layer {
    files.iter().map(|(path, file)| (path.into(), file.clone().map(Entry::Held))).collect()
}
