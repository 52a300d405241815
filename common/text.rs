//! Text as both programs read and word it.

use std::fmt::Display;
use std::io::Read;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs_io::DecodeReaderBytesBuilder;
use regex::Regex;

/// Reads bytes as UTF-8, whatever their encoding. `sample` is a copy of their start.
pub fn decoding<R: Read>(sample: &[u8], bytes: R) -> impl Read + use<R> {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, false);
    let encoding = detector.guess(None, Utf8Detection::Allow);
    DecodeReaderBytesBuilder::new().encoding(Some(encoding)).bom_override(true).strip_bom(true).build(bytes)
}

/// A whole file's text, with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    decoding(bytes, bytes).read_to_string(&mut text).expect("the decoder replaces what it cannot read");
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text }
}

/// Compiles a pattern that is written in the source.
pub fn pattern(regex: &str) -> Regex {
    Regex::new(regex).expect("the pattern is valid")
}

/// At most so many characters from the start.
pub fn first_chars(text: &str, count: usize) -> &str {
    &text[..text.char_indices().nth(count).map_or(text.len(), |(at, _)| at)]
}

/// Such as "1 run" or "5 runs".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// The first few of a list, such as "a, b, c and 4 more".
pub fn some_of(items: impl IntoIterator<Item: Display>) -> String {
    let mut items = items.into_iter();
    let shown = items.by_ref().take(3).map(|item| item.to_string()).collect::<Vec<_>>().join(", ");
    match items.count() {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
