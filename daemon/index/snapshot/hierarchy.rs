//! Resolves type names by Java's scoping rules, and follows inheritance.

use super::lookup::Named;
use super::{File, Member, Type};
use crate::languages::facts::{MemberKind, simple_name};

/// Bounds a walk up or down the hierarchy, which broken code can make cyclic.
const MOST_RELATIVES: usize = 200;

impl<'a> File<'a> {
    /// The repository's type that a name means in this file. `None` for a library's type.
    pub fn resolve_type(self, written: &str) -> Option<Type<'a>> {
        let mut parts = written.split('.');
        let outermost = self.resolve_simple_name(parts.next()?);
        let nested = outermost.and_then(|outer| parts.try_fold(outer, Type::nested));
        nested.or_else(|| self.snapshot.type_qualified(written, self.path()))
    }

    fn resolve_simple_name(self, name: &str) -> Option<Type<'a>> {
        if let Some(own) = self.types().find(|class| class.name() == name) {
            return Some(own);
        }
        let imports = self.imports();
        let qualified = |name: &str| self.snapshot.type_qualified(name, self.path());
        if let Some(import) = imports.clone().find(|import| simple_name(import) == name) {
            return qualified(import);
        }
        let mut packages =
            std::iter::once(self.package()).chain(imports.filter_map(|import| import.strip_suffix(".*")));
        packages.find_map(|package| qualified(format!("{package}.{name}").trim_start_matches('.')))
    }
}

impl<'a> Type<'a> {
    /// The repository's type that a name means inside this type, where inherited nested types are in scope too.
    pub fn resolve_type(self, written: &str) -> Option<Type<'a>> {
        let nearest = self.outwards().find_map(|class| class.nested(written));
        nearest
            .or_else(|| self.file.resolve_type(written))
            .or_else(|| self.outwards().flat_map(Type::ancestors).find_map(|ancestor| ancestor.nested(written)))
    }

    /// Its direct supertypes that are in the repository.
    pub fn supertypes(self) -> impl Iterator<Item = Type<'a>> {
        let resolve = move |name: &str| {
            let sibling = self.outwards().skip(1).find_map(|outer| outer.nested(name));
            sibling.or_else(|| self.file.resolve_type(name))
        };
        self.supertype_names().filter_map(resolve).filter(move |supertype| supertype.id != self.id)
    }

    /// As written, those of libraries too.
    pub fn supertype_names(self) -> impl Iterator<Item = &'a str> {
        self.file.symbols().list(self.decl.supertypes)
    }

    /// All its supertypes in the repository, nearest first.
    pub fn ancestors(self) -> Vec<Type<'a>> {
        self.relatives(|class| class.supertypes().collect())
    }

    /// This type, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Type<'a>> {
        std::iter::once(self).chain(self.ancestors())
    }

    /// All its subtypes in the repository, nearest first.
    pub fn descendants(self) -> Vec<Type<'a>> {
        self.relatives(|class| {
            let files = class.file.snapshot.files_with(Named::Supertype.key(class.name()));
            let names_it = |other: &Type| other.supertype_names().any(|name| simple_name(name) == class.name());
            let extends_it = |other: &Type| other.supertypes().any(|supertype| supertype.id == class.id);
            files.flat_map(File::types).filter(names_it).filter(extends_it).take(MOST_RELATIVES).collect()
        })
    }

    fn relatives(self, next: impl Fn(Type<'a>) -> Vec<Type<'a>>) -> Vec<Type<'a>> {
        let mut found = vec![self];
        let mut done = 0;
        while done < found.len() && found.len() <= MOST_RELATIVES {
            for relative in next(found[done]) {
                if found.iter().all(|known| known.id != relative.id) {
                    found.push(relative);
                }
            }
            done += 1;
        }
        found.split_off(1)
    }

    fn nested(self, name: &str) -> Option<Type<'a>> {
        self.inner_types().find(|class| class.name() == name)
    }
}

impl<'a> Member<'a> {
    /// The methods that this one overrides, nearest first.
    pub fn overridden(self) -> Vec<Member<'a>> {
        self.same_method_in(Type::ancestors)
    }

    /// The methods that override this one.
    pub fn overriders(self) -> Vec<Member<'a>> {
        self.same_method_in(Type::descendants)
    }

    /// Whether a subclass can override it.
    pub fn is_virtual(self) -> bool {
        self.kind() == MemberKind::Method && !self.decl.modifiers.is_static && !self.decl.modifiers.is_private
    }

    /// Whether it overrides a method of `Object`.
    pub fn is_of_every_object(self) -> bool {
        matches!(self.name(), "equals" | "hashCode" | "toString")
    }

    /// For a type that could not be resolved, and whose own supertypes are therefore unknown.
    pub fn may_be_called_on(self, library_type: &str) -> bool {
        let leaves_repository = |class: Type| class.supertype_names().count() > class.supertypes().count();
        let fits = |class: Type| class.name() == library_type || self.is_virtual() && leaves_repository(class);
        self.receiver().is_some() || self.is_of_every_object() || self.owner().is_some_and(|it| it.lineage().any(fits))
    }

    /// Whether one would override the other, if their classes were related.
    pub fn is_same_method(self, other: Member) -> bool {
        // A name of one or two characters is taken for a type variable, which any class can stand in for.
        let is_variable = |name: &str| name.trim_end_matches(['[', ']', '.']).len() <= 2;
        let stands_for = |a: &str, b: &str| is_variable(a) && !b.starts_with(char::is_lowercase);
        self.name() == other.name()
            && self.is_virtual()
            && other.is_virtual()
            && self.params().count() == other.params().count()
            && self.jvm_params().zip(other.jvm_params()).all(|(a, b)| a == b || stands_for(a, b) || stands_for(b, a))
    }

    fn same_method_in(self, relatives: impl Fn(Type<'a>) -> Vec<Type<'a>>) -> Vec<Member<'a>> {
        let relatives = self.owner().filter(|_| self.is_virtual()).map(relatives).unwrap_or_default();
        relatives.into_iter().flat_map(Type::members).filter(|&other| self.is_same_method(other)).collect()
    }
}
