//! How far each method is, in calls, from some starting points.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::profile::Profile;
use crate::error::Result;
use crate::graph::{Edge, Graph};
use crate::index::{Member, MemberId, TypeId};
use crate::languages::facts::MemberKind;

/// Distances are in tenths of a call.
const CALL: u32 = 10;
/// Test helpers and field initializers only pass a call on.
const RELAY: u32 = 2;
/// A library may call back what a new object overrides.
const CALLBACK: u32 = 20;

#[derive(Default)]
pub struct Reach(FxHashMap<MemberId, (u32, Origin)>);

/// How a search first got to a member.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Origin {
    Line(u32),
    Member(MemberId),
}

impl Reach {
    /// In calls. A call with several possible targets counts for more than one.
    pub fn distance(&self, member: MemberId) -> Option<f32> {
        self.0.get(&member).map(|&(tenths, _)| tenths as f32 / CALL as f32)
    }

    /// The line that the shortest path starts from, and the members on the way.
    pub fn path_to(&self, mut member: MemberId) -> Option<(u32, Vec<MemberId>)> {
        let mut through = Vec::new();
        loop {
            match self.0.get(&member)?.1 {
                Origin::Line(line) => return Some((line, through.into_iter().rev().collect())),
                Origin::Member(caller) => member = caller,
            }
            through.push(member);
        }
    }

    pub fn members(&self) -> impl Iterator<Item = MemberId> + '_ {
        self.0.keys().copied()
    }
}

pub struct Explorer<'a, 'g> {
    pub graph: &'g mut Graph<'a>,
    /// The failing test's class and its relatives. Other tests' overrides did not run.
    pub test_classes: FxHashSet<TypeId>,
    /// How many members a search may visit.
    pub budget: usize,
}

impl<'a> Explorer<'a, '_> {
    pub fn along(&mut self, edges: impl IntoIterator<Item = Edge<'a>>) -> Result<Reach> {
        let starts = edges.into_iter().filter_map(|edge| Some((self.step(edge)?, edge.line))).collect();
        self.search(starts)
    }

    pub fn around(&mut self, members: impl IntoIterator<Item = Member<'a>>) -> Result<Reach> {
        self.search(members.into_iter().map(|member| ((0, member), 0)).collect())
    }

    /// Dijkstra's search. Ties go by position, so that the budget cuts every index of the same code alike.
    fn search(&mut self, starts: Vec<((u32, Member<'a>), u32)>) -> Result<Reach> {
        let Some(snapshot) = starts.first().map(|((_, member), _)| member.file.snapshot) else {
            return Ok(Reach::default());
        };
        let mut arrivals = 0;
        let mut entry = |distance: u32, member: Member<'a>, origin: Origin| {
            arrivals += 1;
            Reverse((distance, member.position(), member.id, arrivals, origin))
        };
        let starts = starts.into_iter().map(|((distance, member), line)| entry(distance, member, Origin::Line(line)));
        let mut queue = BinaryHeap::from_iter(starts);
        let mut reached = FxHashMap::default();
        while reached.len() < self.budget
            && let Some(Reverse((distance, _, id, _, origin))) = queue.pop()
        {
            if reached.contains_key(&id) {
                continue;
            }
            reached.insert(id, (distance, origin));
            let member = snapshot.member(id);
            let edges = self.graph.edges(member)?;
            let steps = edges.iter().filter_map(|&edge| self.step(edge)).chain(implied_steps(member)?);
            for (cost, next) in steps.filter(|(_, next)| !reached.contains_key(&next.id)) {
                queue.push(entry(distance + cost, next, Origin::Member(id)));
            }
        }
        Ok(Reach(reached))
    }

    fn step(&self, edge: Edge<'a>) -> Option<(u32, Member<'a>)> {
        let target = edge.target;
        let doubt = ((edge.rivals as f32).ln() * CALL as f32 / 2.0) as u32;
        let cost = match target.file.is_test() {
            _ if !target.has_body() => return None,
            true if target.owner().is_none_or(|class| self.test_classes.contains(&class.id)) => RELAY,
            true if edge.rivals > 1 && target.is_virtual() => return None,
            false if target.is_code() => CALL + doubt,
            _ => RELAY + doubt,
        };
        Some((cost, target))
    }
}

/// What runs because of a member though it does not call it: initializers, callbacks and its anonymous classes.
fn implied_steps(member: Member<'_>) -> Result<Vec<(u32, Member<'_>)>> {
    let cost = if member.file.is_test() { RELAY } else { CALL };
    let mut steps = Vec::from_iter(member.anonymous_members().map(|inner| (cost, inner)));
    if member.kind() == MemberKind::Constructor {
        for sibling in member.siblings().filter(|sibling| sibling.has_body()) {
            match sibling.kind() {
                MemberKind::Initializer => steps.push((CALL, sibling)),
                MemberKind::Method if is_callback(sibling)? => steps.push((CALLBACK, sibling)),
                _ => {}
            }
        }
    }
    Ok(steps)
}

fn is_callback(method: Member) -> Result<bool> {
    let of_object = method.is_of_every_object() || matches!(method.name(), "compareTo" | "readObject" | "writeObject");
    Ok(of_object || (method.is_virtual() && Profile::of(method)?.shape.overrides))
}
