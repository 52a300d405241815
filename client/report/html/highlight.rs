//! Colours for Java, a line at a time.

use std::sync::LazyLock;

use regex::Regex;

/// Each group is named for its class in the style sheet.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r#"(?x)
          (?<comment> //.* | /\* )
        | (?<string> """ | "(?:\\.|[^"\\])*" | '(?:\\.|[^'\\])+' )
        | (?<annotation> @\w+ )
        | (?<number> \b\d[\w.]* )
        | (?<keyword> \b(?:abstract|assert|boolean|break|byte|case|catch|char|class|continue|default|do|double|else
            |enum|extends|false|final|finally|float|for|if|implements|instanceof|int|interface|long|native|new|null
            |private|protected|public|return|short|static|super|switch|synchronized|this|throws?|transient|true|try
            |var|void|volatile|while|yield)\b )"#;
    Regex::new(pattern).expect("the pattern is valid")
});

#[derive(Default)]
pub struct Highlighter {
    /// The class and the terminator of a comment or text block that an earlier line opened.
    open: Option<(&'static str, &'static str)>,
}

impl Highlighter {
    /// The whole line in pieces, each with its class; plain code has the empty one.
    pub fn spans<'a>(&mut self, line: &'a str) -> Vec<(&'static str, &'a str)> {
        let mut spans = Vec::new();
        let mut at = 0;
        while at < line.len() {
            let (class, end) = self.next_span(line, at);
            spans.push((class, &line[at..end]));
            at = end;
        }
        spans
    }

    fn next_span(&mut self, line: &str, at: usize) -> (&'static str, usize) {
        if let Some((class, terminator)) = self.open {
            let Some(found) = line[at..].find(terminator) else { return (class, line.len()) };
            self.open = None;
            return (class, at + found + terminator.len());
        }
        let Some(groups) = TOKEN.captures_at(line, at) else { return ("", line.len()) };
        let token = groups.get_match();
        if token.start() > at {
            return ("", token.start());
        }
        let class = TOKEN.capture_names().flatten().find(|name| groups.name(name).is_some()).unwrap_or_default();
        self.open = match token.as_str() {
            "/*" => Some((class, "*/")),
            r#"""""# => Some((class, r#"""""#)),
            _ => None,
        };
        (class, token.end())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_runs_over_lines_and_a_string_hides_its_opener() {
        let mut highlighter = Highlighter::default();
        let first = [("string", r#""/*""#), ("", " "), ("comment", "/*"), ("comment", " if")];
        assert_eq!(highlighter.spans(r#""/*" /* if"#), first);
        assert_eq!(highlighter.spans("do */ new"), [("comment", "do */"), ("", " "), ("keyword", "new")]);
    }

    #[test]
    fn spans_always_add_up_to_the_line() {
        let pieces = ["\"", "'", "\\", "/", "*", "if", " ", "é", "1", "@", "\"\"\""];
        let (mut random, mut highlighter) = (fastrand::Rng::with_seed(5), Highlighter::default());
        for _ in 0..1000 {
            let line: String = (0..random.usize(..20)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert_eq!(highlighter.spans(&line).into_iter().map(|(_, text)| text).collect::<String>(), line);
        }
    }
}
