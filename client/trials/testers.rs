//! Runs tests without the build, in JVMs that are set up as the build set up its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::classes::joined;
use crate::jvm::{Jvm, Keep, Recording, Reply, Worker};
use crate::processes::Guard;
use crate::proof::{Failure, Test, Trouble};

/// Libraries keep hold of some of each trial's classes.
const TRIALS_PER_WORKER: usize = 200;

pub struct Testers {
    guard: Rc<Guard>,
    log: PathBuf,
    /// By the place of the JVM that each imitates, with the trials that it has run.
    warm: HashMap<usize, (Worker, usize)>,
}

/// One JVM's part of a trial.
pub struct Batch<'a> {
    pub jvm: &'a Jvm,
    /// What stays loaded for the JVM's life.
    pub libraries: Vec<PathBuf>,
    /// What is loaded anew for each trial, with the JVM's place. With none, the JVM is new and serves this trial alone.
    pub reloaded: Option<(usize, Vec<PathBuf>)>,
    pub tests: &'a [Test],
    pub limit: Duration,
}

pub struct Tested {
    pub recording: Recording,
    pub trouble: Option<Trouble>,
    pub printed: String,
}

impl Testers {
    pub fn new(guard: &Rc<Guard>, log: &Path) -> Self {
        Self { guard: guard.clone(), log: log.into(), warm: HashMap::new() }
    }

    /// A warm JVM may hold a port or a lock that another's tests need.
    pub fn end_all(&mut self) {
        self.warm.clear();
    }

    pub async fn run(&mut self, batch: Batch<'_>) -> Result<Tested> {
        let Batch { jvm, libraries, reloaded, tests, limit } = batch;
        let (mut worker, trials) = match reloaded.as_ref().and_then(|(place, _)| self.warm.remove(place)) {
            Some(warm) => warm,
            None => (Worker::tester(jvm, &libraries, &self.guard, &self.log).await?, 0),
        };
        let (folder, own) = (self.guard.subfolder()?, reloaded.as_ref().map(|(_, own)| joined(own)));
        let head = ["test".into(), folder.path().display().to_string(), own.unwrap_or_default(), jvm.framework.clone()];
        let reply = worker.ask(&Vec::from_iter(head.into_iter().chain(tests.iter().map(Test::to_string))), limit).await;
        let (recording, printed) = (Recording::read(folder.path(), Keep::None)?, worker.printed());

        let is_out_of_memory = |failure: &Failure| matches!(failure, Failure::Threw { cause, .. } if cause == "java.lang.OutOfMemoryError");
        let is_spent =
            trials >= TRIALS_PER_WORKER || recording.ran.iter().filter_map(|it| it.failure()).any(is_out_of_memory);
        if let (Reply::Answer(_), Some((place, _)), false) = (&reply, reloaded, is_spent) {
            self.warm.insert(place, (worker, trials + 1));
        }
        let trouble = match reply {
            Reply::Answer(answer) if answer == "done" => None,
            Reply::Answer(_) => Some(Trouble::Broke("the tests could not be started".into())),
            Reply::TimedOut => Some(Trouble::TimedOut(limit)),
            Reply::Died => Some(Trouble::Broke("the test JVM ended".into())),
        };
        Ok(Tested { recording, trouble, printed })
    }
}
