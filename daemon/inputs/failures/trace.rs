//! Builds a stack trace from its lines: causes, suppressed exceptions and elided frames.

use autofl::text::first_chars;

use super::frame::Frame;
use super::line::{Header, Likeness, Line, Link, MAX_CLASS_BYTES, gradle_location};

/// Twice what the JVM prints by default.
const MAX_FRAMES: usize = 2_048;
const MAX_THROWN: usize = 32;
const MAX_MESSAGE_CHARS: usize = 8_000;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Thrown<F = Frame> {
    pub exception: String,
    pub message: String,
    /// Innermost first.
    pub frames: Vec<F>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Trace {
    /// The exception, then its causes. Never empty.
    pub chain: Vec<Thrown>,
    /// Each suppressed exception with its own causes.
    pub suppressed: Vec<Vec<Thrown>>,
    /// The input gives a line or two in place of the frames, as Gradle's console and Maven's summary do.
    pub abridged: bool,
    /// It ended its thread, and the JVM printed it.
    pub is_uncaught: bool,
}

impl Trace {
    /// Reads text that is known to be one trace.
    pub(super) fn parse(text: &str) -> Self {
        let mut builder = TraceBuilder::new();
        text.lines().for_each(|line| builder.add(Line::of(line)));
        builder.finish()
    }

    /// Fills in what the text left out from a report's own fields.
    pub(super) fn or_named(mut self, exception: &str, message: &str) -> Self {
        let outermost = &mut self.chain[0];
        if outermost.exception.is_empty() {
            let name = exception.split([':', ' ', '\n']).next().unwrap_or_default();
            outermost.exception = first_chars(name, MAX_CLASS_BYTES).into();
        }
        if outermost.message.is_empty() && message != outermost.exception {
            outermost.message = first_chars(message, MAX_MESSAGE_CHARS).into();
        }
        self
    }

    pub fn frames(&self) -> impl Iterator<Item = &Frame> {
        self.all_thrown().flat_map(|thrown| &thrown.frames)
    }

    /// Roughly the bytes that it holds.
    pub(super) fn weight(&self) -> usize {
        let frames = self.frames().map(|frame| 128 + frame.class.len() + frame.method.len() + frame.file.len());
        frames.chain(self.all_thrown().map(|thrown| 256 + thrown.message.len())).sum()
    }

    fn all_thrown(&self) -> impl Iterator<Item = &Thrown> {
        self.chain.iter().chain(self.suppressed.iter().flatten())
    }
}

/// An exception and its causes, as far as they have been read.
struct Branch {
    chain: Vec<Thrown>,
    indent: usize,
    /// The branch and place of the exception that suppressed it.
    parent: (usize, usize),
}

#[derive(Default)]
pub(super) struct TraceBuilder {
    /// The main chain, then the suppressed ones.
    branches: Vec<Branch>,
    current: usize,
    likeness: Option<Likeness>,
    thrown_count: usize,
    abridged: bool,
    root_first: bool,
    is_uncaught: bool,
    /// Reactor has put its own frames before the real ones.
    is_assembled: bool,
    /// How the next exception is linked, if a line of its own has said so.
    pub awaited: Option<Link>,
}

impl TraceBuilder {
    pub fn new() -> Self {
        let main = Branch { chain: vec![Thrown::default()], indent: 0, parent: (0, 0) };
        Self { branches: vec![main], thrown_count: 1, ..Self::default() }
    }
    pub fn add(&mut self, line: Line) {
        if let (Some(link), Line::Header(header)) = (self.awaited.take(), &line) {
            return self.link(link, header);
        }
        match line {
            Line::Follows(link) => self.awaited = Some(link).filter(|_| self.has_frames()),
            Line::Assembly => self.is_assembled = true,
            Line::Original => self.restart_frames(),
            Line::Frame(frame) => self.add_frames([frame]),
            Line::Elided(count) => self.restore(count),
            Line::Linked(link, header) => self.link(link, &header),
            Line::Header(header) if self.is_better_opening(&header) => {
                self.likeness = Some(header.likeness);
                self.is_uncaught = header.line.contains("Exception in thread ");
                self.branches[0] = Branch { chain: vec![self.thrown(&header)], indent: header.indent, parent: (0, 0) };
            }
            Line::Header(Header { line, .. }) | Line::Text(line) => self.add_message(line),
        }
    }

    pub fn has_frames(&self) -> bool {
        self.thrown_count > 1 || !self.branches[0].chain[0].frames.is_empty()
    }

    /// Whether the next line of text would belong to a message.
    pub fn is_in_message(&self) -> bool {
        self.branches[self.current].chain.last().is_some_and(|thrown| thrown.frames.is_empty())
    }

    pub fn finish(self) -> Trace {
        let mut chains = self.branches.into_iter().map(|mut branch| {
            branch.chain.iter_mut().for_each(|thrown| thrown.message = thrown.message.trim().into());
            if self.root_first {
                branch.chain.reverse();
            }
            branch.chain
        });
        let chain = chains.next().unwrap_or_default();
        Trace { chain, suppressed: chains.collect(), abridged: self.abridged, is_uncaught: self.is_uncaught }
    }

    /// The frames so far were where a stream was put together. They are kept as a suppressed exception's.
    fn restart_frames(&mut self) {
        if !std::mem::take(&mut self.is_assembled) {
            return;
        }
        let is_apart = self.last().is_some_and(|thrown| thrown.exception.ends_with("OnAssemblyException"));
        if is_apart {
            self.current = self.branches[self.current].parent.0;
        }
        let frames = self.last().map(|thrown| std::mem::take(&mut thrown.frames)).unwrap_or_default();
        if !is_apart && self.branches.len() < MAX_THROWN {
            let chain = vec![Thrown { message: "where the stream was assembled".into(), frames, ..Thrown::default() }];
            self.branches.push(Branch { chain, indent: 0, parent: (0, 0) });
        }
    }

    /// The first line that names an exception opens the trace. Later ones are part of its message.
    fn is_better_opening(&self, header: &Header) -> bool {
        let is_surer = |known| known == Likeness::Mention && header.likeness > known && header.indent == 0;
        !self.has_frames() && self.likeness.is_none_or(is_surer)
    }

    fn thrown(&mut self, header: &Header) -> Thrown {
        let place = gradle_location(header.rest);
        self.abridged |= place.is_some();
        let message = first_chars(header.rest.strip_prefix(':').unwrap_or_default(), MAX_MESSAGE_CHARS);
        Thrown { exception: header.exception.into(), message: message.into(), frames: place.into_iter().collect() }
    }

    fn last(&mut self) -> Option<&mut Thrown> {
        self.branches[self.current].chain.last_mut()
    }

    fn add_message(&mut self, line: &str) {
        if let Some(thrown) =
            self.last().filter(|thrown| thrown.frames.is_empty() && thrown.message.len() < MAX_MESSAGE_CHARS)
        {
            thrown.message.push('\n');
            thrown.message.push_str(first_chars(line.trim_end(), MAX_MESSAGE_CHARS - thrown.message.len()));
        }
    }

    fn add_frames(&mut self, frames: impl IntoIterator<Item = Frame>) {
        if let Some(thrown) = self.last() {
            thrown.frames.extend(frames.into_iter().take(MAX_FRAMES - thrown.frames.len()));
        }
    }

    /// The elided frames are the last ones of the enclosing exception.
    fn restore(&mut self, count: usize) {
        let branch = &self.branches[self.current];
        let enclosing = match branch.chain.len() {
            1 if self.current == 0 => return,
            1 => self.branches[branch.parent.0].chain.get(branch.parent.1),
            length => branch.chain.get(length - 2),
        };
        let frames = enclosing.map_or(&[][..], |thrown| &thrown.frames);
        // If the enclosing trace was trimmed the count is too high, and its frames are shared below the catch block.
        let last = branch.chain.last().and_then(|thrown| thrown.frames.last());
        let is_catcher =
            |frame: &Frame| last.is_some_and(|last| last.class == frame.class && last.method == frame.method);
        let first =
            frames.len().checked_sub(count).unwrap_or_else(|| frames.iter().position(is_catcher).unwrap_or(0) + 1);
        self.add_frames(frames.iter().skip(first).cloned().collect::<Vec<_>>());
    }

    fn link(&mut self, link: Link, header: &Header) {
        // Indentation says which suppressed blocks have ended. Where a paste has lost it, all have.
        let main_indent = self.branches[0].indent;
        while self.current != 0 {
            let Branch { indent, parent, .. } = self.branches[self.current];
            if indent > main_indent && (header.indent > indent || header.indent == indent && link == Link::Cause) {
                break;
            }
            self.current = parent.0;
        }
        let thrown = self.thrown(header);
        let full = self.thrown_count >= MAX_THROWN;
        self.thrown_count += 1;
        let chain = &mut self.branches[self.current].chain;
        match link {
            Link::Cause | Link::Wrapper => {
                self.root_first |= link == Link::Wrapper;
                // Past the limit a cause replaces the one before it, so that the root cause is kept.
                chain.truncate(chain.len() - usize::from(full && chain.len() > 1));
                chain.push(thrown);
            }
            Link::Suppressed => {
                let parent = (self.current, chain.len() - 1);
                self.branches.truncate(MAX_THROWN);
                self.current = self.branches.len();
                let parent = if parent.0 < self.current { parent } else { (0, 0) };
                self.branches.push(Branch { chain: vec![thrown], indent: header.indent, parent });
            }
        }
    }
}
