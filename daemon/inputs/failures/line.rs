//! What one line can be to a stack trace.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::frame::{Frame, is_class_name};

pub const MAX_CLASS_BYTES: usize = 500;

pub enum Line<'a> {
    Frame(Frame),
    /// `... 12 more`
    Elided(usize),
    Linked(Link, Header<'a>),
    /// Gradle puts `Caused by:` on a line of its own, above the exception, and RxJava `ComposedException 1 :`.
    Follows(Link),
    /// Reactor's list of where a stream was put together begins.
    Assembly,
    /// The exception's own frames follow that list.
    Original,
    Header(Header<'a>),
    Text(&'a str),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Link {
    Cause,
    Suppressed,
    /// Logback can print the root cause first.
    Wrapper,
}

/// How surely a line opens a trace.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Likeness {
    /// It names an exception somewhere.
    Mention,
    /// It starts with a qualified class name.
    Class,
    /// It starts with an exception's name.
    Exception,
}

pub struct Header<'a> {
    pub line: &'a str,
    pub indent: usize,
    pub likeness: Likeness,
    pub exception: &'a str,
    /// What follows the exception's name.
    pub rest: &'a str,
}

impl<'a> Line<'a> {
    pub fn of(line: &'a str) -> Self {
        const LINKS: [(&str, Link); 4] = [
            ("Caused by:", Link::Cause),
            ("Cause 1:", Link::Cause),
            ("Suppressed:", Link::Suppressed),
            ("Wrapped by:", Link::Wrapper),
        ];
        match line.trim() {
            "Caused by:" => return Self::Follows(Link::Cause),
            "Original Stack Trace:" | "Stack trace:" => return Self::Original,
            text if text.starts_with("ComposedException ") && text.ends_with(':') => {
                return Self::Follows(Link::Suppressed);
            }
            text if text.starts_with("Error has been observed at the") || text.starts_with("Assembly trace from") => {
                return Self::Assembly;
            }
            _ => {}
        }
        let linked = LINKS.iter().filter(|(marker, _)| line.contains(marker)).find_map(|&(marker, link)| {
            let (before, after) = line.split_once(marker)?;
            let header = Header::at_start(line, after.trim_start(), before.len() - before.trim_end().len())?;
            Header::opening(before).is_none().then_some(Self::Linked(link, header))
        });
        linked
            .or_else(|| Header::opening(line).map(Self::Header))
            .or_else(|| Frame::find(line).map(Self::Frame))
            .or_else(|| elided(line).map(Self::Elided))
            .or_else(|| Header::mentioned(line).map(Self::Header))
            .unwrap_or(Self::Text(line))
    }
}

fn elided(line: &str) -> Option<usize> {
    let line = line.trim_end();
    let rest = line.strip_suffix(" more").or_else(|| line.strip_suffix(" common frames omitted"))?;
    let (dots, count) = rest.rsplit_once(' ')?;
    count.parse().ok().filter(|_| dots.ends_with("...") || dots.ends_with('…'))
}

impl<'a> Header<'a> {
    fn opening(line: &'a str) -> Option<Self> {
        let text = line.trim_start();
        let after_thread =
            text.strip_prefix("Exception in thread ").and_then(|rest| rest.splitn(3, ['"', '“', '”']).nth(2));
        let start = after_thread.or_else(|| text.strip_prefix("=> ")).unwrap_or(text);
        Self::at_start(line, start.trim_start(), line.len() - text.len())
    }

    fn at_start(line: &'a str, text: &'a str, indent: usize) -> Option<Self> {
        let text = text.trim_end();
        let (exception, rest) = text.split_at(text.find([':', ' ']).unwrap_or(text.len()));
        let simple = exception.rsplit('.').next()?;
        let ends_well = rest.is_empty() || rest.starts_with(':') || gradle_location(rest).is_some();
        if !(ends_well && simple.starts_with(char::is_uppercase) && exception.len() <= MAX_CLASS_BYTES) {
            return None;
        }
        let named =
            ["Exception", "Error", "Throwable", "Failure"].iter().any(|end| simple.ends_with(end) && exception != *end);
        let likeness = if named { Likeness::Exception } else { Likeness::Class };
        let is_header = is_class_name(exception) && (named || simple != exception);
        is_header.then_some(Self { line, indent, likeness, exception, rest })
    }

    fn mentioned(line: &'a str) -> Option<Self> {
        static NAME: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r"(?:[a-z][a-z0-9_]*\.)+[A-Z][A-Za-z0-9_$]*(?:Exception|Error|Throwable|Failure)(?::|\s*$)")
        });
        let header = Self::at_start(line, &line[NAME.find(line)?.start()..], 0)?;
        Some(Self { likeness: Likeness::Mention, ..header })
    }
}

/// Gradle's console puts ` at CartTest.java:23` after the exception.
pub fn gradle_location(rest: &str) -> Option<Frame> {
    let (file, line) = rest.strip_prefix(" at ")?.split_once(':')?;
    let line = line.parse().ok().filter(|_| file.len() <= MAX_CLASS_BYTES)?;
    Some(Frame { file: file.into(), line, ..Frame::default() })
}
