//! The coverage of all inputs, merged. Failing tests are kept one by one; passing ones only as counts.

use std::hash::BuildHasher;

use autofl::coverage::Kind;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::{Error, Result};
use crate::inputs::{Read, invalid};

const MAX_FILES: usize = 500_000;
const MAX_PATH_BYTES: usize = 1_024;
/// Distinct lines, plus each failing test's lines, plus tests.
const MAX_ENTRIES: usize = 10_000_000;

/// How many tests ran something.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    pub failing: u32,
    pub passing: u32,
}

impl Counts {
    pub fn max(self, other: Self) -> Self {
        Self { failing: self.failing.max(other.failing), passing: self.passing.max(other.passing) }
    }

    pub fn add(&mut self, other: Self) {
        self.failing = self.failing.saturating_add(other.failing);
        self.passing = self.passing.saturating_add(other.passing);
    }
}

#[derive(Debug, Default, PartialEq)]
pub struct Recording {
    pub kind: Kind,
    pub files: Vec<RecordedFile>,
    pub failing: Vec<FailingTest>,
    /// The tests behind the files' counts. A lower bound if an input gave only counts.
    pub counted: Counts,
}

#[derive(Debug, Default, PartialEq)]
pub struct RecordedFile {
    /// As the input gave it, with forward slashes: absolute, or relative to some module or source root.
    pub path: String,
    /// Of the source when it was recorded.
    pub hash: Option<String>,
    /// Each line that ran, counting the tests that are not in `Recording::failing`. Aggregates count none.
    pub lines: FxHashMap<u32, Counts>,
}

#[derive(Debug, Default, PartialEq)]
pub struct FailingTest {
    pub class: String,
    /// None if the whole class failed.
    pub method: Option<String>,
    pub name: String,
    /// A place in `Recording::files` and a line there, in order.
    pub lines: Vec<(u32, u32)>,
}

#[derive(Default)]
pub(in crate::inputs) struct Recorder {
    read: Read<Recording>,
    pub any_read: bool,
    input: String,
    input_count: usize,
    places: FxHashMap<String, u32>,
    /// For each test: the input that first had it, and its place among the failing tests.
    tests: FxHashMap<u64, (usize, usize)>,
    aggregates: Vec<String>,
    entries: usize,
}

impl Recorder {
    pub fn begin(&mut self, input: &str) {
        self.input = input.into();
        self.input_count += 1;
    }

    pub fn warn(&mut self, about_input: &str) {
        self.read.warnings.push(format!("{}: {about_input}", self.input));
    }

    /// Notes that the current input was read, and how much it says.
    pub fn accept(&mut self, kind: Kind) {
        self.any_read = true;
        self.read.found.kind = self.read.found.kind.max(kind);
        if kind == Kind::Aggregate {
            self.aggregates.push(self.input.clone());
        }
    }

    /// The place of a file, which is added if it is new.
    pub fn file(&mut self, path: &str) -> Result<u32> {
        if let Some(&place) = self.places.get(path) {
            return Ok(place);
        }
        if path.len() > MAX_PATH_BYTES {
            return invalid(format!("has a path longer than {MAX_PATH_BYTES} bytes"));
        }
        let files = &mut self.read.found.files;
        if files.len() == MAX_FILES {
            return Err(Error::Exhausted(format!("covers more than the limit of {MAX_FILES} files")));
        }
        let place = files.len() as u32;
        files.push(RecordedFile { path: path.trim().replace('\\', "/"), ..RecordedFile::default() });
        self.places.insert(path.into(), place);
        Ok(place)
    }

    pub fn set_hash(&mut self, file: u32, hash: String) {
        self.read.found.files[file as usize].hash = Some(hash);
    }

    pub fn count(&mut self, file: u32, line: u32, counts: Counts) -> Result<()> {
        let lines = &mut self.read.found.files[file as usize].lines;
        let known = lines.len();
        let total = lines.entry(line).or_default();
        total.add(counts);
        self.read.found.counted = self.read.found.counted.max(*total);
        let added = lines.len() - known;
        self.spend(added)
    }

    /// Raises the number of tests behind the counts.
    pub fn count_tests(&mut self, at_least: Counts) {
        self.read.found.counted = self.read.found.counted.max(at_least);
    }

    /// Adds one run of a test. A test that another input already had counts once.
    pub fn test(&mut self, mut test: FailingTest, failed: bool) -> Result<()> {
        test.lines.sort_unstable();
        test.lines.dedup();
        self.spend(2 + if failed { test.lines.len() + (test.class.len() + test.name.len()) / 8 + 16 } else { 0 })?;
        let recording = &mut self.read.found;
        let key = FxBuildHasher.hash_one((&test.class, &test.method, &test.name, failed));
        let (input, place) = *self.tests.entry(key).or_insert((self.input_count, recording.failing.len()));
        match (failed, input == self.input_count) {
            (true, true) => recording.failing.push(test),
            (true, false) => {
                let lines = &mut recording.failing[place].lines;
                lines.extend(test.lines);
                lines.sort_unstable();
                lines.dedup();
            }
            (false, true) => {
                recording.counted.add(Counts { failing: 0, passing: 1 });
                for (file, line) in test.lines {
                    self.count(file, line, Counts { failing: 0, passing: 1 })?;
                }
            }
            (false, false) => {}
        }
        Ok(())
    }

    pub fn spend(&mut self, entries: usize) -> Result<()> {
        self.entries += entries;
        self.ensure_room(0)
    }

    pub fn ensure_room(&self, entries: usize) -> Result<()> {
        if self.entries + entries > MAX_ENTRIES {
            let message = format!("covers more than the limit of {MAX_ENTRIES} lines; give fewer modules");
            return Err(Error::Exhausted(message));
        }
        Ok(())
    }

    pub fn finish(mut self) -> Read<Recording> {
        if let [first, others @ ..] = &self.aggregates[..] {
            let others = if others.is_empty() { String::new() } else { format!(" (and {} more)", others.len()) };
            let effect = match self.read.found.kind {
                Kind::Aggregate => "so it only narrows the candidates; --run-tests records coverage per test",
                _ => "so the other coverage is used in its place",
            };
            let cause = "is aggregate coverage, which does not say which test ran what";
            self.read.warnings.push(format!("{first}{others}: {cause}, {effect}"));
        }
        self.read
    }
}
