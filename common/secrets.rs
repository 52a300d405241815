//! Hides the values of keys such as `password`, `secret` and `token` in resources and build files.

use std::sync::LazyLock;

use regex::Regex;

use crate::text::pattern;

const MASK: &str = "***";
const KEY: &str = r"(?:pass(?:word|wd|phrase)|pwd|secret|token|credential|authorization|(?:api|private|access|signing|encryption|license)[-_. ]?key|[._-](?:pass|key)\b)";

static MENTION: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i){KEY}|://.*@|identified\s+by")));
/// In each, the first group stays and the rest of the match is the value.
static VALUES: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        format!(r#"({KEY}[\w.\-]*["'][^<>]*?\bvalue\s*=\s*)(?:"[^"]*"|'[^']*')"#),
        format!(r"(<[\w.:\-]*{KEY}[\w.\-]*(?:\s[^<>]*)?>)(?:<!\[CDATA\[.*|[^<]+)"),
        format!(r#"({KEY}[\w.\-]*["']?\]?\s*[:=]\s*)\S.*"#),
        format!(r#"((?:{KEY}[\w.\-]*(?:["']\s*,)?|identified\s+by)[\s(]+)(?:"[^"]*"|'[^']*')"#),
        format!(r"^(\s*[\w.\-]*{KEY}[\w.\-]*[ \t]+)[^\s:={{(*]\S*\s*$"),
        format!(r"(--[\w\-]*{KEY}[\w\-]* +)\S+"),
        r"(://[^/\s:@]*:)[^/\s]+@".into(),
    ]
    .map(|value| pattern(&format!("(?i){value}")))
});
/// A value that goes on in the lines below: a YAML block, an XML element, or a name whose value follows.
static OPENS_BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r#"(?i){KEY}[\w.\-]*["']?(?:\s*:\s*(?:[|>\[][-+]?)?|\s*=\s*(?:\[|""")?|>|\s*\{{)\s*$"#))
});
static NAMES_NEXT_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)name\W+[\w.\-]*{KEY}[^\s]*\s*$")));
static SQL_INSERT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)\b(?:insert|merge)\s+into\b"));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"'(?:[^']|'')*'"));

/// The text with as many lines as before. Where a format leaves doubt, it hides more than it must.
pub fn masked(text: &str) -> String {
    let (mut shown, mut block, mut continues) = (String::with_capacity(text.len()), None, false);
    let (mut in_pem, mut in_insert, mut has_secret_column) = (false, false, false);
    for line in text.lines() {
        let indent = line.len() - line.trim_start().len();
        let is_inside = |&opened: &usize| indent > opened || line.trim_start().starts_with("- ") && indent == opened;
        block = block.filter(|opened| line.trim().is_empty() || is_inside(opened));
        let mentions = MENTION.is_match(line);
        in_pem |= line.contains("-----BEGIN") && line.contains("PRIVATE KEY");
        in_insert |= SQL_INSERT.is_match(line);
        has_secret_column |= in_insert && mentions;

        if in_pem || continues || block.is_some() && !line.trim().is_empty() {
            shown.extend([&line[..indent], MASK]);
        } else if has_secret_column {
            shown += &QUOTED.replace_all(line, format!("'{MASK}'"));
        } else if mentions {
            let hide = |line: String, value: &Regex| value.replace_all(&line, format!("${{1}}{MASK}")).into_owned();
            shown += &VALUES.iter().fold(line.to_owned(), hide);
            block = OPENS_BLOCK.is_match(line).then_some(indent);
        } else {
            shown += line;
        }
        shown.push('\n');

        continues = (mentions || continues) && line.ends_with('\\') || mentions && NAMES_NEXT_VALUE.is_match(line);
        in_pem &= !line.contains("-----END");
        in_insert &= !line.trim_end().ends_with(';');
        has_secret_column &= in_insert;
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_hidden_in_every_format_and_its_neighbours_are_not() {
        for text in [
            "spring.datasource.password=hunter2",
            "db.PASSWORD hunter2",
            "app.api-key = two \\\n  hunter2",
            "  client-secret: \"hunter2\"",
            "token: |\n  one\n\n  hunter2",
            "tokens:\n- hunter2",
            "- name: DB_PASSWORD\n  value: hunter2",
            "{\"accessToken\": \"hunter2\"}",
            "<db.password>hunter2</db.password>",
            "<password>\n  hunter2\n</password>",
            "<property name=\"password\" value=\"hunter2\"/>",
            "password 'hunter2'",
            "systemProperty(\"db.password\", \"hunter2\")",
            "url=jdbc:h2:mem:a;PASSWORD=hunter2",
            "url: https://me:hunter2@example.com/a",
            "CREATE USER a IDENTIFIED BY 'hunter2';",
            "insert into users (name, password) values\n('a', 'hunter2');",
            "-----BEGIN RSA PRIVATE KEY-----\nhunter2\n-----END RSA PRIVATE KEY-----",
        ] {
            let shown = masked(&format!("before=1\n{text}\nafter='2'\n"));
            assert!(!shown.contains("hunter2"), "{shown}");
            assert!(shown.starts_with("before=1\n") && shown.ends_with("\nafter='2'\n"), "{shown}");
            assert_eq!(shown.lines().count(), text.lines().count() + 2);
        }
    }
}
