//! What a failing test may have run or read: members of every kind, and classes that frameworks act on.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::symptoms::Symptoms;
use crate::error::Result;
use crate::graph::{Edge, Graph, is_handler};
use crate::index::{File, Member, MemberId, Snapshot, Type, TypeId};
use crate::languages::facts::MemberKind;
use crate::ranking::candidates::frames_of;
use crate::ranking::rules::doubt;
use crate::session::Session;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Node {
    Member(MemberId),
    Class(TypeId),
}

impl Node {
    /// Such as `Cart.total` or `Cart`.
    pub fn name(self, snapshot: &Snapshot) -> String {
        match self {
            Self::Member(id) => snapshot.member(id).label(),
            Self::Class(id) => snapshot.class(id).name().into(),
        }
    }

    pub fn file(self, snapshot: &Snapshot) -> File<'_> {
        snapshot.file(match self {
            Self::Member(id) => id.file,
            Self::Class(id) => id.file,
        })
    }

    /// A member's declaration, or a class's head.
    pub fn bytes(self, snapshot: &Snapshot) -> std::ops::Range<u32> {
        match self {
            Self::Member(id) => snapshot.member(id).decl.extent.bytes.clone(),
            Self::Class(id) => snapshot.class(id).head(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Visit {
    /// How doubtful it is that the test got here. `rules::doubt` has the scale.
    pub doubt: u32,
    /// The member that refers to it, if a chain of references leads here from the test or the trace.
    pub from: Option<MemberId>,
}

#[derive(Default)]
pub struct Trail {
    visits: FxHashMap<Node, Visit>,
    /// Least doubtful first.
    pub nodes: Vec<Node>,
}

impl Trail {
    /// Dijkstra's search, over at most `budget` nodes.
    pub fn follow<'a>(
        session: &'a Session,
        symptoms: &Symptoms<'a>,
        graph: &mut Graph<'a>,
        budget: usize,
    ) -> Result<Self> {
        let (snapshot, test) = (&*session.snapshot, &symptoms.test);
        let mut search = Search { snapshot, graph, symptoms, queue: BinaryHeap::new(), trail: Self::default() };
        for (member, _) in frames_of(snapshot, symptoms.failure) {
            search.push(Node::Member(member.id), 0, None);
        }
        // A test's nested classes hold its configuration.
        let nested = test.classes.iter().flat_map(|class| class.inner_types());
        test.classes.iter().copied().chain(nested).for_each(|class| search.push(Node::Class(class.id), 0, None));
        let from = test.method.map(|method| method.id);
        from.into_iter().for_each(|id| search.push(Node::Member(id), 0, None));
        test.edges_in(|step| step.feeds_failure).for_each(|edge| search.along(edge, 0, from));
        test.edges.iter().for_each(|&edge| search.along(edge, doubt::EARLIER_STATEMENT, from));
        test.supporting_edges.iter().for_each(|&edge| search.along(edge, doubt::EARLIER_STATEMENT, None));

        while search.trail.nodes.len() < budget
            && let Some(Reverse((doubt, _, node, from))) = search.queue.pop()
        {
            if search.trail.visit(node).is_none() {
                search.trail.visits.insert(node, Visit { doubt, from });
                search.trail.nodes.push(node);
                search.expand(node, Visit { doubt, from })?;
            }
        }
        Ok(search.trail)
    }

    pub fn visit(&self, node: Node) -> Option<Visit> {
        self.visits.get(&node).copied()
    }
}

type Entry<'a> = Reverse<(u32, (&'a str, u32), Node, Option<MemberId>)>;

struct Search<'a, 's> {
    snapshot: &'a Snapshot,
    graph: &'s mut Graph<'a>,
    symptoms: &'s Symptoms<'a>,
    /// Ties go by position, so that the budget cuts every index of the same code alike.
    queue: BinaryHeap<Entry<'a>>,
    trail: Trail,
}

impl<'a> Search<'a, '_> {
    fn push(&mut self, node: Node, doubt: u32, from: Option<MemberId>) {
        if doubt <= doubt::MOST && self.trail.visit(node).is_none() {
            let position = (node.file(self.snapshot).path(), node.bytes(self.snapshot).start);
            self.queue.push(Reverse((doubt, position, node, from)));
        }
    }

    fn along(&mut self, edge: Edge<'a>, doubt: u32, from: Option<MemberId>) {
        let step = if edge.is_call() && !edge.target.file.is_test() { doubt::CALL } else { doubt::NAME };
        self.push(Node::Member(edge.target.id), doubt + step + doubt::among(edge.rivals), from);
    }

    fn expand(&mut self, node: Node, visit: Visit) -> Result<()> {
        let class = match node {
            Node::Member(id) => self.expand_member(self.snapshot.member(id), visit)?,
            Node::Class(id) => Some(self.expand_class(self.snapshot.class(id), visit.doubt)),
        };
        let (file, source) = (node.file(self.snapshot), node.file(self.snapshot).source()?);
        let mut names = file.language().wording(source.slice(&node.bytes(self.snapshot))).names;
        names.retain(|name| name.starts_with(char::is_uppercase));
        names.sort_unstable();
        names.dedup();
        for name in names {
            if name.contains(char::is_lowercase) {
                let named = self.graph.class_named(name, file, class);
                named.into_iter().for_each(|it| self.push(Node::Class(it.id), visit.doubt + doubt::NAMED_CLASS, None));
            } else if let Some(constant) = file.members().find(|member| member.name() == name) {
                // Annotations name constants too, and have no edges.
                self.push(Node::Member(constant.id), visit.doubt + doubt::NAMED_CLASS, None);
            }
        }
        Ok(())
    }

    fn expand_member(&mut self, member: Member<'a>, visit: Visit) -> Result<Option<Type<'a>>> {
        member.owner().into_iter().for_each(|class| self.push(Node::Class(class.id), visit.doubt + doubt::NAME, None));
        // The test's own edges were taken at the start, up to the failing line.
        if self.symptoms.test.method.is_none_or(|test| test.id != member.id) {
            let from = (visit.from.is_some() || visit.doubt == 0).then_some(member.id);
            self.graph.edges(member)?.iter().for_each(|&edge| self.along(edge, visit.doubt, from));
        }
        member.anonymous_members().for_each(|inner| self.push(Node::Member(inner.id), visit.doubt + doubt::CALL, None));
        Ok(member.owner())
    }

    /// Frameworks read a class's fields, and call what has an annotation or overrides something.
    fn expand_class(&mut self, class: Type<'a>, from: u32) -> Type<'a> {
        for member in class.members().filter(|member| !member.decl.modifiers.is_test) {
            let is_called_back = || {
                !is_handler(member)
                    && (!member.annotations().is_empty() && member.has_body()
                        || member.decl.modifiers.is_public && member.params().next().is_none())
            };
            let step = match member.kind() {
                MemberKind::Method if is_called_back() => doubt::CALLBACK,
                MemberKind::Method => continue,
                _ => doubt::STATE,
            };
            self.push(Node::Member(member.id), from + step, None);
        }
        class
    }
}
