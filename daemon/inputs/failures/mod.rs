//! Failed tests and stack traces, as reports and logs give them.

mod bare;
mod death;
mod ending;
mod folder;
mod frame;
mod heading;
mod junit;
mod layout;
mod line;
mod log;
mod open_test;
mod report;
mod summary;
mod testng;
#[cfg(test)]
mod tests;
mod trace;

pub use ending::Ending;
pub use frame::Frame;
pub use junit::Head;
pub use report::{Output, Report, Reported, TestName};
pub use trace::{Thrown, Trace};

use autofl::folders::FAILURE_EXTENSIONS;

use super::coverage::gzoltar;
use super::format::Format;
use super::text::{MAX_RECORD_BYTES, Text, plain};
use super::xml::Xml;
use super::{Opener, Read, Source, invalid};
use crate::error::{Error, Result};
use log::Bare;
use report::Findings;

/// Reads files and folders. One that cannot be read becomes a warning, if another can.
pub fn read(sources: &[Source], opener: &Opener) -> Result<Read<Vec<Report>>> {
    let mut findings = Findings::default();
    let mut problems = Vec::new();
    for source in sources {
        let outcome = opener.files_in(source, FAILURE_EXTENSIONS).and_then(|files| match files {
            Some(files) => folder::read(files, opener, &mut findings, &mut problems),
            None => opener.open(source).and_then(|opened| read_file(source, opened, opener, &mut findings)),
        });
        problems.extend(outcome.err().map(|error| source.blame(error)));
    }
    let any_read = findings.any_read;
    findings.finish().despite(problems, any_read)
}

/// What a report or a dump says of its run.
pub fn head_of(report: &Source, opener: &Opener) -> Head {
    if !is_dump(report) {
        return junit::head_of(report, opener);
    }
    let red = read(std::slice::from_ref(report), opener).is_ok_and(|read| !read.found.is_empty());
    Head { red, maven_stamp: junit::stamp_in(&report.name).unwrap_or_default().into(), ..Head::default() }
}

fn is_dump(source: &Source) -> bool {
    autofl::folders::is_dump(source.name.as_ref())
}

fn read_file(source: &Source, (format, text): (Format, Text), opener: &Opener, findings: &mut Findings) -> Result<()> {
    findings.begin(source);
    let outcome = match format {
        Format::JUnit => match junit::read(Xml::new(text), findings) {
            Ok(Some(stub)) => read_bazel_log(source, &stub, opener, findings),
            outcome => salvage(outcome.map(drop), findings),
        },
        Format::TestNg => salvage(testng::read(Xml::new(text), findings), findings),
        Format::OpenTest => salvage(open_test::read(Xml::new(text), findings), findings),
        Format::Text if is_dump(source) => log::read(text, findings, Bare::IfFatal),
        Format::Text => log::read(text, findings, Bare::Count),
        Format::GzoltarTests => read_gzoltar_tests(text, findings),
        Format::FailsafeSummary => invalid(format!(
            "is {} and holds no test results; give the TEST-*.xml files beside it, or their folder",
            format.description()
        )),
        Format::OtherXml => invalid("is not a test report: its root element is not testsuite, or it is truncated"),
        coverage => invalid(format!("is {} and holds no test results; give it as --coverage", coverage.description())),
    };
    findings.any_read |= outcome.is_ok() || findings.has_failures();
    outcome
}

/// Keeps the failures that came before the place where a report broke off.
fn salvage(outcome: Result<()>, findings: &mut Findings) -> Result<()> {
    match outcome {
        Err(error) if findings.has_failures() => {
            findings.warn(&format!("{error}, so results may be missing"));
            Ok(())
        }
        Err(Error::Invalid(cause)) => invalid(format!("{cause}, so results may be missing; run the tests again")),
        outcome => outcome,
    }
}

/// When a runner writes no report, Bazel writes one with only an exit code and, at best, a copy of the log.
fn read_bazel_log(report: &Source, stub: &junit::Stub, opener: &Opener, findings: &mut Findings) -> Result<()> {
    for log in report.sibling("test.log").into_iter().chain([Source::bytes("", stub.log.as_bytes())]) {
        if opener.open(&log).and_then(|(_, text)| log::read(text, findings, Bare::Count)).is_ok()
            && (findings.has_failures() || findings.found_no_test)
        {
            findings.warn("holds only an exit code, so its failures were read from Bazel's test.log");
            return Ok(());
        }
    }
    if !stub.log.trim().is_empty() || report.sibling("test.log").is_some() {
        findings.fail(Reported::of_death(None, Ending::Exit(stub.code), Vec::new()));
        return Ok(());
    }
    invalid("holds only the exit code of a failed Bazel test; give the test.log beside it")
}

fn read_gzoltar_tests(mut text: Text, findings: &mut Findings) -> Result<()> {
    let mut line = String::new();
    while text.next_line(&mut line, MAX_RECORD_BYTES)? {
        if let Some(row) = gzoltar::TestRow::parse(&line).filter(|row| row.failed) {
            let trace = Trace::parse(&layout::unfold(&plain(row.trace)));
            findings.fail(Reported::new(Some(TestName::new(row.class, row.name)), trace));
        }
    }
    Ok(())
}
