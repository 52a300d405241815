//! Works out which method a report means, from its name, its trace and the source.

use std::cmp::Reverse;

use super::nearness;
use crate::frameworks::testing::{REPEATERS, TEST_HOOKS, WHOLE_CLASS_NAMES, class_hooks};
use crate::index::{Member, Snapshot, Type};
use crate::inputs::failures::TestName;
use crate::languages::facts::is_identifier;

pub struct Identity<'a> {
    pub class: Option<String>,
    pub method: Option<String>,
    pub member: Option<Member<'a>>,
}

/// The class of a binary, dotted or simple name. Reports give a nested class with or without those around it.
pub fn find_class<'a>(snapshot: &'a Snapshot, test: &TestName, near: &str) -> Option<Type<'a>> {
    let dotted = test.class.replace('$', ".");
    let (qualifier, simple) = dotted.rsplit_once('.').unwrap_or(("", &dotted));
    let fit = |class: &Type| {
        let qualified = class.qualified_name();
        let fits = qualified.ends_with(&format!(".{dotted}")) || class.file.package() == qualifier;
        let has_method = class.members().any(|member| Some(member.name()) == written_method(test));
        let is_exact = qualified == dotted;
        (class.name() == simple && (is_exact || fits))
            .then(|| Reverse((is_exact, has_method, class.file.is_test(), nearness(class.file.path(), near))))
    };
    let fitting = snapshot.types_named(simple).filter_map(|class| Some((fit(&class)?, class)));
    fitting.min_by_key(|&(fit, _)| fit).map(|(_, class)| class)
}

/// `on_trace` holds the members of the trace's frames, innermost first.
pub fn identify<'a>(test: Option<&TestName>, class: Option<Type<'a>>, on_trace: &[Member<'a>]) -> Identity<'a> {
    let in_tests = || on_trace.iter().rev().copied().filter(|member| member.file.is_test());
    let running_test = in_tests().find(|&member| is_test_method(member));
    let hook = if running_test.is_none() { in_tests().find(|&member| is_class_hook(member)) } else { None };
    let Some(test) = test else {
        let (member, method) = (running_test.or(hook), running_test.map(|test| test.name().into()));
        return Identity { class: member.and_then(Member::owner).map(Type::binary_name), method, member };
    };
    let written = class.and_then(|class| spoken_name(class, test)).or(written_method(test));
    let ran = in_tests().find(|member| Some(member.name()) == written);
    let declared = ran.or_else(|| declared_in(class?, written?));
    let is_whole_class = match declared {
        Some(declared) => !is_test_method(declared) && is_any_hook(declared),
        None => names_whole_class(test),
    };
    // The console launcher copies a class's failure onto each of its tests, though none of them ran.
    if is_whole_class || ran.is_none() && hook.is_some() {
        let member = hook.or(declared).or_else(|| in_tests().next());
        return Identity { class: class_name(test, class, member), method: None, member };
    }
    let member = declared.or(running_test).or_else(|| displayed_as(class?, &test.name));
    let method = member.map(Member::name).or(written).unwrap_or(test.name.trim_end_matches("()"));
    Identity { class: class_name(test, class, member), method: Some(method.into()), member }
}

/// The class that ran the member: the one that declares it, or a subclass.
fn class_name(test: &TestName, class: Option<Type>, member: Option<Member>) -> Option<String> {
    // Surefire files a nested class's test under the class around it, and the other way round.
    let is_misfiled = |class: Type, owner: Type| {
        class.file.id == owner.file.id && class.ancestors().iter().all(|base| base.id != owner.id)
    };
    let is_qualified = test.class.contains('.') && !test.class.contains(' ');
    match (class, member.and_then(Member::owner)) {
        (Some(class), Some(owner)) if is_misfiled(class, owner) => Some(owner.binary_name()),
        (Some(class), _) => Some(class.binary_name()),
        (None, Some(owner)) if !is_qualified => Some(owner.binary_name()),
        (None, _) => Some(test.class.clone()).filter(|written| !written.is_empty()),
    }
}

/// Whether every result under this name is an attempt at the same thing, rather than one of several invocations.
pub fn names_one_invocation(name: &str, test: Member) -> bool {
    let has_index = name.contains(['[', ']']) || name.starts_with("repetition");
    let is_only_one = || test.siblings().filter(|&other| runs_many_times(other)).count() == 1;
    !runs_many_times(test) || has_index && (name.starts_with(test.name()) || is_only_one())
}

/// The method in `totals`, `totals()`, `totals{String, int}[2]` or `percent[1](NOPE, 0)`.
fn written_method(test: &TestName) -> Option<&str> {
    let name = test.method.as_ref().unwrap_or(&test.name);
    let name = name.strip_prefix(&test.class).and_then(|rest| rest.strip_prefix(['.', '#'])).unwrap_or(name);
    name.split(['(', '[', '{']).next().filter(|method| !method.is_empty() && is_identifier(method))
}

/// A name with spaces or marks, or one that the compiler added a module's to. A spec's test may follow its groups.
fn spoken_name<'a>(class: Type<'a>, test: &TestName) -> Option<&'a str> {
    class.file.language().renames().then_some(())?;
    let reported = test.method.as_ref().unwrap_or(&test.name);
    let is_it = |member: &Member| {
        let is_whole = |rest: &str| rest.is_empty() || rest.starts_with(['(', '[', '{', '$']);
        let is_last = |groups: &str| groups.ends_with(' ') && member.runs_on_creation();
        reported.strip_prefix(member.name()).is_some_and(is_whole)
            || reported.strip_suffix(member.name()).is_some_and(is_last)
    };
    let tests = family(class).flat_map(Type::members).filter(|member| member.decl.modifiers.is_test);
    tests.filter(is_it).map(Member::name).max_by_key(|name| name.len())
}

fn names_whole_class(test: &TestName) -> bool {
    let is_class =
        test.class.strip_suffix(&test.name).is_some_and(|rest| rest.is_empty() || rest.ends_with(['.', '$']));
    test.method.is_none() && (is_class || WHOLE_CLASS_NAMES.contains(&test.name.as_str()))
}

/// The method in the class, else in a supertype, else in another class of its file.
fn declared_in<'a>(class: Type<'a>, name: &str) -> Option<Member<'a>> {
    family(class).find_map(|class| {
        let namesakes = class.members().filter(|member| member.is_code() && member.name() == name);
        namesakes.min_by_key(|&member| !is_test_method(member))
    })
}

fn family<'a>(class: Type<'a>) -> impl Iterator<Item = Type<'a>> {
    let own = std::iter::once(class);
    own.clone().chain(own.flat_map(Type::ancestors)).chain(class.file.types().filter(move |other| other.id != class.id))
}

/// The test with this display name, for when its own frame is not on the trace.
fn displayed_as<'a>(class: Type<'a>, display_name: &str) -> Option<Member<'a>> {
    let tests: Vec<_> = family(class).flat_map(Type::members).filter(|&member| is_test_method(member)).collect();

    let underscored = display_name.split('(').next().unwrap_or_default().trim().replace(' ', "_");
    let named = tests.iter().find(|&&test| test.name() == underscored || is_annotated(test, &[display_name]));
    let mut parameterized = tests.iter().filter(|&&test| runs_many_times(test));
    named.or_else(|| parameterized.next().filter(|_| parameterized.next().is_none())).copied()
}

fn is_test_method(member: Member) -> bool {
    let modifiers = member.decl.modifiers;
    let is_junit3 = member.name().starts_with("test") && modifiers.is_public && member.params().next().is_none();
    member.is_code() && (modifiers.is_test || is_junit3 && member.enclosing().count() == 1)
}

fn runs_many_times(member: Member) -> bool {
    is_test_method(member) && (member.params().next().is_some() || is_annotated(member, REPEATERS))
}

fn is_class_hook(member: Member) -> bool {
    member.name() == "<clinit>" || is_annotated(member, class_hooks(member.file.imports()))
}

fn is_any_hook(member: Member) -> bool {
    is_class_hook(member) || is_annotated(member, TEST_HOOKS)
}

/// Whether one of these is an annotation on the member, or the name or text of an annotation's argument.
fn is_annotated(member: Member, wanted: &[&str]) -> bool {
    member.annotations().iter().any(|annotation| {
        let arguments = annotation.arguments.iter().flat_map(|argument| argument.texts.iter().chain([&argument.name]));
        arguments.chain([&annotation.name]).any(|word| wanted.contains(&word.as_str()))
    })
}
