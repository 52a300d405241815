//! The classes and methods that the failing tests ran. With no coverage, those that the trace and the test refer to.

use rustc_hash::FxHashSet;

use super::{Outcome, Reply, Scope, lookup};
use crate::error::Result;
use crate::graph::{Graph, references_of};
use crate::index::{Member, Type};
use crate::session::{CoverageKind, Session};

const MOST_CLASSES: usize = 40;
const MOST_METHODS: usize = 60;
/// The paper's lists are not ordered by suspicion, so a cut could hide the fault. This only bounds their size.
const MOST_IN_PAPER: usize = 500;
/// The tests of later failures are not read for the classes that they refer to.
const MOST_TESTS_READ: usize = 50;

/// Top-level classes, each standing for those nested in it too.
pub fn classes<'a>(scope: Scope<'a>, session: &Session) -> Result<Vec<Type<'a>>> {
    let mut members: Vec<_> = session.covered().map(|id| scope.snapshot.member(id)).collect();
    let mut graph = Graph::default();
    for test in session.failures.iter().filter_map(|failure| failure.test).take(MOST_TESTS_READ) {
        let test = scope.snapshot.member(test);
        members.push(test);
        if session.coverage.is_none() {
            members.extend(graph.edges(test)?.iter().map(|edge| edge.target));
            members.extend(classes_named_in(test)?.into_iter().flat_map(Type::members));
        }
    }
    members.sort_by_key(|member| member.position());
    scope.order(&mut members, |&member| member)?;
    let mut seen = FxHashSet::default();
    Ok(members.iter().filter_map(|member| member.enclosing().last()).filter(|class| seen.insert(class.id)).collect())
}

/// A class that a test only creates or passes along is the end of no call.
fn classes_named_in(test: Member<'_>) -> Result<Vec<Type<'_>>> {
    let references = references_of(test)?;
    let words = references.iter().flat_map(|reference| reference.name.split('.'));
    let names: FxHashSet<_> = words.filter(|word| word.starts_with(char::is_uppercase)).collect();
    Ok(names.into_iter().filter_map(|name| test.owner()?.resolve_type(name)).collect())
}

/// Those of a class and of the classes in it. With no coverage, all of them.
pub fn methods<'a>(scope: Scope<'a>, session: &Session, class: Type<'a>) -> Result<Vec<Member<'a>>> {
    let is_inside = |member: &Member| member.enclosing().any(|around| around.id == class.id);
    let is_failing_test = |member: &Member| session.failures.iter().any(|failure| failure.test == Some(member.id));
    let has_run =
        |member: &Member| session.coverage.is_none() || session.is_covered(member.id) || is_failing_test(member);
    let mut methods: Vec<_> =
        class.file.members().filter(|member| member.is_code()).filter(is_inside).filter(has_run).collect();
    scope.order(&mut methods, |&method| method)?;
    Ok(methods)
}

pub(super) fn list_classes(scope: Scope, session: &Session, _: &str) -> Outcome {
    let classes = classes(scope, session)?;
    let mut reply = Reply::default();
    reply.line(match runners(session) {
        Some(runners) => format!("Classes that {runners} ran{}:", ordering(scope)),
        None => format!("There is no coverage. Classes that the trace and the test refer to{}:", ordering(scope)),
    });
    let cap = if scope.paper { MOST_IN_PAPER } else { MOST_CLASSES };
    for class in classes.iter().take(cap) {
        reply.line(class.qualified_name() + if class.file.is_test() && !scope.paper { " (test code)" } else { "" });
    }
    reply.left_out(classes.len(), cap);
    if classes.is_empty() {
        reply.line("None of them is in this repository.");
    }
    Ok(reply)
}

pub(super) fn list_methods(scope: Scope, session: &Session, class_name: &str) -> Outcome {
    let (class, mut reply) = lookup::class(scope, class_name)?;
    let (name, methods) = (class.qualified_name(), methods(scope, session, class)?);
    reply.line(match runners(session) {
        Some(runners) if methods.is_empty() => format!("No method of {name} was run by {runners}."),
        Some(runners) => format!("Methods of {name} that {runners} ran{}:", ordering(scope)),
        None => format!("There is no coverage. All methods of {name}{}:", ordering(scope)),
    });
    let cap = if scope.paper { MOST_IN_PAPER } else { MOST_METHODS };
    let package = format!("{}.", class.file.package());
    for &method in methods.iter().take(cap) {
        let signature = method.signature();
        reply.item(method, signature.strip_prefix(&package).unwrap_or(&signature));
    }
    reply.left_out(methods.len(), cap);

    let mut ancestors = class.ancestors();
    ancestors.retain(|ancestor| ancestor.members().any(|member| session.is_covered(member.id)));
    if !ancestors.is_empty() && !scope.paper {
        let names: Vec<_> = ancestors.iter().map(|ancestor| ancestor.qualified_name()).collect();
        reply.line(format!("Methods of its supertypes ran too: {}.", names.join(", ")));
    }
    Ok(reply)
}

/// Whose runs the coverage records. `None` if there is none.
fn runners(session: &Session) -> Option<&'static str> {
    let is_aggregate = session.coverage.as_ref()?.kind == CoverageKind::Aggregate;
    Some(if is_aggregate { "some tests, failing or not," } else { "the failing tests" })
}

fn ordering(scope: Scope) -> &'static str {
    if scope.paper { "" } else { ", most suspicious first" }
}
