//! Chooses among methods of one name by what is known of the arguments.

use crate::index::Member;
use crate::languages::facts::PRIMITIVES;

/// Each can be passed as any that follows it.
const WIDENING: &[&str] = PRIMITIVES.split_at(1).1;

/// Keeps the overloads that fit best. `arguments` holds simple type names; `None` stands for a method reference.
/// With `receiver_apart`, an extension's receiver is not among them.
pub fn best_fitting<'a>(
    overloads: Vec<Member<'a>>,
    arguments: Option<&[Option<&str>]>,
    receiver_apart: bool,
) -> Vec<Member<'a>> {
    let Some(arguments) = arguments else { return overloads };
    let fits: Vec<_> =
        overloads.into_iter().filter_map(|member| Some((fit(member, arguments, receiver_apart)?, member))).collect();
    let best = fits.iter().map(|&(fit, _)| fit).max();
    fits.into_iter().filter(|&(fit, _)| Some(fit) == best).map(|(_, member)| member).collect()
}

/// `None` if the number of arguments is wrong.
fn fit(member: Member, arguments: &[Option<&str>], receiver_apart: bool) -> Option<i32> {
    let params: Vec<_> = member.jvm_params().skip(usize::from(receiver_apart && member.receiver().is_some())).collect();
    let element = params.last().and_then(|last| last.strip_suffix("..."));
    let fewest = params.len().saturating_sub(usize::from(member.decl.optional_params) + usize::from(element.is_some()));
    // In Kotlin any parameter may be the one that takes several.
    if arguments.len() < fewest || arguments.len() > params.len() && !params.iter().any(|it| it.ends_with("...")) {
        return None;
    }
    let scores = arguments.iter().enumerate().filter_map(|(index, argument)| {
        let argument = (*argument)?;
        Some(match element.filter(|_| index + 1 >= params.len()) {
            Some(element) => likeness(argument.strip_suffix("[]").unwrap_or(argument), element),
            None => likeness(argument, params.get(index)?),
        })
    });
    Some(2 * scores.sum::<i32>() - i32::from(element.is_some()))
}

fn likeness(argument: &str, param: &str) -> i32 {
    let width = |name| WIDENING.iter().position(|&primitive| primitive == name);
    let is_primitive = |name: &str| name.starts_with(char::is_lowercase);
    match (width(argument), width(param)) {
        _ if argument == param => 3,
        (Some(from), Some(to)) if from < to => 2,
        _ if param == "Object" || param.len() <= 2 => 1,
        _ if argument.ends_with("[]") != param.ends_with("[]") => -4,
        _ if is_primitive(argument) != is_primitive(param) => -2,
        _ if is_primitive(argument) || param == "String" => -4,
        _ if argument == "String" && param != "CharSequence" => -2,
        // Perhaps a supertype.
        _ => 1,
    }
}
