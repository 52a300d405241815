//! Collects the declarations of a syntax tree. The walk keeps its own stack, because trees can be very deep.

use std::ops::Range;

use rustc_hash::FxHashMap;
use tree_sitter::Node;

use super::lexer::Tokens;
use super::ornaments::{Parameter, imports, modifiers, parameters};
use super::skeleton::{DEEPEST_CLASS, Skeleton};
use super::syntax::{Part, erased, parse, part};
use crate::languages::facts::{
    Extent, LineStarts, MemberDecl, MemberKind, Modifiers, Name, Symbols, TypeDecl, TypeKind,
};
use crate::languages::shared::{children, text_of};

/// Without paired brackets nothing can be cut, and tree-sitter's error recovery does best on the whole text.
pub fn symbols(tokens: &Tokens) -> Option<Symbols> {
    extract(tokens, Skeleton::of(tokens).as_ref())
}

/// Parses the skeleton or, slower but alike on any file that the grammar can read, the whole text.
pub fn extract(tokens: &Tokens, skeleton: Option<&Skeleton>) -> Option<Symbols> {
    let (parsed, token_count) = skeleton.map_or((tokens.text, tokens.list.len()), |cut| (&cut.text, cut.token_count()));
    let tree = parse(parsed, token_count)?;
    let mut extractor = Extractor {
        parsed,
        lines: LineStarts::of(tokens.text),
        tokens,
        skeleton,
        symbols: Symbols::default(),
        pending: Vec::new(),
        numbers: FxHashMap::default(),
        compact_class: None,
    };
    extractor.header(tree.root_node());
    extractor.visit_children(tree.root_node(), Place::default());
    while let Some((node, parent, place)) = extractor.pending.pop() {
        extractor.visit(node, parent, place);
    }
    let mut symbols = extractor.symbols;
    symbols.text_hash = xxhash_rust::xxh3::xxh3_64(tokens.text.as_bytes());
    symbols.has_syntax_errors = tree.root_node().has_error();
    symbols.shrink_to_fit();
    Some(symbols)
}

#[derive(Clone, Copy, Default)]
struct Place {
    owner: Option<u32>,
    class_depth: usize,
    in_code: bool,
}

struct Extractor<'a> {
    parsed: &'a str,
    tokens: &'a Tokens<'a>,
    skeleton: Option<&'a Skeleton>,
    lines: LineStarts,
    symbols: Symbols,
    /// Nodes to visit, each with its parent.
    pending: Vec<(Node<'a>, Node<'a>, Place)>,
    /// How many local classes of each name a class has so far.
    numbers: FxHashMap<(Option<u32>, &'a str), u32>,
    compact_class: Option<u32>,
}

impl<'a> Extractor<'a> {
    fn header(&mut self, root: Node<'a>) {
        let package = children(root).find(|node| node.kind() == "package_declaration");
        if let Some(name) = package.into_iter().flat_map(children).find(|node| node.kind().ends_with("identifier")) {
            self.symbols.package = self.symbols.add_name(&erased(name, self.parsed));
        }
        [self.symbols.imports, self.symbols.static_imports] =
            imports(self.tokens).map(|list| self.symbols.add_name(&list));
    }

    fn visit(&mut self, node: Node<'a>, parent: Node<'a>, place: Place) {
        match node.kind() {
            "package_declaration" | "import_declaration" | "modifiers" => {}
            "class_declaration" => self.named_type(node, TypeKind::Class, place),
            "interface_declaration" => self.named_type(node, TypeKind::Interface, place),
            "enum_declaration" => self.named_type(node, TypeKind::Enum, place),
            "record_declaration" => self.named_type(node, TypeKind::Record, place),
            "annotation_type_declaration" => self.named_type(node, TypeKind::Annotation, place),
            "class_body" if place.in_code => self.anonymous_type(node, parent, place),
            "method_declaration" | "annotation_type_element_declaration" => {
                self.callable(node, MemberKind::Method, part(node, Part::Parameters), place);
            }
            "constructor_declaration" => {
                self.callable(node, MemberKind::Constructor, part(node, Part::Parameters), place);
            }
            "compact_constructor_declaration" => {
                let components = parent.parent().and_then(|record| part(record, Part::Parameters));
                self.callable(node, MemberKind::Constructor, components, place);
            }
            "static_initializer" => self.initializer(node, "<clinit>", place),
            "block" if !place.in_code && place.owner.is_some() => self.initializer(node, "<init>", place),
            "field_declaration" | "constant_declaration" => self.fields(node, place),
            "local_variable_declaration" if !place.in_code => self.fields(node, place),
            "enum_constant" => self.enum_constant(node, place),
            _ => self.visit_children(node, place),
        }
    }

    fn visit_children(&mut self, node: Node<'a>, place: Place) {
        let first = self.pending.len();
        self.pending.extend(children(node).filter(|child| child.child_count() > 0).map(|child| (child, node, place)));
        self.pending[first..].reverse();
    }

    fn visit_code(&mut self, node: Node<'a>, owner: u32, place: Place) {
        self.visit_children(node, Place { owner: Some(owner), in_code: true, ..place });
    }

    fn named_type(&mut self, node: Node<'a>, kind: TypeKind, place: Place) {
        let Some(body) = part(node, Part::Body) else { return };
        let supertypes: Vec<_> = children(node)
            .filter(|child| matches!(child.kind(), "superclass" | "super_interfaces" | "extends_interfaces"))
            .flat_map(|clause| children(clause).filter(Node::is_named))
            .flat_map(|list| if list.kind() == "type_list" { children(list).collect() } else { vec![list] })
            .filter(|supertype| supertype.is_named() && !supertype.is_extra())
            .map(|supertype| erased(supertype, self.parsed))
            .collect();
        let owner = self.add_type(node, body, kind, &supertypes.join(","), place);
        for Parameter { name, value_type, bytes } in self.parameters(part(node, Part::Parameters)) {
            self.add_member(bytes, name, MemberKind::Field, owner, "", &value_type);
        }
    }

    fn anonymous_type(&mut self, body: Node<'a>, creation: Node<'a>, place: Place) {
        let supertype = part(creation, Part::Type).map_or_else(|| self.owner_name(place), |it| erased(it, self.parsed));
        self.add_type(body, body, TypeKind::Anonymous, &supertype, place);
    }

    fn add_type(&mut self, node: Node<'a>, body: Node<'a>, kind: TypeKind, supertypes: &str, place: Place) -> u32 {
        let name = self.name_of(node);
        let number = match place.in_code {
            true => *self.numbers.entry((place.owner, name)).and_modify(|count| *count += 1).or_insert(1),
            false => 0,
        };
        let (name, supertypes) = (self.symbols.add_name(name), self.symbols.add_name(supertypes));
        // The brace's end, since the skeleton gives it the start of any tokens dropped before it.
        let body_start = self.source_bytes(body.child(0).unwrap_or(body)).end.saturating_sub(1);
        let extent = self.tokens.extent(&self.lines, self.source_bytes(node));
        self.symbols.types.push(TypeDecl { name, kind, outer: place.owner, number, supertypes, extent, body_start });
        let index = self.symbols.types.len() as u32 - 1;
        if place.class_depth < DEEPEST_CLASS {
            self.visit_children(body, Place { owner: Some(index), class_depth: place.class_depth + 1, in_code: false });
        }
        index
    }

    fn callable(&mut self, node: Node<'a>, kind: MemberKind, parameters: Option<Node<'a>>, place: Place) {
        let owner = self.owner(place);
        let params = Vec::from_iter(self.parameters(parameters).into_iter().map(|it| it.value_type)).join(",");
        let result = part(node, Part::Type).map(|result| erased(result, self.parsed)).unwrap_or_default();
        self.add_member(self.source_bytes(node), self.name_of(node), kind, owner, &params, &result);
        if let Some(body) = part(node, Part::Body) {
            self.code_starts_at(body);
            self.visit_code(body, owner, place);
        }
    }

    fn initializer(&mut self, node: Node<'a>, name: &str, place: Place) {
        let owner = self.owner(place);
        self.add_member(self.source_bytes(node), name, MemberKind::Initializer, owner, "", "").modifiers.is_static =
            name == "<clinit>";
        self.code_starts_at(node);
        self.visit_code(node, owner, place);
    }

    fn fields(&mut self, node: Node<'a>, place: Place) {
        let owner = self.owner(place);
        let value_type = part(node, Part::Type).map(|node| erased(node, self.parsed)).unwrap_or_default();
        for declarator in children(node).filter(|child| child.kind() == "variable_declarator") {
            let (bytes, name) = (self.source_bytes(node), self.name_of(declarator));
            self.add_member(bytes, name, MemberKind::Field, owner, "", &value_type);
            if let Some(equals) = children(declarator).find(|child| child.kind() == "=") {
                self.code_starts_at(equals);
            }
        }
        self.visit_code(node, owner, place);
    }

    fn enum_constant(&mut self, node: Node<'a>, place: Place) {
        let (owner, value_type) = (self.owner(place), self.owner_name(place));
        let constant =
            self.add_member(self.source_bytes(node), self.name_of(node), MemberKind::Field, owner, "", &value_type);
        constant.modifiers = Modifiers { is_public: true, is_static: true, ..Modifiers::default() };
        self.visit_code(node, owner, place);
    }

    fn add_member(
        &mut self,
        bytes: Range<u32>,
        name: &str,
        kind: MemberKind,
        owner: u32,
        params: &str,
        value_type: &str,
    ) -> &mut MemberDecl {
        let extent = self.tokens.extent(&self.lines, bytes);
        let member = MemberDecl {
            name: self.symbols.add_name(name),
            params: self.symbols.add_name(params),
            value_type: self.symbols.add_name(value_type),
            modifiers: modifiers(self.tokens, self.tokens.index_at(extent.bytes.start)),
            alias: Name::default(),
            optional_params: 0,
            body_start: extent.bytes.end,
            kind,
            owner: Some(owner),
            extent,
        };
        let index = self.symbols.members.len();
        self.symbols.members.push(member);
        &mut self.symbols.members[index]
    }

    fn code_starts_at(&mut self, node: Node<'a>) {
        let start = self.source_bytes(node).start;
        if let Some(member) = self.symbols.members.last_mut() {
            member.body_start = start;
        }
    }

    /// A member outside any class belongs to the unnamed class of a compact source file.
    fn owner(&mut self, place: Place) -> u32 {
        place.owner.or(self.compact_class).unwrap_or_else(|| {
            let end = self.tokens.text.len() as u32;
            let extent = Extent { bytes: 0..end, start_line: 1, end_line: self.lines.line_of(end), doc: 0..0 };
            let (name, kind) = (self.symbols.add_name(""), TypeKind::Class);
            let class = TypeDecl { name, kind, outer: None, number: 0, supertypes: name, extent, body_start: 0 };
            self.symbols.types.push(class);
            *self.compact_class.insert(self.symbols.types.len() as u32 - 1)
        })
    }

    fn owner_name(&self, place: Place) -> String {
        place.owner.map_or("", |owner| self.symbols.name(self.symbols.types[owner as usize].name)).to_owned()
    }

    fn name_of(&self, node: Node<'a>) -> &'a str {
        part(node, Part::Name).map_or("", |name| text_of(name, self.parsed))
    }

    fn parameters(&self, list: Option<Node<'a>>) -> Vec<Parameter<'a>> {
        let open = list.map(|list| self.tokens.index_at(self.source_bytes(list).start));
        open.map(|open| parameters(self.tokens, open)).unwrap_or_default()
    }

    fn source_bytes(&self, node: Node<'a>) -> Range<u32> {
        let Range { start, end } = node.byte_range();
        match self.skeleton {
            Some(skeleton) => skeleton.origin(start).start..skeleton.origin(end.max(start + 1) - 1).end,
            None => start as u32..end as u32,
        }
    }
}
