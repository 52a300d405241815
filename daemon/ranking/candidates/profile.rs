//! What a member's text says about it, whatever the failure.

use std::sync::{Arc, LazyLock};

use super::bag::Bag;
use crate::cache::ContentCache;
use crate::error::Result;
use crate::index::Member;
use crate::languages::facts::Shape;
use crate::words::{quoted, with_quoted_keywords};

static PROFILES: LazyLock<ContentCache<Profile>> = LazyLock::new(|| ContentCache::new(24 << 20));

#[derive(Default)]
pub struct Profile {
    pub name: Bag,
    /// The whole declaration, with its comments and strings.
    pub code: Bag,
    pub javadoc: Bag,
    /// The words of its strings.
    pub quoted: Bag,
    pub shape: Shape,
}

impl Profile {
    pub fn of(member: Member) -> Result<Arc<Self>> {
        PROFILES.get_or_make(member.content_key(), || {
            let (source, extent) = (member.file.source()?, &member.decl.extent);

            let profile = Self {
                name: Bag::of(member.name()),
                code: Bag::of(&with_quoted_keywords(source.slice(&extent.bytes))),
                javadoc: Bag::of(source.slice(&extent.doc)),
                quoted: Bag::of(&quoted(source.slice(&extent.bytes))),
                shape: member.read(|language, text, code| language.shape(text, code))?,
            };
            let size = 400 + 8 * (profile.code.distinct() + profile.javadoc.distinct() + profile.quoted.distinct());
            Ok((profile, size))
        })
    }
}
