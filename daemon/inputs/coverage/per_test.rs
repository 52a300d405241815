//! AutoFL's own coverage file, in JSON lines. The agent writes it, and the daemon stores and exports coverage in it.
//! docs/inputs.md defines it.

use std::collections::BTreeMap;
use std::io::{self, Write};

use autofl::coverage::{Kind, Outcome, Record};
use rustc_hash::FxHashMap;
use serde_json::json;

use super::recording::{Counts, FailingTest, Recorder, Recording};
use crate::error::Result;
use crate::inputs::invalid;
use crate::inputs::text::{MAX_RECORD_BYTES, Text};

const VERSION: u32 = 1;
const MAX_HASH_BYTES: usize = 128;

struct Reader<'a> {
    recorder: &'a mut Recorder,
    /// From this input's file numbers to the recording's.
    files: FxHashMap<u32, u32>,
    kind: Option<Kind>,
}

pub fn read(mut text: Text, recorder: &mut Recorder) -> Result<()> {
    let mut reader = Reader { recorder, files: FxHashMap::default(), kind: None };
    let (mut line, mut number, mut damaged) = (String::new(), 0, None);
    while text.next_line(&mut line, MAX_RECORD_BYTES)? {
        number += 1;
        let understood = match serde_json::from_str(&line) {
            Ok(record) => reader.add(record)?,
            Err(_) => line.trim().is_empty(),
        };
        damaged = damaged.or((!understood).then_some(number));
    }
    let kind = reader.kind;
    if let Some(number) = damaged {
        recorder.warn(&format!("line {number} is truncated or damaged, so coverage may be missing"));
    }
    // A JVM that ran no test leaves only a header, which says nothing against the other files.
    recorder.any_read = true;
    kind.into_iter().for_each(|kind| recorder.accept(kind));
    Ok(())
}

impl Reader<'_> {
    /// False if the record refers to a file that was never named.
    fn add(&mut self, record: Record) -> Result<bool> {
        match record {
            Record { autofl_coverage: Some(VERSION), kind, failing_tests: failing, passing_tests: passing, .. } => {
                self.files.clear();
                self.kind = self.kind.max(kind);
                self.recorder.count_tests(Counts { failing, passing });
            }
            Record { autofl_coverage: Some(version), .. } => {
                return invalid(format!("is AutoFL coverage of version {version}; upgrade AutoFL to read it"));
            }
            Record { file: Some(number), path: Some(path), hash, counts, .. } => {
                let file = self.recorder.file(&path)?;
                self.recorder.spend(1)?;
                self.files.insert(number, file);
                if let Some(hash) = hash.filter(|hash| hash.len() <= MAX_HASH_BYTES) {
                    self.recorder.set_hash(file, hash);
                }
                for (line, failing, passing) in counts {
                    self.recorder.count(file, line, Counts { failing, passing })?;
                }
            }
            Record { class: Some(class), method, name, outcome: Some(outcome), lines: by_file, .. }
                if outcome != Outcome::Skipped =>
            {
                let mut lines = Vec::new();
                for (number, numbers) in by_file {
                    let Some(&file) = self.files.get(&number) else { return Ok(false) };
                    lines.extend(numbers.into_iter().map(|line| (file, line)));
                }
                let failed = outcome == Outcome::Failed;
                self.kind = self.kind.max(Some(if failed { Kind::FailingOnly } else { Kind::Spectrum }));
                self.recorder.test(FailingTest { class, method, name: name.unwrap_or_default(), lines }, failed)?;
            }
            _ => {}
        }
        Ok(true)
    }
}

pub fn write(recording: &Recording, out: &mut impl Write) -> io::Result<()> {
    let Counts { failing, passing } = recording.counted;
    let header =
        json!({"autofl_coverage": VERSION, "kind": recording.kind, "failing_tests": failing, "passing_tests": passing});
    writeln!(out, "{header}")?;
    for (number, file) in recording.files.iter().enumerate() {
        let mut counts: Vec<_> =
            file.lines.iter().map(|(&line, counts)| (line, counts.failing, counts.passing)).collect();
        counts.sort_unstable();
        writeln!(out, "{}", json!({"file": number, "path": file.path, "hash": file.hash, "counts": counts}))?;
    }
    for FailingTest { class, method, name, lines } in &recording.failing {
        let mut by_file = BTreeMap::<u32, Vec<u32>>::new();
        lines.iter().for_each(|&(file, line)| by_file.entry(file).or_default().push(line));
        let test = json!({"class": class, "method": method, "name": name, "outcome": "failed", "lines": by_file});
        writeln!(out, "{test}")?;
    }
    Ok(())
}
