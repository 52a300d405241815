//! The test code that ran before a failure.

use super::scenario::{Statement, statements};
use crate::error::Result;
use crate::graph::{Edge, Graph};
use crate::index::{Member, Snapshot, Type};
use crate::java::simple_name;
use crate::java::symbols::MemberKind;
use crate::session::Failure;

pub struct TestRun<'a> {
    /// `None` if the failure passes through no test code of the repository.
    pub method: Option<Member<'a>>,
    pub name: &'a str,
    /// The test class's name without `Test`.
    pub subject: &'a str,
    /// The class that ran, the classes around it, and their supertypes.
    pub classes: Vec<Type<'a>>,
    /// The method's, up to the failure, the last one first.
    pub statements: Vec<Statement>,
    /// What those statements refer to.
    pub edges: Vec<Edge<'a>>,
    /// What the set-up and the helpers on the trace refer to.
    pub supporting_edges: Vec<Edge<'a>>,
}

impl<'a> TestRun<'a> {
    /// `frames` is the test code on the trace, innermost first.
    pub fn of(
        snapshot: &'a Snapshot,
        failure: &'a Failure,
        frames: &[(Member<'a>, u32)],
        graph: &mut Graph<'a>,
    ) -> Result<Self> {
        let method = failure.test.map(|id| snapshot.member(id)).or(frames.last().map(|&(member, _)| member));
        let (inside, helpers): (Vec<_>, Vec<_>) = frames.iter().partition(|(member, line)| {
            method.is_some_and(|method| member.file.id == method.file.id && method.lines().contains(line))
        });
        let (statements, mut edges) = match method {
            Some(method) => (statements(method, inside.first().map(|&(_, line)| line))?, graph.edges(method)?.to_vec()),
            None => Default::default(),
        };
        edges.retain(|edge| statements.first().is_some_and(|last| edge.line <= *last.lines.end()));

        let classes = classes_of(snapshot, failure, method);
        let mut supporting_edges = Vec::new();
        for member in fixture(&classes)?.into_iter().chain(helpers.into_iter().map(|(member, _)| member)) {
            supporting_edges.extend(graph.edges(member)?.iter());
        }
        let class_name = failure.class.as_deref().map(simple_name).or(method.map(|method| method.owner().name()));
        Ok(Self {
            name: failure.method.as_deref().or(method.map(Member::name)).unwrap_or(""),
            subject: subject_of(class_name.unwrap_or("")),
            method,
            classes,
            statements,
            edges,
            supporting_edges,
        })
    }

    pub fn edges_in(&self, is_wanted: impl Fn(&Statement) -> bool) -> impl Iterator<Item = Edge<'a>> {
        let wanted: Vec<_> = self.statements.iter().filter(|statement| is_wanted(statement)).collect();
        self.edges
            .iter()
            .copied()
            .filter(move |edge| wanted.iter().any(|statement| statement.lines.contains(&edge.line)))
    }

    /// An assertion on a local variable calls nothing, so the statement that made its value stands in for it.
    pub fn edges_of_failing_statement(&self) -> impl Iterator<Item = Edge<'a>> {
        let calls = |statement: &Statement| {
            self.edges.iter().any(|edge| edge.is_call() && statement.lines.contains(&edge.line))
        };
        let nearest = self.statements.iter().find(|statement| statement.feeds_failure && calls(statement));
        let distance = nearest.map_or(0, |statement| statement.distance);
        self.edges_in(move |statement| statement.feeds_failure && statement.distance <= distance)
    }
}

/// `CartTest`, `TestCart`, `CartTests$Nested`, `CartIT` and `TestCart_Basics` are all about `Cart`.
fn subject_of(test_class: &str) -> &str {
    let name = test_class.split(['$', '_']).next().unwrap_or(test_class);
    let suffixes = ["TestCase", "Tests", "Test", "ITCase", "IT", "Spec"];
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).or(name.strip_prefix("Test")).unwrap_or(name)
}

fn classes_of<'a>(snapshot: &'a Snapshot, failure: &Failure, method: Option<Member<'a>>) -> Vec<Type<'a>> {
    let near = method.map_or("", |method| method.file.path());
    let named = failure.class.as_ref().and_then(|class| snapshot.type_qualified(&class.replace('$', "."), near));
    let classes = named.or(method.map(Member::owner)).into_iter().flat_map(Type::outwards);
    classes.flat_map(|class| std::iter::once(class).chain(class.ancestors())).collect()
}

/// What a framework runs before each test of these classes.
fn fixture<'a>(classes: &[Type<'a>]) -> Result<Vec<Member<'a>>> {
    let mut members = Vec::new();
    for member in classes.iter().flat_map(|class| class.members()).filter(|member| member.has_body()) {
        let is_set_up = member.name() == "setUp" || member.file.source()?.slice(&member.head()).contains("@Before");
        if is_set_up || member.kind() != MemberKind::Method {
            members.push(member);
        }
    }
    Ok(members)
}
