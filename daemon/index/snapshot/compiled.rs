//! Finds the member behind a compiled method, where the compiler renames things. `Language::names_behind` gives the names.

use std::cmp::Reverse;

use super::{File, Member};
use crate::frameworks::testing::is_spec;
use crate::languages::facts::{MemberKind, accessor_name, simple_name};

impl<'a> File<'a> {
    /// The innermost member around a line that has one of the names.
    pub fn named_around(self, names: &[&str], line: u32) -> Option<Member<'a>> {
        let around = self.members().filter(|member| member.lines().contains(&line));
        let named = around.filter_map(|member| Some((member, names.iter().rposition(|name| member.runs_as(name))?)));
        let closeness = |&(member, place): &(Member, usize)| {
            (member.end_line() - member.start_line(), Reverse(place), !member.has_body())
        };
        named.min_by_key(closeness).map(|(member, _)| member)
    }
}

impl Member<'_> {
    /// Whether this is its name, its alias or an accessor's name. A lambda's name has `_` for a test's spaces.
    pub fn answers_to(self, compiled: &str) -> bool {
        let plain = |letter: char| if letter.is_alphanumeric() { letter } else { '_' };
        let is_it = |own: &str| !own.is_empty() && own.chars().map(plain).eq(compiled.chars().map(plain));
        let is_accessor = |property| ["get", "set"].iter().any(|prefix| accessor_name(prefix, property) == compiled);
        self.kind() != MemberKind::Constructor
            && (is_it(self.name()) || is_it(self.alias()) || self.property().is_some_and(is_accessor))
    }

    /// Whether its code is compiled into a method of this name, or into a lambda named after one.
    fn runs_as(self, compiled: &str) -> bool {
        self.answers_to(compiled) || matches!(compiled, "<init>" | "<clinit>") && self.runs_on_creation()
    }

    /// A static field with a value, which the compiler works out in `<clinit>`.
    pub fn is_static_value(self) -> bool {
        !self.is_code() && self.decl.modifiers.is_static && self.has_body()
    }

    /// A constructor, an initializer, a property's value or delegate, an enum's entry, or a test that a spec registers.
    pub fn runs_on_creation(self) -> bool {
        let modifiers = self.decl.modifiers;
        let in_spec = || self.owner().is_some_and(|it| it.supertype_names().any(|name| is_spec(simple_name(name))));
        match self.kind() {
            MemberKind::Method => modifiers.is_property || modifiers.is_test && in_spec(),
            MemberKind::Field => self.has_body() || !modifiers.is_property,
            _ => true,
        }
    }
}
