//! Finds failures in free text: a CI log, Defects4J's list, an application's log or a pasted trace.

use std::collections::VecDeque;
use std::sync::Arc;

use super::bare::BareTraces;
use super::heading::Heading;
use super::layout::{unfold, unprefixed};
use super::line::{Header, Likeness, Line};
use super::report::{Findings, MAX_LOGGED_TRACES};
use super::summary::Summary;
use super::trace::TraceBuilder;
use super::{Output, Reported, TestName, Trace};
use crate::error::Result;
use crate::inputs::invalid;
use crate::inputs::text::{Text, last_chars, plain};

const OUTPUT_CHARS: usize = 2_000;
const MAX_LINE_BYTES: usize = 256 << 10;
/// Other output can come between two frames of one trace, but not more lines than this.
const MAX_GAP: usize = 20;

pub fn read(mut text: Text, findings: &mut Findings) -> Result<()> {
    let mut log = Log::new(findings);
    let mut line = String::new();
    while text.next_line(&mut line, MAX_LINE_BYTES)? {
        log.add_lines(&line);
    }
    log.finish()
}

impl Output {
    pub(super) fn add_stream(&mut self, printed: &str) {
        let text = format!("{}\n{}", self.text, last_chars(printed.trim(), OUTPUT_CHARS));
        self.text = last_chars(text.trim(), 2 * OUTPUT_CHARS + 1).into();
        self.traces.extend(traces_in(printed));
        self.traces.drain(..self.traces.len().saturating_sub(MAX_LOGGED_TRACES));
    }
}

/// The last stack traces in what a test printed.
fn traces_in(printed: &str) -> VecDeque<Trace> {
    let mut unused = Findings::default();
    let mut log = Log::new(&mut unused);
    printed.lines().for_each(|line| log.add_lines(line));
    log.close_trace();
    log.bare.recent
}

/// The trace that is being read.
struct Open {
    test: Option<TestName>,
    builder: TraceBuilder,
    /// Of the line that opened a bare trace.
    likeness: Likeness,
    indent: usize,
    /// Lines since the last one that was surely part of it.
    gap: usize,
}

struct Log<'a> {
    findings: &'a mut Findings,
    open: Option<Open>,
    running_class: String,
    display_name: Option<String>,
    summary: Summary,
    bare: BareTraces,
    /// An exception that came with no frames. It counts only if the text holds nothing else.
    frameless: Option<Trace>,
    green: bool,
    red: bool,
    compile_error: bool,
}

impl<'a> Log<'a> {
    fn new(findings: &'a mut Findings) -> Self {
        Self {
            findings,
            open: None,
            running_class: String::new(),
            display_name: None,
            summary: Summary::default(),
            bare: BareTraces::default(),
            frameless: None,
            green: false,
            red: false,
            compile_error: false,
        }
    }

    fn add_lines(&mut self, raw: &str) {
        for line in unfold(unprefixed(&plain(raw))).split('\n') {
            if let Some(heading) = Heading::parse(line, &self.running_class) {
                self.add_heading(heading);
                continue;
            }
            let parsed = Line::of(line);
            let in_message = self.open.as_ref().is_some_and(|open| open.test.is_some() && open.builder.is_in_message());
            if matches!(parsed, Line::Frame(_)) {
                self.summary.end();
            } else if !in_message {
                self.summary.add(line);
            }
            self.add_line(parsed);
        }
    }

    fn add_heading(&mut self, heading: Heading) {
        // A test of a compiler may quote its errors in a message.
        if matches!(heading, Heading::CompileError) {
            self.compile_error = true;
            return;
        }
        self.close_trace();
        self.summary.end();
        match heading {
            Heading::Displayed(name) => self.display_name = Some(name),
            Heading::Failed(mut test) => {
                if let Some(name) = self.display_name.take().filter(|_| !test.name.is_empty()) {
                    test = TestName { method: Some(test.name), ..TestName::new(&test.class, &name) };
                }
                self.open_trace(Some(test), Likeness::Exception, 0);
            }
            Heading::Passed(test) => self.findings.pass(&test),
            Heading::Running(class) => {
                self.running_class = class;
                self.bare.recent.clear();
            }
            Heading::Counted { class, red } => {
                (self.red, self.green) = (self.red || red, self.green || !red && class.is_empty());
                if !class.is_empty() {
                    self.running_class = class;
                }
            }
            Heading::BuildPassed => self.green = true,
            Heading::BuildFailed => self.red = true,
            Heading::CompileError | Heading::Progress => {}
        }
    }

    fn add_line(&mut self, line: Line) {
        match &line {
            Line::Header(header) | Line::Linked(_, header) if self.open.is_none() => self.open_bare(header),
            Line::Header(header) if self.open.as_ref().is_some_and(|open| open.is_ended_by(header)) => {
                self.open_bare(header)
            }
            Line::Frame(_) if self.open.is_none() => self.open_trace(None, Likeness::Mention, 0),
            _ => {}
        }
        let Some(open) = &mut self.open else { return };
        open.gap = if matches!(line, Line::Text(_) | Line::Header(_)) { open.gap + 1 } else { 0 };
        open.builder.add(line);
        if open.gap > MAX_GAP && !open.builder.is_in_message() {
            self.close_trace();
        }
    }

    fn open_bare(&mut self, header: &Header) {
        self.close_trace();
        self.open_trace(None, header.likeness, header.indent);
    }

    fn open_trace(&mut self, test: Option<TestName>, likeness: Likeness, indent: usize) {
        self.open = Some(Open { test, builder: TraceBuilder::default(), likeness, indent, gap: 0 });
    }

    fn close_trace(&mut self) {
        let Some(Open { test, builder, likeness, .. }) = self.open.take() else { return };
        let trace = builder.finish();
        if test.is_some() {
            // A log does not say which test printed what, so earlier traces go only with a failure that needs them.
            let timed_out = ["Timeout", "TimedOut"].iter().any(|mark| trace.chain[0].exception.contains(mark));
            let traces = if timed_out { self.bare.recent.clone().into() } else { Vec::new() };
            let output = Arc::new(Output { text: String::new(), traces });
            self.findings.fail(Reported { output, ..Reported::new(test, trace) });
        } else if trace.frames().next().is_some() {
            self.bare.add(trace);
        } else if likeness == Likeness::Exception {
            self.frameless.get_or_insert(trace);
        }
    }

    /// Named failures outrank bare traces, which passing tests and the build tool print too.
    fn finish(mut self) -> Result<()> {
        self.close_trace();
        let Summary { failures: listed, flaky, .. } = self.summary;
        let names_more = listed.len() + flaky.len() > self.findings.failed_names();
        flaky.into_iter().for_each(|test| self.findings.flake(test));
        // The summary says little, so it is used only if it names tests whose traces the log has lost.
        if names_more && !listed.is_empty() {
            self.findings.begin_again();
            listed.into_iter().for_each(|failure| self.findings.fail(failure));
        }
        if self.findings.has_failures() {
            return Ok(());
        }
        if self.compile_error {
            return invalid("shows a compile error, which is not a test failure; mend that and run the tests again");
        }
        if self.green && !self.red {
            return Ok(());
        }
        if self.bare.is_full() {
            self.findings.warn(&format!("only its first {} distinct traces are used", self.bare.distinct.len()));
        }
        let frameless = self.frameless.filter(|_| self.bare.distinct.is_empty());
        if self.bare.distinct.is_empty() && frameless.is_none() {
            return invalid("holds no failed test or stack trace; give the XML test reports, or a log with the trace");
        }
        self.bare
            .distinct
            .into_iter()
            .chain(frameless)
            .for_each(|trace| self.findings.fail(Reported::new(None, trace)));
        Ok(())
    }
}

impl Open {
    /// Whether the line opens another trace, rather than being part of this one's message.
    fn is_ended_by(&self, header: &Header) -> bool {
        if !self.builder.is_in_message() {
            return !self.builder.awaits_cause;
        }
        let is_nested =
            header.likeness < self.likeness || header.likeness == self.likeness && header.indent > self.indent;
        self.test.is_none() && (self.gap > MAX_GAP || !is_nested)
    }
}
