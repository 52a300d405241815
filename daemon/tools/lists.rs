//! The tools that find the way around: search, callers, callees and a class's outline.

use super::reply::{first_sentence, place, quoted, summary};
use super::{Outcome, Reply, Scope, lookup};
use crate::graph;
use crate::index::Member;

const MOST_HITS: usize = 15;
/// So many of the best textual matches are weighed again by whether they ran.
const HITS_WEIGHED: usize = 200;
const RAN_BOOST: f64 = 1.5;
const MOST_CALLS: usize = 30;
const MOST_OUTLINED: usize = 100;
const LONGEST_CALL: usize = 160;

pub fn search(scope: Scope, query: &str) -> Outcome {
    let mut hits = scope.snapshot.search(query, if scope.session().is_some() { HITS_WEIGHED } else { MOST_HITS })?;
    if let Some(session) = scope.hints() {
        let evidence = &session.assessment()?.suspicion;
        for hit in &mut hits {
            let boost = if session.is_covered(hit.member) { RAN_BOOST } else { 1.0 };
            hit.score *= boost + evidence.of(hit.member);
        }
        hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
    let mut reply = Reply::default();
    reply.line(match hits.is_empty() {
        true => format!("No name, signature or Javadoc matches {}. Try other words.", quoted(query)),
        false => format!("Best matches for {}:", quoted(query)),
    });
    for member in hits.iter().take(MOST_HITS).map(|hit| scope.snapshot.member(hit.member)) {
        reply.item(member, format!("{}  {}{}", member.signature(), place(member), ran(scope, member)));
        let summary = summary(member)?;
        if !summary.is_empty() {
            reply.line(format!("    {summary}"));
        }
    }
    Ok(reply)
}

pub fn callers(scope: Scope, name: &str) -> Outcome {
    let (member, mut reply) = lookup::member(scope, name)?;
    let mut sites = graph::callers(member)?;
    scope.order(&mut sites, |site| site.member)?;
    reply.line(match sites.is_empty() {
        true => format!("No call to {} was found in this repository.", member.signature()),
        false => format!("Callers of {}:", member.signature()),
    });
    for graph::CallSite { member: caller, line } in sites.iter().take(MOST_CALLS).copied() {
        reply.item(caller, format!("{}  {}:{line}{}", caller.signature(), caller.file.path(), ran(scope, caller)));
        reply.line(format!(
            "    {}",
            caller.file.source()?.line(line).trim().chars().take(LONGEST_CALL).collect::<String>()
        ));
    }
    reply.left_out(sites.len(), MOST_CALLS);
    Ok(reply)
}

pub fn callees(scope: Scope, name: &str) -> Outcome {
    let (member, mut reply) = lookup::member(scope, name)?;
    let mut sites = graph::callees(member)?;
    scope.order(&mut sites, |site| site.member)?;
    reply.line(match sites.is_empty() {
        true => format!("{} calls nothing in this repository.", member.signature()),
        false => format!("{} may call:", member.signature()),
    });
    for graph::CallSite { member: callee, line } in sites.iter().take(MOST_CALLS).copied() {
        reply.item(callee, format!("{}  on line {line}{}", callee.signature(), ran(scope, callee)));
    }
    reply.left_out(sites.len(), MOST_CALLS);
    Ok(reply)
}

pub fn outline(scope: Scope, name: &str) -> Outcome {
    let (class, mut reply) = lookup::class(scope, name)?;
    let kind = format!("{:?}", class.decl.kind).to_lowercase();
    reply.line(format!("{kind} {}  {}:{}", class.qualified_name(), class.file.path(), class.decl.extent.start_line));
    if let Some(text) = class.javadoc()? {
        reply.line(first_sentence(&text));
    }
    let nested = class.file.types().filter(|inner| inner.outer().is_some_and(|outer| outer.id == class.id));
    let nested: Vec<_> =
        nested.map(|inner| crate::languages::facts::simple_name(&inner.qualified_name()).to_owned()).collect();
    for (title, names) in [("Supertypes", class.supertype_names().map(String::from).collect()), ("Nested", nested)] {
        if !names.is_empty() {
            reply.line(format!("{title}: {}", names[..names.len().min(MOST_OUTLINED)].join(", ")));
        }
    }

    let mut members: Vec<_> = class.members().collect();
    members.sort_by_key(|member| !member.is_code());
    scope.order(&mut members, |&member| member)?;
    for &member in members.iter().take(MOST_OUTLINED) {
        let declaration = format!("{} {}", member.value_type(), member.short_signature());
        reply.item(member, format!("{}  line {}{}", declaration.trim_start(), member.start_line(), ran(scope, member)));
    }
    reply.left_out(members.len(), MOST_OUTLINED);
    Ok(reply)
}

fn ran(scope: Scope, member: Member) -> &'static str {
    if scope.hints().is_some_and(|session| session.is_covered(member.id)) { "  [ran]" } else { "" }
}
