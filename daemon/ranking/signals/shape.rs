//! What kind of method it is. More logic holds more faults.

use rustc_hash::FxHashMap;

use super::{Column, Signal};
use crate::languages::facts::{MemberKind, Shape};
use crate::ranking::candidates::Pool;

pub const SIGNALS: &[Signal] = &[
    Signal::once("shape.length", |pool| logarithm(pool, |shape| shape.tokens)),
    Signal::once("shape.branches", |pool| logarithm(pool, |shape| shape.branches)),
    Signal::once("shape.loops", |pool| logarithm(pool, |shape| shape.loops)),
    Signal::once("shape.arithmetic", |pool| logarithm(pool, |shape| shape.arithmetic)),
    Signal::once("shape.callers", |pool| pool.each(|candidate| (candidate.callers.len() as f32).ln_1p())),
    Signal::once("shape.callees", |pool| pool.each(|candidate| (candidate.callees.len() as f32).ln_1p())),
    Signal::once("shape.trivial", |pool| pool.which(|candidate| candidate.profile.shape.tokens <= 8)),
    Signal::once("shape.constructor", |pool| pool.which(|candidate| candidate.member.kind() != MemberKind::Method)),
    Signal::once("shape.public", |pool| pool.which(|candidate| candidate.member.decl.modifiers.is_public)),
    Signal::once("shape.private", |pool| pool.which(|candidate| candidate.member.decl.modifiers.is_private)),
    Signal::once("shape.static", |pool| pool.which(|candidate| candidate.member.decl.modifiers.is_static)),
    Signal::once("shape.predicate", |pool| pool.which(|candidate| candidate.member.value_type() == "boolean")),
    Signal::once("shape.void", |pool| pool.which(|candidate| candidate.member.value_type() == "void")),
    Signal::once("shape.parameters", |pool| pool.each(|candidate| (candidate.member.params().count() as f32).ln_1p())),
    Signal::once("shape.own_part", |pool| pool.each(|it| it.own_part())),
    Signal::once("shape.delegate", |pool| pool.which(|it| it.is_one_step() && !it.callees.is_empty())),
    Signal::once("shape.accessor", |pool| pool.which(|it| it.is_one_step() && it.callees.is_empty())),
    Signal::once("shape.throws", |pool| pool.which(|it| !it.profile.shape.throws.is_empty())),
    Signal::once("shape.overrides", |pool| pool.which(|it| it.profile.shape.overrides)),
    Signal::once("shape.class_size", class_size),
];

/// Among the candidates.
fn class_size(pool: &Pool) -> Column {
    let mut sizes = FxHashMap::<_, f32>::default();
    pool.candidates.iter().for_each(|it| *sizes.entry(it.member.home()).or_default() += 1.0);
    pool.each(|it| sizes[&it.member.home()].ln())
}

fn logarithm(pool: &Pool, count: fn(&Shape) -> u32) -> Column {
    pool.each(|candidate| (count(&candidate.profile.shape) as f32).ln_1p())
}
