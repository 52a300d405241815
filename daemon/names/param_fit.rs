//! How well written parameters fit a member's.

use super::choice::Flaws;
use super::params::{Params, is_primitive, may_be_variable, primitive_coded};
use super::spelling;
use crate::index::Member;
use crate::languages::kotlinc;

/// From here on the lists disagree, and are not merely sloppy.
pub const MISMATCH: Flaws = 20;
const PER_WRONG_PARAM: Flaws = 4;
const NEARLY_THE_TYPE: Flaws = 1;
/// A record's accessor, or a field written like a call.
const FIELD_WITH_PARENTHESES: Flaws = 60;

const BOXES: [(&str, &str); 2] = [("int", "Integer"), ("char", "Character")];

pub fn flaws(written: Option<&Params>, member: Member) -> Flaws {
    let Some(written) = written else { return 0 };
    if !member.is_code() {
        return if member.property().is_some() { NEARLY_THE_TYPE } else { FIELD_WITH_PARENTHESES };
    }
    let as_declared = list_flaws(written, member.params().collect());
    if as_declared == 0 || !member.file.language().has_properties_and_extensions() {
        return as_declared;
    }
    // Source leaves out an extension's receiver. The JVM has Java's types, and a `suspend` function's continuation.
    let mut compiled = written.clone();
    compiled.types.pop_if(|last| last.as_deref() == Some(kotlinc::CONTINUATION));
    let in_source = member.params().skip(usize::from(member.receiver().is_some()));
    as_declared.min(list_flaws(written, in_source.collect())).min(list_flaws(&compiled, member.jvm_params().collect()))
}

fn list_flaws(written: &Params, mut actual: Vec<&str>) -> Flaws {
    if written.open {
        actual.truncate(written.types.len());
    }
    let pairs = written.types.iter().zip(&actual).map(|(written, actual)| type_flaws(written.as_deref(), actual));
    match pairs.sum::<Option<Flaws>>().filter(|_| written.types.len() == actual.len()) {
        Some(flaws) => flaws.min(MISMATCH - 1),
        // `total()` is how people write any `total`, so it favours no overload.
        None if written.types.is_empty() => MISMATCH,
        None => MISMATCH + PER_WRONG_PARAM * distance(&written.types, &actual).min(8),
    }
}

/// `None` if they are different types.
fn type_flaws(written: Option<&str>, actual: &str) -> Option<Flaws> {
    let Some(written) = written else { return Some(0) };
    let ((written, written_depth), (actual, actual_depth)) = (element(written), element(actual));
    let is_type_variable = |name: &str| name.len() <= 2 && name.starts_with(char::is_uppercase);
    let of_element = if written == actual || primitive_coded(written) == Some(actual) {
        0
    } else if is_type_variable(actual) && !is_primitive(written) || is_type_variable(written) && actual == "Object" {
        NEARLY_THE_TYPE + usize::from(written != "Object")
    } else if BOXES.contains(&(written, actual)) || BOXES.contains(&(actual, written)) {
        NEARLY_THE_TYPE
    } else {
        NEARLY_THE_TYPE + spelling::slips(written, actual).or(may_be_variable(written).then_some(1))?
    };
    Some(of_element + 3 * NEARLY_THE_TYPE * written_depth.abs_diff(actual_depth))
}

/// A type without its brackets, and how many it had.
fn element(name: &str) -> (&str, usize) {
    (name.trim_end_matches(['[', ']', '.']), name.matches('[').count() + usize::from(name.ends_with("...")))
}

/// How many parameters must be added, dropped or changed.
fn distance(written: &[Option<String>], actual: &[&str]) -> usize {
    let as_actual =
        |written: &Option<String>| actual.iter().position(|name| type_flaws(written.as_deref(), name).is_some());
    let written: Vec<_> = written.iter().map(|name| as_actual(name).map_or("", |at| actual[at])).collect();
    strsim::generic_levenshtein(&written, &actual.to_vec())
}
