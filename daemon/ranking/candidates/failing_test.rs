//! The test code that ran before a failure.

use rustc_hash::FxHashSet;

use super::steps::{Step, steps};
use crate::error::Result;
use crate::frameworks::testing::{is_set_up, subject_of};
use crate::graph::{Edge, Graph};
use crate::index::{Member, Snapshot, Type};
use crate::languages::facts::{MemberKind, simple_name};
use crate::session::Failure;

/// Of a deep recursion, only so many distinct frames count.
const MOST_FRAMES: usize = 50;

pub struct FailingTest<'a> {
    /// The set-up, if that failed. `None` if the failure passes through no test code of the repository.
    pub method: Option<Member<'a>>,
    /// Empty if its body never ran, or had no part in the failure.
    pub name: &'a str,
    /// The test class's name without `Test`.
    pub subject: &'a str,
    /// The class that ran, the classes around it, and their supertypes.
    pub classes: Vec<Type<'a>>,
    /// The method's, up to the failure, the last one first.
    pub steps: Vec<Step>,
    /// Whether a trace says at which of them it failed.
    pub is_line_known: bool,
    /// What those statements refer to.
    pub edges: Vec<Edge<'a>>,
    /// What the set-up and the helpers on the trace refer to.
    pub supporting_edges: Vec<Edge<'a>>,
}

impl<'a> FailingTest<'a> {
    pub fn of(snapshot: &'a Snapshot, failure: &'a Failure, graph: &mut Graph<'a>) -> Result<Self> {
        let mut frames = frames_of(snapshot, failure);
        frames.retain(|(member, _)| member.file.is_test());
        let (test, outermost) = (failure.test.map(|id| snapshot.member(id)), frames.last().map(|&(member, _)| member));
        let classes = classes_of(snapshot, failure, test.or(outermost));
        let is_in_body =
            |test: Member| frames.iter().any(|(it, line)| it.file.id == test.file.id && test.lines().contains(line));
        let set_up =
            outermost.filter(|it| !test.is_some_and(is_in_body) && fixture(&classes).any(|own| own.id == it.id));
        let method = set_up.or(test).or(outermost);
        let (inside, helpers): (Vec<_>, Vec<_>) = frames.iter().partition(|(member, line)| {
            method.is_some_and(|method| member.file.id == method.file.id && method.lines().contains(line))
        });
        let has_run = !failure.is_at_start_up();
        let (steps, mut edges) = match method.filter(|_| has_run) {
            Some(method) => (steps(method, inside.first().map(|&(_, line)| line))?, graph.edges(method)?.to_vec()),
            None => Default::default(),
        };
        edges.retain(|edge| steps.first().is_some_and(|last| edge.line <= *last.lines.end()));

        let mut supporting_edges = Vec::new();
        for member in fixture(&classes).filter(|_| has_run).chain(helpers.into_iter().map(|(member, _)| member)) {
            supporting_edges.extend(graph.edges(member)?.iter());
        }
        let class_name = failure.class.as_deref().map(simple_name).or(method.map(Member::home_name));
        let name = failure.method.as_deref().or(method.map(Member::name));
        Ok(Self {
            name: name.filter(|_| has_run && set_up.is_none()).unwrap_or(""),
            subject: subject_of(class_name.filter(|_| has_run).unwrap_or("")),
            is_line_known: !inside.is_empty(),
            method,
            classes,
            steps,
            edges,
            supporting_edges,
        })
    }

    /// The other tests of the file, most of which pass.
    pub fn neighbours(&self) -> impl Iterator<Item = Member<'a>> {
        let others = |test: Member<'a>| test.file.members().filter(move |other| other.is_code() && other.id != test.id);
        self.method.into_iter().flat_map(others)
    }

    pub fn edges_in(&self, is_wanted: impl Fn(&Step) -> bool) -> impl Iterator<Item = Edge<'a>> {
        let wanted: Vec<_> = self.steps.iter().filter(|statement| is_wanted(statement)).collect();
        self.edges.iter().copied().filter(move |edge| wanted.iter().any(|step| step.lines.contains(&edge.line)))
    }

    /// An assertion on a local variable calls nothing, so the statement that made its value stands in for it.
    pub fn edges_of_failing_statement(&self) -> impl Iterator<Item = Edge<'a>> {
        let calls =
            |statement: &Step| self.edges.iter().any(|edge| edge.is_call() && statement.lines.contains(&edge.line));
        let nearest = self.steps.iter().find(|statement| statement.feeds_failure && calls(statement));
        let distance = nearest.map_or(0, |statement| statement.distance);
        self.edges_in(move |statement| statement.feeds_failure && statement.distance <= distance)
    }
}

fn classes_of<'a>(snapshot: &'a Snapshot, failure: &Failure, method: Option<Member<'a>>) -> Vec<Type<'a>> {
    let near = method.map_or("", |method| method.file.path());
    let named = failure.class.as_ref().and_then(|class| snapshot.type_qualified(&class.replace('$', "."), near));
    let classes = named.or(method.and_then(Member::owner)).into_iter().flat_map(Type::outwards);
    classes.flat_map(Type::lineage).collect()
}

/// What a framework runs before each test of these classes.
fn fixture<'a>(classes: &[Type<'a>]) -> impl Iterator<Item = Member<'a>> {
    classes.iter().flat_map(|class| class.members()).filter(|member| member.has_body()).filter(|member| {
        member.kind() != MemberKind::Method || is_set_up(member.name(), member.annotations().iter().map(|it| &*it.name))
    })
}

/// The members among a failure's telling frames, each once and with its line, innermost first.
pub fn frames_of<'a>(snapshot: &'a Snapshot, failure: &Failure) -> Vec<(Member<'a>, u32)> {
    let mut seen = FxHashSet::default();
    let frames = failure.telling_frames().filter_map(|frame| Some((snapshot.member(frame.member?), frame.line)));
    frames.filter(|(member, _)| seen.insert(member.id)).take(MOST_FRAMES).collect()
}
