//! Turns a member's references into edges to other members.

use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::extensions::{extending, top_level};
use super::overloads::best_fitting;
use super::routes::Routes;
use crate::cache::ContentCache;
use crate::error::Result;
use crate::frameworks::{generators, web};
use crate::index::{File, FileId, Member, MemberId, Role, Type, TypeId};
use crate::languages::facts::{Action, MemberKind, Reference, TypeKind, Value, accessor_name, simple_name};
use crate::languages::kotlinc;

/// An untyped call goes nowhere if more files than this declare its name.
const MOST_GUESSED_FILES: usize = 12;
const MOST_OVERRIDERS: usize = 80;

static REFERENCES: LazyLock<ContentCache<Vec<Reference>>> = LazyLock::new(|| ContentCache::new(24 << 20));

#[derive(Clone, Copy)]
pub struct Edge<'a> {
    /// A method, a constructor, or a field that is named.
    pub target: Member<'a>,
    pub line: u32,
    /// How many targets the same reference may have.
    pub rivals: u32,
}

impl Edge<'_> {
    pub fn is_call(&self) -> bool {
        self.target.is_code()
    }
}

/// Where a name is written.
#[derive(Clone, Copy)]
struct Scope<'a> {
    file: File<'a>,
    class: Option<Type<'a>>,
    /// The type of `this` in an extension.
    receiver: Option<&'a str>,
}

impl<'a> Scope<'a> {
    fn of(member: Member<'a>) -> Self {
        Self { file: member.file, class: member.owner(), receiver: member.receiver() }
    }

    /// The class whose member a reference names.
    fn holder(self, reference: &Reference, receiver: Typing<'a, '_>) -> Option<Type<'a>> {
        if reference.receiver == Value::Implicit { self.class } else { receiver.class() }
    }

    fn has_extensions(self) -> bool {
        self.file.language().has_properties_and_extensions()
    }
}

/// The type of an expression.
#[derive(Clone, Copy)]
enum Typing<'a, 'r> {
    Known(Type<'a>),
    Library(&'r str),
    Unknown,
}

impl<'a> Typing<'a, '_> {
    fn class(self) -> Option<Type<'a>> {
        if let Self::Known(class) = self { Some(class) } else { None }
    }
}

type TypesByName<'a> = FxHashMap<Box<str>, Option<Type<'a>>>;

/// Its clones share their content, so that searches on two threads resolve each member once.
#[derive(Clone, Default)]
pub struct KnownEdges<'a>(Arc<Mutex<FxHashMap<MemberId, Arc<[Edge<'a>]>>>>);

/// Remembers what it has worked out, so use one for a whole job.
#[derive(Default)]
pub struct Graph<'a> {
    /// If the methods that ran are known, calls go only to those. By name.
    ran: Option<FxHashMap<&'a str, Vec<Member<'a>>>>,
    edges: KnownEdges<'a>,
    types: FxHashMap<(FileId, Option<TypeId>), TypesByName<'a>>,
    visible: FxHashMap<TypeId, Rc<FxHashMap<&'a str, Vec<Member<'a>>>>>,
    descendants: FxHashMap<TypeId, Vec<Type<'a>>>,
    /// The members of one name in a class's descendants.
    namesakes_below: FxHashMap<(TypeId, &'a str), Vec<Member<'a>>>,
    routes: Option<Routes<'a>>,
}

// `'r` is the life of one member's references.
impl<'a: 'r, 'r> Graph<'a> {
    /// A graph whose calls into main code go only to methods that are known to have run.
    pub fn among(members: impl Iterator<Item = Member<'a>>) -> Self {
        let mut ran = FxHashMap::<_, Vec<_>>::default();
        for member in members {
            ran.entry(member.name()).or_default().push(member);
        }
        Self { ran: Some(ran), ..Self::default() }
    }

    pub fn knowing(edges: KnownEdges<'a>) -> Self {
        Self { edges, ..Self::default() }
    }

    pub fn edges(&mut self, member: Member<'a>) -> Result<Arc<[Edge<'a>]>> {
        if let Some(edges) = self.edges.0.lock().get(&member.id) {
            return Ok(edges.clone());
        }
        let edges: Arc<[Edge]> = if member.has_body() { self.resolve(member)?.into() } else { Arc::new([]) };
        self.edges.0.lock().insert(member.id, edges.clone());
        Ok(edges)
    }

    /// The repository's class that a name means in a file, and in a class of it.
    pub fn class_named(&mut self, name: &str, file: File<'a>, class: Option<Type<'a>>) -> Option<Type<'a>> {
        self.named(name, Scope { file, class, receiver: None }).class()
    }

    fn resolve(&mut self, member: Member<'a>) -> Result<Vec<Edge<'a>>> {
        let (source, references) = (member.file.source()?, references_of(member)?);
        let (scope, start) = (Scope::of(member), member.decl.extent.bytes.start);
        let mut typings = Vec::with_capacity(references.len());
        let mut declared = Vec::with_capacity(references.len());
        for reference in references.iter() {
            let (members, typing) = self.look_up(reference, scope, &typings);
            declared.push(members);
            typings.push(typing);
        }
        // Arguments come after their call in the text, so overloads are chosen once all is typed.
        let mut edges = Vec::new();
        for (reference, members) in references.iter().zip(declared) {
            let mut targets = self.targets(reference, members, scope, &typings);
            targets.extend(self.handlers(reference, &references, member.file)?);
            let (line, rivals) = (source.line_of(start + reference.offset), targets.len() as u32);
            edges.extend(targets.into_iter().map(|target| Edge { target, line, rivals }));
        }
        Ok(edges)
    }

    /// Those of the request that a test's call sends.
    fn handlers(&mut self, call: &Reference, all: &[Reference], file: File<'a>) -> Result<Vec<Member<'a>>> {
        let path = call.text.as_deref().filter(|_| file.is_test() && call.action == Action::Call);
        let Some(path) = path.and_then(|text| web::requested_path(&call.name, text)) else { return Ok(Vec::new()) };
        let verb = match call.receiver {
            Value::Result(before) if *call.name == *web::PATH_AFTER_VERB => web::verb_of(&all[before].name),
            _ => web::verb_of(&call.name),
        };
        let routes = self.routes.take().map_or_else(|| Routes::of(file.snapshot, file.path()), Ok)?;
        let handlers = self.routes.insert(routes).handlers(verb, path);
        Ok(handlers.into_iter().filter(|&handler| self.may_have_run(handler)).collect())
    }

    /// The members that a reference may name, and its own type.
    fn look_up(
        &mut self,
        reference: &'r Reference,
        scope: Scope<'a>,
        typings: &[Typing<'a, 'r>],
    ) -> (Vec<Member<'a>>, Typing<'a, 'r>) {
        let receiver = self.typing(&reference.receiver, scope, typings);
        let name = &*reference.name;
        if reference.action == Action::Create {
            let created = if name.is_empty() { receiver } else { self.named(name, scope) };
            let Typing::Known(class) = created else {
                // A function may be named like a class.
                return (if scope.has_extensions() { top_level(scope.file, name) } else { Vec::new() }, created);
            };
            return (class.members().filter(|member| member.kind() == MemberKind::Constructor).collect(), created);
        }
        let kind = if reference.action == Action::Name { MemberKind::Field } else { MemberKind::Method };
        let mut members = self.declared(reference, name, kind, scope, receiver);
        if members.is_empty() && kind == MemberKind::Field && scope.has_extensions() {
            members = self.declared(reference, &accessor_name("get", name), MemberKind::Method, scope, receiver);
        }
        let holder = scope.holder(reference, receiver);
        if let Some(class) = holder.filter(|it| members.is_empty() && kind == MemberKind::Method && generates(*it)) {
            let is_getter = reference.arguments.as_ref().is_none_or(Vec::is_empty);
            match generated_field(class, name) {
                Some(field) if is_getter => return (vec![field], self.named(field.value_type(), Scope::of(field))),
                Some(field) => return (vec![field], Typing::Known(class)),
                None if generators::BUILDER_CALLS.contains(&name) => return (Vec::new(), Typing::Known(class)),
                None => {}
            }
        }
        let typing = match (members.first(), receiver) {
            (Some(member), _) => self.named(member.value_type(), Scope::of(*member)),
            (None, _) if kind == MemberKind::Method || !name.starts_with(char::is_uppercase) => Typing::Unknown,
            (None, Typing::Known(it)) if name == kotlinc::INSTANCE && it.decl.kind == TypeKind::Object => receiver,
            (None, Typing::Known(outer)) => {
                self.named(name, Scope { file: outer.file, class: Some(outer), receiver: None })
            }
            (None, _) if name.contains(char::is_lowercase) || name.len() <= 4 => self.named(name, scope),
            (None, _) => Typing::Unknown,
        };
        (members, typing)
    }

    /// The members of a name that the receiver has, or that extend it.
    fn declared(
        &mut self,
        reference: &Reference,
        name: &str,
        kind: MemberKind,
        scope: Scope<'a>,
        receiver: Typing<'a, '_>,
    ) -> Vec<Member<'a>> {
        let (class, type_name) = match receiver {
            _ if reference.receiver == Value::Implicit => return self.in_scope(scope, name, kind),
            Typing::Known(class) => (Some(class), None),
            Typing::Library(name) => (None, Some(name)),
            Typing::Unknown if reference.action == Action::Operator => return Vec::new(),
            Typing::Unknown => (None, None),
        };
        let own = class.map(|class| self.members_of(class, name, kind)).unwrap_or_default();
        if !own.is_empty() || !scope.has_extensions() {
            return own;
        }
        let mut found = extending(self.in_scope(scope, name, kind), class, type_name);
        // Numbers and strings have operators of their own.
        found.retain(|it| reference.action != Action::Operator || class.is_some() || it.receiver() == type_name);
        found
    }

    fn targets(
        &mut self,
        reference: &'r Reference,
        members: Vec<Member<'a>>,
        scope: Scope<'a>,
        typings: &[Typing<'a, 'r>],
    ) -> Vec<Member<'a>> {
        let receiver = self.typing(&reference.receiver, scope, typings);
        let is_value = |member: &Member| matches!(member.kind(), MemberKind::Field | MemberKind::Initializer);
        if reference.action == Action::Name || members.first().is_some_and(is_value) {
            return self.values(reference, members, scope, receiver);
        }
        let type_name = |value: &'r Value| match (value, self.typing(value, scope, typings)) {
            (Value::Typed(name), _) => Some(scope.file.language().jvm_type(name)),
            (_, Typing::Known(class)) => Some(class.name()),
            (_, Typing::Library(name)) => Some(scope.file.language().jvm_type(simple_name(name))),
            (_, Typing::Unknown) => None,
        };
        let arguments: Option<Vec<_>> =
            reference.arguments.as_ref().map(|values| values.iter().map(type_name).collect());
        let mut targets = best_fitting(members, arguments.as_deref(), scope.has_extensions());
        if reference.action == Action::Create {
            if let Typing::Known(class) = self.named(&reference.name, scope) {
                targets.extend(initializers(class, &targets));
            }
            targets.retain(|&target| self.may_have_run(target));
            return targets;
        }

        if let Some(class) = scope.holder(reference, receiver).filter(|_| reference.receiver != Value::Super) {
            self.add_overriders(&mut targets, class);
        }
        targets.retain(|&target| self.may_have_run(target));
        if !targets.is_empty() {
            return targets;
        }
        let may_guess = match (&self.ran, receiver) {
            (_, Typing::Library(name)) if is_final_in_library(name) => false,
            (None, _) | (_, Typing::Library(_)) if reference.action == Action::Operator => false,
            (Some(_), _) => true,
            (None, Typing::Unknown) if reference.receiver != Value::Implicit => true,
            // The lambda of `apply` or of a builder has a receiver that is not written.
            (None, Typing::Unknown) => scope.has_extensions() && !is_imported(scope.file, &reference.name),
            (None, _) => false,
        };
        let mut guesses = if may_guess { self.guesses(scope, &reference.name) } else { Vec::new() };
        if let Typing::Library(name) = receiver {
            guesses.retain(|guess| guess.may_be_called_on(simple_name(name)));
        }
        best_fitting(guesses, arguments.as_deref(), scope.has_extensions())
    }

    /// Where an untyped call may go: to the methods of its name that ran, or else to the few that there are.
    fn guesses(&self, scope: Scope<'a>, name: &str) -> Vec<Member<'a>> {
        if let Some(ran) = &self.ran {
            return ran.get(name).cloned().unwrap_or_default();
        }
        if scope.file.snapshot.is_declared_widely(name, MOST_GUESSED_FILES) {
            return Vec::new();
        }
        let is_visible = |member: &Member| !member.decl.modifiers.is_private || member.file.id == scope.file.id;
        let members = scope.file.snapshot.members_in_role(name, Role { is_field: false, is_test: false });
        members.filter(|it| it.name() == name && it.kind() == MemberKind::Method).filter(is_visible).collect()
    }

    /// The field or property that is named, and the getters that may run in its place.
    fn values(
        &mut self,
        reference: &Reference,
        mut members: Vec<Member<'a>>,
        scope: Scope<'a>,
        receiver: Typing<'a, '_>,
    ) -> Vec<Member<'a>> {
        members.truncate(1);
        let is_open = |member: &Member| member.property().is_some() || member.kind() == MemberKind::Method;
        match (members.first().copied(), receiver) {
            (Some(named), _) if is_open(&named) && reference.receiver != Value::Super => {
                let name = named.property().map_or(named.name().into(), |it| accessor_name("get", it));
                let below = named.owner().map(|it| self.descendants.entry(it.id).or_insert_with(|| it.descendants()));
                let others = below.iter().flat_map(|classes| classes.iter()).flat_map(|class| class.members());
                members.extend(others.filter(|it| it.answers_to(&name) && it.has_body()).take(MOST_OVERRIDERS));
            }
            (None, Typing::Unknown) if scope.has_extensions() && reference.receiver != Value::Implicit => {
                members = self.guesses(scope, &accessor_name("get", &reference.name));
                members.retain(|member| member.params().count() == usize::from(member.receiver().is_some()));
            }
            _ => {}
        }
        members.retain(|&member| !member.is_code() || self.may_have_run(member));
        members
    }

    fn may_have_run(&self, member: Member) -> bool {
        let ran_by_name = |ran: &FxHashMap<&str, Vec<Member>>| {
            ran.get(member.name()).is_some_and(|namesakes| namesakes.iter().any(|other| other.id == member.id))
        };
        member.file.is_test() || self.ran.as_ref().is_none_or(ran_by_name)
    }

    fn add_overriders(&mut self, targets: &mut Vec<Member<'a>>, receiver: Type<'a>) {
        let declared: Vec<_> = targets.iter().copied().filter(|target| target.is_virtual()).collect();
        let Some(name) = declared.first().map(|target| target.name()) else { return };
        let namesakes = self.namesakes_below.entry((receiver.id, name)).or_insert_with(|| {
            let subtypes = self.descendants.entry(receiver.id).or_insert_with(|| receiver.descendants());
            subtypes.iter().flat_map(|subtype| subtype.members()).filter(|member| member.name() == name).collect()
        });
        let overriders = namesakes.iter().filter(|&&other| declared.iter().any(|target| target.is_same_method(other)));
        targets.extend(overriders.take(MOST_OVERRIDERS));
    }

    fn typing(&mut self, value: &'r Value, scope: Scope<'a>, typings: &[Typing<'a, 'r>]) -> Typing<'a, 'r> {
        match value {
            Value::This => match scope.receiver {
                Some(receiver) => self.named(receiver, scope),
                None => scope.class.map_or(Typing::Unknown, Typing::Known),
            },
            Value::Super => {
                scope.class.and_then(|class| class.supertypes().next()).map_or(Typing::Unknown, Typing::Known)
            }
            Value::Typed(name) => self.named(name, scope),
            Value::Result(index) => typings[*index],
            Value::Implicit | Value::Unknown => Typing::Unknown,
        }
    }

    fn named(&mut self, name: &'r str, scope: Scope<'a>) -> Typing<'a, 'r> {
        let known = self.types.entry((scope.file.id, scope.class.map(|class| class.id))).or_default();
        let class =
            known.get(name).copied().unwrap_or_else(|| *known.entry(name.into()).or_insert(find_type(name, scope)));
        match class {
            Some(class) => Typing::Known(class),
            // A type variable, or a type that says nothing.
            None if name.len() <= 2 || scope.file.language().jvm_type(name) == "Object" => Typing::Unknown,
            None => Typing::Library(name),
        }
    }

    /// What a name with no receiver means: a member of this class or one around it, a static import, or a top-level one.
    fn in_scope(&mut self, scope: Scope<'a>, name: &str, kind: MemberKind) -> Vec<Member<'a>> {
        let symbols = scope.file.symbols();
        let imported = symbols.list(symbols.static_imports).filter_map(|import| {
            let (class, member) = import.rsplit_once('.')?;
            (member == name || member == "*").then(|| scope.file.resolve_type(class))?
        });
        let extended = scope.receiver.and_then(|receiver| self.class_named(receiver, scope.file, scope.class));
        let classes = extended.into_iter().chain(scope.class.into_iter().flat_map(Type::outwards)).chain(imported);
        let found = classes.map(|class| self.members_of(class, name, kind)).find(|members| !members.is_empty());
        let outside = || top_level(scope.file, name).into_iter().filter(|member| is_named_so(*member, name, kind));
        found.unwrap_or_else(|| if scope.has_extensions() { outside().collect() } else { Vec::new() })
    }

    /// Own and inherited members and those of its companion, without those that a nearer class overrides.
    fn members_of(&mut self, class: Type<'a>, name: &str, kind: MemberKind) -> Vec<Member<'a>> {
        let visible = self.visible.entry(class.id).or_insert_with(|| {
            let mut by_name = FxHashMap::<_, Vec<Member>>::default();
            for member in holders(class).into_iter().flat_map(Type::members) {
                for name in [member.name(), member.alias()].into_iter().filter(|name| !name.is_empty()) {
                    let namesakes = by_name.entry(name).or_default();
                    let overrides = |nearer: &Member| nearer.home() != member.home() && nearer.is_same_method(member);
                    if !namesakes.iter().any(overrides) {
                        namesakes.push(member);
                    }
                }
            }
            by_name.into()
        });
        visible.get(name).into_iter().flatten().copied().filter(|&member| is_named_so(member, name, kind)).collect()
    }
}

/// The classes whose members are named through this one. Several files can share a class for their top level.
fn holders(class: Type<'_>) -> Vec<Type<'_>> {
    if class.is_file_class() {
        return class.file.snapshot.types_qualified(&class.qualified_name()).collect();
    }
    class.lineage().chain(class.inner_types().filter(|it| it.is_companion())).collect()
}

/// Whether a call, or with the kind `Field` a bare name, can mean the member.
fn is_named_so(member: Member, name: &str, kind: MemberKind) -> bool {
    match member.property() {
        Some(property) if kind == MemberKind::Field => property == name && !is_setter(member),
        Some(_) => member.kind() == kind && member.name() == name,
        None => member.kind() == kind,
    }
}

fn is_setter(member: Member) -> bool {
    member.params().count() > usize::from(member.receiver().is_some())
}

/// What runs when a class is created whose constructor has no code of its own to lead there.
fn initializers<'a>(class: Type<'a>, constructors: &[Member]) -> Vec<Member<'a>> {
    let is_bare = class.file.language().has_properties_and_extensions() && !constructors.iter().any(|it| it.has_body());
    class.members().filter(|member| is_bare && member.kind() == MemberKind::Initializer).collect()
}

fn is_imported(file: File, name: &str) -> bool {
    file.imports().any(|import| simple_name(import) == name)
}

pub fn references_of(member: Member) -> Result<Arc<Vec<Reference>>> {
    REFERENCES.get_or_make(member.content_key(), || {
        let mut found = member.read(|language, text, code| language.references(text, code))?;
        found.shrink_to_fit();
        let size = 100 + found.len() * 2 * size_of::<Reference>();
        Ok((found, size))
    })
}

/// Whether the compiler or Lombok may write accessors for it.
fn generates(class: Type) -> bool {
    class.decl.kind == TypeKind::Record
        || class.file.language().has_properties_and_extensions()
        || class.file.imports().any(|it| it.starts_with(generators::LOMBOK_PACKAGE))
}

/// The field behind a generated accessor or builder's method.
pub fn generated_field<'a>(class: Type<'a>, method: &str) -> Option<Member<'a>> {
    let mut members = class.lineage().flat_map(Type::members);
    let is_stored = |member: &Member| !member.is_code() || member.kind() == MemberKind::Initializer;
    members.find(|member| is_stored(member) && generators::is_accessor_of(method, member.name()))
}

/// Code that is broken or cut may lack an import, so a name that only one class has is taken for it.
fn find_type<'a>(name: &str, scope: Scope<'a>) -> Option<Type<'a>> {
    if name.len() <= 1 || name.ends_with("[]") || (name.starts_with(char::is_lowercase) && !name.contains('.')) {
        return None;
    }
    scope.class.map_or_else(|| scope.file.resolve_type(name), |class| class.resolve_type(name)).or_else(|| {
        let symbols = scope.file.symbols();
        let is_imported = symbols.list(symbols.imports).any(|import| simple_name(import) == name);
        let namesakes = scope.file.snapshot.types_named(name);
        let namesakes: Vec<_> = namesakes.filter(|class| class.name() == name && !class.file.is_test()).collect();
        (!is_imported && namesakes.len() == 1).then(|| namesakes[0])
    })
}

/// No code of the repository runs in a call on one of these.
fn is_final_in_library(name: &str) -> bool {
    let common =
        ["String", "StringBuilder", "StringBuffer", "Math", "Integer", "Long", "Double", "Character", "System", "Int"];
    common.contains(&name) || name.ends_with("[]")
}
