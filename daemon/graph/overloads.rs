//! Chooses among methods of one name by what is known of the arguments.

use crate::index::Member;

/// Each can be passed as any that follows it.
const WIDENING: [&str; 7] = ["byte", "short", "char", "int", "long", "float", "double"];

/// Keeps the overloads that fit best. `arguments` holds simple type names; `None` stands for a method reference.
pub fn best_fitting<'a>(overloads: Vec<Member<'a>>, arguments: Option<&[Option<&str>]>) -> Vec<Member<'a>> {
    let Some(arguments) = arguments else { return overloads };
    let fits: Vec<_> = overloads.into_iter().filter_map(|member| Some((fit(member, arguments)?, member))).collect();
    let best = fits.iter().map(|&(fit, _)| fit).max();
    fits.into_iter().filter(|&(fit, _)| Some(fit) == best).map(|(_, member)| member).collect()
}

/// `None` if the number of arguments is wrong.
fn fit(member: Member, arguments: &[Option<&str>]) -> Option<i32> {
    let params: Vec<_> = member.params().collect();
    let element = params.last().and_then(|last| last.strip_suffix("..."));
    if params.len() != arguments.len() && (element.is_none() || arguments.len() + 1 < params.len()) {
        return None;
    }
    let scores = arguments.iter().enumerate().filter_map(|(index, argument)| {
        let argument = (*argument)?;
        Some(match element.filter(|_| index + 1 >= params.len()) {
            Some(element) => likeness(argument.strip_suffix("[]").unwrap_or(argument), element),
            None => likeness(argument, params[index]),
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
