//! GZoltar's three files: spectra.csv names the matrix's columns, and tests.csv its rows.

use autofl::coverage::Kind;
use autofl::text::first_chars;

use super::recording::{FailingTest, Recorder};
use crate::error::{Error, Result};
use crate::inputs::format::Format;
use crate::inputs::text::{MAX_RECORD_BYTES, Text};
use crate::inputs::{Opener, Source, invalid};

const MAX_NAME_BYTES: usize = 4 << 10;

/// A row of tests.csv. Nothing in it is quoted, and both the name and the trace may hold commas.
pub struct TestRow<'a> {
    pub class: &'a str,
    pub name: &'a str,
    pub failed: bool,
    pub trace: &'a str,
}

impl<'a> TestRow<'a> {
    pub fn parse(row: &'a str) -> Option<Self> {
        let is_outcome = |rest: &str| matches!(rest.split(',').next().map(str::trim_end), Some("PASS" | "FAIL"));
        let (at, _) = row.match_indices(',').find(|&(at, _)| is_outcome(&row[at + 1..]))?;
        let (class, name) = row[..at].trim().split_once('#').unwrap_or((&row[..at], ""));
        let mut rest = row[at + 1..].splitn(3, ',');
        Some(Self { class, name, failed: rest.next()?.starts_with("FAIL"), trace: rest.nth(1).unwrap_or_default() })
    }
}

/// Reads one set. A file that was not given is looked for beside those that were.
pub fn read(parts: &[(Format, Source)], opener: &Opener, recorder: &mut Recorder) -> Result<()> {
    let given = &parts[0].1;
    let find = |format: Format, file_name: &str| {
        let part = parts.iter().find(|(found, _)| *found == format).map(|(_, source)| source.clone());
        part.or_else(|| given.sibling(file_name))
    };
    let (Some(matrix), Some(spectra)) =
        (find(Format::GzoltarMatrix, "matrix.txt"), find(Format::GzoltarSpectra, "spectra.csv"))
    else {
        let advice = "is one part of GZoltar coverage; give matrix.txt, spectra.csv and tests.csv, or their folder";
        return Err(given.blame(Error::Invalid(advice.into())));
    };
    let text = |source: &Source| opener.open(source).map(|(_, text)| text);
    let columns = text(&spectra).and_then(|text| read_spectra(text, recorder)).map_err(|error| spectra.blame(error))?;
    let tests = find(Format::GzoltarTests, "tests.csv");
    let tests =
        tests.map(|tests| text(&tests).and_then(|text| read_tests(text, recorder)).map_err(|error| tests.blame(error)));
    let tests = tests.transpose()?;

    let rows = tests.as_ref().map(Vec::len);
    let mut tests = tests.into_iter().flatten();
    // The dimensions are checked in a pass of their own, so that a wrong matrix leaves nothing behind.
    let mut read_matrix = || {
        let found = each_row(text(&matrix)?, &columns, |_, _| Ok(()))?;
        if let Some(rows) = rows.filter(|&rows| rows != found) {
            return invalid(format!("has {found} rows, but tests.csv has {rows} tests; give the files of one run"));
        }
        each_row(text(&matrix)?, &columns, |lines, failed| {
            recorder.test(FailingTest { lines, ..tests.next().unwrap_or_default() }, failed)
        })
    };
    read_matrix().map_err(|error| matrix.blame(error))?;
    recorder.accept(Kind::Spectrum);
    Ok(())
}

/// The file and line of each `org.acme$Outer$Inner#method(types):line`.
fn read_spectra(mut text: Text, recorder: &mut Recorder) -> Result<Vec<(u32, u32)>> {
    let (mut columns, mut row) = (Vec::new(), String::new());
    while text.next_line(&mut row, MAX_NAME_BYTES)? {
        let row = row.trim();
        if row.is_empty() || row == "name" {
            continue;
        }
        let Some((class, Ok(line))) =
            row.split_once('#').map(|(class, rest)| (class, rest.rsplit(':').next().unwrap_or(rest).parse()))
        else {
            return invalid(format!("has {:?} where package$Class#method(types):line belongs", first_chars(row, 80)));
        };
        let mut names = class.split('$');
        let first = names.next().unwrap_or_default();
        // Early releases put a dot after the package.
        let is_class = first.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
        let outer = names.next().filter(|_| !is_class).map_or(first.into(), |outer| format!("{first}.{outer}"));
        recorder.spend(1)?;
        columns.push((recorder.file(&format!("{}.class", outer.trim_start_matches('.').replace('.', "/")))?, line));
    }
    Ok(columns)
}

fn read_tests(mut text: Text, recorder: &mut Recorder) -> Result<Vec<FailingTest>> {
    let (mut tests, mut line) = (Vec::new(), String::new());
    while text.next_line(&mut line, MAX_NAME_BYTES)? {
        if let Some(row) = TestRow::parse(&line) {
            recorder.spend(16 + (row.class.len() + row.name.len()) / 8)?;
            let method = row.name.split(['(', '[']).next().filter(|method| !method.is_empty()).map(String::from);
            tests.push(FailingTest { class: row.class.into(), method, name: row.name.into(), lines: Vec::new() });
        }
    }
    Ok(tests)
}

/// Calls `take` with the lines that each test ran, and whether it failed. Returns the number of tests.
fn each_row(
    mut text: Text,
    columns: &[(u32, u32)],
    mut take: impl FnMut(Vec<(u32, u32)>, bool) -> Result<()>,
) -> Result<usize> {
    let (mut row, mut number, mut tests) = (String::new(), 0, 0);
    while text.next_line(&mut row, MAX_RECORD_BYTES)? {
        number += 1;
        let mut cells = row.split_ascii_whitespace();
        let failed = match cells.next_back() {
            Some("-") => true,
            Some("+") => false,
            Some(_) => return invalid(format!("line {number} does not end in + or -; the file may be truncated")),
            None => continue,
        };
        let (width, wanted) = (cells.clone().count(), columns.len());
        if width != wanted {
            return invalid(format!(
                "line {number} has {width} columns, but spectra.csv has {wanted}; give the files of one run"
            ));
        }
        take(cells.zip(columns).filter(|(cell, _)| *cell != "0").map(|(_, &place)| place).collect(), failed)?;
        tests += 1;
    }
    Ok(tests)
}
