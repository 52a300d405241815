//! The list of failures and flakes that ends a Maven log.

use std::sync::LazyLock;

use autofl::text::{first_chars, pattern};
use regex::Regex;

use super::heading::test_name;
use super::{Frame, Reported, TestName, Thrown, Trace};

const MAX_ENTRIES: usize = 1_000;
const MAX_LINE_CHARS: usize = 2_000;

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Failures,
    Flakes,
}

#[derive(Default)]
pub struct Summary {
    section: Option<Section>,
    pub failures: Vec<Reported>,
    pub flaky: Vec<TestName>,
}

impl Summary {
    /// Reads the line if it is part of a summary.
    pub fn add(&mut self, line: &str) {
        let line = line.trim();
        match (line, self.section) {
            ("Failures:" | "Errors:" | "Failed tests:" | "Tests in error:", _) => {
                self.section = Some(Section::Failures)
            }
            ("Flakes:" | "Flaked tests:", _) => self.section = Some(Section::Flakes),
            (_, Some(Section::Failures)) if self.failures.len() < MAX_ENTRIES => self.add_failure(line),
            (_, Some(Section::Flakes)) if self.flaky.len() < MAX_ENTRIES && !line.starts_with("Run ") => {
                self.flaky.extend(Some(test_name(line, "")).filter(|test| !test.class.is_empty()));
            }
            _ => {}
        }
    }

    pub fn end(&mut self) {
        self.section = None;
    }

    /// Reads `Sub>Base.method:35->helper:50 » NullPointer message`.
    fn add_failure(&mut self, line: &str) {
        static ENTRY: LazyLock<Regex> = LazyLock::new(|| {
            let (class, method) = ("[A-Z][A-Za-z0-9_$]*", "[A-Za-z0-9_$<>]+");
            pattern(&format!(
                r"^(?:Run [0-9]+: )?(?:({class})>)?({class})\.({method})(?::([0-9]+)[^ ]*|\b)(?: (?:[^ -~]+|\?) ([A-Za-z0-9]+))?(?: (.*))?$"
            ))
        });
        let entry = ENTRY.captures(first_chars(line, MAX_LINE_CHARS));
        let Some(entry) = entry.filter(|entry| entry.get(4).or(entry.get(5)).is_some()) else { return };
        let text = |group| entry.get(group).map_or("", |found| found.as_str());
        let frame = Frame::new([text(2), text(3), ""], text(4).parse().unwrap_or(0));
        let thrown = Thrown { exception: exception(text(5)), message: text(6).into(), frames: vec![frame] };
        let test = TestName::new(entry.get(1).map_or(text(2), |subclass| subclass.as_str()), text(3));
        let trace = Trace { chain: vec![thrown], abridged: true, ..Trace::default() };
        if !self.failures.iter().any(|known| known.trace == trace && known.test.as_ref() == Some(&test)) {
            self.failures.push(Reported::new(Some(test), trace));
        }
    }
}

/// Surefire cuts the package and the last word from an exception's name, and gives none for a failed assertion.
fn exception(short: &str) -> String {
    match short {
        "" => "java.lang.AssertionError".into(),
        "StackOverflow" | "OutOfMemory" | "NoClassDefFound" | "NoSuchMethod" | "ExceptionInInitializer" => {
            format!("java.lang.{short}Error")
        }
        "NullPointer"
        | "IllegalState"
        | "IllegalArgument"
        | "Runtime"
        | "ClassCast"
        | "Arithmetic"
        | "NumberFormat"
        | "UnsupportedOperation"
        | "IndexOutOfBounds"
        | "ArrayIndexOutOfBounds"
        | "StringIndexOutOfBounds" => {
            format!("java.lang.{short}Exception")
        }
        _ => short.into(),
    }
}
