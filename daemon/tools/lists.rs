//! The tools that find the way around: search, callers, callees, a field's uses and a class's outline.

use autofl::text::first_chars;

use super::reply::{first_sentence, place, quoted, summary};
use super::{Outcome, Reply, Scope, lookup, marks};
use crate::error::Result;
use crate::graph::{self, CallSite};
use crate::index::Member;
use crate::languages::assigns;
use crate::languages::facts::simple_name;
use crate::words;

const MOST_HITS: usize = 15;
/// So many of the best textual matches are weighed again, by how many of the words they have and whether they ran.
const HITS_WEIGHED: usize = 200;
const RAN_BOOST: f64 = 1.5;
const MOST_CALLS: usize = 30;
const MOST_OUTLINED: usize = 100;
const LONGEST_CALL: usize = 160;

pub fn search(scope: Scope, query: &str) -> Outcome {
    let (mut hits, stems) = (scope.snapshot.search(query, HITS_WEIGHED)?, words::stems(query));
    for hit in hits.iter_mut().filter(|_| stems.len() > 1) {
        hit.score *= share_matched(&stems, scope.snapshot.member(hit.member))?.powi(2);
    }
    if let Some(session) = scope.hints() {
        let evidence = &session.assessment()?.suspicion;
        for hit in &mut hits {
            let boost = if session.is_covered(hit.member) { RAN_BOOST } else { 1.0 };
            hit.score *= boost + evidence.of(hit.member);
        }
    }
    hits.sort_by(|a, b| b.score.total_cmp(&a.score));
    let mut reply = Reply::default();
    reply.line(match hits.is_empty() {
        true => format!("No name, signature or Javadoc matches {}. Try other words.", quoted(query)),
        false => format!("Best matches for {}:", quoted(query)),
    });
    for member in hits.iter().take(MOST_HITS).map(|hit| scope.snapshot.member(hit.member)) {
        reply.item(member, format!("{}  {}{}", member.signature(), place(member), marks::of(scope, member)));
        let summary = summary(member)?;
        if !summary.is_empty() {
            reply.line(format!("    {summary}"));
        }
    }
    Ok(reply)
}

/// Never 0, since a hit may match by its whole name alone.
fn share_matched(stems: &[String], member: Member) -> Result<f64> {
    let own = words::stems(&format!("{} {}", member.signature(), member.javadoc()?.unwrap_or_default()));
    Ok(stems.iter().filter(|stem| own.contains(stem)).count().max(1) as f64 / stems.len() as f64)
}

pub fn callers(scope: Scope, name: &str) -> Outcome {
    let (member, mut reply) = lookup::member(scope, name)?;
    if !member.is_code() {
        return uses_of(scope, member, reply);
    }
    let mut sites = graph::callers(member)?;
    scope.order(&mut sites, |site| site.member)?;
    reply.line(match sites.is_empty() {
        true => format!("No call to {} was found in this repository.", member.signature()),
        false => format!("Callers of {}:", member.signature()),
    });
    write_sites(scope, &sites, &mut reply)?;
    Ok(reply)
}

pub fn field_uses(scope: Scope, name: &str) -> Outcome {
    let (member, reply) = lookup::member(scope, name)?;
    if member.is_code() { callers(scope, name) } else { uses_of(scope, member, reply) }
}

fn uses_of(scope: Scope, field: Member, mut reply: Reply) -> Outcome {
    let mut sites = graph::uses(field)?;
    scope.order(&mut sites, |site| site.member)?;
    let (mut writes, mut reads) = (Vec::new(), Vec::new());
    for site in sites {
        let is_write = assigns(site.member.file.source()?.line(site.line), field.name());
        (if is_write { &mut writes } else { &mut reads }).push(site);
    }
    reply.line(format!("{} is declared at {}", field.signature(), place(field)));
    write_line(field, field.file.source()?.line_of(field.code().start), &mut reply)?;
    for (sites, heading, nothing) in [
        (writes, "Written by:", "No other assignment to it was found."),
        (reads, "Read by, which includes calls that change the object in it:", "No read of it was found."),
    ] {
        reply.line(if sites.is_empty() { nothing } else { heading });
        write_sites(scope, &sites, &mut reply)?;
    }
    Ok(reply)
}

fn write_sites(scope: Scope, sites: &[CallSite], reply: &mut Reply) -> Result<()> {
    for &CallSite { member, line } in sites.iter().take(MOST_CALLS) {
        reply
            .item(member, format!("{}  {}:{line}{}", member.signature(), member.file.path(), marks::of(scope, member)));
        write_line(member, line, reply)?;
    }
    reply.left_out(sites.len(), MOST_CALLS);
    Ok(())
}

fn write_line(member: Member, line: u32, reply: &mut Reply) -> Result<()> {
    reply.line(format!("    {}", first_chars(member.file.source()?.line(line).trim(), LONGEST_CALL)));
    reply.shown.push((member.file.path().into(), line..=line));
    Ok(())
}

pub fn callees(scope: Scope, name: &str) -> Outcome {
    let (member, mut reply) = lookup::member(scope, name)?;
    let mut sites = graph::callees(member)?;
    scope.order(&mut sites, |site| site.member)?;
    reply.line(match sites.is_empty() {
        true => format!("{} calls nothing in this repository.", member.signature()),
        false => format!("{} may call:", member.signature()),
    });
    for CallSite { member: callee, line } in sites.iter().take(MOST_CALLS).copied() {
        reply.item(callee, format!("{}  on line {line}{}", callee.signature(), marks::of(scope, callee)));
    }
    reply.left_out(sites.len(), MOST_CALLS);
    Ok(reply)
}

pub fn outline(scope: Scope, name: &str) -> Outcome {
    let (class, mut reply) = lookup::class(scope, name)?;
    let kind = format!("{:?}", class.decl.kind).to_lowercase();
    reply.line(format!("{kind} {}  {}:{}", class.qualified_name(), class.file.path(), class.decl.extent.start_line));
    reply.shown.push((class.file.path().into(), class.decl.extent.start_line..=class.decl.extent.start_line));
    if let Some(text) = class.javadoc()? {
        reply.line(first_sentence(&text));
    }
    let nested: Vec<_> = class.inner_types().map(|inner| simple_name(&inner.qualified_name()).to_owned()).collect();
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
        let mark = marks::of(scope, member);
        reply.item(member, format!("{}  line {}{mark}", declaration.trim_start(), member.start_line()));
    }
    reply.left_out(members.len(), MOST_OUTLINED);
    Ok(reply)
}
