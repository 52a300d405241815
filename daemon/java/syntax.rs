//! Reads small things off tree-sitter-java's nodes.

use tree_sitter::Node;

use super::lexer::{Kind, tokenize};
use super::symbols::Modifiers;

const TEST_ANNOTATIONS: [&str; 6] =
    ["Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Theory"];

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
            node.child_by_field_name("name").filter(|&name| text_of(name, parsed) != "this")?;
            let dimensions = node.child_by_field_name("dimensions").map(|node| erased(node, parsed));
            (node.child_by_field_name("type")?, dimensions.unwrap_or_default())
        }
        "spread_parameter" => {
            (children(node).find(|child| child.kind() != "modifiers" && !child.is_extra())?, "...".to_owned())
        }
        _ => return None,
    };
    Some(simple_name(&erased(written, parsed)).to_owned() + &suffix)
}

pub fn modifiers(declaration: Node, parsed: &str) -> Modifiers {
    let mut found = Modifiers::default();
    for modifier in declaration.child(0).filter(|first| first.kind() == "modifiers").into_iter().flat_map(children) {
        match modifier.kind() {
            "public" => found.is_public = true,
            "private" => found.is_private = true,
            "static" => found.is_static = true,
            _ => {
                let annotation = modifier.child_by_field_name("name").map_or("", |name| text_of(name, parsed));
                found.is_test |= TEST_ANNOTATIONS.contains(&simple_name(annotation));
            }
        }
    }
    found
}

/// What follows the last dot.
pub fn simple_name(dotted: &str) -> &str {
    dotted.rsplit('.').next().unwrap_or(dotted)
}
