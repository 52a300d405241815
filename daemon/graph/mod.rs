//! Who calls whom. Edges are worked out on demand from references and declared types, with no compiler, so a call whose
//! receiver cannot be typed goes to every likely method of its name.

mod extensions;
mod nearby;
mod overloads;
mod resolver;
mod routes;

pub use nearby::nearest_tests;
pub use resolver::{Edge, Graph, KnownEdges, generated_field, references_of};
pub use routes::is_handler;

use crate::error::Result;
use crate::index::Member;
use crate::languages::facts::{MemberKind, is_operator, property_of};

/// Bounds the search for callers of a very common name.
const MOST_CALLER_FILES: usize = 300;

/// A method at one end of a call, and the line of the call.
#[derive(Clone, Copy)]
pub struct CallSite<'a> {
    pub member: Member<'a>,
    pub line: u32,
}

/// The repository's methods and constructors that a member may call, overriding ones too, in order of first call.
pub fn callees(member: Member<'_>) -> Result<Vec<CallSite<'_>>> {
    let mut sites: Vec<CallSite> = Vec::new();
    for edge in Graph::default().edges(member)?.iter().filter(|edge| edge.is_call()) {
        if sites.iter().all(|site| site.member.id != edge.target.id) {
            sites.push(CallSite { member: edge.target, line: edge.line });
        }
    }
    Ok(sites)
}

/// The members that may call this one, in path order, each with its first call.
pub fn callers(member: Member<'_>) -> Result<Vec<CallSite<'_>>> {
    let mut sites = if member.is_code() { uses(member)? } else { Vec::new() };
    sites.dedup_by_key(|site| site.member.id);
    Ok(sites)
}

/// Each line that may call or name a member, in path order. Of a very common name, only the nearest files are read.
pub fn uses(member: Member<'_>) -> Result<Vec<CallSite<'_>>> {
    let (snapshot, name) = (member.file.snapshot, member.name());
    let names = names_in_calls(member);
    let mut files = Vec::new();
    for (name, needs_properties) in &names {
        let mentioning = snapshot.files_mentioning(&[name])?.into_iter();
        files.extend(mentioning.filter(|file| !needs_properties || file.language().has_properties_and_extensions()));
    }
    files.sort_by_key(|file| file.path());
    files.dedup_by_key(|file| file.id);
    if files.len() > MOST_CALLER_FILES {
        let aware = snapshot.files_mentioning(&[name, member.home_name()])?;
        files.sort_by_cached_key(|file| {
            let names_owner = aware.binary_search_by_key(&file.path(), |other| other.path()).is_ok();
            (file.id != member.file.id, !names_owner, file.package() != member.file.package())
        });
        files.truncate(MOST_CALLER_FILES);
    }
    let (mut graph, mut sites) = (Graph::default(), Vec::new());
    for file in files {
        let source = file.source()?;
        // `this(…)` and `super(…)` call a constructor without naming it.
        let may_call = |other: &Member| {
            names.iter().any(|(name, _)| source.slice(&other.code()).contains(name))
                || is_operator(name) && file.language().has_properties_and_extensions()
                || (member.kind() == MemberKind::Constructor && other.kind() == MemberKind::Constructor)
        };
        for caller in file.members().filter(may_call) {
            let edges = graph.edges(caller)?;
            let calls = edges.iter().filter(|edge| edge.target.id == member.id);
            sites.extend(calls.map(|edge| CallSite { member: caller, line: edge.line }));
        }
    }
    sites.sort_by_key(|site| site.member.position());
    sites.dedup_by_key(|site| (site.member.id, site.line));
    Ok(sites)
}

/// The words that a caller's file may hold, each with whether only a language with properties writes it.
fn names_in_calls(member: Member) -> Vec<(String, bool)> {
    let mut names = vec![(member.name().into(), false)];
    names.extend(Some(member.alias()).filter(|alias| !alias.is_empty()).map(|alias| (alias.into(), false)));
    names.extend(property_of(member.name()).map(|property| (property, true)));
    if member.kind() == MemberKind::Initializer && member.file.language().has_properties_and_extensions() {
        names.push((member.home_name().into(), false));
    }
    names.extend(is_operator(member.name()).then(|| (member.receiver().unwrap_or(member.home_name()).into(), true)));
    names
}
