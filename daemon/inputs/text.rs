//! Any input as a stream of UTF-8 with `\n` line ends.

use std::borrow::Cow;
use std::io::{self, BufRead, Read};
use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;
use tokio_util::sync::CancellationToken;

use crate::error::Error;

const CHUNK: usize = 64 << 10;

/// The most that one XML tag, CSV row or coverage record may take. Their parsers hold them whole.
pub const MAX_RECORD_BYTES: usize = 32 << 20;

pub struct Text {
    raw: Box<dyn Read>,
    /// Whether the last chunk ended in a CR, so that a line feed now ends no further line.
    after_return: bool,
    buffer: Vec<u8>,
    position: usize,
    /// Bytes that may still be consumed as part of the current record.
    allowance: usize,
    cancelled: CancellationToken,
}

impl Text {
    /// `sample` is a copy of the first bytes of `raw`.
    pub fn new(sample: &[u8], raw: impl Read + 'static, cancelled: CancellationToken) -> Self {
        let raw = Box::new(autofl::text::decoding(sample, raw));
        Self { raw, after_return: false, buffer: Vec::new(), position: 0, allowance: usize::MAX, cancelled }
    }

    /// The next `wanted` bytes or more, or all that is left.
    pub fn peek(&mut self, wanted: usize) -> io::Result<&[u8]> {
        while self.buffer.len() - self.position < wanted && self.refill()? {}
        Ok(&self.buffer[self.position..])
    }

    /// Makes reads through `BufRead` fail once they have taken `MAX_RECORD_BYTES` from here.
    pub fn begin_record(&mut self) {
        self.allowance = MAX_RECORD_BYTES;
    }

    /// Reads a line without its end, and drops what is past `longest` bytes. False at the end of the input.
    pub fn next_line(&mut self, line: &mut String, longest: usize) -> Result<bool, Error> {
        line.clear();
        let mut any = false;
        loop {
            let available = self.peek(1).map_err(unreadable)?;
            if available.is_empty() {
                return Ok(any);
            }
            any = true;
            let end = memchr::memchr(b'\n', available);
            let length = end.unwrap_or(available.len());
            line.push_str(&String::from_utf8_lossy(&available[..length.min(longest.saturating_sub(line.len()))]));
            self.position += length + usize::from(end.is_some());
            if end.is_some() {
                return Ok(true);
            }
        }
    }

    fn refill(&mut self) -> io::Result<bool> {
        if self.cancelled.is_cancelled() {
            return Err(io::Error::other("the caller has gone"));
        }
        self.buffer.drain(..self.position);
        self.position = 0;
        let mut chunk = Vec::with_capacity(CHUNK / 8);
        self.raw.by_ref().take(CHUNK as u64).read_to_end(&mut chunk)?;
        for piece in chunk.split_inclusive(|&byte| byte == b'\r') {
            let piece = piece.strip_prefix(b"\n").filter(|_| self.after_return).unwrap_or(piece);
            self.buffer.extend_from_slice(piece);
            self.after_return = piece.ends_with(b"\r");
            if let Some(last) = self.buffer.last_mut().filter(|_| self.after_return) {
                *last = b'\n';
            }
        }
        Ok(!chunk.is_empty())
    }
}

impl Read for Text {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(into)?;
        self.consume(count);
        Ok(count)
    }
}

impl BufRead for Text {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.allowance == 0 {
            let message = "one tag or row is longer than the limit of 32 MiB";
            return Err(io::Error::new(io::ErrorKind::FileTooLarge, message));
        }
        self.peek(1)
    }

    fn consume(&mut self, count: usize) {
        self.position += count;
        self.allowance = self.allowance.saturating_sub(count);
    }
}

pub fn unreadable(cause: impl std::borrow::Borrow<io::Error>) -> Error {
    match cause.borrow() {
        cause if cause.kind() == io::ErrorKind::FileTooLarge => Error::Exhausted(cause.to_string()),
        cause => Error::Invalid(format!("cannot be read: {cause}")),
    }
}

/// The text without terminal escapes and control characters, and with plain spaces.
pub fn plain(text: &str) -> Cow<'_, str> {
    static NOISE: LazyLock<Regex> = LazyLock::new(|| {
        let jenkins_note = r"\x1b\[8mha:[^\x1b]*";
        let escape = r"(?:\x1b|&amp#27;|&#27;)(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)?)";
        pattern(&format!(r"{jenkins_note}|{escape}|[\p{{Cc}}\u{{200B}}\u{{FEFF}}--\n\t]"))
    });
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~' | b'\t' | b'\n') && byte != b'&') {
        return text.into();
    }
    NOISE.replace_all(text, "").replace(['\u{A0}', '\u{202F}'], " ").into()
}

pub fn last_chars(text: &str, count: usize) -> &str {
    &text[text.char_indices().rev().take(count).last().map_or(text.len(), |(at, _)| at)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn decode(bytes: Vec<u8>) -> String {
        io::read_to_string(Text::new(&bytes, io::Cursor::new(bytes.clone()), CancellationToken::new())).unwrap()
    }

    #[test]
    fn every_encoding_and_line_end_reads_alike_across_chunks() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..6 {
            let body = (0..CHUNK).map(|_| random.choice(["a", "é", "€", "x\n", "» "]).unwrap());
            let text: String = std::iter::once("ab").chain(body).collect();
            let saved = text.replace('\n', random.choice(["\n", "\r\n", "\r"]).unwrap());
            assert_eq!(decode(saved.clone().into()), text);
            assert_eq!(decode(format!("\u{FEFF}{saved}").into()), text);

            assert_eq!(decode(format!("\u{FEFF}{saved}").encode_utf16().flat_map(u16::to_be_bytes).collect()), text);
        }
        assert_eq!(decode(b"caf\xE9 \xBB cr\xE8me".into()), "café » crème");
    }

    #[test]
    fn escapes_and_controls_are_removed() {
        assert_eq!(plain("\x1b[1;31ma\x1b[m\tb&amp#27;[0m\x07\x1b]0;title\x07\u{9B}\n"), "a\tb\n");
    }
}
