//! How well a written name fits one member's.

use super::choice::{Flaws, PER_SLIP, WRONG_CASE};
use super::name::{CONSTRUCTOR, Name};
use super::{library, param_fit, spelling};
use crate::index::Member;
use crate::languages::facts::MemberKind;

pub const IN_ANOTHER_CLASS: Flaws = 1;
const OFF_THE_LINE: Flaws = 8;
/// `Cart.init` means a constructor only if no method has that name, whatever its parameters.
const CONSTRUCTOR_IN_WORDS: Flaws = 3 * param_fit::MISMATCH;

/// `None` unless the member has the written name, in any case.
pub fn spelt(name: &Name, member: Member) -> Option<Flaws> {
    match (name.last(), member.kind()) {
        (CONSTRUCTOR, MemberKind::Constructor) => Some(0),
        (CONSTRUCTOR, MemberKind::Initializer) if member.name() == CONSTRUCTOR => Some(WRONG_CASE),
        (_, MemberKind::Constructor) if name.may_mean_constructor() => Some(CONSTRUCTOR_IN_WORDS),
        (written, _) if written == member.name() => Some(0),
        (written, _) if written == member.alias() => Some(WRONG_CASE),
        (_, MemberKind::Constructor) if !name.may_repeat_class() => None,
        (_, MemberKind::Field) if name.params.is_some() => None,
        (written, _) => written.eq_ignore_ascii_case(member.name()).then_some(WRONG_CASE),
    }
}

pub fn misspelt(name: &Name, member: Member) -> Option<Flaws> {
    let slips = spelling::slips(name.last(), member.name())?;
    let is_possible = match member.kind() {
        MemberKind::Field => name.params.is_none(),
        MemberKind::Constructor => name.may_repeat_class(),
        _ => true,
    };
    // A common name is rarely a slip, unless the parameters say so.
    let params_fit = member.params().next().is_some()
        && name.params.is_some()
        && param_fit::flaws(name.params.as_ref(), member) == 0;
    (is_possible && (params_fit || !library::is_common_method(name.last()))).then_some(WRONG_CASE + PER_SLIP * slips)
}

/// The flaws in the name's parameters and line.
pub fn misfit(name: &Name, member: Member) -> Flaws {
    let off_line = name.line.is_some_and(|line| !member.lines().contains(&line));
    param_fit::flaws(name.params.as_ref(), member) + usize::from(off_line) * OFF_THE_LINE
}

/// Whether a member's name is telling enough to outweigh a class that does not have it.
pub fn survives_wrong_class(name: &Name, member: Member, class_exists: bool) -> bool {
    let class = name.qualifier().last().map_or("", String::as_str);
    let is_possible = member.kind() == MemberKind::Method
        && !library::is_common_method(member.name())
        && (!member.file.is_test() || class.contains("Test"))
        && (class_exists || is_near_package(name, member));
    if !is_possible {
        return false;
    }
    let similar_class = || {
        let written = spelling::words(class);
        spelling::words(member.home_name()).iter().any(|word| written.contains(word))
    };
    let is_distinctive = || match &spelling::words(member.name())[..] {
        [verb, _] => !["get", "set", "is"].contains(&verb.as_str()),
        words => words.len() > 1,
    };
    match name.params.as_ref().filter(|params| !params.types.is_empty()) {
        Some(params) if param_fit::flaws(Some(params), member) < param_fit::MISMATCH => true,
        Some(_) => is_distinctive() && (class_exists || similar_class()),
        None => class_exists || is_distinctive() || similar_class(),
    }
}

/// Whether the written package, if any, starts like the member's.
fn is_near_package(name: &Name, member: Member) -> bool {
    let written: Vec<_> = name.qualifier().iter().take_while(|part| part.starts_with(char::is_lowercase)).collect();
    written.len() < 2 || written.iter().zip(member.file.package().split('.')).take(2).all(|(a, b)| *a == b)
}
