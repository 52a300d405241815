//! The tools that a model or a coding agent reads the code with. `catalog` defines each one once, for every caller.
//!
//! A tool answers in text. A call that is malformed or names nothing is answered too, with how to mend it.

mod arguments;
mod catalog;
mod change;
pub mod covered;
mod failures;
mod files;
mod lists;
mod lookup;
mod marks;
pub mod reading;
mod reply;

use std::path::Path;

pub use catalog::TOOLS;
pub use reply::{Reply, summary};

use crate::error::{Error, Result};
use crate::index::{Member, Snapshot};
use crate::project;
use crate::ranking::Job;
use crate::session::Session;
use catalog::Handler;

/// The code that a call looks at.
#[derive(Clone, Copy)]
pub struct Scope<'a> {
    pub snapshot: &'a Snapshot,
    pub repo: &'a Path,
    pub job: Option<&'a Job>,
    /// Answer as the AutoFL paper's tools do: only those four, in source order, with no hint of suspicion.
    pub paper: bool,
}

impl<'a> Scope<'a> {
    pub fn session(self) -> Option<&'a Session> {
        self.job.map(|job| &**job)
    }

    fn withholds(self, path: &str) -> bool {
        project::withholds(self.snapshot, self.repo, path)
    }

    /// The job, if answers may show what its evidence suggests.
    fn hints(self) -> Option<&'a Job> {
        self.job.filter(|_| !self.paper)
    }

    /// Most suspicious first, then those that ran, then main code. Equals keep their order.
    fn order<T>(self, items: &mut [T], member: impl Fn(&T) -> Member<'a>) -> Result<()> {
        let Some(session) = self.hints().filter(|_| items.len() > 1) else { return Ok(()) };
        let evidence = &session.assessment()?.suspicion;
        items.sort_by_cached_key(|item| {
            let member = member(item);
            // The bits of a number that is not negative sort as the number does.
            let suspicion = evidence.of(member.id).to_bits();
            (std::cmp::Reverse(suspicion), !session.is_covered(member.id), member.file.is_test())
        });
        Ok(())
    }
}

/// Why a tool did not get to its end.
enum Stop {
    /// Its argument named nothing, or several things.
    Answered(Box<Reply>),
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

type Outcome = Result<Reply, Stop>;

/// Runs a call as a model wrote it. It fails only if the index cannot be read.
pub fn call(scope: Scope, name: &str, arguments: &str) -> Result<Reply> {
    let offered = TOOLS.iter().filter(|tool| tool.in_paper || !scope.paper);
    let Some(tool) = arguments::tool_named(name, offered.clone()) else {
        let names = Vec::from_iter(offered.map(|tool| tool.name)).join(", ");
        return Ok(Reply::error(format!("There is no tool {}. The tools are: {names}.", reply::quoted(name))));
    };
    let argument = match tool.parameter.as_ref().map(|parameter| arguments::read(tool.name, parameter, arguments)) {
        Some(Ok(argument)) => argument,
        Some(Err(remedy)) => return Ok(Reply::error(remedy)),
        None => String::new(),
    };
    let outcome = match (tool.handler, scope.session()) {
        (Handler::Anywhere(run), _) => run(scope, &argument),
        (Handler::InSession(run), Some(session)) => run(scope, session, &argument),
        (Handler::InSession(_), None) => Ok(Reply::error(format!(
            "{} needs a failure, and none is loaded. Use search_code or get_class_outline instead.",
            tool.name
        ))),
    };
    match outcome {
        Ok(reply) => Ok(reply),
        Err(Stop::Answered(reply)) => Ok(*reply),
        Err(Stop::Failed(error)) => Err(error),
    }
}
