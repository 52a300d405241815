//! Formats that say only which lines some tests ran: JaCoCo XML, Cobertura and LCOV.

use autofl::coverage::Kind;
use rustc_hash::FxHashMap;

use super::recording::{Counts, Recorder};
use crate::error::{Error, Result};
use crate::inputs::format::Format;
use crate::inputs::invalid;
use crate::inputs::text::Text;
use crate::inputs::xml::Xml;

const MAX_LCOV_LINE_BYTES: usize = 2_048;
const MAX_LCOV_FUNCTIONS: usize = 65_535;

/// Keeps what it has read if the input breaks off.
pub fn read(format: Format, text: Text, recorder: &mut Recorder) -> Result<()> {
    let mut marker = Marker { recorder, file: None, any_run: false };
    let outcome = match format {
        Format::Jacoco => read_jacoco(Xml::new(text), &mut marker),
        Format::Cobertura => read_cobertura(Xml::new(text), &mut marker),
        _ => read_lcov(text, &mut marker),
    };
    match (outcome, marker.any_run) {
        (Err(Error::Invalid(cause)), true) => recorder.warn(&format!("{cause}, so coverage may be missing")),
        (Err(error), _) => return Err(error),
        (Ok(()), false) => {
            return invalid("marks no line as run; check that the tests ran and that the classes have line numbers");
        }
        (Ok(()), true) => {}
    }
    recorder.accept(Kind::Aggregate);
    Ok(())
}

fn read_jacoco(mut xml: Xml, marker: &mut Marker) -> Result<()> {
    let (mut package, mut method_line) = (String::new(), String::new());
    while let Some(element) = xml.next()? {
        let in_package = |file: String| if package.is_empty() { file } else { format!("{package}/{file}") };
        match element.name() {
            "package" => package = element.attribute("name"),
            "class" => marker.enter(&in_package(element.attribute("sourcefilename")))?,
            "sourcefile" => marker.enter(&in_package(element.attribute("name")))?,
            "method" => method_line = element.attribute("line"),
            // A method's first counter is of its instructions.
            "counter" => marker.mark(&std::mem::take(&mut method_line), &element.attribute("covered"))?,
            "line" => marker.mark(&element.attribute("nr"), &element.attribute("ci"))?,
            _ => {}
        }
    }
    Ok(())
}

fn read_cobertura(mut xml: Xml, marker: &mut Marker) -> Result<()> {
    while let Some(element) = xml.next()? {
        match element.name() {
            "class" => marker.enter(&element.attribute("filename"))?,
            "line" => marker.mark(&element.attribute("number"), &element.attribute("hits"))?,
            _ => {}
        }
    }
    Ok(())
}

fn read_lcov(mut text: Text, marker: &mut Marker) -> Result<()> {
    let mut line = String::new();
    let mut function_lines = FxHashMap::<String, String>::default();
    while text.next_line(&mut line, MAX_LCOV_LINE_BYTES)? {
        let Some((key, value)) = line.trim().split_once(':') else { continue };
        let (first, rest) = value.split_once(',').unwrap_or((value, ""));
        match key {
            "SF" => {
                function_lines.clear();
                marker.enter(value)?;
            }
            "DA" => marker.mark(first, rest.split(',').next().unwrap_or_default())?,
            "FN" if function_lines.len() < MAX_LCOV_FUNCTIONS => _ = function_lines.insert(rest.into(), first.into()),
            "FNDA" => marker.mark(function_lines.get(rest).map_or("", String::as_str), first)?,
            _ => {}
        }
    }
    Ok(())
}

struct Marker<'a> {
    recorder: &'a mut Recorder,
    file: Option<u32>,
    any_run: bool,
}

impl Marker<'_> {
    fn enter(&mut self, path: &str) -> Result<()> {
        self.file = Some(self.recorder.file(path)?);
        Ok(())
    }

    fn mark(&mut self, line: &str, hits: &str) -> Result<()> {
        let ran = hits.trim().parse::<f64>().is_ok_and(|hits| hits > 0.0);
        let (Some(file), Ok(line), true) = (self.file, line.trim().parse(), ran) else { return Ok(()) };
        self.any_run = true;
        self.recorder.count(file, line, Counts::default())
    }
}
