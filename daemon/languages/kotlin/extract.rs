//! Collects a file's declarations from its tokens.
//!
//! Lambdas and local functions belong to the member around them. Local classes and object expressions are types.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::heads::{
    Parameter, Prefix, after_constraints, annotation_at, declarator, declared_type, parameters, supertypes,
};
use super::lexer::string_value;
use super::outline::Outline;
use super::properties::{Property, body_end, created_type, takes_logic};
use super::specs::test_at;
use crate::frameworks::testing::is_spec;
use crate::languages::facts::{
    Extent, LineStarts, MemberDecl, MemberKind, Modifiers, Symbols, TypeDecl, TypeKind, accessor_name, simple_name,
};

/// Classes nested deeper than this are left out.
const DEEPEST_CLASS: usize = 64;

pub fn symbols(code: &Outline) -> Symbols {
    let mut extractor = Extractor {
        code,
        lines: LineStarts::of(code.text),
        symbols: Symbols::default(),
        numbers: FxHashMap::default(),
        file_class: None,
        file_class_name: String::new(),
    };
    let first = extractor.header();
    extractor.declarations(first..code.list.len(), Place::default());
    let mut symbols = extractor.symbols;
    symbols.text_hash = xxhash_rust::xxh3::xxh3_64(code.text.as_bytes());
    symbols.has_syntax_errors |= !code.is_balanced;
    symbols.shrink_to_fit();
    symbols
}

#[derive(Clone, Copy, Default)]
struct Place {
    owner: Option<u32>,
    class_depth: usize,
    in_code: bool,
    /// In a class whose tests are calls.
    in_spec: bool,
}

/// A member as it is read. `code` is the token at which its code starts.
struct Draft<'a> {
    name: &'a str,
    alias: &'a str,
    kind: MemberKind,
    modifiers: Modifiers,
    receiver: Option<&'a str>,
    params: &'a [Parameter<'a>],
    value_type: &'a str,
    tokens: Range<usize>,
    code: Option<usize>,
}

impl<'a> Draft<'a> {
    fn new(name: &'a str, kind: MemberKind, modifiers: Modifiers, tokens: Range<usize>, code: Option<usize>) -> Self {
        Self { name, alias: "", kind, modifiers, receiver: None, params: &[], value_type: "", tokens, code }
    }
}

struct Extractor<'a> {
    code: &'a Outline<'a>,
    lines: LineStarts,
    symbols: Symbols,
    /// How many local classes of each name a class has so far.
    numbers: FxHashMap<(Option<u32>, &'a str), u32>,
    file_class: Option<u32>,
    /// Empty unless `@file:JvmName` gives one.
    file_class_name: String,
}

impl<'a> Extractor<'a> {
    /// Reads the file's annotations, package and imports, and gives the token after them.
    fn header(&mut self) -> usize {
        let (code, mut at) = (self.code, 0);
        let mut imports = [Vec::new(), Vec::new()];
        loop {
            match code.text_at(at) {
                "@" if code.text_at(at + 1) == "file" => {
                    let (name, end) = annotation_at(code, at);
                    if name == "JvmName" {
                        self.file_class_name = string_value(code.text_at(end - 2));
                    }
                    at = end;
                }
                keyword @ ("package" | "import") if code.is_word(at + 1) => {
                    let mut end = code.dotted_name(at + 1).0;
                    end += if code.is_pair(end, b".*") { 2 } else { 0 };
                    let name: String = (at + 1..end).map(|part| code.name_at(part)).collect();
                    match keyword {
                        "package" => self.symbols.package = self.symbols.add_name(&name),
                        _ => imports[usize::from(is_member_of_class(&name))].push(name),
                    }
                    at = end + if code.text_at(end) == "as" { 2 } else { 0 };
                }
                ";" => at += 1,
                _ => break,
            }
        }
        [self.symbols.imports, self.symbols.static_imports] = imports.map(|it| self.symbols.add_name(&it.join(",")));
        at
    }

    fn declarations(&mut self, tokens: Range<usize>, place: Place) {
        let (code, mut at) = (self.code, tokens.start);
        while at < tokens.end {
            let prefix = Prefix::at(code, at);
            let end = match code.text_at(prefix.end) {
                "class" | "interface" | "object" => Some(self.class(at, &prefix, place)),
                "fun" => self.function(at, &prefix, place),
                "val" | "var" => self.property(at, &prefix, place),
                "constructor" => self.constructor(at, &prefix, place),
                "init" => self.initializer(at, prefix.end + 1, place),
                "typealias" => (prefix.end + 1..tokens.end).find(|&next| code.starts_line(next)).or(Some(tokens.end)),
                ";" => Some(prefix.end + 1),
                _ => None,
            };
            self.symbols.has_syntax_errors |= end.is_none();
            at = end.unwrap_or_else(|| code.after(at).max(prefix.end));
        }
    }

    /// The classes in some code, and a spec's tests.
    fn scan(&mut self, tokens: Range<usize>, place: Place) {
        let (code, mut at, place) = (self.code, tokens.start, Place { in_code: true, ..place });
        while at < tokens.end.min(code.list.len()) {
            if matches!(code.text_at(at), "class" | "object") && !code.follows(at, b':') {
                let prefix = Prefix::at(code, at);
                at = self.class(at, &prefix, place);
                continue;
            }
            if let Some((name, body)) = place.in_spec.then(|| test_at(code, at)).flatten() {
                let modifiers = Modifiers { is_test: true, ..Modifiers::default() };
                self.add(Draft::new(&name, MemberKind::Method, modifiers, at..code.after(body), Some(body)), place);
            }
            at += 1;
        }
    }

    fn class(&mut self, start: usize, prefix: &Prefix, place: Place) -> usize {
        let (code, keyword) = (self.code, self.code.text_at(prefix.end));
        let is_named = code.is_word(prefix.end + 1) && !code.starts_line(prefix.end + 1);
        let name = match () {
            () if is_named => code.name_at(prefix.end + 1),
            () if prefix.has("companion") => "Companion",
            () => "",
        };
        let after_name = prefix.end + 1 + usize::from(is_named);
        let after_name = code.after_type_arguments(after_name).unwrap_or(after_name);
        let of_constructor = Prefix::at(code, after_name);
        let open = match code.text_at(of_constructor.end) {
            "constructor" if keyword == "class" => Some(of_constructor.end + 1),
            _ => Some(after_name),
        };
        let open = open.filter(|&open| code.is_mark(open, b'('));
        let above = supertypes(code, open.map_or(after_name, |open| code.after(open)));
        let head_end = after_constraints(code, above.end);
        let body = code.is_mark(head_end, b'{').then_some(head_end);
        let end = body.map_or(head_end, |body| code.after(body));
        if place.class_depth >= DEEPEST_CLASS {
            return end;
        }

        let kind = match keyword {
            _ if name.is_empty() => TypeKind::Anonymous,
            "interface" => TypeKind::Interface,
            "object" if prefix.has("companion") => TypeKind::Companion,
            "object" => TypeKind::Object,
            _ if prefix.has("enum") => TypeKind::Enum,
            _ if prefix.has("annotation") => TypeKind::Annotation,
            _ => TypeKind::Class,
        };
        let mut inner = self.add_type(name, kind, &above.names.join(","), start..end, body, place);
        inner.in_spec = above.names.iter().any(|name| is_spec(simple_name(name)));
        let params = open.map(|open| parameters(code, open)).unwrap_or_default();
        let head = open.map_or(start, |_| after_name)..above.end;
        // An object expression's arguments are worked out by the member around it.
        if open.is_some() || above.code.is_some() && kind != TypeKind::Anonymous {
            // A property's default value is its own code, and not the constructor's.
            let default = params.iter().filter(|param| param.property.is_none()).find_map(|param| param.default);
            let modifiers = open.map_or(prefix, |_| &of_constructor).modifiers();
            let draft = Draft::new(name, MemberKind::Constructor, modifiers, head.clone(), default.or(above.code));
            self.add(Draft { params: &params, ..draft }, inner);
        }
        for Parameter { name, value_type, tokens, property, default } in &params {
            if let Some(modifiers) = property.map(|modifiers| Modifiers { is_property: true, ..modifiers }) {
                let draft =
                    Draft::new(name, kind_of_value(code, *default, tokens.end), modifiers, tokens.clone(), *default);
                self.add(Draft { value_type, ..draft }, inner);
            }
        }
        self.scan(after_name..above.end, inner);
        if let Some(mut members) = body.map(|body| code.inside(body)) {
            if kind == TypeKind::Enum {
                members.start = self.enum_entries(members.clone(), name, inner);
            }
            self.declarations(members, inner);
        }
        end
    }

    /// Gives the token after them.
    fn enum_entries(&mut self, tokens: Range<usize>, class: &str, place: Place) -> usize {
        let (code, mut at) = (self.code, tokens.start);
        loop {
            let name = Prefix::at(code, at).end;
            if name >= tokens.end || !code.is_word(name) {
                return at;
            }
            let body = if code.is_mark(name + 1, b'(') { code.after(name + 1) } else { name + 1 };
            let end = if code.is_mark(body, b'{') { code.after(body) } else { body };
            let modifiers = Modifiers { is_public: true, is_static: true, ..Modifiers::default() };
            let draft = Draft::new(code.name_at(name), MemberKind::Field, modifiers, at..end, None);
            self.add(Draft { value_type: class, ..draft }, place);
            self.scan(name..body, place);
            if end > body {
                let in_code = Place { in_code: true, ..place };
                let inner = self.add_type("", TypeKind::Anonymous, class, body..end, Some(body), in_code);
                self.declarations(code.inside(body), inner);
            }
            if !code.is_mark(end, b',') {
                return end;
            }
            at = end + 1;
        }
    }

    fn function(&mut self, start: usize, prefix: &Prefix, place: Place) -> Option<usize> {
        let code = self.code;
        let head = declarator(code, prefix.end + 1).filter(|head| code.is_mark(head.name + 1, b'('))?;
        let params = parameters(code, head.name + 1);
        let (mut result, after_type) = declared_type(code, code.after(head.name + 1));
        let body = after_constraints(code, after_type);
        let end = body_end(code, body);
        if result.is_empty() {
            result = created_type(code, body..end);
        }
        let (name, body) = (code.name_at(head.name), (end > body).then_some(body));
        let draft = Draft::new(name, MemberKind::Method, prefix.modifiers(), start..end, body);
        let (alias, receiver) = (prefix.jvm_name.as_deref().unwrap_or(""), head.receiver.as_deref());
        let place = self.add(Draft { alias, receiver, params: &params, value_type: &result, ..draft }, place);
        self.scan(head.name..end, Place { in_spec: false, ..place });
        Some(end)
    }

    fn constructor(&mut self, start: usize, prefix: &Prefix, place: Place) -> Option<usize> {
        let code = self.code;
        let open = code.is_mark(prefix.end + 1, b'(').then_some(prefix.end + 1)?;
        let first = code.after(open);
        let body =
            if code.is_mark(first, b':') && code.is_mark(first + 2, b'(') { code.after(first + 2) } else { first };
        let end = if code.is_mark(body, b'{') { code.after(body) } else { body };
        let name = self.symbols.name(self.symbols.types[place.owner? as usize].name).to_owned();
        let draft =
            Draft::new(&name, MemberKind::Constructor, prefix.modifiers(), start..end, (end > first).then_some(first));
        self.add(Draft { params: &parameters(code, open), ..draft }, place);
        self.scan(open..end, place);
        Some(end)
    }

    fn initializer(&mut self, start: usize, body: usize, place: Place) -> Option<usize> {
        let end = self.code.is_mark(body, b'{').then(|| self.code.after(body))?;
        let is_static =
            matches!(self.symbols.types[place.owner? as usize].kind, TypeKind::Object | TypeKind::Companion);
        let (name, modifiers) =
            (if is_static { "<clinit>" } else { "<init>" }, Modifiers { is_static, ..Modifiers::default() });
        self.add(Draft::new(name, MemberKind::Initializer, modifiers, start..end, Some(body)), place);
        self.scan(body..end, place);
        Some(end)
    }

    /// A field for what it stores, and a method for each accessor with code. A delegate is the getter's code.
    fn property(&mut self, start: usize, prefix: &Prefix, mut place: Place) -> Option<usize> {
        let code = self.code;
        let Property { head, value_type, value, value_end, accessors, end } = Property::at(code, prefix.end + 1)?;
        let (name, receiver, value_type) = (code.name_at(head.name), head.receiver.as_deref(), value_type.as_str());
        let modifiers = Modifiers { is_property: true, ..prefix.modifiers() };
        let is_stored = value.is_some() || accessors.is_empty();
        if is_stored {
            let tokens = start..if accessors.is_empty() { end } else { value_end };
            let getter = accessor_name("get", name);
            let draft = match value.filter(|&value| code.text_at(value) == "by") {
                Some(_) => Draft { alias: name, ..Draft::new(&getter, MemberKind::Method, modifiers, tokens, value) },
                None => Draft::new(name, kind_of_value(code, value, value_end), modifiers, tokens, value),
            };
            place = self.add(Draft { receiver, value_type, ..draft }, place);
            self.scan(head.name..value_end, Place { in_spec: false, ..place });
        }
        for (number, accessor) in accessors.iter().enumerate() {
            // With nothing stored, the property's head is its first accessor's.
            let first = if is_stored || number > 0 { accessor.tokens.start } else { start };
            let (method, tokens) = (accessor_name(accessor.prefix, name), first..accessor.tokens.end);
            let draft = Draft::new(&method, MemberKind::Method, modifiers, tokens.clone(), Some(accessor.body));
            let value =
                Parameter { name, value_type: simple_name(value_type).into(), tokens, property: None, default: None };
            let params = Vec::from_iter((accessor.prefix == "set").then_some(value));
            place = self.add(Draft { alias: name, receiver, value_type, params: &params, ..draft }, place);
            self.scan(accessor.body..accessor.tokens.end, Place { in_spec: false, ..place });
        }
        Some(end)
    }

    /// Gives the place inside it.
    fn add_type(
        &mut self,
        name: &'a str,
        kind: TypeKind,
        supertypes: &str,
        tokens: Range<usize>,
        body: Option<usize>,
        place: Place,
    ) -> Place {
        let number = match place.in_code {
            true => *self.numbers.entry((place.owner, name)).and_modify(|count| *count += 1).or_insert(1),
            false => 0,
        };
        let extent = self.code.extent(&self.lines, self.code.bytes_of(tokens));
        let body_start = body.map_or(extent.bytes.end, |body| self.code.list[body].start);
        let (name, supertypes) = (self.symbols.add_name(name), self.symbols.add_name(supertypes));
        self.symbols.types.push(TypeDecl { name, kind, outer: place.owner, number, supertypes, extent, body_start });
        let owner = Some(self.symbols.types.len() as u32 - 1);
        Place { owner, class_depth: place.class_depth + 1, in_code: false, in_spec: false }
    }

    /// Gives the place of its code, which always has an owner.
    fn add(&mut self, draft: Draft, place: Place) -> Place {
        let extent = self.code.extent(&self.lines, self.code.bytes_of(draft.tokens));
        let is_top_level = place.owner.is_none() || place.owner == self.file_class;
        let owner = if is_top_level { Some(self.file_class_with(&extent)) } else { place.owner };
        let params = Vec::from_iter(draft.receiver.into_iter().chain(draft.params.iter().map(|it| &*it.value_type)));
        let member = MemberDecl {
            name: self.symbols.add_name(draft.name),
            alias: self.symbols.add_name(draft.alias),
            kind: draft.kind,
            owner,
            params: self.symbols.add_name(&params.join(",")),
            optional_params: draft.params.iter().filter(|it| it.default.is_some()).take(u8::MAX.into()).count() as u8,
            value_type: self.symbols.add_name(draft.value_type),
            modifiers: Modifiers {
                is_static: draft.modifiers.is_static || is_top_level,
                is_extension: draft.receiver.is_some(),
                ..draft.modifiers
            },
            body_start: draft.code.map_or(extent.bytes.end, |code| self.code.list[code].start),
            extent,
        };
        self.symbols.members.push(member);
        Place { owner, ..place }
    }

    /// The file's class, which reaches from its first member to its last.
    fn file_class_with(&mut self, member: &Extent) -> u32 {
        let index = *self.file_class.get_or_insert_with(|| {
            let (name, supertypes) = (self.symbols.add_name(&self.file_class_name), self.symbols.add_name(""));
            let (extent, body_start) = (Extent { doc: 0..0, ..member.clone() }, member.bytes.start);
            let kind = TypeKind::File;
            self.symbols.types.push(TypeDecl { name, kind, outer: None, number: 0, supertypes, extent, body_start });
            self.symbols.types.len() as u32 - 1
        });
        let extent = &mut self.symbols.types[index as usize].extent;
        (extent.bytes.end, extent.end_line) = (member.bytes.end, member.end_line);
        index
    }
}

/// What a property is whose value follows the `=` at a token.
fn kind_of_value(code: &Outline, equals: Option<usize>, end: usize) -> MemberKind {
    if equals.is_some_and(|equals| takes_logic(code, equals + 1..end)) {
        MemberKind::Initializer
    } else {
        MemberKind::Field
    }
}

/// `a.Cart.total` and `a.Fees.LIMIT` are, but not `a.total` or `a.Cart.Line`.
fn is_member_of_class(import: &str) -> bool {
    let (holder, name) = import.rsplit_once('.').unwrap_or_default();
    let is_class = |name: &str| name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    is_class(simple_name(holder)) && !is_class(name)
}
