//! The values of a run, as people and models are shown them.

use std::sync::LazyLock;

use autofl::secrets::{has_secret, is_named_as_a_secret, masked_value};
use autofl::text::pattern;

use crate::conditions::Machine;
use crate::proof::{Difference, Event, EventKind};
use crate::terminal::{excerpt, one_line};

const LONGEST_VALUE: usize = 160;
const SHORTEST_SECRET: usize = 6;

/// A call with its arguments, such as `freeDays(14)`, and one thing that it was seen to return.
pub type Fact = (String, String);

pub fn shown(name: &str, value: &str) -> String {
    excerpt(&hidden(name, value), LONGEST_VALUE)
}

/// Masked by its own name, by those of its fields, and wherever it holds a secret variable's value.
fn hidden(name: &str, value: &str) -> String {
    static SECRETS: LazyLock<Vec<String>> = LazyLock::new(|| {
        let is_secret = |(name, value): &(String, String)| {
            value.len() >= SHORTEST_SECRET
                && name != "PWD"
                && name != "OLDPWD"
                && has_secret(&format!("{name}={value}"))
        };
        Machine::of_this_process().variables.into_iter().filter(is_secret).map(|(_, value)| value).collect()
    });
    if is_named_as_a_secret(simple(name)) && value.starts_with(['"', '[']) {
        return "***".into();
    }
    one_line(&masked_value(&SECRETS.iter().fold(value.to_owned(), |text, secret| text.replace(secret, "***"))))
}

fn simple(member: &str) -> &str {
    member.rsplit('.').next().unwrap_or(member)
}

/// Such as `freeDays(14)`.
pub fn call(member: &str, arguments: &[(String, String)]) -> String {
    let values =
        arguments.iter().filter(|(name, _)| name != "this").map(|(name, value)| excerpt(&shown(name, value), 40));
    format!("{}({})", simple(member), Vec::from_iter(values).join(", "))
}

/// Such as `days = 14, name = "Ann"`.
pub fn listed(event: &Event) -> String {
    Vec::from_iter(event.values.iter().map(|(name, value)| format!("{name} = {}", shown(name, value)))).join(", ")
}

/// What it is, and its value in the passing and in the failing run.
pub fn of_difference(Difference { event, arguments, name, passing, failing }: &Difference) -> [String; 3] {
    let own = if name.is_empty() { &event.member } else { name };
    let what = match event.kind {
        EventKind::Return => format!("{} returned", call(&event.member, arguments)),
        EventKind::Call => format!("{} got {name} =", simple(&event.member)),
        EventKind::Write => format!("{} set {name} to", simple(&event.member)),
        EventKind::Line => format!("{} went on to", call(&event.member, arguments)),
    };
    // A long start that both share would push the difference out of sight.
    let [passing, failing] = [passing, failing].map(|value| hidden(own, value));
    let shared = passing.chars().zip(failing.chars()).take_while(|(a, b)| a == b).count();
    let skipped = if shared > LONGEST_VALUE / 2 && passing != failing { shared - LONGEST_VALUE / 4 } else { 0 };
    let cut = |value: &str| {
        excerpt(
            &String::from_iter((skipped > 0).then_some('…').into_iter().chain(value.chars().skip(skipped))),
            LONGEST_VALUE,
        )
    };
    [what, cut(&passing), cut(&failing)]
}

/// A sentence for each result that an explanation states, and that no run of the same call gave.
pub fn contradicted(explanation: &str, facts: &[Fact]) -> Vec<String> {
    let claim = pattern(
        r#"(\w+\([^()]*\))`? (?:now )?return(?:s|ed) `?(-?\d+(?:\.\d+)?|true|false|null|"[^"]*")(?:[`,;:\s]|\.\s|\.?$)"#,
    );
    let is_same = |a: &str, b: &str| {
        a.replace(' ', "") == b.replace(' ', "") || a.parse::<f64>().is_ok_and(|a| b.parse() == Ok(a))
    };
    let check = |found: regex::Captures| {
        let (_, [call, stated]) = found.extract();
        let seen = Vec::from_iter(facts.iter().filter(|(own, _)| is_same(own, call)).map(|(_, result)| &**result));
        let first = seen.first().filter(|_| !seen.iter().any(|it| is_same(it, stated)))?;
        Some(format!("the model says that {call} returns {stated}, but in a run it returned {first}"))
    };
    claim.captures_iter(explanation).filter_map(check).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_result_that_no_run_gave_is_contradicted() {
        let facts = [("freeDays(14)".into(), "14".into()), ("freeDays(14)".into(), "2".into())];
        assert_eq!(
            contradicted("So `freeDays(14)` returns `7`, which is wrong.", &facts),
            ["the model says that freeDays(14) returns 7, but in a run it returned 14"]
        );
        for agreeing in ["freeDays(14) returns 14.", "freeDays(14) returned 2.0 before", "freeDays(3) returns 7"] {
            assert_eq!(contradicted(agreeing, &facts), [""; 0], "{agreeing}");
        }
    }

    #[test]
    fn a_secret_is_masked_by_its_name_or_that_of_its_field() {
        assert_eq!(shown("Db.getPassword", "\"hunter22\""), "***");
        assert!(!shown("db", "Db{user=\"ann\", password=\"hunter22\"}").contains("hunter22"));
        assert_eq!([shown("days", "14"), shown("key", "\"a\""), shown("apiKey", "\"a\"")], ["14", "\"a\"", "***"]);
    }

    #[test]
    fn the_key_of_an_entry_is_shown_unless_something_speaks_of_a_secret() {
        let link = "Link{key=\"a\", next=Link{value=2, cacheKey=\"b\"}}";
        assert_eq!(shown("link", link), link);
        for value in ["Link{key=\"password\", value=\"hunter22\"}", "Db{key=1, apiKey=\"hunter22\"}"] {
            assert!(!shown("it", value).contains("hunter22"), "{value}");
        }
    }
}
