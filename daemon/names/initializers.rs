//! `<clinit>` in a class that has no static block: the compiler made it from the static fields' initializers.

use super::choice::Resolution;
use super::name::{Name, STATIC_INITIALIZER};
use super::{Finder, Found, classes};
use crate::index::Member;

impl<'a> Finder<'a> {
    /// Those that a trace passes through, or else all of them.
    pub fn field_initializers(self, name: &Name) -> Resolution {
        if name.last() != STATIC_INITIALIZER {
            return Resolution::none();
        }
        let mut fields = Found::new();
        for (class, flaws) in classes::named(self.snapshot, name.qualifier()) {
            if class.members().any(|member| member.name() == STATIC_INITIALIZER) {
                return Resolution::none();
            }
            let runs = |member: &Member| !member.is_code() && member.decl.modifiers.is_static && member.has_body();
            fields.extend(class.members().filter(runs).map(|field| (field, flaws)));
        }
        let frames = self.session.iter().flat_map(|session| &session.failures).flat_map(|it| it.all_frames());
        let is_traced = |&(field, _): &(Member, _)| {
            frames.clone().any(|frame| frame.file == Some(field.file.id) && field.lines().contains(&frame.line))
        };
        if name.line.is_none() && fields.iter().any(is_traced) {
            fields.retain(is_traced);
        }
        self.choose(name, fields)
    }
}
