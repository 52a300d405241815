//! Finds failures in free text: a CI log, Defects4J's list, an application's log or a pasted trace.

use std::collections::VecDeque;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::bare::BareTraces;
use super::death::Deaths;
use super::heading::Heading;
use super::layout::{tagged, unfold, unprefixed};
use super::line::{Header, Likeness, Line};
use super::report::{Findings, MAX_LOGGED_TRACES};
use super::summary::Summary;
use super::trace::TraceBuilder;
use super::{Output, Reported, TestName, Trace};
use crate::error::Result;
use crate::frameworks::failures::is_timeout;
use crate::frameworks::testing::is_runtime_class;
use crate::inputs::invalid;
use crate::inputs::text::{Text, last_chars, plain};

const OUTPUT_CHARS: usize = 2_000;
const MAX_LINE_BYTES: usize = 256 << 10;
/// Other output can come between two frames of one trace, but not more lines than this.
const MAX_GAP: usize = 20;
const MAX_THREADS: usize = 64;
/// Of a parallel build's modules, and of the tests that run at once.
const MAX_STREAMS: usize = 2_000;

/// Whether a trace with no test's name above it is a failure, in a text that names none.
#[derive(Clone, Copy, PartialEq)]
pub enum Bare {
    Count,
    /// If it can have ended a test JVM. A dump also holds the build tool's own harmless ones.
    IfFatal,
    Ignored,
}

pub fn read(text: Text, findings: &mut Findings, bare: Bare) -> Result<()> {
    let mut log = Log { findings: std::mem::take(findings), ..Log::default() };
    let outcome = log.add_all(text).and_then(|()| log.finish(bare));
    *findings = log.findings;
    outcome
}

impl Output {
    pub(super) fn add_stream(&mut self, printed: &str) {
        let text = format!("{}\n{}", self.text, last_chars(printed.trim(), OUTPUT_CHARS));
        self.text = last_chars(text.trim(), 2 * OUTPUT_CHARS + 1).into();
        let (traces, threads) = traces_in(printed);
        self.threads.extend(threads);
        self.threads.truncate(MAX_THREADS);
        self.traces.extend(traces);
        self.traces.drain(..self.traces.len().saturating_sub(MAX_LOGGED_TRACES));
    }
}

/// The last stack traces in what a test printed, and the threads that it dumped.
fn traces_in(printed: &str) -> (VecDeque<Trace>, Vec<Trace>) {
    let mut log = Log::default();
    printed.lines().for_each(|line| log.add_lines(line));
    log.close_trace();
    (log.bare.recent, log.threads)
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
    is_thread: bool,
}

#[derive(Default)]
struct Log {
    findings: Findings,
    open: Option<Open>,
    running_class: String,
    /// The module whose lines are being read, and the open trace and running class of each other one.
    module: String,
    other_modules: FxHashMap<String, (Option<Open>, String)>,
    /// The tests, or classes, that have begun and not ended.
    unfinished: Vec<TestName>,
    deaths: Deaths,
    threads: Vec<Trace>,
    display_name: Option<String>,
    summary: Summary,
    bare: BareTraces,
    /// An exception that came with no frames. It counts only if the text holds nothing else.
    frameless: Option<Trace>,
    green: bool,
    red: bool,
    compile_error: bool,
}

impl Log {
    fn add_all(&mut self, mut text: Text) -> Result<()> {
        let mut line = String::new();
        while text.next_line(&mut line, MAX_LINE_BYTES)? {
            self.add_lines(&line);
        }
        Ok(())
    }

    fn add_lines(&mut self, raw: &str) {
        let raw = plain(raw);
        let line = self.untagged(unprefixed(&raw));
        for line in unfold(line).split('\n') {
            let in_message = self.open.as_ref().is_some_and(|open| open.test.is_some() && open.builder.is_in_message());
            // A message may quote anything.
            let heading = Heading::parse(line, &self.running_class)
                .filter(|it| !(in_message && matches!(it, Heading::Thread | Heading::Class(_))));
            if !in_message || heading.is_some() || self.open.as_ref().is_some_and(|open| open.gap > MAX_GAP) {
                self.deaths.add(line);
            }
            if let Some(heading) = heading {
                self.add_heading(heading);
                continue;
            }
            let parsed = Line::of(line);
            if matches!(parsed, Line::Frame(_)) {
                self.summary.end();
            } else if !in_message {
                self.summary.add(line);
            }
            self.add_line(parsed);
        }
    }

    /// Goes over to the module that the line's tag names. A tag is known by a log level that once followed it.
    fn untagged<'l>(&mut self, line: &'l str) -> &'l str {
        let Some((tag, rest, has_level)) = tagged(line) else { return line };
        if tag != self.module {
            let is_new = has_level && self.other_modules.len() < MAX_STREAMS;
            let known = self.other_modules.remove(tag);
            let Some((open, class)) = known.or_else(|| is_new.then(|| (None, self.running_class.clone()))) else {
                return line;
            };
            let left = (std::mem::replace(&mut self.open, open), std::mem::replace(&mut self.running_class, class));
            self.other_modules.insert(std::mem::replace(&mut self.module, tag.into()), left);
        }
        unprefixed(rest)
    }

    fn begin(&mut self, test: TestName) {
        if self.unfinished.len() < MAX_STREAMS {
            self.unfinished.push(test);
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
        if let Heading::Failed(test) | Heading::Passed(test) = &heading {
            self.unfinished.retain(|other| other != test);
        }
        match heading {
            Heading::Started(test) => {
                // One that was skipped has no end.
                self.unfinished.retain(|other| other.class != test.class);
                self.begin(test);
            }
            Heading::Thread => {
                self.open_trace(None, Likeness::Mention, 0);
                self.open.iter_mut().for_each(|open| open.is_thread = true);
            }
            Heading::Class(class) => self.running_class = class,
            Heading::Displayed(name) => self.display_name = Some(name),
            Heading::Failed(mut test) => {
                if let Some(name) = self.display_name.take().filter(|_| !test.name.is_empty()) {
                    test = TestName { method: Some(test.name), ..TestName::new(&test.class, &name) };
                }
                self.open_trace(Some(test), Likeness::Exception, 0);
            }
            Heading::Passed(test) => self.findings.pass(&test),
            Heading::Running(class) => {
                self.begin(TestName::new(&class, ""));
                self.running_class = class;
                self.bare.recent.clear();
            }
            Heading::Counted { class, red } => {
                (self.red, self.green) = (self.red || red, self.green || !red && class.is_empty());
                let is_total = class.is_empty();
                if !is_total {
                    self.running_class = class;
                }
                self.unfinished.retain(|test| is_total || test.class != self.running_class);
            }
            Heading::BuildPassed => self.green = true,
            Heading::BuildFailed => self.red = true,
            Heading::CompileError | Heading::Progress => {}
        }
    }

    fn add_line(&mut self, line: Line) {
        let open = self.open.as_ref();
        match &line {
            Line::Header(header) if open.is_none_or(|open| open.is_ended_by(header)) => self.open_bare(header),
            // Such as `java.lang.Thread.State: RUNNABLE`.
            Line::Header(_) if open.is_some_and(|open| open.is_thread) => return,
            Line::Linked(_, header) if open.is_none() => self.open_bare(header),
            Line::Frame(_) if open.is_none() => self.open_trace(None, Likeness::Mention, 0),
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
        self.open = Some(Open { test, builder: TraceBuilder::new(), likeness, indent, gap: 0, is_thread: false });
    }

    fn close_trace(&mut self) {
        let Some(Open { test, builder, likeness, is_thread, .. }) = self.open.take() else { return };
        let trace = builder.finish();
        if is_thread {
            self.threads.extend(Some(trace).filter(|it| leaves_the_runtime(it) && self.threads.len() < MAX_THREADS));
        } else if test.is_some() {
            // A log does not say which test printed what, so earlier traces go only with a failure that needs them.
            let timed_out = is_timeout(&trace.chain[0].exception, &trace.chain[0].message);
            let traces = if timed_out { self.bare.recent.clone().into() } else { Vec::new() };
            let output = Arc::new(Output { traces, ..Output::default() });
            self.findings.fail(Reported { output, ..Reported::new(test, trace) });
        } else if trace.frames().next().is_some() {
            self.bare.add(trace);
        } else if likeness == Likeness::Exception {
            self.frameless.get_or_insert(trace);
        }
    }

    /// Named failures outrank bare traces, which passing tests and the build tool print too.
    fn finish(&mut self, bare: Bare) -> Result<()> {
        self.close_trace();
        let mut others = Vec::from_iter(std::mem::take(&mut self.other_modules));
        others.sort_by(|a, b| a.0.cmp(&b.0));
        for (_, (open, _)) in others {
            self.open = open;
            self.close_trace();
        }
        let Summary { failures: listed, flaky, .. } = std::mem::take(&mut self.summary);
        let names_more = listed.len() + flaky.len() > self.findings.failed_names();
        flaky.into_iter().for_each(|test| self.findings.flake(test));
        // The summary says little, so it is used only if it names tests whose traces the log has lost.
        if names_more && !listed.is_empty() {
            self.findings.begin_again();
            listed.into_iter().for_each(|failure| self.findings.fail(failure));
        }
        // A test that passes may have started a JVM of its own, and seen that die.
        let is_green = self.green && !self.red;
        let deaths = if is_green { Vec::new() } else { std::mem::take(&mut self.deaths).finish(&self.unfinished) };
        let is_fatal = |trace: &Trace| trace.chain.iter().any(|it| it.exception.ends_with("OutOfMemoryError"));
        let fatal =
            self.bare.distinct.iter().find(|it| is_fatal(it) && leaves_the_runtime(it)).filter(|_| !deaths.is_empty());
        fatal.into_iter().for_each(|trace| self.findings.fail(Reported::new(None, trace.clone())));
        let output = Arc::new(Output { threads: std::mem::take(&mut self.threads), ..Output::default() });
        deaths.into_iter().for_each(|death| self.findings.fail(Reported { output: output.clone(), ..death }));
        if self.findings.has_failures() || bare == Bare::Ignored || self.findings.found_no_test {
            return Ok(());
        }
        if bare == Bare::IfFatal {
            let fatal = self.bare.distinct.drain(..).filter(|it| is_fatal(it) || leaves_the_runtime(it));
            fatal.for_each(|trace| self.findings.fail(Reported::new(None, trace)));
            return Ok(());
        }
        if self.compile_error {
            return invalid("shows a compile error, which is not a test failure; mend that and run the tests again");
        }
        if is_green {
            return Ok(());
        }
        if self.bare.is_full() {
            self.findings.warn(&format!("only its first {} distinct traces are used", self.bare.distinct.len()));
        }
        self.bare.distinct.extend(output.threads.iter().cloned());
        self.bare.distinct.extend(self.frameless.take().filter(|_| self.bare.distinct.is_empty()));
        if self.bare.distinct.is_empty() {
            return invalid("holds no failed test or stack trace; give the XML test reports, or a log with the trace");
        }
        self.bare.distinct.drain(..).for_each(|trace| self.findings.fail(Reported::new(None, trace)));
        Ok(())
    }
}

fn leaves_the_runtime(trace: &Trace) -> bool {
    trace.frames().any(|frame| !is_runtime_class(&frame.class))
}

impl Open {
    /// Whether the line opens another trace, rather than being part of this one's message.
    fn is_ended_by(&self, header: &Header) -> bool {
        if self.is_thread {
            return header.likeness == Likeness::Exception;
        }
        if !self.builder.is_in_message() {
            return self.builder.awaited.is_none();
        }
        let is_nested =
            header.likeness < self.likeness || header.likeness == self.likeness && header.indent > self.indent;
        self.test.is_none() && (self.gap > MAX_GAP || !is_nested)
    }
}
