//! In words: the conditions, the library and the values of a finding.

use std::collections::BTreeSet;

use autofl::text::some_of;
use autofl::v1::{self, Place};

use crate::conditions::{dependence, name_of, phrase, shown};
use crate::experiments::values;
use crate::experiments::verdicts::{Divergence, Proven, Update};
use crate::proof::{Dependency, Finding, Kind, Library, Setting, Shown};

/// Such as "when the time zone is Asia/Tokyo, and passes when the time zone is UTC".
pub fn when(setting: &Setting) -> String {
    let side = |value: fn(&Shown) -> &String| {
        Vec::from_iter(setting.conditions.iter().map(|it| phrase(&it.condition, value(it)))).join(" and ")
    };
    let (fails, passes) = (side(|it| &it.condition.value), side(|it| &it.passes));
    let is_race = setting.conditions.iter().any(|it| it.condition.kind == Kind::Delay);
    if is_race { format!("when {fails}") } else { format!("when {fails}, and passes when {passes}") }
}

pub fn add_conditions(setting: &Setting, proven: &mut Proven) {
    for Shown { condition, passes, place } in &setting.conditions {
        let ((name, fails), (_, passes)) = (shown(condition, &condition.value), shown(condition, passes));
        let [fails, passes] =
            [fails, passes].map(|it| if condition.kind == Kind::State { values::shown(&name, &it) } else { it });
        let place = place.as_ref().map(|it| Place {
            path: it.path.clone(),
            start_line: *it.lines.start(),
            end_line: *it.lines.end(),
        });
        let at = place.as_ref().map(|it| format!("{}:{} {}.", it.path, it.start_line, dependence(condition.kind)));
        let state = (condition.kind == Kind::State)
            .then(|| format!("It fails when {name} is {fails}, and passes when that alone is {passes}."));
        proven.notes.extend(state.into_iter().chain(at));
        proven.proof.conditions.push(v1::Condition { kind: name_of(condition.kind), name, fails, passes, place });
    }
    proven.reproduce.clone_from(&setting.reproduce);
}

/// `None` if nothing was tried.
pub fn ruled_out(finding: &Finding) -> Option<String> {
    let kinds = BTreeSet::from_iter(finding.passed_under.iter().filter_map(|it| Some(it.first()?.kind)));
    let of_kind = |kind: Kind| {
        let all = Vec::from_iter(finding.passed_under.iter().flatten().filter(|it| it.kind == kind));
        match kind {
            Kind::After => "a second run in one JVM".into(),
            Kind::IterationOrder => format!("{} orders of iteration", all.len()),
            Kind::Seed | Kind::Delay | Kind::Clock => format!("{} {}s", all.len(), name_of(kind)),
            Kind::Variable | Kind::Property => format!("{} {}", name_of(kind), some_of(all.iter().map(|it| &it.name))),
            _ => format!("{} {}", name_of(kind), some_of(all.iter().map(|it| shown(it, &it.value).1))),
        }
    };
    let all = Vec::from_iter(kinds.into_iter().map(of_kind));
    (!all.is_empty()).then(|| format!("Ruled out, of what it reads: {}.", all.join("; ")))
}

pub fn add_dependency(
    Dependency { resolved, narrowed, is_bisected, others, classes }: &Dependency,
    proven: &mut Proven,
) {
    let version = |library: &Option<Library>| library.as_ref().map(|it| it.version.clone());
    let (name, passes, fails) = (resolved.name.clone(), version(&narrowed.passes), version(&narrowed.fails));
    proven.notes.push(match (version(&resolved.passes), version(&resolved.fails)) {
        (Some(old), Some(new)) => format!("The library at fault is {name}, which went from {old} to {new}."),
        (Some(old), None) => format!("The library at fault is {name} {old}, which the build no longer has."),
        (_, new) => format!("The library at fault is {name} {}, which is new to the build.", new.unwrap_or_default()),
    });
    if let Some((passes, fails)) = passes.as_ref().zip(fails.as_ref()) {
        proven.notes.push(match is_bisected {
            true => format!("{passes} is the last release that passes, and {fails} the first that fails."),
            false => {
                format!("It passes with {passes} and fails with {fails}. Not all releases between them were tried.")
            }
        });
    }
    proven.notes.extend((!others.is_empty()).then(|| format!("It must go back together with {}.", some_of(others))));
    proven.notes.extend((!classes.is_empty()).then(|| format!("It passes with only the old {}.", some_of(classes))));
    proven.dependency = Some(Update { name, passes, fails, classes: classes.clone() });
}

pub fn add_values(finding: &Finding, proven: &mut Proven) {
    for difference in &finding.divergence {
        let ([name, passing, failing], event) = (values::of_difference(difference), &difference.event);
        let file = event.path.rsplit('/').next().unwrap_or_default();
        proven.values.push(match proven.divergence {
            None => format!("{name} {failing}, and {passing} in the passing run ({file}:{})", event.line),
            Some(_) => format!("so {name} {failing}, not {passing} ({file}:{})", event.line),
        });
        if let Some(call) = name.strip_suffix(" returned") {
            proven.facts.extend([&failing, &passing].map(|result| (call.into(), result.clone())));
        }
        proven.divergence.get_or_insert(Divergence {
            path: event.path.clone(),
            line: event.line,
            name,
            passing,
            failing,
        });
    }
    let frame = |it: &crate::proof::Event| format!("in {}, at line {}: {}", it.member, it.line, values::listed(it));
    proven.values.extend(finding.frames.iter().map(frame));
}
