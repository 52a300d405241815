//! Assignments, as every language of the C family writes them.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::facts::is_word_char;

/// Whether the line stores into the variable, or into an element of it.
pub fn assigns(line: &str, name: &str) -> bool {
    static AFTER: LazyLock<Regex> =
        LazyLock::new(|| pattern(r"^\s*(?:\[[^=]*?\]\s*)*(?:\+\+|--|(?:[-+*/%&|^]|<<|>>>?)?=(?:[^=]|$))"));
    static BEFORE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?:\+\+|--)(?:[\w$]+\.)*$"));
    line.match_indices(name).any(|(at, _)| {
        let (before, after) = (&line[..at], &line[at + name.len()..]);
        let is_whole = !before.ends_with(is_word_char) && !after.starts_with(is_word_char);
        is_whole && (AFTER.is_match(after) || BEFORE.is_match(before))
    })
}

#[cfg(test)]
mod tests {
    #[test]
    fn tells_a_store_from_a_look() {
        for line in ["this.size = n;", "size+=2;", "size[i][j] >>>= 1;", "f(++it.size);", "size--;", "size ="] {
            assert!(super::assigns(line, "size"), "{line}");
        }
        for line in ["size == n", "size <= n", "size != n", "n = size;", "resize = 1;", "a[size] = 1;", "sizes++"] {
            assert!(!super::assigns(line, "size"), "{line}");
        }
    }
}
