//! Reads small things off tree-sitter-java's nodes.

use std::sync::LazyLock;

use tree_sitter::{Language, Node};

use super::lexer::{Kind, tokenize};
use crate::languages::facts::simple_name;

/// The children that the grammar names.
#[derive(Clone, Copy)]
pub enum Part {
    Body,
    Condition,
    Dimensions,
    Name,
    Object,
    Parameters,
    Type,
}

/// By id, because tree-sitter finds a name by comparing it with all of the grammar's.
pub fn part(node: Node<'_>, part: Part) -> Option<Node<'_>> {
    static IDS: LazyLock<[u16; 7]> = LazyLock::new(|| {
        let java = Language::from(tree_sitter_java::LANGUAGE);
        let id = |name| java.field_id_for_name(name).expect("the grammar has this field").get();
        ["body", "condition", "dimensions", "name", "object", "parameters", "type"].map(id)
    });
    node.child_by_field_id(IDS[part as usize])
}

pub fn children(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let mut cursor = node.walk();
    let mut more = cursor.goto_first_child();
    std::iter::from_fn(move || {
        let child = more.then(|| cursor.node())?;
        more = cursor.goto_next_sibling();
        Some(child)
    })
}

pub fn text_of<'a>(node: Node, parsed: &'a str) -> &'a str {
    parsed.get(node.byte_range()).unwrap_or_default()
}

/// A type or dotted name without type arguments, annotations, comments or spaces.
pub fn erased(node: Node, parsed: &str) -> String {
    let text = text_of(node, parsed);
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._[]".contains(&byte)) {
        return text.to_owned();
    }
    let tokens = tokenize(text);
    let mut plain = String::new();
    let mut depth = 0;
    for (index, token) in tokens.list.iter().enumerate() {
        match token.kind {
            Kind::Mark(b'<' | b'(') => depth += 1,
            Kind::Mark(b'>' | b')') => depth -= 1,
            Kind::Word | Kind::Mark(b'.' | b'[' | b']') if depth == 0 && !tokens.follows(index, b'@') => {
                plain.push_str(tokens.text_at(index));
            }
            _ => {}
        }
    }
    plain
}

/// The simple erased type of a parameter. `None` for any other node.
pub fn parameter_type(node: Node, parsed: &str) -> Option<String> {
    let (written, suffix) = match node.kind() {
        "formal_parameter" => {
            // `Outer this` names the receiver and is no parameter.
            part(node, Part::Name).filter(|&name| text_of(name, parsed) != "this")?;
            let dimensions = part(node, Part::Dimensions).map(|node| erased(node, parsed));
            (part(node, Part::Type)?, dimensions.unwrap_or_default())
        }
        "spread_parameter" => {
            (children(node).find(|child| child.kind() != "modifiers" && !child.is_extra())?, "...".to_owned())
        }
        _ => return None,
    };
    Some(simple_name(&erased(written, parsed)).to_owned() + &suffix)
}
