//! Turns a tool's argument into one member or class, or into an answer that helps the next call.

use super::reply::{place, quoted};
use super::{Reply, Scope, Stop};
use crate::index::{Member, Type};
use crate::names::{self, Resolution, Verdict};

const MOST_SUGGESTIONS: usize = 8;

/// The thing named, with a reply that says what a near miss was taken for.
pub type Lookup<T> = Result<(T, Reply), Stop>;

pub fn member<'a>(scope: Scope<'a>, name: &str) -> Lookup<Member<'a>> {
    chosen(scope, name, &names::resolve(scope.snapshot, scope.session(), name))
}

/// `None` if the name is a class's. An exact member spares reading the name a second time.
pub fn member_unless_class<'a>(scope: Scope<'a>, name: &str) -> Option<Lookup<Member<'a>>> {
    let resolution = names::resolve(scope.snapshot, scope.session(), name);
    let is_class = resolution.verdict != Verdict::Exact && names::is_class(scope.snapshot, name);
    (!is_class).then(|| chosen(scope, name, &resolution))
}

fn chosen<'a>(scope: Scope<'a>, name: &str, resolution: &Resolution) -> Lookup<Member<'a>> {
    let mut matches: Vec<_> = resolution.matches.iter().map(|&id| scope.snapshot.member(id)).collect();
    let mut reply = Reply::default();
    match resolution.verdict {
        Verdict::Exact => {}
        Verdict::Likely => reply.line(taken_for(name, &matches[0].signature())),
        Verdict::Ambiguous => {
            reply.line(format!("{} fits several. Call again with the signature or path:line of one:", quoted(name)));
            scope.order(&mut matches, |&member| member)?;
            matches.iter().for_each(|&member| reply.item(member, format!("{}  {}", member.signature(), place(member))));
            return Err(Stop::Answered(reply.into()));
        }
        Verdict::None => return Err(Stop::Answered(missing_member(scope, name).into())),
    }
    Ok((matches[0], reply))
}

pub fn class<'a>(scope: Scope<'a>, name: &str) -> Lookup<Type<'a>> {
    let resolution = names::resolve_class(scope.snapshot, scope.session(), name);
    let matches: Vec<_> = resolution.matches.iter().map(|&id| scope.snapshot.class(id)).collect();
    let mut reply = Reply::default();
    match resolution.verdict {
        Verdict::Exact => {}
        Verdict::Likely => reply.line(taken_for(name, &matches[0].qualified_name())),
        Verdict::Ambiguous => {
            reply.line(format!("{} fits several classes. Call again with the name or path of one:", quoted(name)));
            matches.iter().for_each(|class| reply.line(format!("{}  {}", class.qualified_name(), class.file.path())));
            return Err(Stop::Answered(reply.into()));
        }
        Verdict::None => {
            let advice = scope.job.map_or("Try search_code", |_| "get_covered_classes lists those that matter");
            let reply = Reply::error(format!("There is no class {} in this repository. {advice}.", quoted(name)));
            return Err(Stop::Answered(reply.into()));
        }
    }
    Ok((matches[0], reply))
}

fn taken_for(written: &str, actual: &str) -> String {
    format!("Took {} to mean {actual}.", quoted(written))
}

/// If the name's class exists, its methods with the most similar names are offered.
fn missing_member(scope: Scope, name: &str) -> Reply {
    let mut reply = Reply::error(format!("{} is not in this repository.", quoted(name)));
    let Some(class) = names::resolve_class(scope.snapshot, scope.session(), name).single() else {
        reply.line("It may be a library's, whose source cannot be shown.");
        return reply;
    };
    let class = scope.snapshot.class(class);
    let wanted = crate::languages::facts::simple_name(name.split('(').next().unwrap_or(name));
    let mut methods: Vec<_> = class.members().filter(|member| member.is_code()).collect();
    methods.sort_by_cached_key(|method| std::cmp::Reverse(strsim::jaro_winkler(wanted, method.name()).to_bits()));
    if !methods.is_empty() {
        reply.line(format!("The nearest in {} are:", class.qualified_name()));
    }
    methods.iter().take(MOST_SUGGESTIONS).for_each(|&method| reply.item(method, method.signature()));
    reply
}
