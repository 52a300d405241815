//! What each line of a resource defines: a property's key, or the table that some SQL is about.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Properties,
    Yaml,
    Sql,
    Markup,
    Script,
    Plain,
}

impl Format {
    pub fn of(path: &str) -> Self {
        match path.rsplit('.').next().unwrap_or_default() {
            "properties" | "conf" | "toml" | "config" => Self::Properties,
            "yml" | "yaml" => Self::Yaml,
            "sql" => Self::Sql,
            "xml" | "html" | "xhtml" | "jsp" => Self::Markup,
            "gradle" | "kts" | "kt" | "groovy" | "js" | "css" | "json" => Self::Script,
            _ => Self::Plain,
        }
    }

    /// What a person calls a key of this format.
    pub fn key_noun(self) -> &'static str {
        if self == Self::Sql { "table" } else { "key" }
    }

    /// The text without comments and, where they mean nothing, without spaces at the ends of lines.
    pub fn essence(self, text: &str) -> String {
        static COMMENTS: LazyLock<[Regex; 5]> = LazyLock::new(|| {
            [
                r"(?m)^\s*[#!].*",
                r"(?m)(^|\s)#.*",
                r"(?m)(^|\s)--.*|(?s:/\*.*?\*/)",
                r"(?s)<!--.*?-->",
                r"(?m)(^|\s)//.*|(?s:(^|\s)/\*.*?\*/)",
            ]
            .map(pattern)
        });
        let bare = COMMENTS.get(self as usize).map_or(text.into(), |comment| comment.replace_all(text, ""));
        match self {
            Self::Plain => bare.into(),
            Self::Yaml | Self::Properties => {
                let lines =
                    bare.lines().map(|line| if self == Self::Yaml { line.trim_end().into() } else { unspaced(line) });
                Vec::from_iter(lines.filter(|line: &String| !line.is_empty())).join("\n")
            }
            _ => Vec::from_iter(bare.split_whitespace()).join(" ").replace("> <", "><"),
        }
    }

    /// One for each line.
    pub fn keys(self, text: &str) -> Vec<Option<String>> {
        static TABLE: LazyLock<Regex> = LazyLock::new(|| {
            pattern(
                r#"(?i)\b(?:into|update|table(?: if (?:not )?exists)?|delete from|index \w+ on)\s+["`]?(?:\w+\.)?(\w+)"#,
            )
        });
        let (mut parents, mut running) = (Vec::<(usize, &str)>::new(), None::<String>);
        let mut keys = Vec::new();
        for line in text.lines() {
            let bare = line.trim_start();
            let says_nothing = bare.is_empty() || bare.starts_with(['#', '!']) || bare.starts_with("--");
            keys.push(match self {
                _ if says_nothing => None,
                Self::Properties => {
                    let key = running.take().or(bare.split(['=', ':', ' ']).next().map(String::from));
                    running = key.clone().filter(|_| line.ends_with('\\'));
                    key
                }
                Self::Yaml => {
                    let entry = bare.trim_start_matches("- ");
                    let indent = line.len() - entry.len();
                    parents.retain(|&(outer, _)| outer < indent);
                    let key = entry.split_once(": ").map(|(key, _)| key).or(entry.strip_suffix(':'));
                    parents.extend(key.map(|key| (indent, key.trim_matches(['"', '\'']))));
                    Some(Vec::from_iter(parents.iter().map(|&(_, key)| key)).join("."))
                }
                Self::Sql => {
                    let table = running.take().or_else(|| Some(TABLE.captures(line)?[1].to_owned()));
                    running = table.clone().filter(|_| !line.trim_end().ends_with(';'));
                    table
                }
                _ => None,
            });
        }
        keys
    }
}

/// `a = b` is `a=b`.
fn unspaced(line: &str) -> String {
    line.split_once('=').map_or(line.trim().into(), |(key, value)| format!("{}={}", key.trim(), value.trim_start()))
}
