//! Cheap handles on a snapshot's files, types and members.

use std::ops::{Range, RangeInclusive};
use std::sync::{Arc, LazyLock};

use super::{FileEntry, FileId, MemberId, Role, Snapshot, TypeId, file_name, file_stem};
use crate::cache::ContentCache;
use crate::error::Result;
use crate::languages::facts::{
    Annotation, Extent, MemberDecl, MemberKind, SourceText, Statement, Symbols, TypeDecl, TypeKind,
};
use crate::languages::{Language, doc_text};

static RECENT_TEXTS: LazyLock<ContentCache<SourceText>> = LazyLock::new(|| ContentCache::new(32 << 20));

#[derive(Clone, Copy)]
pub struct File<'a> {
    pub id: FileId,
    pub snapshot: &'a Snapshot,
    pub(super) entry: &'a FileEntry,
}

#[derive(Clone, Copy)]
pub struct Type<'a> {
    pub id: TypeId,
    pub file: File<'a>,
    pub decl: &'a TypeDecl,
}

#[derive(Clone, Copy)]
pub struct Member<'a> {
    pub id: MemberId,
    pub file: File<'a>,
    pub decl: &'a MemberDecl,
}

impl<'a> File<'a> {
    /// Relative to the repository, with `/`.
    pub fn path(self) -> &'a str {
        &self.entry.path
    }

    pub fn name(self) -> &'a str {
        file_name(self.path())
    }

    /// Its name without the extension.
    pub fn stem(self) -> &'a str {
        file_stem(self.path())
    }

    /// Of the text, whatever its encoding and line endings.
    pub fn hash(self) -> u64 {
        self.symbols().text_hash
    }

    pub fn is_test(self) -> bool {
        self.entry.is_test
    }

    pub fn language(self) -> &'static dyn Language {
        self.entry.language
    }

    pub fn symbols(self) -> &'a Symbols {
        &self.entry.symbols
    }

    pub fn package(self) -> &'a str {
        self.symbols().name(self.symbols().package)
    }

    pub fn types(self) -> impl Iterator<Item = Type<'a>> {
        (0..self.symbols().types.len() as u32).map(move |index| self.type_number(index))
    }

    /// In source order.
    pub fn members(self) -> impl Iterator<Item = Member<'a>> {
        (0..self.symbols().members.len() as u32).map(move |index| self.member_number(index))
    }

    /// The innermost method, constructor or initializer around a line. Never a field.
    pub fn member_at(self, line: u32) -> Option<Member<'a>> {
        let around = self.members().filter(|member| member.is_code() && member.lines().contains(&line));
        // A primary constructor with no code shares its lines with the properties that it declares.
        around.min_by_key(|member| {
            (member.end_line() - member.start_line(), member.kind() == MemberKind::Constructor && !member.has_body())
        })
    }

    /// The text as it was when the snapshot was made.
    pub fn source(self) -> Result<Arc<SourceText>> {
        RECENT_TEXTS.get_or_make(self.hash(), || {
            let source = SourceText::new(self.snapshot.text.source(self.entry.content, self.hash())?);
            let bytes = source.weight();
            Ok((source, bytes))
        })
    }

    /// As written, static ones too.
    pub fn imports(self) -> impl Iterator<Item = &'a str> + Clone {
        let symbols = self.symbols();
        symbols.list(symbols.imports).chain(symbols.list(symbols.static_imports))
    }

    fn annotations_in(self, head: &Range<u32>) -> Vec<Annotation> {
        self.source().map(|source| self.language().annotations(source.slice(head))).unwrap_or_default()
    }

    fn javadoc_of(self, extent: &Extent) -> Result<Option<String>> {
        if extent.doc.is_empty() {
            return Ok(None);
        }
        // An excerpt is far cheaper than the whole of a large file that is not in memory.
        Ok(Some(match RECENT_TEXTS.get(self.hash()) {
            Some(source) => doc_text(source.slice(&extent.doc)),
            None => doc_text(&self.snapshot.text.excerpt(self.entry.content, extent.doc.clone())?),
        }))
    }

    pub(super) fn type_number(self, index: u32) -> Type<'a> {
        Type { id: TypeId { file: self.id, index }, file: self, decl: &self.symbols().types[index as usize] }
    }

    pub(super) fn member_number(self, index: u32) -> Member<'a> {
        Member { id: MemberId { file: self.id, index }, file: self, decl: &self.symbols().members[index as usize] }
    }
}

impl<'a> Type<'a> {
    /// Empty for an anonymous class.
    pub fn name(self) -> &'a str {
        self.file.entry.type_name(self.id.index)
    }

    /// Such as `com.acme.Cart.Line`, `com.acme.Cart$1` and `com.acme.Cart$1Local`.
    pub fn qualified_name(self) -> String {
        self.file.entry.qualified_name(self.id.index, '.')
    }

    /// As the JVM has it, such as `com.acme.Cart$Line`.
    pub fn binary_name(self) -> String {
        self.file.entry.qualified_name(self.id.index, '$')
    }

    pub fn outer(self) -> Option<Type<'a>> {
        self.decl.outer.map(|index| self.file.type_number(index))
    }

    /// The types directly in it.
    pub fn inner_types(self) -> impl Iterator<Item = Type<'a>> {
        self.file.types().filter(move |class| class.decl.outer == Some(self.id.index))
    }

    /// Whether it only holds its file's top-level members.
    pub fn is_file_class(self) -> bool {
        self.decl.kind == TypeKind::File
    }

    /// The name that people know it by: for a file's class, the file's.
    pub fn familiar_name(self) -> &'a str {
        if self.is_file_class() { self.file.stem() } else { self.name() }
    }

    pub fn is_companion(self) -> bool {
        self.decl.kind == TypeKind::Companion
    }

    /// This type, then each type around it.
    pub fn outwards(self) -> impl Iterator<Item = Type<'a>> {
        std::iter::successors(Some(self), |class| class.outer())
    }

    /// Without comment markers.
    pub fn javadoc(self) -> Result<Option<String>> {
        self.file.javadoc_of(&self.decl.extent)
    }

    /// The bytes of its annotations, name and supertypes.
    pub fn head(self) -> Range<u32> {
        self.decl.extent.bytes.start..self.decl.body_start
    }

    /// None if the text cannot be read.
    pub fn annotations(self) -> Vec<Annotation> {
        self.file.annotations_in(&self.head())
    }

    /// Its own members, without inherited ones or those of nested types.
    pub fn members(self) -> impl Iterator<Item = Member<'a>> {
        self.file.members().filter(move |member| member.decl.owner == Some(self.id.index))
    }
}

impl<'a> Member<'a> {
    pub fn name(self) -> &'a str {
        self.file.symbols().name(self.decl.name)
    }

    /// Its other name, or empty.
    pub fn alias(self) -> &'a str {
        self.file.symbols().name(self.decl.alias)
    }

    /// The name of the property that it is, or is an accessor of.
    pub fn property(self) -> Option<&'a str> {
        let is_accessor = self.kind() == MemberKind::Method;
        self.decl.modifiers.is_property.then(|| if is_accessor { self.alias() } else { self.name() })
    }

    /// The simple name of the type that it extends, which is its first parameter.
    pub fn receiver(self) -> Option<&'a str> {
        self.file.symbols().receiver(self.decl)
    }

    pub fn kind(self) -> MemberKind {
        self.decl.kind
    }

    /// Whether it is a method, constructor or initializer.
    pub fn is_code(self) -> bool {
        self.kind() != MemberKind::Field
    }

    pub fn role(self) -> Role {
        Role::of(self.decl, self.file.entry)
    }

    /// False for an abstract or native method, and for a field with no initializer.
    pub fn has_body(self) -> bool {
        self.decl.body_start < self.decl.extent.bytes.end
    }

    /// Simple erased types, such as `Entry`, `int[]` and `String...`.
    pub fn params(self) -> impl Iterator<Item = &'a str> + Clone {
        self.file.symbols().list(self.decl.params)
    }

    /// The same in Java's terms.
    pub fn jvm_params(self) -> impl Iterator<Item = &'a str> + Clone {
        self.params().map(move |param| self.file.language().jvm_type(param))
    }

    /// The erased type of a field or of a method's result, as written.
    pub fn value_type(self) -> &'a str {
        self.file.symbols().name(self.decl.value_type)
    }

    /// `None` for a function or property outside any class.
    pub fn owner(self) -> Option<Type<'a>> {
        self.decl.owner.map(|index| self.file.type_number(index))
    }

    /// The types around it, innermost first.
    pub fn enclosing(self) -> impl Iterator<Item = Type<'a>> {
        self.owner().into_iter().flat_map(Type::outwards)
    }

    /// Its class, or its file if it has none.
    pub fn home(self) -> (FileId, Option<u32>) {
        (self.file.id, self.decl.owner)
    }

    /// The name of its class, or of its file if it has none.
    pub fn home_name(self) -> &'a str {
        self.owner().map_or(self.file.stem(), Type::familiar_name)
    }

    /// The members of its home, itself among them.
    pub fn siblings(self) -> impl Iterator<Item = Member<'a>> {
        self.file.members().filter(move |other| other.home() == self.home())
    }

    /// Such as `com.acme.Cart.total(String, int)`. A field has no parentheses.
    pub fn signature(self) -> String {
        let place = self.owner().map_or_else(|| self.file.package().into(), Type::qualified_name);
        if place.is_empty() { self.short_signature() } else { format!("{place}.{}", self.short_signature()) }
    }

    /// Such as `Cart.total`.
    pub fn label(self) -> String {
        format!("{}.{}", self.home_name(), self.name())
    }

    /// Without its class, such as `total(String, int)`.
    pub fn short_signature(self) -> String {
        self.file.symbols().short_signature(self.decl)
    }

    pub fn start_line(self) -> u32 {
        self.decl.extent.start_line
    }

    pub fn end_line(self) -> u32 {
        self.decl.extent.end_line
    }

    pub fn lines(self) -> RangeInclusive<u32> {
        self.start_line()..=self.end_line()
    }

    /// An order that every index of the same files agrees on.
    pub fn position(self) -> (&'a str, u32) {
        (self.file.path(), self.id.index)
    }

    /// Gives one of its language's readers the declaration, and the byte of it where the code starts.
    pub fn read<T>(self, reader: impl FnOnce(&dyn Language, &str, u32) -> T) -> Result<T> {
        let (source, bytes) = (self.file.source()?, &self.decl.extent.bytes);
        Ok(reader(self.file.language(), source.slice(bytes), self.decl.body_start.saturating_sub(bytes.start)))
    }

    /// None if the text cannot be read.
    pub fn annotations(self) -> Vec<Annotation> {
        self.file.annotations_in(&(self.decl.extent.bytes.start..self.decl.body_start))
    }

    /// In source order, with offsets into the file.
    pub fn statements(self) -> Result<Vec<Statement>> {
        let mut statements = self.read(|language, text, code| language.statements(text, code))?;
        statements.iter_mut().for_each(|statement| statement.shift(|at| at + self.decl.extent.bytes.start));
        Ok(statements)
    }

    /// The bytes of its body or initializer.
    pub fn code(self) -> Range<u32> {
        self.decl.body_start..self.decl.extent.bytes.end
    }

    /// The members of the anonymous classes in its code.
    pub fn anonymous_members(self) -> impl Iterator<Item = Member<'a>> {
        let inside = self.file.types().filter(move |class| self.code().contains(&class.decl.extent.bytes.start));
        inside.filter(|class| class.decl.kind == TypeKind::Anonymous).flat_map(Type::members)
    }

    /// The same for this member of any file with the same text.
    pub fn content_key(self) -> u64 {
        self.file.hash().wrapping_add(self.id.index.into())
    }

    /// Its own Javadoc, without comment markers.
    pub fn javadoc(self) -> Result<Option<String>> {
        self.file.javadoc_of(&self.decl.extent)
    }
}
