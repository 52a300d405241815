//! What the agent left in a run's folder.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File};
use std::io::{BufRead, BufReader, BufWriter, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use autofl::coverage::{Outcome, Record};
use serde::Deserialize;

use crate::daemon::Source;
pub use crate::test_reports::test_name;

/// The class that JUnit 4 reports as failed when a filter leaves no test.
pub const NO_MATCH: &str = "org.junit.runner.manipulation.Filter";
/// What the agent says was thrown by a test that ran out of time.
pub const HUNG: &str = "it hung";

/// The tests that go into the coverage.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keep {
    All,
    /// For a run that writes no reports, whose failures the daemon would not know.
    Passing,
}

pub struct Test {
    pub class: String,
    pub method: Option<String>,
    pub outcome: Outcome,
    /// The root cause of its failure, with the start of the message.
    pub thrown: String,
    /// Its place among the recording's JVMs, in a trial.
    pub jvm: Option<usize>,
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
}

/// What the agent writes besides coverage.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Extras {
    jvm: Option<Jvm>,
    javac: Option<Vec<String>>,
    thrown: String,
}

#[derive(Default)]
pub struct Recording {
    /// Whether any JVM loaded the agent.
    pub attached: bool,
    pub tests: Vec<Test>,
    /// The lines that failing tests ran, by source file.
    pub run_by_failing: BTreeMap<String, BTreeSet<u32>>,
    pub jvms: Vec<Jvm>,
    /// The options of each run of javac, in a trial.
    pub compilations: Vec<Vec<String>>,
    pub coverage: Vec<Source>,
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
        for file in files {
            recording.add(&file, keep).with_context(|| format!("cannot read the recording {}", file.display()))?;
        }
        Ok(recording)
    }

    pub fn with_outcome(&self, outcome: Outcome) -> impl Iterator<Item = &Test> {
        self.tests.iter().filter(move |test| test.outcome == outcome)
    }

    pub fn has_failure(&self) -> bool {
        self.with_outcome(Outcome::Failed).next().is_some()
    }

    /// Whether a test was ended at a time limit, which may be the build tool's own.
    pub fn has_hung(&self) -> bool {
        self.tests.iter().any(|test| test.thrown == HUNG)
    }

    fn add(&mut self, file: &Path, keep: Keep) -> Result<()> {
        let text = || fs::read(file).map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        match file.extension().and_then(|extension| extension.to_str()) {
            Some("jsonl") => self.add_coverage(file, keep)?,
            Some("notes") => self.notes.extend(text()?.lines().map(str::to_owned)),
            Some("unfinished") => self.unfinished += &text()?,
            _ => {}
        }
        Ok(())
    }

    fn add_coverage(&mut self, file: &Path, keep: Keep) -> Result<()> {
        let mut kept = BufWriter::new(tempfile::tempfile()?);
        let mut paths = HashMap::new();
        let (mut kept_a_test, mut jvm) = (false, None);
        for line in BufReader::new(File::open(file)?).split(b'\n') {
            let line = line?;
            // A JVM that was killed leaves a cut last line.
            let Ok(record) = serde_json::from_slice::<Record>(&line) else { continue };
            let has_extras = record.outcome.map_or(record.file.is_none(), |outcome| outcome == Outcome::Failed);
            let extras: Extras = has_extras.then(|| serde_json::from_slice(&line).ok()).flatten().unwrap_or_default();
            if extras.jvm.is_some() || extras.javac.is_some() {
                jvm = extras.jvm.as_ref().map(|_| self.jvms.len()).or(jvm);
                self.jvms.extend(extras.jvm);
                self.compilations.extend(extras.javac);
                continue;
            }
            paths.extend(record.file.zip(record.path));
            if let Some((class, outcome)) = record.class.zip(record.outcome) {
                if class == NO_MATCH {
                    self.tests.push(Test {
                        class,
                        method: None,
                        outcome: Outcome::Skipped,
                        thrown: String::new(),
                        jvm,
                    });
                    continue;
                }
                self.tests.push(Test { class, method: record.method, outcome, thrown: extras.thrown, jvm });
                if outcome == Outcome::Failed {
                    for (path, lines) in record.lines.iter().filter_map(|(file, lines)| Some((paths.get(file)?, lines)))
                    {
                        self.run_by_failing.entry(path.clone()).or_default().extend(lines);
                    }
                }
                if keep == Keep::Passing && outcome != Outcome::Passed {
                    continue;
                }
                kept_a_test = true;
            }
            kept.write_all(&line)?;
            kept.write_all(b"\n")?;
        }
        if kept_a_test {
            let mut kept = kept.into_inner()?;
            kept.rewind()?;
            self.coverage.push(Source::spool("the agent's recording", kept)?);
        }
        Ok(())
    }
}

pub fn top_level(class: &str) -> &str {
    class.split('$').next().unwrap_or(class)
}
