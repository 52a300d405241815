//! What kind of method it is. More logic holds more faults.

use super::{Column, Signal};
use crate::java::symbols::MemberKind;
use crate::ranking::evidence::{Pool, Shape};

pub const SIGNALS: &[Signal] = &[
    Signal::once("length", |pool| logarithm(pool, |shape| shape.tokens)),
    Signal::once("branches", |pool| logarithm(pool, |shape| shape.branches)).says(2.3, "it has many branches"),
    Signal::once("loops", |pool| logarithm(pool, |shape| shape.loops)),
    Signal::once("arithmetic", |pool| logarithm(pool, |shape| shape.arithmetic)),
    Signal::once("trivial", |pool| pool.which(|candidate| candidate.profile.shape.tokens <= 8)),
    Signal::once("delegates", |pool| {
        pool.which(|candidate| {
            let shape = &candidate.profile.shape;
            shape.statements <= 1 && shape.branches == 0 && !candidate.callees.is_empty()
        })
    }),
    Signal::once("constructor", |pool| pool.which(|candidate| candidate.member.kind() != MemberKind::Method)),
    Signal::once("public", |pool| pool.which(|candidate| candidate.member.decl.modifiers.is_public)),
    Signal::once("private", |pool| pool.which(|candidate| candidate.member.decl.modifiers.is_private)),
    Signal::once("static", |pool| pool.which(|candidate| candidate.member.decl.modifiers.is_static)),
    Signal::once("predicate", |pool| pool.which(|candidate| candidate.member.value_type() == "boolean")),
    Signal::once("void", |pool| pool.which(|candidate| candidate.member.value_type() == "void")),
    Signal::once("parameters", |pool| pool.each(|candidate| (candidate.member.params().count() as f32).ln_1p())),
];

fn logarithm(pool: &Pool, count: fn(&Shape) -> u32) -> Column {
    pool.each(|candidate| (count(&candidate.profile.shape) as f32).ln_1p())
}
