//! What one file declares. It depends on the file's content alone, so branches and worktrees share it.

use std::ops::Range;

use serde::{Deserialize, Serialize};

/// A piece of `Symbols::names`. One string per file keeps a record small and quick to load.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Name {
    start: u32,
    length: u32,
}

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Symbols {
    names: String,
    pub package: Name,
    /// Comma-separated, such as `java.util.List,java.io.*`.
    pub imports: Name,
    pub static_imports: Name,
    /// An outer type comes before those in it.
    pub types: Vec<TypeDecl>,
    /// In source order.
    pub members: Vec<MemberDecl>,
    /// Of the decoded text, so that it is the same for every encoding and line ending.
    pub text_hash: u64,
    pub has_syntax_errors: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TypeKind {
    Class,
    Interface,
    Enum,
    Record,
    Annotation,
    Anonymous,
    /// It has one instance, which its name stands for.
    Object,
    /// An object whose members are named through the class around it.
    Companion,
    /// The class that the compiler makes for a file's top-level functions and properties.
    File,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct TypeDecl {
    /// Empty for an anonymous class, and for one that is named after its file.
    pub name: Name,
    pub kind: TypeKind,
    pub outer: Option<u32>,
    /// The number that javac gives a local or anonymous class; 0 for any other.
    pub number: u32,
    /// Comma-separated, as written but without type arguments.
    pub supertypes: Name,
    pub extent: Extent,
    /// Where its head ends.
    pub body_start: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum MemberKind {
    Method,
    Constructor,
    /// Named `<clinit>` if static, and `<init>` if not. A property whose value takes logic keeps its name.
    Initializer,
    /// A record component and an enum constant too.
    Field,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct MemberDecl {
    pub name: Name,
    /// Its other name, or empty: an accessor's property, or what `@JvmName` gives.
    pub alias: Name,
    pub kind: MemberKind,
    /// A place in `Symbols::types`. `None` for a function or property outside any class.
    pub owner: Option<u32>,
    /// Comma-separated simple erased types, such as `Entry,int[],String...`.
    pub params: Name,
    /// How many of them have a default value.
    pub optional_params: u8,
    /// The erased type of a field or of a method's result.
    pub value_type: Name,
    pub modifiers: Modifiers,
    pub extent: Extent,
    /// Where the code starts: a brace or an initializer. The extent's end if there is none.
    pub body_start: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Modifiers {
    pub is_public: bool,
    pub is_private: bool,
    pub is_static: bool,
    /// It has a test framework's annotation for a test.
    pub is_test: bool,
    /// A property, or an accessor of one.
    pub is_property: bool,
    /// Its first parameter is written before the dot.
    pub is_extension: bool,
}

/// Where a declaration stands in the decoded text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Extent {
    pub bytes: Range<u32>,
    pub start_line: u32,
    pub end_line: u32,
    /// Empty if there is no doc comment.
    pub doc: Range<u32>,
}

impl Symbols {
    pub fn name(&self, name: Name) -> &str {
        &self.names[name.start as usize..(name.start + name.length) as usize]
    }

    /// The items of a comma-separated name.
    pub fn list(&self, name: Name) -> impl Iterator<Item = &str> + Clone {
        self.name(name).split_terminator(',')
    }

    /// The simple name of the type that a member extends.
    pub fn receiver(&self, member: &MemberDecl) -> Option<&str> {
        member.modifiers.is_extension.then(|| self.list(member.params).next())?
    }

    /// Such as `total(String, int)`. A field has no parentheses, and a name with spaces has backticks.
    pub fn short_signature(&self, member: &MemberDecl) -> String {
        let (name, params) = (self.name(member.name), Vec::from_iter(self.list(member.params)));
        let quote = if name.starts_with('<') || super::is_identifier(name) || name.contains('\\') { "" } else { "`" };
        match member.kind {
            MemberKind::Field => format!("{quote}{name}{quote}"),
            MemberKind::Initializer if member.modifiers.is_property => format!("{quote}{name}{quote}"),
            _ => format!("{quote}{name}{quote}({})", params.join(", ")),
        }
    }

    pub(in crate::languages) fn add_name(&mut self, name: &str) -> Name {
        let start = self.names.len() as u32;
        self.names.push_str(name);
        Name { start, length: name.len() as u32 }
    }

    pub(in crate::languages) fn shrink_to_fit(&mut self) {
        self.names.shrink_to_fit();
        self.types.shrink_to_fit();
        self.members.shrink_to_fit();
    }
}
