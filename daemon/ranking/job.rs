//! A session, and its assessment once that has been asked for.

use std::ops::Deref;
use std::sync::OnceLock;

use super::assessment::Assessment;
use super::fitted::Fitted;
use super::leads::{self, Lead};
use crate::error::Result;
use crate::graph::{Graph, KnownEdges};
use crate::session::Session;

pub struct Job {
    session: Session,
    assessment: OnceLock<Result<Assessment>>,
    leads: OnceLock<Result<Vec<Lead>>>,
}

impl Job {
    pub fn new(session: Session) -> Self {
        Self { session, assessment: OnceLock::new(), leads: OnceLock::new() }
    }

    /// Worked out on first use, which can take a tenth of a second.
    pub fn assessment(&self) -> Result<&Assessment> {
        self.assessment_knowing(KnownEdges::default())
    }

    fn assessment_knowing<'a>(&'a self, edges: KnownEdges<'a>) -> Result<&'a Assessment> {
        self.assessment.get_or_init(|| Assessment::of(self, edges)).as_ref().map_err(Clone::clone)
    }

    /// Worked out on first use too. Resources and build files are read then.
    pub fn leads(&self) -> Result<&[Lead]> {
        let beside_assessment = || {
            let edges = KnownEdges::default();
            let suspicion = || Ok(&self.assessment_knowing(edges.clone())?.suspicion);
            std::thread::scope(|scope| {
                // Reading a change can take as long as the assessment, and needs that only at its end.
                if !self.change.hunks.is_empty() {
                    scope.spawn(suspicion);
                }
                leads::gather(self, &Fitted::get()?.edits.weights, Graph::knowing(edges.clone()), suspicion)
            })
        };
        self.leads.get_or_init(beside_assessment).as_deref().map_err(Clone::clone)
    }

    /// Roughly the bytes that it has come to hold besides its session.
    pub fn assessment_weight(&self) -> usize {
        let leads = self.leads.get().into_iter().flatten().map(|leads| 1024 * leads.len());
        self.assessment.get().into_iter().flatten().map(Assessment::weight).chain(leads).sum()
    }
}

impl Deref for Job {
    type Target = Session;

    fn deref(&self) -> &Session {
        &self.session
    }
}
