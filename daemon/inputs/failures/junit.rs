//! JUnit XML, as Surefire, Failsafe, Gradle, Ant, Bazel and the console launcher write it.
//! The counts in a suite's header are often wrong and its properties may hold secrets, so failures come from neither.

use std::sync::{Arc, LazyLock};

use autofl::text::pattern;
use regex::Regex;

use super::report::Findings;
use super::{Ending, Output, Reported, TestName, Thrown, Trace};
use crate::error::Result;
use crate::frameworks::failures::is_failed_set_up;
use crate::inputs::xml::{Element, Xml};
use crate::inputs::{Opener, Source};

/// Gradle calls the test in which its JVM died skipped. One that was never begun takes less time than this.
const LEAST_SECONDS_RUN: f64 = 0.05;

#[derive(Default)]
struct Suite {
    name: String,
    /// Surefire marks its retries, so there a repeated name is another invocation.
    marks_retries: bool,
    /// How many failures came before it.
    first_failure: usize,
    output: Output,
}

impl Suite {
    fn end(self, findings: &mut Findings) {
        if findings.count() > self.first_failure {
            findings.share_output(self.first_failure, self.output);
        }
    }
}

/// What Bazel writes when the test's runner wrote no report.
pub struct Stub {
    pub code: i32,
    pub log: String,
}

pub fn read(mut xml: Xml, findings: &mut Findings) -> Result<Option<Stub>> {
    let mut suite = Suite::default();
    let mut stub = None;
    while let Some(element) = xml.next()? {
        match element.name() {
            "testsuite" => {
                let marks_retries = element.attribute("noNamespaceSchemaLocation").contains("surefire");
                let (name, first_failure) = (element.attribute("name"), findings.count());
                let next = Suite { name, marks_retries, first_failure, output: Output::default() };
                std::mem::replace(&mut suite, next).end(findings);
            }
            "testcase" => {
                let Some(failure) = read_case(&mut xml, &element, &suite, findings)? else { continue };
                match exit_code(&failure) {
                    Some(code) => stub = Some(Stub { code, log: String::new() }),
                    None => findings.fail(failure),
                }
            }
            // Ant puts a whole class's failure directly under the suite.
            "error" | "failure" => {
                let trace = read_trace(&mut xml, &element)?;
                findings.fail(Reported::new(Some(TestName::new(&suite.name, "")), trace));
            }
            "system-out" if stub.is_some() => {
                let log = xml.text_of(&element)?;
                stub = stub.map(|stub| Stub { log, ..stub });
            }
            "system-out" | "system-err" if findings.count() > suite.first_failure => {
                suite.output.add_stream(&xml.text_of(&element)?);
            }
            _ => {}
        }
    }
    suite.end(findings);
    Ok(stub.filter(|_| !findings.has_failures()))
}

/// Returns the test's failure. A pass or a flake goes straight to `findings`.
fn read_case(xml: &mut Xml, case: &Element, suite: &Suite, findings: &mut Findings) -> Result<Option<Reported>> {
    let class = Some(case.attribute("classname")).filter(|class| !class.is_empty());
    let test = TestName::new(class.as_ref().unwrap_or(&suite.name), &case.attribute("name"));
    let (mut trace, mut output) = (None, Output::default());
    let (mut flaky, mut skipped) = (false, None);
    let mut read_children = || -> Result<()> {
        while let Some(child) = xml.next_in(case)? {
            match child.name() {
                _ if child.depth > case.depth + 1 => {}
                "failure" | "error" if trace.is_none() => trace = Some(read_trace(xml, &child)?),
                "flakyFailure" | "flakyError" => flaky = true,
                "skipped" => skipped = Some(read_trace(xml, &child)?),
                "system-out" | "system-err" if trace.is_some() => output.add_stream(&xml.text_of(&child)?),
                "failure" | "error" | "system-out" | "system-err" => drop(xml.text_of(&child)?),
                _ => {}
            }
        }
        Ok(())
    };
    let outcome = read_children();
    let failure = trace.map(|trace| Reported { output: Arc::new(output), ..Reported::new(Some(test.clone()), trace) });
    let failure = failure.or_else(|| failed_set_up(&test, skipped.as_ref().filter(|_| !suite.marks_retries)?));
    match (outcome, failure) {
        // The report broke off after the trace, perhaps in the test's output.
        (Err(error), failure) => {
            failure.into_iter().for_each(|failure| findings.fail(failure));
            return Err(error);
        }
        (Ok(()), Some(failure)) => return Ok(Some(failure)),
        // Bazel's runner says so of the test that was running at the time limit.
        _ if case.attribute("result") == "interrupted" => {
            return Ok(Some(Reported::of_death(Some(test), Ending::TimedOut, Vec::new())));
        }
        _ if skipped.as_ref().is_some_and(|why| why.chain == [Thrown::default()])
            && !suite.marks_retries
            && case.attribute("time").parse().is_ok_and(|it: f64| it >= LEAST_SECONDS_RUN) =>
        {
            findings.leave_unfinished(test)
        }
        _ if flaky => findings.flake(test),
        _ if skipped.is_none() && !suite.marks_retries => findings.pass(&test),
        _ => {}
    }
    Ok(None)
}

/// The console launcher tells of it only in each test that it skipped. Surefire reports it as a failure too.
fn failed_set_up(test: &TestName, why: &Trace) -> Option<Reported> {
    let has_failed = is_failed_set_up(&why.chain[0].exception, why.frames().map(|frame| frame.method.as_str()));
    has_failed.then(|| Reported::new(Some(TestName::new(&test.class, "")), why.clone()))
}

/// The trace's own text comes first, because some writers put part of it in `type`.
fn read_trace(xml: &mut Xml, element: &Element) -> Result<Trace> {
    let (kind, message) = (element.attribute("type"), element.attribute("message"));
    let text = xml.text_of(element)?;
    Ok(Trace::parse(if text.trim().is_empty() { &message } else { &text }).or_named(&kind, &message))
}

fn exit_code(failure: &Reported) -> Option<i32> {
    let thrown = Some(&failure.trace.chain[0]).filter(|thrown| thrown.frames.is_empty())?;
    Some(thrown.message.strip_prefix("exited with error code")?.trim().parse().unwrap_or(1))
}

/// What a report says before its first test.
#[derive(Default)]
pub struct Head {
    pub seconds: f64,
    pub has_tests: bool,
    pub red: bool,
    /// Surefire and Failsafe stamp their test JVMs with the time at which Maven loaded the plugin.
    pub maven_stamp: String,
}

/// As much as can be read. What is wrong with the report is said when its failures are read.
pub fn head_of(report: &Source, opener: &Opener) -> Head {
    let (mut head, mut xml) = (Head::default(), opener.open(report).ok().map(|(_, text)| Xml::new(text)));
    while let Some(Ok(Some(element))) = xml.as_mut().filter(|_| !head.has_tests).map(Xml::next) {
        let number = |name| element.attribute(name).replace(',', "").parse().unwrap_or(0.0);
        match element.name() {
            "testsuite" | "testsuites" => {
                head.seconds = head.seconds.max(number("time"));
                head.red |= number("failures") + number("errors") > 0.0;
            }
            "property" if head.maven_stamp.is_empty() => {
                head.maven_stamp.extend(stamp_in(&element.attribute("value")));
            }
            name => head.has_tests = matches!(name, "testcase" | "started"),
        }
    }
    head
}

/// When the Maven run began that a file's name or a JVM's command line tells of.
pub fn stamp_in(text: &str) -> Option<&str> {
    static STAMP: LazyLock<Regex> = LazyLock::new(|| pattern(r"([0-9-]{10}T[0-9-]{8}_[0-9]{3})(?:-jvmRun|\.dump)"));
    Some(STAMP.captures(text)?.get(1)?.as_str())
}
