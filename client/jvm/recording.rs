//! What the agent left in a run's folder.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result};
use autofl::coverage::{self, Record};
use serde::Deserialize;

use crate::daemon::Source;
use crate::proof::{Event, EventKind, Failure, Outcome, Ran, Read, Run, Test};

/// The class that JUnit 4 reports as failed when a filter leaves no test.
pub const NO_MATCH: &str = "org.junit.runner.manipulation.Filter";

/// The tests that go into the coverage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    All,
    /// For a run that writes no reports, whose failures the daemon would not know.
    Passing,
    None,
}

/// How a build set up a test JVM.
#[derive(Clone, Deserialize)]
pub struct Jvm {
    pub framework: String,
    pub options: Vec<String>,
    pub class_path: Vec<PathBuf>,
    pub folder: PathBuf,
    pub environment: HashMap<String, String>,
    pub properties: HashMap<String, String>,
    /// In milliseconds since 1970.
    pub started: u64,
}

impl Jvm {
    pub fn home(&self) -> PathBuf {
        self.properties.get("java.home").map(PathBuf::from).unwrap_or_default()
    }
}

/// What the agent writes besides coverage.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    jvm: Option<Jvm>,
    javac: Option<Vec<String>>,
    jdk: Option<PathBuf>,
    read: Option<Read>,
    /// The tests so far only ran first.
    were_earlier: bool,
    line_map: Option<(String, String)>,
    thrown: Thrown,
    hung: bool,
    millis: u64,
    /// A row's arguments, where the framework's name for it lacks them.
    row: Option<String>,
}

#[derive(Default, Deserialize)]
struct Thrown {
    exception: String,
    cause: String,
    message: String,
    frames: Vec<String>,
}

#[derive(Default)]
pub struct Recording {
    /// Whether any JVM loaded the agent.
    pub attached: bool,
    pub ran: Vec<Ran>,
    /// Whether a filter left some runner with no test.
    pub has_empty_runner: bool,
    /// The lines that failing tests ran, by source file.
    pub run_by_failing: BTreeMap<String, BTreeSet<u32>>,
    /// By the number that their tests have, if the agent was asked to learn them.
    pub jvms: BTreeMap<usize, Jvm>,
    /// The options of each run of javac, likewise.
    pub compilations: Vec<Vec<String>>,
    /// The JDK that they ran on.
    pub compiling_jdk: Option<PathBuf>,
    pub coverage: Vec<Source>,
    earlier: Vec<Ran>,
    reads: Vec<Read>,
    values: Vec<Event>,
    /// The source maps of the Kotlin classes on the failures' traces, by class.
    pub line_maps: BTreeMap<String, String>,
    /// What the agent could not record.
    pub notes: BTreeSet<String>,
    /// The tests that were running when their JVM exited, each followed by its stack.
    pub unfinished: String,
}

impl Recording {
    pub fn read(folder: &Path, keep: Keep) -> Result<Self> {
        let mut recording = Self { attached: folder.join("attached").exists(), ..Self::default() };
        let mut files: Vec<_> = fs::read_dir(folder)?.flatten().map(|entry| entry.path()).collect();
        // In the order that they were made: jvm-9 before jvm-10.
        files.sort_by_key(|file| (file.as_os_str().len(), file.clone()));
        for (jvm, file) in files.iter().enumerate() {
            recording.add(file, jvm, keep).with_context(|| format!("cannot read the recording {}", file.display()))?;
        }
        Ok(recording)
    }

    /// Adds what it says of the tests to a run.
    pub fn add_to(&mut self, run: &mut Run) {
        run.ran.extend_from_slice(&self.ran);
        run.earlier.extend(self.earlier.iter().map(|ran| ran.test.clone()));
        run.earlier_passes
            .extend(self.earlier.iter().filter(|it| it.outcome == Outcome::Passed).map(|it| it.test.clone()));
        run.reads.append(&mut self.reads);
        run.values.append(&mut self.values);
    }

    pub fn failed(&self) -> impl Iterator<Item = &Ran> {
        self.ran.iter().filter(|ran| ran.failure().is_some())
    }

    /// Whether a test failed in a way that can be ranked.
    pub fn has_failure(&self) -> bool {
        self.failed().any(|ran| ran.failure() != Some(&Failure::Died))
    }

    /// Whether a test was ended at a time limit, which may be the build tool's own.
    pub fn has_hung(&self) -> bool {
        self.failed().any(|ran| ran.failure() == Some(&Failure::Hung))
    }

    fn add(&mut self, file: &Path, jvm: usize, keep: Keep) -> Result<()> {
        let text = || fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("jsonl") => self.add_records(file, jvm, keep)?,
            Some("notes") => self.notes.extend(text()?.lines().map(str::to_owned)),
            Some("unfinished") => self.unfinished += &text()?,
            None if file.ends_with("values") => self.values.extend(text()?.lines().filter_map(event_of)),
            _ => {}
        }
        Ok(())
    }

    fn add_records(&mut self, file: &Path, jvm: usize, keep: Keep) -> Result<()> {
        let mut kept = BufWriter::new(tempfile::tempfile()?);
        let (mut paths, mut kept_a_test, mut running) = (HashMap::new(), false, Vec::<Ran>::new());
        for line in BufReader::new(File::open(file)?).split(b'\n') {
            let line = line?;
            // A JVM that was killed leaves a cut last line.
            let Ok(record) = serde_json::from_slice::<Record>(&line) else { continue };
            let mut extras: Extras = serde_json::from_slice(&line).unwrap_or_default();
            if extras.were_earlier {
                self.earlier.append(&mut self.ran);
                continue;
            }
            if extras.jvm.is_some() || extras.javac.is_some() || extras.line_map.is_some() || extras.read.is_some() {
                self.compiling_jdk = self.compiling_jdk.take().or(extras.jdk);
                self.reads.extend(extras.read);
                self.jvms.extend(extras.jvm.take().map(|description| (jvm, description)));
                self.compilations.extend(extras.javac);
                self.line_maps.extend(extras.line_map);
                continue;
            }
            if record.class.as_deref() == Some(NO_MATCH) {
                self.has_empty_runner = true;
                continue;
            }
            if let Some(ran) = ran_of(&record, extras, jvm) {
                if record.outcome.is_none() {
                    running.push(ran);
                    continue;
                }
                running.retain(|started| (&started.test, &started.name) != (&ran.test, &ran.name));
                if ran.failure().is_some() {
                    self.add_lines(&record, &paths);
                }
                let is_kept = keep == Keep::All || keep == Keep::Passing && ran.outcome == Outcome::Passed;
                self.ran.push(ran);
                if !is_kept {
                    continue;
                }
                kept_a_test = true;
            }
            paths.extend(record.file.zip(record.path));
            kept.write_all(&line)?;
            kept.write_all(b"\n")?;
        }
        self.ran.append(&mut running);
        if kept_a_test {
            let mut kept = kept.into_inner()?;
            kept.rewind()?;
            self.coverage.push(Source::spool("the agent's recording", kept)?);
        }
        Ok(())
    }

    fn add_lines(&mut self, record: &Record, paths: &HashMap<u32, String>) {
        for (path, lines) in record.lines.iter().filter_map(|(file, lines)| Some((paths.get(file)?, lines))) {
            self.run_by_failing.entry(path.clone()).or_default().extend(lines);
        }
    }
}

/// A record with no outcome tells that a test has started. It stands only if the JVM ends before the test does.
fn ran_of(record: &Record, extras: Extras, jvm: usize) -> Option<Ran> {
    let Thrown { exception, cause, message, frames } = extras.thrown;
    let outcome = match record.outcome {
        Some(coverage::Outcome::Passed) => Outcome::Passed,
        Some(coverage::Outcome::Skipped) => Outcome::Skipped,
        Some(coverage::Outcome::Failed) if extras.hung => Outcome::Failed(Failure::Hung),
        Some(coverage::Outcome::Failed) => Outcome::Failed(Failure::Threw { exception, cause, message, frames }),
        None => Outcome::Failed(Failure::Died),
    };
    let test = Test { class: record.class.clone()?, method: record.method.clone() };
    let name = extras.row.or(record.name.clone()).unwrap_or_default();
    Some(Ran { test, name, outcome, jvm, time: Duration::from_millis(extras.millis) })
}

fn event_of(line: &str) -> Option<Event> {
    let fields: Vec<_> = line.split('\t').collect();
    let [kind, path, line, member, values @ ..] = &fields[..] else { return None };
    let kind = match *kind {
        "call" => EventKind::Call,
        "return" => EventKind::Return,
        "write" => EventKind::Write,
        _ => EventKind::Line,
    };
    let values = values.chunks_exact(2).map(|pair| (pair[0].into(), pair[1].into())).collect();
    Some(Event { kind, path: path.to_string(), line: line.parse().ok()?, member: member.to_string(), values })
}
