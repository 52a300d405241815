//! From a selection to Bazel's targets, each with its filter.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use autofl::text::decode;
use ignore::WalkBuilder;

use super::rules::{Rules, path_of};
use crate::builds::launch::Launch;
use crate::builds::project::Project;
use crate::builds::report::Report;
use crate::builds::selection::Selection;
use crate::builds::sources::Sources;
use crate::proof::{Check, top_level};

/// By label, the regular expression that chooses a target's tests. `None` runs them all.
pub type Targets = BTreeMap<String, Option<String>>;

/// One of the selection's patterns. The paths are relative to the workspace.
struct Wanted<'a> {
    pattern: String,
    files: Vec<PathBuf>,
    /// The targets whose logs show that it failed there.
    reported: Vec<&'a Path>,
}

pub struct Choice<'a> {
    project: &'a Project,
    sources: &'a Sources,
    /// The user's choice. Empty if any folder will do.
    folders: &'a [PathBuf],
    wanted: Vec<Wanted<'a>>,
    /// Those that run besides, each as its package and name in one path.
    whole_targets: BTreeSet<PathBuf>,
    /// Whether the patterns choose the tests in the targets, and not only the targets.
    is_filtered: bool,
    /// Whether no test was asked for by name.
    is_unbounded: bool,
}

impl<'a> Choice<'a> {
    pub fn new(launch: &'a Launch, selection: &'a Selection) -> Self {
        let (project, sources) = (launch.project, launch.sources);
        let is_of_project = |report: &&Report| sources.repo.join(&report.place).starts_with(&project.root);
        let failed =
            Vec::from_iter(launch.settings.reports.iter().filter(is_of_project).filter_map(Report::failed_target));
        let (wanted, whole_targets) = Default::default();
        let is_filtered = !matches!(launch.check, Check::ModuleOf(_));
        let (folders, is_unbounded) = (&selection.folders, selection.tests.is_empty());
        let mut choice = Self { project, sources, folders, wanted, whole_targets, is_filtered, is_unbounded };
        let mut blaming = BTreeMap::new();
        for test in &selection.tests {
            let class = top_level(&test.pattern);
            if class.contains('*') {
                for (name, file) in sources.classes_matching(class) {
                    let (pattern, files) = (test.pattern.replacen(class, name, 1), choice.chosen([file]));
                    choice.wanted.push(Wanted { pattern, files, reported: Vec::new() });
                }
                continue;
            }
            let reported = blaming.entry(class).or_insert_with(|| {
                Vec::from_iter(failed.iter().filter(|result| result.blames(class)).map(|result| &*result.target))
            });
            let (files, reported) = (choice.chosen(test.files.iter().copied()), reported.clone());
            choice.wanted.push(Wanted { pattern: test.pattern.clone(), files, reported });
        }
        // A target whose JVM died, or whose tests are not indexed, has no failing class to go by.
        if let Check::Rerun { targets, .. } = launch.check {
            let is_explained = |target: &&PathBuf| blaming.values().flatten().any(|it| it == target);
            choice.whole_targets = targets.iter().filter(|it| !is_explained(it)).cloned().collect();
        }
        choice
    }

    fn chosen<'p>(&self, files: impl IntoIterator<Item = &'p str>) -> Vec<PathBuf> {
        let files = files.into_iter().map(|file| self.sources.repo.join(file)).filter(|file| self.is_in_module(file));
        files.filter_map(|file| Some(file.strip_prefix(&self.project.root).ok()?.to_owned())).collect()
    }

    fn is_in_module(&self, place: &Path) -> bool {
        self.folders.is_empty() || self.folders.iter().any(|module| place.starts_with(module))
    }

    pub fn is_of_whole_modules(&self) -> bool {
        self.is_unbounded && self.whole_targets.is_empty()
    }

    /// The packages that most likely hold the targets.
    pub fn near_packages(&self) -> BTreeSet<PathBuf> {
        if self.is_of_whole_modules() {
            let mut packages = self.all_packages();
            packages.retain(|package| self.is_in_module(&self.project.root.join(package)));
            let modules = self.folders.iter().filter_map(|module| self.project.module_of(module));
            packages.extend(modules.filter_map(|it| Some(it.strip_prefix(&self.project.root).ok()?.to_owned())));
            return packages;
        }
        let places = self.wanted.iter().flat_map(|it| it.files.iter().map(PathBuf::as_path).chain(it.reported.clone()));
        places.chain(self.whole_targets.iter().map(PathBuf::as_path)).filter_map(|it| self.package_of(it)).collect()
    }

    /// `//...` would follow the user's convenience symlinks, which only their own server knows to skip.
    pub fn all_packages(&self) -> BTreeSet<PathBuf> {
        let root = self.project.root.clone();
        let listed = decode(&std::fs::read(root.join(".bazelignore")).unwrap_or_default());
        let ignored = Vec::from_iter(listed.lines().map(str::trim).filter(|it| !it.is_empty()).map(|it| root.join(it)));
        let mut walk = WalkBuilder::new(&root);
        walk.standard_filters(false)
            .hidden(true)
            .filter_entry(move |entry| !ignored.iter().any(|it| it == entry.path()));
        let folders = walk.build().flatten().filter(|entry| entry.file_type().is_some_and(|kind| kind.is_dir()));
        let packages = folders.filter(|folder| self.project.module_of(folder.path()).as_deref() == Some(folder.path()));
        packages.filter_map(|folder| Some(folder.path().strip_prefix(&root).ok()?.to_owned())).collect()
    }

    /// Of a source file or a target.
    fn package_of(&self, place: &Path) -> Option<PathBuf> {
        let package = self.project.module_of(&self.project.root.join(place.parent()?))?;
        Some(package.strip_prefix(&self.project.root).ok()?.to_owned())
    }

    /// Whether some test's source file has no target among these rules.
    pub fn lacks_some(&self, rules: &Rules) -> bool {
        self.wanted.iter().any(|wanted| !wanted.files.is_empty() && self.labels_of(wanted, rules).is_empty())
    }

    pub fn targets(&self, rules: &Rules) -> Targets {
        if self.is_of_whole_modules() {
            let files = self.chosen(self.sources.files.iter().map(|file| file.path.as_str()));
            let of_files =
                BTreeSet::from_iter(files.iter().filter(|_| !self.folders.is_empty()).flat_map(|it| rules.running(it)));
            let is_chosen = |label: &&str| {
                !rules.tests[*label].is_manual
                    && (self.is_in_module(&self.project.root.join(path_of(label))) || of_files.contains(label))
            };
            let tests = rules.on_the_jvm(files.iter().map(PathBuf::as_path)).into_iter().filter(is_chosen);
            return tests.map(|label| (label.to_owned(), None)).collect();
        }
        let mut patterns = BTreeMap::<String, Vec<&str>>::new();
        for wanted in &self.wanted {
            self.labels_of(wanted, rules)
                .into_iter()
                .for_each(|it| patterns.entry(it).or_default().push(&wanted.pattern));
        }
        let with_filter = |(label, patterns): (String, Vec<&str>)| {
            // A runner of the user's own may read a filter in another way, so none is given where none is needed.
            let is_whole = !self.is_filtered
                || patterns.iter().any(|it| !it.contains(['#', '$']) && rules.is_dedicated(&label, it));
            (label, (!is_whole).then(|| filter(patterns)))
        };
        let whole = self.whole_targets.iter().filter_map(|target| self.label_of(target, rules));
        patterns.into_iter().map(with_filter).chain(whole.map(|label| (label, None))).collect()
    }

    fn labels_of(&self, wanted: &Wanted, rules: &Rules) -> BTreeSet<String> {
        let reported = BTreeSet::from_iter(wanted.reported.iter().filter_map(|target| self.label_of(target, rules)));
        let by_rules = wanted.files.iter().flat_map(|file| rules.running(file)).map(str::to_owned);
        if reported.is_empty() { by_rules.collect() } else { reported }
    }

    /// A target that has logs may be gone. If the query gave nothing at all, `bazel test` is left to tell.
    fn label_of(&self, target: &Path, rules: &Rules) -> Option<String> {
        let package = self.package_of(target)?;
        let label = format!("//{}:{}", package.display(), target.strip_prefix(&package).ok()?.display());
        (rules.tests.contains_key(&label) || rules.is_unknown).then_some(label)
    }
}

/// Bazel's JUnit 4 runner seeks this in `Class#method`. So does the JUnit 5 runner of `contrib_rules_jvm`, but it takes
/// brackets, commas, `$` and every quantifier for something else. So a method's name counts only up to its first `*`.
fn filter(patterns: Vec<&str>) -> String {
    // That runner also ties the last alternative to the name's end.
    const MATCHES_NOTHING: &str = r"\b\B";
    let is_word = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    let expression = |pattern: &str| {
        let start = pattern.split('*').next().unwrap_or(pattern);
        let plain = |part: &str| String::from_iter(part.chars().map(|it| if is_word(it) { it } else { '.' }));
        let edge = |is_needed: bool| if is_needed { r"\b" } else { "" };
        let parts = Vec::from_iter(start.splitn(2, '#').map(plain)).join("#");
        format!("{}{parts}{}", edge(start.starts_with(is_word)), edge(start == pattern && start.ends_with(is_word)))
    };
    Vec::from_iter(patterns.into_iter().map(expression).chain([MATCHES_NOTHING.into()])).join("|")
}
