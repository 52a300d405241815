//! What one failure points at.

use super::bag::Bag;
use super::reach::{Explorer, Reach};
use super::scenario::{Statement, statements};
use crate::error::Result;
use crate::graph::{Edge, Graph};
use crate::index::{Member, Snapshot, Type};
use crate::java::symbols::MemberKind;
use crate::java::{simple_name, words};
use crate::session::Failure;

/// Past this, a message is a dump of data.
const LONGEST_MESSAGE: usize = 2000;
/// Of a deep recursion, only so many distinct frames count.
const MOST_FRAMES: usize = 50;

pub struct Clues<'a> {
    /// Its place among the session's failures.
    pub index: usize,
    pub failure: &'a Failure,
    pub test: Option<Member<'a>>,
    /// Of the test, the last one first.
    pub statements: Vec<Statement>,
    /// Those of the test's references that came before the failure.
    pub test_edges: Vec<Edge<'a>>,
    /// The test class's name without `Test`.
    pub subject: &'a str,
    /// Main code on the trace, with the line: the root cause's innermost frame first.
    pub frames: Vec<(Member<'a>, u32)>,
    pub message: String,
    pub words: Words,
    pub from_statement: Reach,
    pub from_slice: Reach,
    pub from_test: Reach,
    pub from_trace: Reach,
}

#[derive(Default)]
pub struct Words {
    pub test_name: Bag,
    pub subject: Bag,
    /// The whole test up to the failure.
    pub scenario: Bag,
    /// The same, fading with the distance from the failure.
    pub near_failure: Bag,
    pub message: Bag,
}

impl<'a> Clues<'a> {
    pub fn gather(
        snapshot: &'a Snapshot,
        index: usize,
        failure: &'a Failure,
        graph: &mut Graph<'a>,
        budget: usize,
    ) -> Result<Self> {
        let (test_frames, frames): (Vec<_>, Vec<_>) =
            frames_of(snapshot, failure).into_iter().partition(|(member, _)| member.file.is_test());
        // A failure in set-up, or a bare trace, has no test but may pass through test code.
        let outermost = test_frames.last().map(|&(member, _)| member);
        let test = failure.test.map(|id| snapshot.member(id)).or(outermost);
        let in_test = |&&(member, line): &&(Member, u32)| {
            test.is_some_and(|test| member.file.id == test.file.id && test.lines().contains(&line))
        };
        let failing_line = test_frames.iter().find(in_test).map(|&(_, line)| line);
        let statements = test.map(|test| statements(test, failing_line)).transpose()?.unwrap_or_default();

        let mut test_edges =
            test.map(|test| graph.edges(test)).transpose()?.map_or_else(Vec::new, |edges| edges.to_vec());
        test_edges.retain(|edge| statements.first().is_some_and(|last| edge.line <= *last.lines.end()));
        let classes = test_classes(snapshot, failure, test);
        let mut explorer = Explorer { graph, test_classes: classes.iter().map(|class| class.id).collect(), budget };
        let edges_in = |wanted: &dyn Fn(&Statement) -> bool| -> Vec<Edge<'a>> {
            let is_wanted = |edge: &Edge| {
                statements.iter().any(|statement| statement.lines.contains(&edge.line) && wanted(statement))
            };
            test_edges.iter().copied().filter(is_wanted).collect()
        };
        // An assertion on a local variable calls nothing, so the statement that made its value stands in for it.
        let calls_something = |statement: &&Statement| {
            test_edges.iter().any(|edge| edge.is_call() && statement.lines.contains(&edge.line))
        };
        let nearest = statements
            .iter()
            .filter(|statement| statement.feeds_failure)
            .find(calls_something)
            .map_or(0, |statement| statement.distance);
        let mut all_edges = test_edges.clone();
        for member in fixture(&classes)?.into_iter().chain(
            test_frames.iter().map(|&(member, _)| member).filter(|member| test.is_none_or(|test| test.id != member.id)),
        ) {
            all_edges.extend(explorer.graph.edges(member)?.iter());
        }

        let class_name =
            failure.class.as_deref().map(simple_name).or(test.map(|test| test.owner().name())).unwrap_or("");
        let (subject, message) = (subject_of(class_name), message_of(failure));
        let test_name = failure.method.as_deref().or(test.map(Member::name)).unwrap_or("");
        Ok(Self {
            from_statement: explorer
                .from_calls(edges_in(&|statement| statement.feeds_failure && statement.distance <= nearest))?,
            from_slice: explorer.from_calls(edges_in(&|statement| statement.feeds_failure))?,
            from_test: explorer.from_calls(all_edges)?,
            from_trace: explorer.from_members(frames.iter().map(|&(member, _)| member))?,
            words: Words::of(test_name, subject, &statements, &message),
            index,
            failure,
            test,
            statements,
            test_edges,
            subject,
            frames,
            message,
        })
    }

    /// The text to search the whole repository with.
    pub fn search_text(&self) -> String {
        let near = self.statements.iter().filter(|statement| statement.feeds_failure).take(8);
        let texts =
            [self.subject, self.failure.method.as_deref().unwrap_or(""), self.message.lines().next().unwrap_or("")];
        texts.into_iter().chain(near.map(|statement| statement.text.as_str())).collect::<Vec<_>>().join(" ")
    }
}

impl Words {
    fn of(test_name: &str, subject: &str, statements: &[Statement], message: &str) -> Self {
        let test_name: Vec<_> = words::split(test_name).filter(|word| !word.eq_ignore_ascii_case("test")).collect();
        let nearness = |statement: &Statement| {
            (if statement.feeds_failure { 0.9f32 } else { 0.5 }).powi(statement.distance as i32)
        };
        Self {
            test_name: Bag::of_distinct(&test_name.join(" ")),
            subject: Bag::of_distinct(subject),
            scenario: Bag::of_weighted(statements.iter().map(|statement| (statement.text.as_str(), 1.0))),
            near_failure: Bag::of_weighted(
                statements.iter().map(|statement| (statement.text.as_str(), nearness(statement))),
            ),
            message: Bag::of_distinct(message),
        }
    }
}

fn frames_of<'a>(snapshot: &'a Snapshot, failure: &Failure) -> Vec<(Member<'a>, u32)> {
    let mut seen = rustc_hash::FxHashSet::default();
    let frames = failure.all_frames().filter_map(|frame| Some((snapshot.member(frame.member?), frame.line)));
    frames.filter(|(member, _)| seen.insert(member.id)).take(MOST_FRAMES).collect()
}

fn message_of(failure: &Failure) -> String {
    let parts = failure
        .thrown
        .iter()
        .rev()
        .map(|thrown| &thrown.message[..thrown.message.floor_char_boundary(LONGEST_MESSAGE)]);
    parts.take(4).collect::<Vec<_>>().join("\n")
}

/// `CartTest`, `TestCart`, `CartTests$Nested`, `CartIT` and `TestCart_Basics` are all about `Cart`.
fn subject_of(test_class: &str) -> &str {
    let name = test_class.split(['$', '_']).next().unwrap_or(test_class);
    let suffixes = ["TestCase", "Tests", "Test", "ITCase", "IT", "Spec"];
    suffixes.iter().find_map(|suffix| name.strip_suffix(suffix)).or(name.strip_prefix("Test")).unwrap_or(name)
}

/// The class that ran, the classes around it, and their supertypes.
fn test_classes<'a>(snapshot: &'a Snapshot, failure: &Failure, test: Option<Member<'a>>) -> Vec<Type<'a>> {
    let near = test.map_or("", |test| test.file.path());
    let named = failure.class.as_ref().and_then(|class| snapshot.type_qualified(&class.replace('$', "."), near));
    let classes = named.or(test.map(Member::owner)).into_iter().flat_map(Type::outwards);
    classes.flat_map(|class| std::iter::once(class).chain(class.ancestors())).collect()
}

/// What a framework runs before each test of these classes.
fn fixture<'a>(classes: &[Type<'a>]) -> Result<Vec<Member<'a>>> {
    let mut members = Vec::new();
    for member in classes.iter().flat_map(|class| class.members()).filter(|member| member.has_body()) {
        let head = member.decl.extent.bytes.start..member.decl.body_start;
        if member.kind() != MemberKind::Method
            || member.name() == "setUp"
            || member.file.source()?.slice(&head).contains("@Before")
        {
            members.push(member);
        }
    }
    Ok(members)
}
