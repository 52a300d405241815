//! Hides the values of keys such as `password`, `secret` and `token` in resources, build files and a run's values.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use crate::text::pattern;

const MASK: &str = "***";
/// The end of a name that says that its value is secret. `pass` and `key` count only as words of their own.
const KEY: &str = concat!(
    r"(?:pass(?:word|wd|phrase|code)|pwd|secret|token|credential|authorization",
    r"|(?:api|private|access|account|master|signing|encryption|license)[-_. ]?key",
    r#"|(?:[._-]|^[\s-]*|["'<;?&{]|, *)(?:pass|pw|key|sig)(?-u:\b)|(?-iu:[a-z0-9](?:Pass|Pw|Key)\b))"#,
);
/// Credentials that their issuers give a form of their own, and which are secret under any name.
const ISSUED: &str = concat!(
    r"\b(?:(?:AKIA|ASIA)[A-Z2-7]{16}|AIza[\w-]{35}|(?:gh[oprsu]|github_pat|npm|[rs]k_live|[rs]k_test)_\w{20,}",
    r"|(?:glpat|sk|xox[abprs])-[\w-]{20,}|SG\.[\w.-]{60,}|eyJ[\w-]{8,}\.eyJ[\w.-]+|Bearer [\w.~+/=-]{16,}",
    r"|hooks\.slack\.com/services/[\w/]+)",
);

/// It reads every resource. With Unicode's words it would be too large for a DFA, and many times slower.
static MENTION: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"(?im){KEY}|(?:://|jdbc:).*@|identified\s+by|(?-iu:{ISSUED})")));
/// In each, the first group stays and the rest of the match is the value.
static VALUES: LazyLock<[Regex; 10]> = LazyLock::new(|| {
    [
        format!(r#"({KEY}[\w.\-]*["'][^<>]*?\bvalue\s*=\s*)(?:"[^"]*"|'[^']*')"#),
        format!(r"((?:<[\w.:\-]*{KEY}|<pass\b|<key\b)[\w.\-]*(?:\s[^<>]*)?>)(?:<!\[CDATA\[.*|[^<]+)"),
        format!(r#"({KEY}[\w.\-]*["']?\]?\s*[:=]\s*)\S.*"#),
        format!(r#"((?:{KEY}[\w.\-]*(?:["']\s*,)?|identified\s+by)[\s(]+)(?:"[^"]*"|'[^']*')"#),
        format!(r"^(\s*[\w.\-]*{KEY}[\w.\-]*[ \t]+)[^\s:={{(*]\S*\s*$"),
        format!(r"(--[\w\-]*{KEY}[\w\-]* +)\S+"),
        r"(://[^/\s:@]*:)[^/\s]+@".into(),
        r"(https?://)(?-u:[\w-]{20,})@".into(),
        r"(jdbc:[\w:]+:[^/\s:@]+/)\S+@".into(),
        format!("()(?-iu:{ISSUED})"),
    ]
    .map(|value| pattern(&format!("(?i){value}")))
});
/// A value that goes on in the lines below: a YAML block, an XML element, or a name whose value follows.
static OPENS_BLOCK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r#"(?i){KEY}[\w.\-]*["']?(?:\s*:\s*(?:[|>\[][-+]?)?|\s*=\s*(?:\[|""")?|>|\s*\{{)\s*$"#))
});
static NAMES_NEXT_VALUE: LazyLock<Regex> = LazyLock::new(|| pattern(&format!(r"(?i)name\W+[\w.\-]*{KEY}[^\s]*\s*$")));
static SQL_INSERT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i-u)\b(?:insert|merge)\s+into\b"));
static SWITCH: LazyLock<Regex> = LazyLock::new(|| pattern(r#"^(?:"(?:true|false)"|(?:true|false)\s*$)"#));
static QUOTED: LazyLock<Regex> = LazyLock::new(|| pattern(r"'(?:[^']|'')*'"));

/// The text with as many lines as before. Where a format leaves doubt, it hides more than it must.
pub fn masked(text: &str) -> String {
    let (mut shown, mut block, mut continues) = (String::with_capacity(text.len()), None, false);
    if !MENTION.is_match(text) {
        text.lines().for_each(|line| shown.extend([line, "\n"]));
        return shown;
    }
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
            let hide = |line: String, value: &Regex| value.replace_all(&line, without_value).into_owned();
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

pub fn has_secret(text: &str) -> bool {
    masked(text).trim_end() != text.trim_end()
}

/// For a name in code, where a key is most often a map's.
pub fn is_named_as_a_secret(name: &str) -> bool {
    static OF_A_MAP: LazyLock<Regex> = LazyLock::new(|| pattern("(?i)keys?$"));
    static OF_A_LOCK: LazyLock<Regex> =
        LazyLock::new(|| pattern("(?i)api|secret|private|access|sign|crypt|account|auth|master"));
    has_secret(&format!("{name}=x1y2z3w4")) && (!OF_A_MAP.is_match(name) || OF_A_LOCK.is_match(name))
}

/// For an object with its fields. A resource's rule for `key=` would hide a map's entry, and all the fields after it.
pub fn masked_value(value: &str) -> String {
    static KEY_FIELD: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(?:\{|, )\w*keys?="));
    let mut ends = Vec::from_iter(KEY_FIELD.find_iter(value).map(|field| field.end() - 1));
    if !ends.is_empty() && value.split(|it: char| !it.is_alphanumeric() && it != '_').any(is_named_as_a_secret) {
        ends.clear();
    }
    let (mut text, mut start) = (String::new(), 0);
    for end in ends.into_iter().chain([value.len()]) {
        text += masked(&value[start..end]).trim_end_matches('\n');
        start = end;
    }
    text
}

/// A switch such as `primaryKey="true"` is no secret, but the rest of its line may hold one.
fn without_value(found: &Captures) -> String {
    let (whole, name) = (&found[0], &found[1]);
    let value = &whole[name.len()..];
    if SWITCH.is_match(value) && !MENTION.is_match(value) { whole.into() } else { format!("{name}{MASK}") }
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
            "db:\n  pass: hunter2",
            "jwt:\n  key: hunter2",
            "- key: >\n    hunter2",
            "db: {user: a, pass: hunter2}",
            "{\"key\": \"hunter2\"}",
            "<pass>hunter2</pass>",
            "dbPass=hunter2",
            "DB_PW=hunter2",
            "store=DefaultEndpointsProtocol=https;AccountName=a;AccountKey=hunter2==;EndpointSuffix=b",
            "blob=https://example.com/a?sv=1&sig=hunter2",
            "url=jdbc:oracle:thin:scott/hunter2@db:1521/orcl",
            "url=jdbc:oracle:thin:scott/\"hunter2@\"@//db:1521/orcl",
            "remote=https://hunter2hunter2hunter2@example.com/a.git",
            "bot: ghp_hunter2hunter2hunter2hunter2hunter2",
            "header: Bearer hunter2hunter2hunter2",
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

    #[test]
    fn a_word_that_only_looks_like_a_secrets_name_hides_nothing() {
        for text in [
            "bypass: all",
            "passenger: Ann",
            "keyspace: shop",
            "monkey=1",
            "<entry key=\"rate\" value=\"5\"/>",
            "<constraints primaryKey=\"true\" nullable=\"false\"/>",
            "id int primary key, name varchar(5)",
            "url=jdbc:oracle:thin:@db:1521/orcl",
        ] {
            assert_eq!(masked(text), format!("{text}\n"));
        }
    }

    #[test]
    fn any_text_keeps_its_number_of_lines() {
        let pieces =
            ["key", "Pass", ":", "=", " ", "\n", "\r\n", "é", "<", ">", "'", "\\", "|", "- ", "jdbc:a:b/", "@"];
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..500 {
            let text = String::from_iter((0..random.usize(..30)).map(|_| random.choice(pieces).unwrap()));
            assert_eq!(masked(&text).lines().count(), text.lines().count(), "{text:?}");
        }
    }
}
