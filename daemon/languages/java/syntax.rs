//! Reads small things off tree-sitter-java's nodes.

use std::sync::LazyLock;

use tree_sitter::{Language, Node, Tree};

use super::lexer::{Kind, tokenize};
use crate::languages::shared::{self, text_of};

/// `None` if parsing would take too much time or memory.
pub fn parse(text: &str, token_count: usize) -> Option<Tree> {
    shared::parse(&tree_sitter_java::LANGUAGE.into(), text, token_count)
}

/// The children that the grammar names.
#[derive(Clone, Copy)]
pub enum Part {
    Body,
    Condition,
    Name,
    Object,
    Parameters,
    Type,
}

/// By id, because tree-sitter finds a name by comparing it with all of the grammar's.
pub fn part(node: Node<'_>, part: Part) -> Option<Node<'_>> {
    static IDS: LazyLock<[u16; 6]> = LazyLock::new(|| {
        let java = Language::from(tree_sitter_java::LANGUAGE);
        let id = |name| java.field_id_for_name(name).expect("the grammar has this field").get();
        ["body", "condition", "name", "object", "parameters", "type"].map(id)
    });
    node.child_by_field_id(IDS[part as usize])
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
