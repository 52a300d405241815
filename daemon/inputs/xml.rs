//! A forgiving XML stream. It never loads a DTD or expands an entity.
//!
//! quick-xml reads the tags. It would hold each run of text whole, and a test can print gigabytes, so the text
//! between tags is streamed here.

use std::collections::VecDeque;
use std::io::{self, BufRead};
use std::sync::LazyLock;

use autofl::text::pattern;
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};
use regex::{Captures, Regex};

use super::invalid;
use super::text::{Text, plain, unreadable};
use crate::error::{Error, Result};

const MAX_DEPTH: usize = 100;
/// How much is kept from each end of an element's text.
const KEPT_BYTES: usize = 256 << 10;
const CDATA: &[u8] = b"<![CDATA[";

pub struct Xml {
    reader: Reader<Text>,
    buffer: Vec<u8>,
    depth: usize,
}

pub struct Element {
    tag: BytesStart<'static>,
    /// 1 for the root.
    pub depth: usize,
}

impl Element {
    pub fn name(&self) -> &str {
        self.tag.local_name().into_inner()
    }

    /// The attribute's value, or nothing if it is absent.
    pub fn attribute(&self, name: &str) -> String {
        let mut attributes = self.tag.attributes();
        let found = attributes.with_checks(false).flatten().find(|found| found.key.local_name().into_inner() == name);
        found.map(|found| unescape(&found.value)).unwrap_or_default()
    }
}

impl Xml {
    pub fn new(text: Text) -> Self {
        let mut reader = Reader::from_reader(text);
        reader.config_mut().check_end_names = false;
        reader.config_mut().allow_unmatched_ends = true;
        Self { reader, buffer: Vec::new(), depth: 0 }
    }

    /// The next element of the document, at any depth.
    pub fn next(&mut self) -> Result<Option<Element>> {
        self.next_below(0)
    }

    /// The next element inside `parent`, at any depth.
    pub fn next_in(&mut self, parent: &Element) -> Result<Option<Element>> {
        self.next_below(parent.depth)
    }

    /// The text of the element that was just returned, without its middle if it is long.
    /// Some writers leave `<init>` unescaped, so all up to the element's own end tag counts as text.
    pub fn text_of(&mut self, element: &Element) -> Result<String> {
        if self.depth < element.depth {
            return Ok(String::new());
        }
        let end_tag = format!("</{}", element.tag.name().into_inner());
        let mut kept = Ends::default();
        let text = self.reader.get_mut();
        loop {
            pass_text(text, &mut |bytes| kept.push(bytes)).map_err(unreadable)?;
            match text.peek(end_tag.len()).map_err(unreadable)? {
                [] => return truncated(),
                next if next.starts_with(end_tag.as_bytes()) => return Ok(unescape(&kept.joined())),
                _ => kept.push(b"<"),
            }
            text.consume(1);
        }
    }

    fn next_below(&mut self, depth: usize) -> Result<Option<Element>> {
        while self.depth >= depth {
            pass_text(self.reader.get_mut(), &mut |_| ()).map_err(unreadable)?;
            self.reader.get_mut().begin_record();
            self.buffer.clear();
            match self.reader.read_event_into(&mut self.buffer) {
                Ok(Event::Start(_)) if self.depth == MAX_DEPTH => {
                    return Err(Error::Exhausted(format!("nests elements deeper than the limit of {MAX_DEPTH}")));
                }
                Ok(Event::Start(tag)) => {
                    self.depth += 1;
                    return Ok(Some(Element { tag: tag.into_owned(), depth: self.depth }));
                }
                Ok(Event::Empty(tag)) => return Ok(Some(Element { tag: tag.into_owned(), depth: self.depth + 1 })),
                Ok(Event::End(_)) => self.depth = self.depth.saturating_sub(1),
                Ok(Event::Eof) if self.depth == 0 => break,
                Ok(Event::Eof) => return truncated(),
                Ok(_) => {}
                Err(quick_xml::Error::Io(cause)) => return Err(unreadable(cause)),
                Err(_) if self.reader.get_mut().peek(1).is_ok_and(<[u8]>::is_empty) => return truncated(),
                Err(cause) => return invalid(format!("is not well-formed XML ({cause})")),
            }
        }
        Ok(None)
    }
}

fn truncated<T>() -> Result<T> {
    invalid("is truncated")
}

/// Hands text and CDATA to `sink`, escaped, up to the next other markup.
fn pass_text(text: &mut Text, sink: &mut impl FnMut(&[u8])) -> io::Result<()> {
    loop {
        pass_until(text, b"<", sink)?;
        if !text.peek(CDATA.len())?.starts_with(CDATA) {
            return Ok(());
        }
        text.consume(CDATA.len());
        pass_until(text, b"]]>", &mut |bytes| {
            for piece in bytes.split_inclusive(|&byte| byte == b'&') {
                sink(piece);
                sink(if piece.ends_with(b"&") { b"amp;" } else { b"" });
            }
        })?;
        let end = text.peek(3)?.len().min(3);
        text.consume(end);
    }
}

fn pass_until(text: &mut Text, stop: &[u8], sink: &mut impl FnMut(&[u8])) -> io::Result<()> {
    loop {
        let available = text.peek(stop.len())?;
        let end = memchr::memmem::find(available, stop).or((available.len() < stop.len()).then_some(available.len()));
        let count = end.unwrap_or_else(|| available.len() + 1 - stop.len());
        sink(&available[..count]);
        text.consume(count);
        if end.is_some() {
            return Ok(());
        }
    }
}

/// The two ends of a stream.
#[derive(Default)]
struct Ends {
    head: Vec<u8>,
    tail: VecDeque<u8>,
    cut: bool,
}

impl Ends {
    fn push(&mut self, bytes: &[u8]) {
        let (head, tail) = bytes.split_at(bytes.len().min(KEPT_BYTES - self.head.len()));
        self.head.extend_from_slice(head);
        self.tail.extend(tail);
        if self.tail.len() > KEPT_BYTES {
            self.tail.drain(..self.tail.len() - KEPT_BYTES);
            self.cut = true;
        }
    }

    fn joined(mut self) -> String {
        self.head.extend(if self.cut { "\n…\n" } else { "" }.bytes().chain(self.tail));
        String::from_utf8_lossy(&self.head).into()
    }
}

/// Resolves character references, legal or not, and the five predefined entities. Any other entity stays as text.
fn unescape(escaped: &str) -> String {
    static REFERENCE: LazyLock<Regex> = LazyLock::new(|| pattern("&(?:(?:amp)?#(x?)([0-9A-Fa-f]{1,7})|([a-z]{2,4}));"));
    let resolve = |reference: &Captures| {
        let number = || u32::from_str_radix(&reference[2], if reference[1].is_empty() { 10 } else { 16 }).ok();
        let resolved = match reference.get(3) {
            Some(entity) => quick_xml::escape::resolve_xml_entity(entity.as_str()).map(String::from),
            None => number().and_then(char::from_u32).map(String::from),
        };
        resolved.unwrap_or_else(|| reference[0].into())
    };
    if escaped.contains('&') { plain(&REFERENCE.replace_all(escaped, resolve)).into() } else { plain(escaped).into() }
}
