//! What kind of method it is. More logic holds more faults.

use super::{Column, Signal};
use crate::languages::facts::MemberKind;
use crate::languages::facts::Shape;
use crate::ranking::candidates::Pool;

pub const SIGNALS: &[Signal] = &[
    Signal::once("shape.length", |pool| logarithm(pool, |shape| shape.tokens)),
    Signal::once("shape.branches", |pool| logarithm(pool, |shape| shape.branches)).says(2.3, "it has many branches"),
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
];

fn logarithm(pool: &Pool, count: fn(&Shape) -> u32) -> Column {
    pool.each(|candidate| (count(&candidate.profile.shape) as f32).ln_1p())
}
