//! What a member's text says about it, whatever the failure.

use std::sync::{Arc, LazyLock};

use super::bag::Bag;
use super::queries::with_quoted_keywords;
use crate::cache::ContentCache;
use crate::error::Result;
use crate::index::Member;
use crate::java::lexer::{Tokens, tokenize};

static PROFILES: LazyLock<ContentCache<Profile>> = LazyLock::new(|| ContentCache::new(24 << 20));

#[derive(Default)]
pub struct Profile {
    pub name: Bag,
    /// The whole declaration, with its comments and strings.
    pub code: Bag,
    pub javadoc: Bag,
    /// The simple names of the exceptions that it creates and throws.
    pub throws: Vec<Box<str>>,
    pub shape: Shape,
}

#[derive(Default)]
pub struct Shape {
    pub statements: u32,
    pub tokens: u32,
    pub branches: u32,
    pub loops: u32,
    pub arithmetic: u32,
    pub overrides: bool,
}

impl Profile {
    pub fn of(member: Member) -> Result<Arc<Self>> {
        PROFILES.get_or_make(member.content_key(), || {
            let (source, extent) = (member.file.source()?, &member.decl.extent);
            let (text, body) = (source.slice(&extent.bytes), tokenize(source.slice(&member.code())));
            let head = source.slice(&member.head());
            let profile = Self {
                name: Bag::of(member.name()),
                code: Bag::of(&with_quoted_keywords(text)),
                javadoc: Bag::of(source.slice(&extent.doc)),
                throws: thrown(&body).map(Box::from).collect(),
                shape: Shape { overrides: head.contains("@Override"), ..shape(&body) },
            };
            let size = 400 + 8 * (profile.code.distinct() + profile.javadoc.distinct());
            Ok((profile, size))
        })
    }
}

fn thrown<'a>(tokens: &'a Tokens) -> impl Iterator<Item = &'a str> {
    let throws = (0..tokens.list.len()).filter(|&at| tokens.text_at(at) == "throw" && tokens.text_at(at + 1) == "new");
    throws.map(|at| tokens.text_at(at + 2))
}

fn shape(body: &Tokens) -> Shape {
    let mut shape = Shape { tokens: body.list.len() as u32, ..Shape::default() };
    for at in 0..body.list.len() {
        match body.text_at(at) {
            ";" => shape.statements += 1,
            "if" | "case" | "catch" | "?" => shape.branches += 1,
            "&" if body.follows(at, b'&') => shape.branches += 1,
            "|" if body.follows(at, b'|') => shape.branches += 1,
            "for" | "while" => shape.loops += 1,
            "*" | "/" | "%" | "-" => shape.arithmetic += 1,
            _ => {}
        }
    }
    shape
}
