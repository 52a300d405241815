//! What one real build made, without what its tests left. Tests can run on it again, with no build.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use autofl::folders::has_extension;
use tempfile::TempDir;

use super::copy::Copy;
use super::files::{Entry, Layer, read_file};
use super::observation::Observation;
use crate::builds::Build;
use crate::jvm::{Jvm, Recording};
use crate::proof::{Condition, Edit, Experiment, Test, top_level};

pub struct Output {
    pub edits: Vec<Edit>,
    /// Those that it was built under, which its JVMs have too.
    pub conditions: Vec<Condition>,
    pub files: Layer,
    /// That of its compiler, or else of its tests.
    pub jdk: PathBuf,
    /// One for each class path.
    pub jvms: Vec<Jvm>,
    /// The options of each run of javac.
    pub compilations: Vec<Vec<String>>,
    /// Places in `jvms`, by the top-level classes that ran in them.
    ran_in: HashMap<String, usize>,
    root: PathBuf,
    _store: TempDir,
}

impl Output {
    /// Moves it out of the copy, just after the build. `files` are the output that the build started from.
    pub fn take(
        copy: &Copy,
        store: TempDir,
        build: &Build,
        experiment: &Experiment,
        mut files: Layer,
        seen: &Observation,
    ) -> Result<Self> {
        let recording = &seen.recording;
        files.retain(|path, _| copy.root.join(path).exists());
        let reports = HashSet::<_>::from_iter(seen.reports.iter().map(|report| &report.path));
        for (number, (path, metadata)) in copy.written_since().into_iter().enumerate() {
            let file = copy.root.join(&path);
            if reports.contains(&file) || is_left_by_tests(&file, &metadata, recording) {
                continue;
            }
            let entry = if metadata.is_file() {
                let stored = store.path().join(number.to_string());
                fs::rename(&file, &stored)?;
                Entry::Stored(stored)
            } else if metadata.is_symlink() {
                Entry::Held(read_file(&file)?)
            } else if metadata.is_dir() && file.read_dir()?.next().is_none() {
                Entry::EmptyFolder
            } else {
                continue;
            };
            files.insert(path, Some(entry));
        }

        let (mut jvms, mut ran_in) = (Vec::<Jvm>::new(), HashMap::new());
        for (number, jvm) in &recording.jvms {
            let Some(jvm) = build.tool.standalone(jvm.clone(), &copy.root) else { continue };
            let is_alike = |other: &Jvm| (&other.folder, &other.class_path) == (&jvm.folder, &jvm.class_path);
            let place = jvms.iter().position(is_alike).unwrap_or(jvms.len());
            if place == jvms.len() {
                jvms.push(jvm);
            }
            for ran in recording.ran.iter().filter(|ran| ran.jvm == *number) {
                ran_in.entry(top_level(&ran.test.class).to_owned()).or_insert(place);
            }
        }
        let (Experiment { edits, conditions, .. }, compilations) = (experiment.clone(), recording.compilations.clone());
        let jdk = recording.compiling_jdk.clone().or_else(|| Some(jvms.first()?.home())).unwrap_or_default();
        Ok(Self { edits, conditions, jdk, files, jvms, compilations, ran_in, root: copy.root.clone(), _store: store })
    }

    /// The tests by the place of their JVM, in their order. `None` if one has no JVM here.
    pub fn by_jvm(&self, tests: &[Test]) -> Option<Vec<(usize, Vec<Test>)>> {
        let mut groups = Vec::<(usize, Vec<Test>)>::new();
        for test in tests {
            let jvm = self.jvm_of(top_level(&test.class))?;
            match groups.iter_mut().find(|(other, _)| *other == jvm) {
                Some((_, group)) => group.push(test.clone()),
                None => groups.push((jvm, vec![test.clone()])),
            }
        }
        Some(groups)
    }

    /// The entries of every class path that it compiled or ran with.
    pub fn class_path(&self) -> BTreeSet<PathBuf> {
        let compiled = self.compilations.iter().flatten().flat_map(std::env::split_paths);
        self.jvms
            .iter()
            .flat_map(|jvm| jvm.class_path.clone())
            .chain(compiled)
            .filter(|it| has_extension(it, &["jar"]))
            .collect()
    }

    fn jvm_of(&self, class: &str) -> Option<usize> {
        let file = class.replace('.', "/") + ".class";
        let holds_it = |entry: &PathBuf| self.entry(&entry.join(&file)).is_some();
        self.ran_in.get(class).copied().or_else(|| self.jvms.iter().position(|jvm| jvm.class_path.iter().any(holds_it)))
    }

    /// By its whole path in the copy.
    pub fn entry(&self, file: &Path) -> Option<&Entry> {
        self.files.get(file.strip_prefix(&self.root).ok()?)?.as_ref()
    }
}

/// It was written after the tests of its module began, or after the last tests did. Later modules are built meanwhile.
fn is_left_by_tests(file: &Path, metadata: &Metadata, recording: &Recording) -> bool {
    let around = recording.jvms.values().filter(|jvm| file.starts_with(&jvm.folder));
    let deepest = around.clone().map(|jvm| jvm.folder.components().count()).max();
    let of_module = around.filter(|jvm| Some(jvm.folder.components().count()) == deepest).map(|jvm| jvm.started).min();
    let since = of_module.or(recording.jvms.values().map(|jvm| jvm.started).max());
    let is_later =
        |millis| metadata.modified().is_ok_and(|written| written >= UNIX_EPOCH + Duration::from_millis(millis));
    let is_needed_later = || {
        let is_on_class_path = |jvm: &Jvm| jvm.class_path.iter().any(|entry| entry == file);
        has_extension(file, &["class"]) || recording.jvms.values().any(is_on_class_path)
    };
    since.is_some_and(is_later) && !is_needed_later()
}
