//! Turns a source file's bytes into text with `\n` line endings.

use encoding_rs::{Encoding, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Returns `None` for a binary file.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    let mut text = match wide_or_marked_encoding(&bytes) {
        Some(encoding) => encoding.decode(&bytes).0.into_owned(),
        // Windows-1252 reads Latin-1 too, and maps every byte.
        None => String::from_utf8(bytes).unwrap_or_else(|bad| WINDOWS_1252.decode(bad.as_bytes()).0.into_owned()),
    };
    // Java allows a NUL inside a literal, so one alone does not make a file binary.
    if memchr::memchr_iter(0, text.as_bytes()).count() * 100 > text.len() {
        return None;
    }
    if memchr::memchr(b'\r', text.as_bytes()).is_some() {
        text = text.replace("\r\n", "\n").replace('\r', "\n");
    }
    Some(text)
}

fn wide_or_marked_encoding(bytes: &[u8]) -> Option<&'static Encoding> {
    // Java starts with ASCII, so UTF-16 without a mark shows as alternating zeros.
    Encoding::for_bom(bytes).map(|(encoding, _)| encoding).or(match bytes {
        [1..=127, 0, 1..=127, 0, ..] => Some(UTF_16LE),
        [0, 1..=127, 0, 1..=127, ..] => Some(UTF_16BE),
        _ => None,
    })
}
