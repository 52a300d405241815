//! Runs tests without the build, in JVMs that are set up as the build set up its own.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::Result;

use super::classes::joined;
use crate::builds::Sources;
use crate::conditions::Effect;
use crate::jvm::{Jvm, Keep, Recording, Reply, Worker, agent};
use crate::processes::Guard;
use crate::proof::{Failure, Test, Trouble};

/// Libraries keep hold of some of each trial's classes.
const TRIALS_PER_WORKER: usize = 200;

pub struct Testers {
    guard: Rc<Guard>,
    log: PathBuf,
    /// Each with the trials that it has run.
    warm: HashMap<Make, (Worker, usize)>,
}

/// The place of the JVM that a worker imitates, whether its agent takes conditions, and its further options.
type Make = (usize, bool, Vec<String>);

/// One JVM's part of a trial.
pub struct Batch<'a> {
    pub jvm: &'a Jvm,
    /// What stays loaded for the JVM's life.
    pub libraries: Vec<PathBuf>,
    /// What is loaded anew for each trial, with the JVM's place. With none, the JVM is new and serves this trial alone.
    pub reloaded: Option<(usize, Vec<PathBuf>)>,
    pub tests: &'a [Test],
    pub effect: &'a Effect,
    pub sources: &'a Sources,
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
        let Batch { jvm, libraries, reloaded, tests, effect, sources, limit } = batch;
        // One that takes conditions serves the runs without any too.
        let make = |takes_conditions| Some((reloaded.as_ref()?.0, takes_conditions, effect.options.clone()));
        let is_controlled = !effect.for_agent.is_empty() || make(true).is_some_and(|it| self.warm.contains_key(&it));
        let make = make(is_controlled);
        // Two might want the same port.
        self.warm.retain(|other, _| make.as_ref().is_none_or(|own| own == other || own.0 != other.0));
        let (mut worker, trials) = match make.as_ref().and_then(|make| self.warm.remove(make)) {
            Some(warm) => warm,
            None => {
                let folder = self.guard.subfolder()?;
                is_controlled.then(|| sources.brief_agent(folder.path(), Some(""))).transpose()?;
                (Worker::tester(jvm, effect, &libraries, folder, &self.guard, &self.log).await?, 0)
            }
        };
        let (folder, own) = (self.guard.subfolder()?, reloaded.as_ref().map(|(_, own)| joined(own)));
        std::fs::write(folder.path().join(agent::CONDITIONS), &effect.for_agent)?;
        let mut words =
            vec!["test".into(), folder.path().display().to_string(), own.unwrap_or_default(), jvm.framework.clone()];
        words.extend(effect.earlier.iter().map(Test::to_string).chain((!effect.earlier.is_empty()).then(String::new)));
        words.extend(tests.iter().map(Test::to_string));
        let reply = worker.ask(&words, limit).await;
        let (recording, printed) = (Recording::read(folder.path(), Keep::None)?, worker.printed());

        let is_out_of_memory = |failure: &Failure| matches!(failure, Failure::Threw { cause, .. } if cause == "java.lang.OutOfMemoryError");
        let is_spent =
            trials >= TRIALS_PER_WORKER || recording.ran.iter().filter_map(|it| it.failure()).any(is_out_of_memory);
        if let (Reply::Answer(_), Some(make), false) = (&reply, make, is_spent) {
            self.warm.insert(make, (worker, trials + 1));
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
