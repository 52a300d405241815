//! Coverage, as any tool wrote it.

mod aggregate;
pub(super) mod gzoltar;
mod per_test;
mod recording;
mod spectrum;
#[cfg(test)]
mod tests;

pub use per_test::write;
pub use recording::{Counts, FailingTest, RecordedFile, Recording};

use autofl::folders::COVERAGE_EXTENSIONS;

use super::format::Format;
use super::{Opener, Read, Source, invalid};
use crate::error::{Error, Result};
use recording::Recorder;

/// Reads files and folders into one recording. One that cannot be read becomes a warning, if another can.
pub fn read(sources: &[Source], opener: &Opener) -> Result<Read<Recording>> {
    let mut reader = Reader { opener, recorder: Recorder::default(), gzoltar: Vec::new(), problems: Vec::new() };
    for source in sources {
        match opener.files_in(source, COVERAGE_EXTENSIONS) {
            Ok(Some(files)) => reader.read_folder(source, &files),
            Ok(None) => drop(reader.read_file(source, true)),
            Err(error) => reader.problems.push(source.blame(error)),
        }
    }
    reader.read_gzoltar();
    let any_read = reader.recorder.any_read;
    reader.recorder.finish().despite(reader.problems, any_read)
}

struct Reader<'a> {
    opener: &'a Opener,
    recorder: Recorder,
    /// GZoltar's files, which can be read only together.
    gzoltar: Vec<(Format, Source)>,
    problems: Vec<Error>,
}

impl Reader<'_> {
    fn read_folder(&mut self, folder: &Source, files: &[Source]) {
        let found = files.iter().filter(|file| self.read_file(file, false)).count();
        if found == 0 {
            let is_exec = |file: &&Source| self.opener.open(file).is_ok_and(|(format, _)| format == Format::JacocoExec);
            let problem = match files.iter().find(is_exec) {
                Some(exec) => exec.blame(Error::Invalid(EXEC_ADVICE.into())),
                None => folder.blame(Error::Invalid(format!("holds no coverage; {FORMATS}"))),
            };
            self.problems.push(problem);
        }
    }

    /// Says whether the file may be coverage. If it is not, that is a problem only when it was `named`.
    fn read_file(&mut self, source: &Source, named: bool) -> bool {
        let recorder = &mut self.recorder;
        recorder.begin(&source.name);
        let outcome = self.opener.open(source).and_then(|(format, text)| match format {
            Format::Spectrum => Ok(spectrum::read(text, recorder)),
            Format::PerTest => Ok(per_test::read(text, recorder)),
            Format::Jacoco | Format::Cobertura | Format::Lcov => Ok(aggregate::read(format, text, recorder)),
            Format::GzoltarMatrix | Format::GzoltarSpectra | Format::GzoltarTests => {
                self.gzoltar.push((format, source.clone()));
                Ok(Ok(()))
            }
            Format::JacocoExec => invalid(EXEC_ADVICE),
            Format::JacocoCsv => invalid("is JaCoCo's CSV, which has no lines; give the jacoco.xml beside it"),
            Format::JUnit | Format::TestNg => {
                invalid(format!("is {} and holds no coverage; give it as --failures", format.description()))
            }
            _ => invalid(format!("is {}, not coverage; {FORMATS}", format.description())),
        });
        let is_coverage = matches!(outcome, Ok(_) | Err(Error::Forbidden(_)));
        if is_coverage || named {
            self.problems.extend(outcome.flatten().err().map(|error| source.blame(error)));
        }
        is_coverage
    }

    /// Reads each set of GZoltar's files: those that share a folder.
    fn read_gzoltar(&mut self) {
        let folder = |source: &Source| std::path::Path::new(&source.name).parent().map(ToOwned::to_owned);
        self.gzoltar.sort_by_key(|(_, source)| folder(source));
        for parts in self.gzoltar.chunk_by(|(_, a), (_, b)| folder(a) == folder(b)) {
            self.recorder.begin(&parts[0].1.name);
            self.problems.extend(gzoltar::read(parts, self.opener, &mut self.recorder).err());
        }
    }
}

const FORMATS: &str = "give a CSV with the header path,line,failing,passing, or JaCoCo XML, Cobertura, LCOV, \
                       GZoltar or AutoFL coverage";

const EXEC_ADVICE: &str = "is JaCoCo execution data, which names no methods or lines. Turn it into XML with \
                           `mvn jacoco:report`, `gradle jacocoTestReport` or `java -jar jacococli.jar report \
                           jacoco.exec --classfiles CLASSES --xml jacoco.xml`, using the class files that ran";
