//! The words and numbers of code, resources and messages, in one spelling so that they can be compared.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

/// Each in lower case, with how often it occurs. `12.50` is `12.5`.
#[derive(Clone, Default)]
pub struct Terms(BTreeMap<String, u32>);

impl Terms {
    pub fn of<S: AsRef<str>>(texts: impl IntoIterator<Item = S>) -> Self {
        let mut terms = BTreeMap::new();
        for text in texts {
            spellings(text.as_ref()).for_each(|(term, _)| *terms.entry(term).or_default() += 1);
        }
        Self(terms)
    }

    /// Those that it has more often than the other.
    pub fn without(&self, other: &Self) -> Self {
        let more = self.0.iter().filter(|&(term, count)| other.0.get(term).is_none_or(|others| count > others));
        Self(more.map(|(term, &count)| (term.clone(), count)).collect())
    }

    /// The same, but a word counts only if the other lacks it: code repeats its names freely.
    pub fn new_against(&self, other: &Self) -> Self {
        let mut more = self.without(other);
        more.0.retain(|term, _| as_number(term).is_some() || !other.has(term));
        more
    }

    pub fn has(&self, term: &str) -> bool {
        self.0.contains_key(term)
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        self.0.keys().map(String::as_str)
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// If it is one number and nothing else.
    pub fn only_number(&self) -> Option<f64> {
        self.iter().next().filter(|_| self.len() == 1).and_then(as_number)
    }
}

/// Each term of a text, and how it is written there.
pub fn spellings(text: &str) -> impl Iterator<Item = (String, &str)> {
    static TERM: LazyLock<Regex> = LazyLock::new(|| pattern(r"[0-9][0-9_]*(?:\.[0-9]+)?|\p{L}[\p{L}0-9_]*"));
    TERM.find_iter(text).map(|found| {
        let term = found.as_str().replace('_', "").to_lowercase();
        let number = Some(&term).filter(|term| term.len() < 16).and_then(|term| as_number(term));
        (number.map_or(term, |number| number.to_string()), found.as_str())
    })
}

fn as_number(term: &str) -> Option<f64> {
    term.starts_with(|first: char| first.is_ascii_digit()).then(|| term.parse().ok())?
}

/// Whether a term turns up everywhere, so that a match says little.
pub fn is_common(term: &str) -> bool {
    const WORDS: &str = "true false null the and not for was java com org string value class item";
    term.len() < if as_number(term).is_some() { 2 } else { 3 } || WORDS.split(' ').any(|word| word == term)
}

/// A key, name or path as frameworks match it: `late-fee.rate` and `LATE_FEE_RATE` are the same.
pub fn folded(name: &str) -> String {
    name.chars().filter(|letter| letter.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// The keys, names and paths in a text, such as `a.b` in `${a.b:5}`.
pub fn names_in(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|letter: char| !letter.is_alphanumeric() && !"._-/".contains(letter));
    pieces.filter(|piece| (3..200).contains(&piece.len()))
}
