//! What the experiments of one job share: its options and its snapshot.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Result, anyhow};
use autofl::v1::Failure;

use super::options::Options;
use crate::builds::{Build, Purpose, Sources, reports};
use crate::daemon::{Session, Workspace};
use crate::processes::Limits;
use crate::proof::{Test, top_level};
use crate::trials::{Setup, Snapshot, Trials};

pub struct Bench<'a> {
    pub options: &'a Options,
    repo: PathBuf,
    snapshot: OnceCell<Result<Rc<Snapshot>>>,
}

impl<'a> Bench<'a> {
    pub fn new(options: &'a Options, repo: &Path) -> Self {
        Self { options, repo: repo.into(), snapshot: OnceCell::new() }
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
            (None, Some(place)) => Build::around(&self.repo, &self.repo.join(place)),
            (None, None) => Build::find(&self.repo),
        }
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
        let sources = Sources::new(self.repo.clone(), workspace.sources().await?, failures);
        let mut classes = failures.iter().filter_map(|failure| failure.class_name.as_deref());
        let first_file = classes.find_map(|class| sources.files_of(top_level(class)).first().copied());
        let build = self.build(first_file.map(Path::new))?;

        let mut reports = reports::of_user(&self.repo)?;
        let given = session.inputs.failures.iter().filter_map(|source| source.path());
        reports.extend(given.filter(|it| it.is_dir() && !it.starts_with(&self.repo)).flat_map(reports::scan));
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
