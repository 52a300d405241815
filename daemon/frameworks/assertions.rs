//! How assertion libraries word what they expected and what they found.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

/// The first that matches counts.
static FORMS: LazyLock<[Regex; 7]> = LazyLock::new(|| {
    [
        // Mockito
        r"Wanted(?: but not invoked)?:(?<expected>.*?)(?:Actual invocations? ha|However, there w)[^\n]*(?<actual>.*)",
        // TestNG
        r"expected \[(?<expected>.*)\] but found \[(?<actual>.*)\]",
        // Truth's and Hamcrest's, then JUnit's, Spring's and AssertJ's for equality
        r"(?i)expected(?: size)?\s*:(?<expected>.*?)\s(?:but was\s*:|but:|got:|but got)(?<actual>.*)",
        // AssertJ's others, and Spring's for JSON
        r"Expecting (?:\w+ )*message to be:(?<expected>.*?)but was:(?<actual>.*?)(?:Throwable that|$)",
        r"Expecting[^\n]*:(?<actual>.*?)\n\s*(?:not )?to [^\n]*:(?<expected>.*?)(?:\n(?:but|some|and elements|when|ignoring) |$)",
        r"(?i)expected(?<expected>.*?)\sbut (?:was|found|got)(?<actual>.*)",
        r"Expecting value to be (?<expected>\w+) but was (?<actual>\w+)",
    ]
    .map(|form| pattern(&format!("(?s){form}")))
});

pub struct Comparison<'a> {
    pub expected: &'a str,
    pub actual: &'a str,
    /// What stands before the values.
    pub lead: &'a str,
}

pub fn comparison(message: &str) -> Option<Comparison<'_>> {
    let found = FORMS.iter().find_map(|form| form.captures(message))?;
    let [expected, actual] = ["expected", "actual"].map(|name| found.name(name).map_or("", |value| value.as_str()));
    Some(Comparison { expected, actual, lead: &message[..found.get_match().start()] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_library_s_values_are_told_apart() {
        for message in [
            "total ==> expected: <41> but was: <52>",
            "Status expected:<41> but was:<52>",
            "\nexpected: 41\n but was: 52",
            "\nExpected size: 41 but was: 52 in:\n[a]",
            "\nExpecting actual:\n  [52]\nto contain exactly (and in same order):\n  [41]\nbut some were not found:\n  [52]",
            "JSON path \"$.a\"\nExpected: is <41>\n     but: was <52>",
            "expected [41] but found [52]",
            "Argument(s) are different! Wanted:\nmail.send(41);\nActual invocations have different arguments:\nmail.send(52);",
        ] {
            let Comparison { expected, actual, .. } = comparison(message).unwrap();
            assert!(expected.contains("41") && !expected.contains("52"), "{message}");
            assert!(actual.contains("52") && !actual.contains("41"), "{message}");
        }
    }
}
