//! A method of the corpus, and the ways in which people ask for it.

use autofl::v1::Method;

use crate::rig::class_and_name;

const MOST_QUERY_WORDS: usize = 6;

#[derive(Clone)]
pub struct Sample {
    pub method: Method,
    /// The first sentence of its Javadoc, or nothing.
    pub summary: String,
}

impl Sample {
    /// In turn: a typo in its bare name, in its name after its class, and in its class.
    pub fn misspelt(&self, turn: usize) -> String {
        let (class, name) = self.names();
        match turn % 3 {
            0 => with_typo(name),
            1 => format!("{class}.{}", with_typo(name)),
            _ => format!("{}.{name}", with_typo(class)),
        }
    }

    /// Whether a match is right for `misspelt`, which cannot tell the method from its namesakes.
    pub fn is_meant_by_typo(&self, turn: usize, found: &Method) -> bool {
        let ((class, name), (found_class, found_name)) = (self.names(), class_and_name(found));
        found_name == name && (turn.is_multiple_of(3) || found_class.rsplit('.').next() == Some(class))
    }

    /// In turn: its name, its class and name, and the first words of its Javadoc if it has any.
    pub fn query(&self, turn: usize) -> String {
        let (class, name) = self.names();
        let words: Vec<_> = self.summary.split_whitespace().take(MOST_QUERY_WORDS).collect();
        match turn % 3 {
            0 => name.into(),
            2 if words.len() > 1 => words.join(" "),
            _ => format!("{class} {name}"),
        }
    }

    /// The same method in one of the copies that `corpus::multiply` makes.
    pub fn in_copy(&self, copy: usize) -> Self {
        let method = Method { signature: format!("copy{copy}.{}", self.method.signature), ..self.method.clone() };
        Self { method, summary: self.summary.clone() }
    }

    fn names(&self) -> (&str, &str) {
        let (class, name) = class_and_name(&self.method);
        (class.rsplit('.').next().unwrap_or(class), name)
    }
}

/// Swaps two letters near the end.
fn with_typo(name: &str) -> String {
    let mut letters: Vec<char> = name.chars().collect();
    let end = letters.len();
    letters.swap(end.saturating_sub(3), end.saturating_sub(2));
    letters.into_iter().collect()
}
