//! Tells an input's format from its first bytes.

use std::sync::LazyLock;

use autofl::text::pattern;
use regex::Regex;

use super::columns::Columns;
use super::invalid;
use super::text::{Text, unreadable};
use crate::error::Result;

const HEAD_BYTES: usize = 16 << 10;
/// A CSV's header is looked for among this many lines.
const MAX_TITLE_LINES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    JUnit,
    TestNg,
    OpenTest,
    FailsafeSummary,
    Jacoco,
    JacocoCsv,
    JacocoExec,
    Cobertura,
    OtherXml,
    Lcov,
    Spectrum,
    PerTest,
    GzoltarMatrix,
    GzoltarSpectra,
    GzoltarTests,
    /// A log, a trace, or nothing that we know.
    Text,
}

impl Format {
    pub fn description(self) -> &'static str {
        match self {
            Self::JUnit => "a JUnit XML test report",
            Self::TestNg => "a TestNG test report",
            Self::OpenTest => "an Open Test Reporting report",
            Self::FailsafeSummary => "Failsafe's summary of counts",
            Self::Jacoco | Self::JacocoCsv | Self::JacocoExec => "JaCoCo coverage",
            Self::Cobertura => "Cobertura coverage",
            Self::OtherXml => "XML of an unknown kind",
            Self::Lcov => "LCOV coverage",
            Self::Spectrum => "spectrum CSV coverage",
            Self::PerTest => "AutoFL coverage",
            Self::GzoltarMatrix | Self::GzoltarSpectra | Self::GzoltarTests => "GZoltar coverage",
            Self::Text => "text of an unknown kind",
        }
    }
}

/// `magic` is the input's start before decoding.
pub fn detect(magic: &[u8], text: &mut Text) -> Result<Format> {
    match magic {
        [0x01, 0xC0, 0xC0, ..] => return Ok(Format::JacocoExec),
        [0x1F, 0x8B, ..] | [b'P', b'K', 3, 4, ..] | [0xFD, b'7', b'z', ..] | [0x28, 0xB5, 0x2F, 0xFD, ..] => {
            return invalid("is compressed; unpack it first");
        }
        _ => {}
    }
    let head = text.peek(HEAD_BYTES).map_err(unreadable)?;
    if head.len() < HEAD_BYTES && head.trim_ascii().is_empty() {
        return invalid("is empty; whatever wrote it may have been stopped, so run that again");
    }
    if head.iter().take(64).filter(|&&byte| byte < b'\t').count() > 2 {
        return invalid("is a binary file; give a test report, a log or a text form of the coverage");
    }
    let head = String::from_utf8_lossy(&head[..head.len().min(HEAD_BYTES)]);
    Ok(xml_format(head.trim_start()).unwrap_or_else(|| text_format(head.trim_start())))
}

fn xml_format(head: &str) -> Option<Format> {
    static ROOT: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"(?s)^(?:\s|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*(?:\[.*?\]\s*)?>)*<(?:[A-Za-z0-9]+:)?([A-Za-z-]+)")
    });
    let root = ROOT.captures(head);
    Some(match root.as_ref().map(|root| &root[1]) {
        Some("testsuite" | "testsuites" | "testrun" | "testcase") => Format::JUnit,
        Some("testng-results") => Format::TestNg,
        Some("events" | "execution") if head.contains("opentest4j.org/reporting") => Format::OpenTest,
        Some("failsafe-summary") => Format::FailsafeSummary,
        Some("report") => Format::Jacoco,
        Some("coverage") => Format::Cobertura,
        _ if root.is_some() || head.starts_with("<?xml") => Format::OtherXml,
        _ => return None,
    })
}

fn text_format(head: &str) -> Format {
    static OPENINGS: LazyLock<[(Regex, Format); 6]> = LazyLock::new(|| {
        [
            (r#"^\{\s*"autofl_coverage""#, Format::PerTest),
            (r"^(?:(?:TN:|#).*\s*)*SF:", Format::Lcov),
            (r"^GROUP.PACKAGE.CLASS", Format::JacocoCsv),
            (r"^name,outcome|^[^ \n#]+#.*,(?:PASS|FAIL),", Format::GzoltarTests),
            (r"^(?:name\s+)?[^ \n#]+#(?:.*:)?[0-9]+ *(?:\n|$)", Format::GzoltarSpectra),
            (r"^(?:[01][ \t]+)+(?:[+-] *(?:\n|$)|[01]?$)", Format::GzoltarMatrix),
        ]
        .map(|(opening, format)| (pattern(opening), format))
    });
    if head.lines().take(MAX_TITLE_LINES).any(|line| Columns::parse(line).is_some()) {
        return Format::Spectrum;
    }
    OPENINGS.iter().find(|(opening, _)| opening.is_match(head)).map_or(Format::Text, |&(_, format)| format)
}
