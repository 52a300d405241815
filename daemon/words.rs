//! Splits identifiers and prose into the stemmed words that search and ranking compare.

use std::cell::RefCell;

use arrayvec::ArrayString;
use rust_stemmers::{Algorithm, Stemmer};
use xxhash_rust::xxh3::xxh3_64;

use crate::languages::facts::Keyword;
use crate::languages::keyword;

/// Longer runs of letters are data, not words.
const LONGEST_WORD: usize = 40;
const CACHED_STEMS: usize = 1 << 14;

/// A word's hash, and its stem with that stem's hash. The stem is empty for a word to drop.
type CachedStem = (u64, ArrayString<44>, u64);

thread_local! {
    /// Stemming costs ten times as much as looking a word up. Each word has one place, which is one line of the CPU's cache.
    static STEMS: RefCell<Vec<CachedStem>> = RefCell::new(vec![CachedStem::default(); CACHED_STEMS]);
}

/// Visits the stem of each word that says something, and its hash: `parseHTTPHeaders` gives `pars`, `http` and
/// `header`. `visit` must not call back into this module.
pub fn each_stem(text: &str, mut visit: impl FnMut(&str, u64)) {
    STEMS.with_borrow_mut(|stems| {
        for word in split(text).filter(|word| (2..=LONGEST_WORD).contains(&word.len())) {
            let key = xxh3_64(word.as_bytes());
            let cached = &mut stems[key as usize % CACHED_STEMS];
            if cached.0 != key {
                let stem = stem(word);
                *cached = (key, ArrayString::from(&stem).unwrap_or_default(), xxh3_64(stem.as_bytes()));
            }
            if !cached.1.is_empty() {
                visit(&cached.1, cached.2);
            }
        }
    });
}

/// The distinct stems of a text, sorted.
pub fn stems(text: &str) -> Vec<String> {
    let mut stems = Vec::new();
    each_stem(text, |stem, _| stems.push(stem.to_owned()));
    stems.sort_unstable();
    stems.dedup();
    stems
}

/// The runs of letters, digits and underscores in a text.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

/// The words of a text as they are written. Digits are words of their own.
pub fn split(text: &str) -> impl Iterator<Item = &str> {
    let bytes = text.as_bytes();
    let is_lower = |at: usize| bytes.get(at).is_some_and(|byte| byte.is_ascii_lowercase() || !byte.is_ascii());
    let is_upper = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_uppercase);
    let mut at = 0;
    std::iter::from_fn(move || {
        at += bytes[at..].iter().position(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii())?;
        let start = at;
        at += 1;
        if bytes[start].is_ascii_digit() {
            at += bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        } else if is_upper(start) && is_upper(at) {
            // The last capital of `HTTPHeader` begins the next word.
            while is_upper(at) && !is_lower(at + 1) {
                at += 1;
            }
        } else {
            while is_lower(at) {
                at += 1;
            }
        }
        Some(&text[start..at])
    })
}

fn stem(word: &str) -> Box<str> {
    let lower = word.to_lowercase();
    // The `Return` of `getReturnType` is no keyword.
    let says_nothing = is_filler(&lower) || keyword(word) == Some(Keyword::Syntax);
    if says_nothing { Box::default() } else { Stemmer::create(Algorithm::English).stem(&lower).into() }
}

/// Words of English and Javadoc that say nothing about what code does.
#[rustfmt::skip]
fn is_filler(word: &str) -> bool {
    matches!(
        word,
        "an" | "and" | "are" | "as" | "be" | "by" | "in" | "it" | "its" | "of" | "on" | "or" | "that" | "the" | "was"
            | "will" | "param" | "returns" | "link" | "since" | "see" | "li" | "ul" | "tt" | "br"
    )
}

/// Whether it is worth telling a person that two texts share this word. Those that are not still count in scores.
pub fn is_telling(word: &str) -> bool {
    const PLAIN: &str = "about after all also and any are been before both but can cannot com could did does each \
        expected false for from get had has have into its java lang may must non not null once only org other out set \
        shall should some string such test tests than that the them then there these they this true util was were what \
        when where which while will with without would";
    let word = word.to_lowercase();
    let is_number = word.starts_with(|first: char| first.is_ascii_digit());
    word.chars().count() > if is_number { 1 } else { 2 } && !PLAIN.split(' ').any(|plain| plain == word)
}

/// Keywords count as words only in capitals, and one inside a string is data, not syntax.
pub fn with_quoted_keywords(code: &str) -> String {
    let quoted = code.split('"').skip(1).step_by(2).flat_map(split).filter(|word| keyword(word).is_some());
    quoted.fold(code.to_owned(), |text, keyword| text + " " + &keyword.to_uppercase())
}

/// The words in some code's strings, in capitals so that keywords count.
pub fn quoted(code: &str) -> String {
    code.split('"').skip(1).step_by(2).flat_map(split).map(|word| word.to_uppercase() + " ").collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_at_case_digits_and_punctuation() {
        let words: Vec<_> = split("parseHTTPHeaders2x MAX_SIZE größeÄndern").collect();
        assert_eq!(words, ["parse", "HTTP", "Headers", "2", "x", "MAX", "SIZE", "größeÄndern"]);
    }

    #[test]
    fn forms_of_a_word_share_a_stem_and_filler_has_none() {
        assert_eq!(stems("Returns the parsed headers"), stems("parseHeader"));
    }
}
