//! The rules that `bazel query --output=xml` lists, and which of them run a source file's tests.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::io::BufRead;
use std::path::{Path, PathBuf};

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

const JVM_KINDS: [&str; 6] = ["java", "jvm", "junit", "kt_", "scala", "groovy"];

#[derive(Default)]
pub struct Rule {
    kind: String,
    test_class: Option<String>,
    pub is_manual: bool,
}

#[derive(Default)]
pub struct Rules {
    /// Whether the query failed with nothing to show.
    pub is_unknown: bool,
    /// By label.
    pub tests: BTreeMap<String, Rule>,
    /// The labels of the rules that take a file or a rule as input, by that input's path.
    users: HashMap<PathBuf, Vec<String>>,
}

impl Rules {
    /// As far as it can be read: a query that failed says why in the log.
    pub fn read(xml: impl BufRead) -> Self {
        let (mut rules, mut reader, mut buffer) = (Self::default(), Reader::from_reader(xml), Vec::new());
        let (mut label, mut list) = (String::new(), String::new());
        loop {
            buffer.clear();
            let element = match reader.read_event_into(&mut buffer) {
                Ok(Event::Start(element) | Event::Empty(element)) => element,
                Ok(Event::Eof) | Err(_) => return rules,
                Ok(_) => continue,
            };
            let (name, value) = (attribute(&element, "name"), attribute(&element, "value"));
            match (element.local_name().as_ref(), rules.tests.get_mut(&label)) {
                ("rule", _) => {
                    let kind = attribute(&element, "class");
                    label = name;
                    // Bazel requires this ending of test rules, and forbids it to others.
                    if kind.ends_with("_test") {
                        rules.tests.insert(label.clone(), Rule { kind, ..Rule::default() });
                    }
                }
                ("rule-input", _) => rules.users.entry(path_of(&name)).or_default().push(label.clone()),
                ("list", _) => list = name,
                ("string", Some(test)) if name == "test_class" && !value.is_empty() => test.test_class = Some(value),
                ("string", Some(test)) if name.is_empty() && list == "tags" => test.is_manual |= value == "manual",
                _ => {}
            }
        }
    }

    /// The tests that are made for this file's class; else those that compile it; else those that depend on it.
    pub fn running(&self, file: &Path) -> BTreeSet<&str> {
        let class = file.file_stem().unwrap_or_default().to_string_lossy();
        let all = self.depending_on([file]);
        let direct = self.users.get(file).map_or(&[][..], Vec::as_slice);
        let dedicated = BTreeSet::from_iter(all.iter().copied().filter(|label| self.is_dedicated(label, &class)));
        let compiling = BTreeSet::from_iter(all.iter().copied().filter(|label| direct.iter().any(|it| it == label)));
        let mut found = [dedicated, compiling].into_iter().find(|it| !it.is_empty()).unwrap_or(all);
        if found.iter().any(|label| !self.tests[*label].is_manual) {
            found.retain(|label| !self.tests[*label].is_manual);
        }
        found
    }

    /// Whether a test runs just this class. `java_test` goes by its own name if it has no `test_class`.
    pub fn is_dedicated(&self, label: &str, class: &str) -> bool {
        let simple = |name: &str| name.rsplit(['.', '/', ':']).next().map(str::to_owned);
        self.tests.get(label).is_some_and(|test| simple(test.test_class.as_deref().unwrap_or(label)) == simple(class))
    }

    /// The tests that look as if they run on a JVM, or that depend on one of these source files.
    pub fn on_the_jvm<'a>(&self, sources: impl IntoIterator<Item = &'a Path>) -> BTreeSet<&str> {
        let looks_so = |test: &Rule| test.test_class.is_some() || JVM_KINDS.iter().any(|it| test.kind.contains(it));
        let mut found = self.depending_on(sources);
        found.extend(self.tests.iter().filter(|(_, test)| looks_so(test)).map(|(label, _)| label.as_str()));
        found
    }

    fn depending_on<'a>(&self, files: impl IntoIterator<Item = &'a Path>) -> BTreeSet<&str> {
        let (mut pending, mut seen) = (Vec::from_iter(files.into_iter().map(Path::to_owned)), BTreeSet::new());
        while let Some(input) = pending.pop() {
            let users = self.users.get(&input).into_iter().flatten();
            pending.extend(users.filter(|user| seen.insert(user.as_str())).map(|user| path_of(user)));
        }
        seen.retain(|label| self.tests.contains_key(*label));
        seen
    }
}

/// A label's package and name as one path: where a source file lies, and where a test's logs do.
pub fn path_of(label: &str) -> PathBuf {
    label.replacen(':', "/", 1).trim_start_matches('/').into()
}

fn attribute(element: &BytesStart, name: &str) -> String {
    let raw = element.try_get_attribute(name).ok().flatten().map(|attribute| attribute.value);
    raw.and_then(|raw| Some(quick_xml::escape::unescape(&raw).ok()?.into_owned())).unwrap_or_default()
}
