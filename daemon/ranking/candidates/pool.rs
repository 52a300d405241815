//! The methods to rank, and what is known of them apart from any one failure.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::bag::{Bag, Corpus};
use super::clues::Clues;
use super::profile::Profile;
use crate::error::Result;
use crate::graph::{Edge, Graph, is_handler};
use crate::index::{File, FileId, Member, MemberId, Snapshot, Type};
use crate::session::{CoverageMode, Session};
use crate::words;

/// Without coverage, a repository with up to this many members has all its methods ranked.
const SMALL_REPOSITORY: u32 = 3000;
const SIMILAR_FILES: usize = 8;
const SIMILAR_METHODS: usize = 60;
const MOST_METHODS_PER_FILE: usize = 300;
const MOST_CHANGED_METHODS: usize = 1000;
/// Only so many failures search the repository.
const MOST_SEARCHES: usize = 4;
const MOST_SEARCHED_WORDS: usize = 48;

pub struct Candidate<'a> {
    pub member: Member<'a>,
    pub profile: Arc<Profile>,
    pub class_words: Bag,
    pub edges: Arc<[Edge<'a>]>,
    /// Places in the pool.
    pub callees: Vec<usize>,
    pub callers: Vec<usize>,
}

impl Candidate<'_> {
    pub fn has_logic(&self) -> bool {
        let shape = &self.profile.shape;
        shape.branches + shape.loops + shape.arithmetic > 0
    }

    pub fn is_one_step(&self) -> bool {
        self.profile.shape.statements <= 1 && !self.has_logic()
    }

    /// From 0 to 1: how much of its work it does itself, and does not pass on.
    pub fn own_part(&self) -> f32 {
        let shape = &self.profile.shape;
        let logic = (2 * (shape.branches + shape.loops) + shape.arithmetic + shape.statements / 2) as f32;
        (0.2 + logic) / (4.0 + logic)
    }
}

pub struct Pool<'a> {
    pub session: &'a Session,
    /// In position order.
    pub candidates: Vec<Candidate<'a>>,
    pub places: FxHashMap<MemberId, usize>,
    pub names: Corpus,
    pub code: Corpus,
    pub javadoc: Corpus,
    pub quoted: Corpus,
    pub class_names: Corpus,
}

impl<'a> Pool<'a> {
    pub fn new(session: &'a Session, members: Vec<Member<'a>>, graph: &mut Graph<'a>) -> Result<Self> {
        let places: FxHashMap<_, _> = members.iter().enumerate().map(|(place, member)| (member.id, place)).collect();
        let mut candidates = Vec::with_capacity(members.len());
        for member in members {
            let edges = graph.edges(member)?;
            let others = edges.iter().filter(|edge| edge.target.id != member.id);
            let mut callees = Vec::from_iter(others.filter_map(|edge| places.get(&edge.target.id).copied()));
            callees.sort_unstable();
            callees.dedup();
            let class_words = Bag::of_distinct(&Vec::from_iter(member.enclosing().map(Type::familiar_name)).join(" "));
            let profile = Profile::of(member)?;
            candidates.push(Candidate { member, profile, class_words, edges, callees, callers: Vec::new() });
        }
        for caller in 0..candidates.len() {
            for callee in candidates[caller].callees.clone() {
                candidates[callee].callers.push(caller);
            }
        }
        Ok(Self {
            names: Corpus::of(candidates.iter().map(|candidate| &candidate.profile.name)),
            code: Corpus::of(candidates.iter().map(|candidate| &candidate.profile.code)),
            javadoc: Corpus::of(candidates.iter().map(|candidate| &candidate.profile.javadoc)),
            quoted: Corpus::of(candidates.iter().map(|candidate| &candidate.profile.quoted)),
            class_names: Corpus::of(candidates.iter().map(|candidate| &candidate.class_words)),
            session,
            candidates,
            places,
        })
    }

    /// The handlers of requests that have no logic and did not throw, each with its callees that do some work.
    pub fn handlers_that_pass_on(&self) -> Vec<(usize, Vec<usize>)> {
        let has_thrown =
            |id| self.session.failures.iter().any(|it| self.session.crash_site(it).is_some_and(|it| it.0 == id));
        let does_work = |&&place: &&usize| {
            let callee = &self.candidates[place];
            !callee.is_one_step() || callee.edges.iter().any(Edge::is_call)
        };
        let plain = self.candidates.iter().enumerate().filter(|(_, it)| !it.has_logic() && !it.callees.is_empty());
        let handlers = plain.filter(|(_, it)| is_handler(it.member) && !has_thrown(it.member.id));
        handlers.map(|(place, it)| (place, it.callees.iter().filter(does_work).copied().collect())).collect()
    }
}

/// The main methods that the failing tests ran or that are on a trace, if coverage says which ran.
pub fn covered(session: &Session) -> Option<Vec<Member<'_>>> {
    let members = || in_order(&session.snapshot, session.covered(), can_be_at_fault);
    (session.mode() != CoverageMode::NoCoverage).then(members).filter(|members| !members.is_empty())
}

/// The main methods that the failures may have run, by their calls and their words.
pub fn inferred<'a>(session: &'a Session, clues: &[Clues<'a>]) -> Result<Vec<Member<'a>>> {
    let snapshot = &*session.snapshot;
    let reaches = clues.iter().flat_map(|clues| [&clues.from_statement, &clues.from_test, &clues.from_trace]);
    let mut ids = Vec::from_iter(reaches.flat_map(|reach| reach.members()));
    if snapshot.counts().methods <= SMALL_REPOSITORY {
        ids.extend(snapshot.files().flat_map(File::members).map(|member| member.id));
    } else {
        for clues in clues.iter().step_by(clues.len().div_ceil(MOST_SEARCHES).max(1)) {
            ids.extend(similar(snapshot, clues)?);
        }
    }
    ids.extend(clues.iter().flat_map(|clues| &clues.site).flat_map(|site| &site.members));
    let near = FxHashSet::from_iter(ids.iter().map(|id| id.file));
    ids.extend(changed(session, &near).take(MOST_CHANGED_METHODS));
    // What no test ran is innocent. But JaCoCo misses a method that throws at once, so keep the test's own calls.
    if let Some(coverage) = session.coverage.as_ref().filter(|coverage| !coverage.members.is_empty()) {
        let is_near = |id: MemberId| {
            clues.iter().any(|clues| clues.from_statement.distance(id).is_some_and(|calls| calls <= 2.0))
        };
        ids.retain(|&id| coverage.members.contains_key(&id) || is_near(id));
    }
    Ok(in_order(snapshot, ids.into_iter().chain(session.on_traces.iter().copied()), can_be_at_fault))
}

/// With no main code to suspect, the test code on the traces is all there is.
pub fn last_resort(session: &Session) -> Vec<Member<'_>> {
    let tests = session.failures.iter().filter_map(|failure| failure.test);
    in_order(&session.snapshot, session.on_traces.iter().copied().chain(tests), |_| true)
}

fn similar(snapshot: &Snapshot, clues: &Clues) -> Result<Vec<MemberId>> {
    let mut stems = words::stems(&clues.queries.search_text);
    stems.truncate(MOST_SEARCHED_WORDS);
    let about =
        snapshot.files_about(&stems, 4 * SIMILAR_FILES)?.into_iter().filter(|file| !file.is_test()).take(SIMILAR_FILES);
    let near = |file: &File| clues.test.method.is_none_or(|test| test.file.package() == file.package());
    let subjects = snapshot.types_named(clues.test.subject).map(|class| class.file).filter(near).take(2);
    let of_files = about
        .chain(subjects)
        .flat_map(|file| file.members().filter(|member| member.is_code()).take(MOST_METHODS_PER_FILE));
    let query = format!("{} {}", clues.test.subject, clues.test.name);
    let hits = snapshot.search(&query, SIMILAR_METHODS)?;
    Ok(of_files.map(|member| member.id).chain(hits.iter().map(|hit| hit.member)).collect())
}

/// Those of the `near` files first.
fn changed<'a>(session: &'a Session, near: &FxHashSet<FileId>) -> impl Iterator<Item = MemberId> + use<'a> {
    let mut files: Vec<_> = session.changes.keys().map(|&file| session.snapshot.file(file)).collect();
    files.sort_unstable_by_key(|file| (!near.contains(&file.id), file.path()));
    files.into_iter().flat_map(File::members).filter(|&member| session.is_changed(member)).map(|member| member.id)
}

fn in_order(
    snapshot: &Snapshot,
    ids: impl Iterator<Item = MemberId>,
    is_wanted: fn(Member) -> bool,
) -> Vec<Member<'_>> {
    let members = ids.collect::<FxHashSet<_>>().into_iter().map(|id| snapshot.member(id));
    let mut members: Vec<_> = members.filter(|&member| is_wanted(member)).collect();
    members.sort_unstable_by_key(|member| member.position());
    members
}

pub fn can_be_at_fault(member: Member) -> bool {
    member.is_code() && member.has_body() && !member.file.is_test()
}
