//! What a member's text says about it, whatever the failure.

use std::sync::{Arc, LazyLock};

use super::bag::Bag;
use crate::cache::ContentCache;
use crate::error::Result;
use crate::index::Member;
use crate::java::lexer::{Kind, Tokens, tokenize};

/// Shorter text would match a message by chance.
const SHORTEST_PHRASE: usize = 8;
const MOST_PHRASES: usize = 64;

static PROFILES: LazyLock<ContentCache<Profile>> = LazyLock::new(|| ContentCache::new(24 << 20));

#[derive(Default)]
pub struct Profile {
    pub name: Bag,
    /// The whole declaration, with its comments and strings.
    pub code: Bag,
    pub javadoc: Bag,
    /// The fixed parts of its string literals.
    pub phrases: Vec<Box<str>>,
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
            let head = source.slice(&(extent.bytes.start..member.decl.body_start));
            let profile = Self {
                name: Bag::of(member.name()),
                code: Bag::of(text),
                javadoc: Bag::of(source.slice(&extent.doc)),
                phrases: phrases(&body).take(MOST_PHRASES).map(Box::from).collect(),
                throws: thrown(&body).map(Box::from).collect(),
                shape: Shape { overrides: head.contains("@Override"), ..shape(&body) },
            };
            let size = 400 + 8 * (profile.code.distinct() + profile.javadoc.distinct()) + 64 * profile.phrases.len();
            Ok((profile, size))
        })
    }
}

/// The pieces of string literals between their placeholders and escapes.
pub fn phrases<'a>(tokens: &'a Tokens) -> impl Iterator<Item = &'a str> {
    let literals = (0..tokens.list.len()).filter(|&at| tokens.list[at].kind == Kind::Text).map(|at| tokens.text_at(at));
    let pieces = literals.flat_map(|literal| literal.split(['"', '\'', '{', '}'])).flat_map(|piece| {
        // The letter after `%` or a backslash is part of the placeholder.
        piece
            .split(['%', '\\'])
            .enumerate()
            .map(|(index, part)| if index == 0 { part } else { part.get(1..).unwrap_or("") })
    });
    pieces.filter(|piece| piece.trim().len() >= SHORTEST_PHRASE)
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
