//! What one failure points at.

use rustc_hash::{FxHashMap, FxHashSet};

use super::failing_test::{FailingTest, frames_of};
use super::queries::Queries;
use super::reach::{Explorer, Reach};
use super::site::Site;
use crate::error::Result;
use crate::graph::Graph;
use crate::index::{Member, MemberId};
use crate::session::{Failure, Session};

const MOST_NEIGHBOURS: usize = 40;

pub struct Clues<'a> {
    /// Its place among the session's failures.
    pub index: usize,
    pub failure: &'a Failure,
    pub test: FailingTest<'a>,
    /// Main code on the trace, with the line: the root cause's innermost frame first.
    pub frames: Vec<(Member<'a>, u32)>,
    pub site: Option<Site>,
    pub queries: Queries,
    /// From the failing statement.
    pub from_statement: Reach,
    /// From the statements that feed it.
    pub from_slice: Reach,
    /// From all that the test and its set-up did.
    pub from_test: Reach,
    pub from_trace: Reach,
    /// How many of the other tests of its file call each method.
    pub called_by_neighbours: FxHashMap<MemberId, u32>,
}

impl<'a> Clues<'a> {
    /// `budget` is how many members each search along calls may visit.
    pub fn gather(session: &'a Session, index: usize, graph: &mut Graph<'a>, budget: usize) -> Result<Self> {
        let (snapshot, failure) = (&*session.snapshot, &session.failures[index]);
        let (test, mut frames) = (FailingTest::of(snapshot, failure, graph)?, frames_of(snapshot, failure));
        frames.retain(|(member, _)| !member.file.is_test());
        let mut called_by_neighbours = FxHashMap::default();
        for neighbour in test.neighbours().take(MOST_NEIGHBOURS) {
            let called = FxHashSet::from_iter(graph.edges(neighbour)?.iter().map(|edge| edge.target.id));
            called.into_iter().for_each(|id| *called_by_neighbours.entry(id).or_default() += 1);
        }
        let mut explorer =
            Explorer { graph, test_classes: test.classes.iter().map(|class| class.id).collect(), budget };
        Ok(Self {
            from_statement: explorer.along(test.edges_of_failing_statement())?,
            from_slice: explorer.along(test.edges_in(|statement| statement.feeds_failure))?,
            from_test: explorer.along(test.edges.iter().chain(&test.supporting_edges).copied())?,
            from_trace: explorer.around(frames.iter().map(|&(member, _)| member))?,
            queries: Queries::of(failure, &test)?,
            site: Site::of(snapshot, failure)?,
            called_by_neighbours,
            index,
            failure,
            test,
            frames,
        })
    }
}
