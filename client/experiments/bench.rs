//! What the experiments of one job share: its options and its snapshot.

use std::cell::{Cell, OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, anyhow};
use autofl::v1::Failure;
use tokio::sync::{Mutex, mpsc};

use super::options::Options;
use super::values::Fact;
use crate::builds::{Build, Purpose, Sources, reports};
use crate::daemon::{Session, Workspace};
use crate::processes::Limits;
use crate::proof::{Test, top_level};
use crate::trials::{Setup, Snapshot, Trials};

pub struct Bench<'a> {
    pub options: &'a Options,
    repo: PathBuf,
    snapshot: OnceCell<Result<Rc<Snapshot>>>,
    /// The build tool that the failures come from, if they tell.
    pub(super) tool: Cell<Option<&'static str>>,
    /// The trials of a proof or an inspection, whose JVMs are still warm.
    pub(super) kept: Mutex<Option<Trials>>,
    /// What calls have been seen to return.
    pub(super) facts: RefCell<Vec<Fact>>,
    /// It is told each step of a proof.
    pub progress: Option<mpsc::UnboundedSender<String>>,
}

impl<'a> Bench<'a> {
    pub fn new(options: &'a Options, repo: &Path) -> Self {
        let (snapshot, tool, kept, facts, progress) = Default::default();
        Self { options, repo: repo.into(), snapshot, tool, kept, facts, progress }
    }

    /// A sentence for each value that the explanation states and a run contradicts.
    pub fn contradictions_in(&self, explanation: &str) -> Vec<String> {
        super::values::contradicted(explanation, &self.facts.borrow())
    }

    /// The first call takes it.
    pub fn snapshot(&self) -> Result<&Rc<Snapshot>> {
        let taken = self.snapshot.get_or_init(|| Snapshot::take(&self.repo).map(Rc::new));
        taken.as_ref().map_err(|cause| anyhow!("{cause:#}"))
    }

    /// The user's command, or the build around a place in the repository.
    pub fn build(&self, place: Option<&Path>) -> Result<Build> {
        match (&self.options.test_command, place) {
            (Some(line), _) => Ok(Build::of_command(&self.repo, line)),
            (None, Some(place)) => Build::around(&self.repo, &self.repo.join(place), self.tool.get()),
            (None, None) => Build::find(&self.repo, self.tool.get()),
        }
    }

    /// The build of the first of these classes that has a source file, or else of the first line that a step names.
    pub async fn build_of(
        &self,
        workspace: &Workspace,
        failures: &[Failure],
        classes: impl IntoIterator<Item = &str>,
    ) -> Result<Build> {
        let sources = Sources::new(self.repo.clone(), workspace.sources().await?, failures);
        let of_test = classes.into_iter().find_map(|class| sources.files_of(top_level(class)).first().copied());
        let mut frames = failures.iter().filter_map(|failure| Some(&*failure.top_frame.as_ref()?.path));
        self.build(of_test.or_else(|| frames.find(|path| sources.has(path))).map(Path::new))
    }

    pub fn setup<'w>(&self, workspace: &'w Workspace, build: Build, purpose: Purpose, limits: Limits) -> Setup<'w> {
        let (reports, hidden_variables) = Default::default();
        let build_args = self.options.build_args.clone();
        Setup { workspace, build, purpose, failures: &[], reports, build_args, hidden_variables, limits }
    }

    /// Trials of other versions of the code, on a session's failing tests.
    pub async fn trials(
        &self,
        session: &Session,
        failures: &[Failure],
        hidden_variables: Vec<String>,
    ) -> Result<Trials> {
        let (snapshot, workspace) = (self.snapshot()?, &session.workspace);
        self.tool.set(session.inputs.tool);
        let classes = failures.iter().filter_map(|failure| failure.class_name.as_deref());
        let build = self.build_of(workspace, failures, classes).await?;

        let mut reports = reports::of_user(&self.repo)?;
        let given = session.inputs.failures.iter().filter_map(|source| source.path());
        reports.extend(given.filter(|it| !it.starts_with(&self.repo)).flat_map(reports::scan));
        let summaries = reports::summarize(reports.iter(), workspace).await?;
        let limits = self.options.limits_of_a_proof(reports::slowest(&summaries));
        let setup =
            Setup { failures, reports, hidden_variables, ..self.setup(workspace, build, Purpose::Proof, limits) };
        Trials::new(snapshot, setup).await
    }
}

/// `None` for a bare trace.
pub fn test_of(failure: &Failure) -> Option<Test> {
    Some(Test { class: failure.class_name.clone()?, method: failure.method.clone() })
}
