//! The state that all calls share.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Instant;

use autofl::text::first_chars;
use autofl::v1::{self as api, input::Source as Given};
use tokio_util::sync::CancellationToken;

use super::jobs::Jobs;
use super::lane::Lane;
use super::uploads::Uploads;
use crate::error::{Error, Result};
use crate::index::{Registry, Repository, Snapshot};
use crate::inputs::{Body, Opener, Source};
use crate::options::Options;
use crate::ranking::Job;
use crate::roots::Roots;
use crate::session::{CoverageStore, Session};

/// These threads only wait for a repository's writer.
const WAITING_THREADS: usize = 64;
const MAX_NAME_CHARS: usize = 300;

pub struct Daemon {
    pub registry: Arc<Registry>,
    pub sessions: Jobs,
    /// Cancelled when the daemon should stop.
    pub stopping: CancellationToken,
    pub(super) started: Instant,
    pub(super) roots: Arc<Roots>,
    pub(super) uploads: Uploads,
    pub(super) coverage: Arc<CoverageStore>,
    /// For work on data that is in memory, such as ranking and search.
    pub(super) compute: Lane,
    reading: Lane,
    waiting: Lane,
}

/// The code that a call looks at.
pub struct Scope {
    pub snapshot: Arc<Snapshot>,
    pub repo: PathBuf,
    pub session: Option<Arc<Job>>,
}

impl Scope {
    pub fn session(&self) -> Option<&Session> {
        self.session.as_ref().map(|job| &***job)
    }
}

impl Daemon {
    /// The caller holds the home's lock.
    pub fn new(home: &Path, options: &Options) -> Result<Self> {
        let limits = options.limits;
        // Whatever is there was left by a daemon that was killed.
        let scratch = home.join("run/scratch");
        let _ = std::fs::remove_dir_all(&scratch);
        let cores = std::thread::available_parallelism().map_or(2, usize::from);
        Ok(Self {
            registry: Arc::new(Registry::new(home, limits, options.poll)),
            sessions: Jobs::new(limits),
            stopping: CancellationToken::new(),
            started: Instant::now(),
            roots: Arc::new(Roots::new(&options.sharing.roots)?),
            uploads: Uploads::new(scratch.clone()),
            coverage: Arc::new(CoverageStore::new(home, scratch)),
            compute: Lane::new(2 * cores, limits.max_queued),
            reading: Lane::new(2 * cores, limits.max_queued),
            waiting: Lane::for_waiting(WAITING_THREADS, limits.max_queued),
        })
    }

    /// Frees the sessions and uploads that have outlived their use.
    pub fn expire(&self) {
        self.sessions.expire();
        self.uploads.expire();
    }

    /// A session's snapshot, or a repository's latest. It waits only for a repository that is not yet indexed.
    pub(super) async fn scope(&self, scope: Option<api::Scope>) -> Result<Scope> {
        match scope.and_then(|scope| scope.of) {
            Some(api::scope::Of::SessionId(id)) => {
                let session = self.sessions.get(&id)?;
                Ok(Scope { snapshot: session.snapshot.clone(), repo: session.repo.clone(), session: Some(session) })
            }
            Some(api::scope::Of::Repo(repo)) => {
                // Only admitted repositories are ever loaded.
                let snapshot = match self.registry.loaded(Path::new(&repo)).and_then(|loaded| loaded.ready()) {
                    Some(snapshot) => snapshot,
                    None => self.with_repository(repo.clone(), |_, repository| repository.latest()).await?,
                };
                Ok(Scope { snapshot, repo: repo.into(), session: None })
            }
            None => Err(Error::Invalid("the scope is empty; give a session_id or a repo".into())),
        }
    }

    /// Loads a repository, and runs something that waits for its writer. `wait` is given its real path.
    pub(super) async fn with_repository<T: Send + 'static>(
        &self,
        repo: String,
        wait: impl FnOnce(PathBuf, &Repository) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (roots, registry) = (self.roots.clone(), self.registry.clone());
        let work = move || {
            let root = roots.admit(Path::new(&repo))?;
            let repository = registry.open(&root)?;
            wait(root, &repository)
        };
        self.waiting.run(work).await
    }

    /// Runs work that reads inputs. If the caller goes away, the reading stops.
    pub(super) async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Opener) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let opener = Opener { roots: self.roots.clone(), cancelled: CancellationToken::new() };
        let _cancel_on_drop = opener.cancelled.clone().drop_guard();
        self.reading.run(move || work(&opener)).await
    }

    pub(super) fn sources(&self, inputs: Vec<api::Input>) -> Result<Vec<Source>> {
        let source = |api::Input { name, source }| {
            let named =
                |default: &str| first_chars(if name.is_empty() { default } else { &name }, MAX_NAME_CHARS).to_owned();
            let (name, body) = match source {
                Some(Given::Path(path)) => (named(&path), Body::Named(path.into())),
                Some(Given::Content(bytes)) => (named("the input"), Body::Bytes(bytes.into())),
                Some(Given::UploadId(id)) => (named("the upload"), Body::Upload(self.uploads.get(&id)?)),
                Some(Given::Folder(folder)) => (named("the folder"), Body::Folder(self.sources(folder.files)?.into())),
                None => return Err(Error::Invalid(named("an input") + " has no path, content, upload_id or folder")),
            };
            Ok(Source { name, body })
        };
        inputs.into_iter().map(source).collect()
    }
}
