//! The spectrum CSV: `path,line,failing,passing`, as a script or a spreadsheet saves it.

use autofl::coverage::Kind;
use autofl::text::first_chars;
use csv::StringRecord;
use rustc_hash::FxHashMap;

use super::recording::{Counts, Recorder};
use crate::error::{Error, Result};
use crate::inputs::columns::Columns;
use crate::inputs::invalid;
use crate::inputs::text::{Text, unreadable};

const MAX_HEADER_BYTES: usize = 16 << 10;

impl Columns {
    /// The row's path, line, failing count and passing count.
    fn read<'a>(&self, row: &'a StringRecord) -> Result<(&'a str, u32, u32, Option<u32>), String> {
        let cell = |column: usize| unquoted(row.get(column).unwrap_or_default());
        let number = |column: usize, name: &str| {
            whole_number(cell(column)).ok_or_else(|| {
                format!("{name} is {:?}; write a whole number in plain digits", first_chars(cell(column), 40))
            })
        };
        let is_blank = |column: &usize| {
            ["", "-", "na", "n/a", "#n/a", "nan", "null", "none"].contains(&&*cell(*column).to_lowercase())
        };
        let passing = self.passing.filter(|column| !is_blank(column)).map(|column| number(column, "passing"));
        match (cell(self.path), number(self.line, "line")?) {
            (path, _) if !path.contains('.') => Err(format!("path is {:?}, which is no file", first_chars(path, 40))),
            (_, 0) => Err("line is 0, and lines count from 1".into()),
            (path, line) => Ok((path, line, number(self.failing, "failing")?, passing.transpose()?)),
        }
    }
}

pub fn read(mut text: Text, recorder: &mut Recorder) -> Result<()> {
    let (columns, header_line) = read_header(&mut text)?;
    let mut builder = csv::ReaderBuilder::new();
    let mut rows = builder.has_headers(false).flexible(true).delimiter(columns.separator).from_reader(text);
    let mut row = StringRecord::new();
    // Kept apart until the end, so that a row that is repeated within this file counts once.
    let mut lines = FxHashMap::<(u32, u32), Counts>::default();
    let (mut kind, mut first_fault, mut faults) = (None, None, 0);
    while next_row(&mut rows, &mut row)? {
        match columns.read(&row) {
            Ok((path, line, failing, passing)) => {
                kind = kind.max(Some(if passing.is_some() { Kind::Spectrum } else { Kind::FailingOnly }));
                let counts = lines.entry((recorder.file(path)?, line)).or_default();
                *counts = counts.max(Counts { failing, passing: passing.unwrap_or(0) });
                recorder.ensure_room(lines.len())?;
            }
            Err(_) if is_filler(&row, &columns) => {}
            Err(fault) => {
                let line = header_line + row.position().map_or(0, csv::Position::line);
                first_fault.get_or_insert_with(|| format!("on line {line}, {fault}"));
                faults += 1;
            }
        }
    }
    let Some(kind) = kind else {
        let fault = first_fault.map(|fault| format!("has no usable row: {fault}"));
        return invalid(fault.unwrap_or("has a header and no rows".into()));
    };
    if let Some(fault) = first_fault {
        recorder.warn(&format!("{faults} of its rows could not be read and were left out; {fault}"));
    }
    if columns.passing.is_none() {
        recorder.warn(
            "has no `passing` column, so it is read as coverage of the failing tests alone, which ranks less well",
        );
    }
    recorder.accept(kind);
    let mut ran = lines.into_iter().filter(|(_, counts)| *counts != Counts::default());
    ran.try_for_each(|((file, line), counts)| recorder.count(file, line, counts))
}

fn read_header(text: &mut Text) -> Result<(Columns, u64)> {
    let (mut line, mut number) = (String::new(), 0);
    while text.next_line(&mut line, MAX_HEADER_BYTES)? {
        number += 1;
        if let Some(columns) = Columns::parse(&line) {
            return Ok((columns, number));
        }
    }
    invalid("lacks the header path,line,failing,passing")
}

fn next_row(rows: &mut csv::Reader<Text>, row: &mut StringRecord) -> Result<bool> {
    rows.get_mut().begin_record();
    rows.read_record(row).map_err(|error| match error.kind() {
        csv::ErrorKind::Io(cause) => unreadable(cause),
        _ => Error::Invalid(format!("is not CSV: {error}")),
    })
}

/// An empty row, a comment, a code fence, or the header again where files were joined.
fn is_filler(row: &StringRecord, columns: &Columns) -> bool {
    row.iter().all(|cell| cell.trim().is_empty())
        || row[0].starts_with(['#', '`'])
        || row.get(columns.line).is_some_and(|cell| unquoted(cell).eq_ignore_ascii_case("line"))
}

/// Without padding, and without the quotes that a spreadsheet adds to keep a cell as text.
fn unquoted(cell: &str) -> &str {
    cell.trim_matches(|letter: char| {
        letter.is_whitespace() || matches!(letter, '"' | '\'' | '=' | '\u{200B}' | '\u{FEFF}')
    })
}

/// Reads `1234`, and the `1234.0` of a data frame. A `1.000` may be one or a thousand.
fn whole_number(cell: &str) -> Option<u32> {
    cell.strip_suffix(".0").unwrap_or(cell).parse().ok()
}
