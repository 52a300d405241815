//! Finds a member by its own name alone, when its class is missing or does not have it.
//!
//! A monorepo has a `toString` in thousands of files, and an answer lists only a few. So each list of namesakes is read
//! only until the rest of it could not change the answer.

use super::choice::{Flaws, MOST_MATCHES, PER_SLIP, WRONG_CASE};
use super::name::Name;
use super::name_fit::{IN_ANOTHER_CLASS, misfit, misspelt, spelt, survives_wrong_class};
use super::{Finder, Found, library, spelling};
use crate::index::{Member, Role, Type};

/// A name that some members have, in any case.
struct Spelling {
    text: String,
    /// None of those members fits with fewer flaws.
    floor: Flaws,
}

pub fn elsewhere<'a>(finder: Finder<'a>, name: &Name, class_exists: bool) -> Found<'a> {
    let (snapshot, qualifier) = (finder.snapshot, name.qualifier());
    let is_bare = qualifier.iter().all(|part| part == "this" || part == "super");
    if !is_bare && (name.last().starts_with('<') || !class_exists && library::has_class(snapshot, qualifier)) {
        return Vec::new();
    }
    let has_class = qualifier.last().is_some_and(|last| last.starts_with(char::is_uppercase));
    // None of these survives a wrong class, and they have the most namesakes to read.
    if has_class && library::is_common_method(name.last()) {
        return Vec::new();
    }
    let is_typo = !has_class && !snapshot.members_named(name.last()).any(|member| spelt(name, member).is_some());
    let spellings = match is_typo {
        true => corrections(finder, name),
        false => vec![Spelling { text: name.last().into(), floor: usize::from(has_class) * IN_ANOTHER_CLASS }],
    };
    let package = qualifier.join(".");
    let fit = |member: Member| {
        let flaws = if is_typo { misspelt(name, member) } else { spelt(name, member) }?;
        match is_bare || member.file.package().ends_with(&package) {
            true => Some(flaws),
            false => survives_wrong_class(name, member, class_exists).then_some(flaws + IN_ANOTHER_CLASS),
        }
    };

    let word = name.preceded_by.as_deref();
    let hinted = word.map(|class| in_class(finder, class, &spellings, fit)).unwrap_or_default();
    if !hinted.is_empty() {
        return hinted;
    }
    // `BigDecimal equals` gives a class, and `BigDecimal add(BigDecimal)` may give a return type.
    let class = word.filter(|word| library::is_well_known(word));
    let is_ours =
        |member: Member| class.is_none_or(|it| !library::is_common_method(member.name()) || member.value_type() == it);
    contenders(finder, name, &spellings, |member| fit(member).filter(|_| is_ours(member)))
}

/// Nearest first.
fn corrections(finder: Finder, name: &Name) -> Vec<Spelling> {
    let similar = finder.snapshot.similar_names(&name.last().replace('_', "")).unwrap_or_default();
    let spelling =
        |text: String| Some(Spelling { floor: WRONG_CASE + PER_SLIP * spelling::distance(name.last(), &text)?, text });
    similar.into_iter().filter_map(spelling).collect()
}

fn in_class<'a>(
    finder: Finder<'a>,
    class: &str,
    spellings: &[Spelling],
    fit: impl Fn(Member) -> Option<Flaws>,
) -> Found<'a> {
    let classes: Vec<_> = finder.snapshot.types_named(class).filter(|found| found.name() == class).collect();
    let members = spellings.iter().flat_map(|spelling| {
        let members = classes.iter().copied().flat_map(Type::members);
        members.filter(|member| member.name().eq_ignore_ascii_case(&spelling.text))
    });
    members.filter_map(|member| Some((member, fit(member)?))).collect()
}

/// The members that fit, without those that enough others are sure to beat.
fn contenders<'a>(
    finder: Finder<'a>,
    name: &Name,
    spellings: &[Spelling],
    fit: impl Fn(Member) -> Option<Flaws>,
) -> Found<'a> {
    let (mut found, mut fewest_flaws) = (Found::new(), Flaws::MAX);
    for (spelling, role) in spellings.iter().flat_map(|spelling| Role::ALL.map(|role| (spelling, role))) {
        if spelling.floor > fewest_flaws {
            continue;
        }
        let fitted = |member: Member<'a>| Some((member, fit(member)?));
        let mut unbeatable = 0;
        for (member, flaws) in finder.snapshot.members_in_role(&spelling.text, role).filter_map(fitted) {
            found.push((member, flaws));
            let flaws = flaws + misfit(name, member);
            fewest_flaws = fewest_flaws.min(flaws);
            unbeatable += usize::from(flaws <= spelling.floor);
            if unbeatable == MOST_MATCHES {
                found.extend(covered_after(finder, member).into_iter().filter_map(fitted));
                break;
            }
        }
    }
    found
}

/// The later namesakes of a member that the failing tests ran, which wins them a tie.
fn covered_after<'a>(finder: Finder<'a>, member: Member) -> Vec<Member<'a>> {
    let covered = finder.session.iter().flat_map(|session| session.covered()).map(|id| finder.snapshot.member(id));
    let is_namesake =
        |other: &Member| other.name().eq_ignore_ascii_case(member.name()) && other.role() == member.role();
    let mut later: Vec<_> = covered.filter(is_namesake).filter(|other| other.position() > member.position()).collect();
    later.sort_unstable_by_key(|other| other.position());
    later
}
