//! The little that must be read from a pom to drive Maven.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};

use crate::builds::project::{Project, within};
use crate::builds::report::text_of;
use crate::builds::sources::{Sources, TestClass};

/// Whether the pom in `folder` lists the one in `module`.
pub fn aggregates(folder: &Path, module: &Path) -> bool {
    let names_module =
        |listed: PathBuf| listed.canonicalize().is_ok_and(|path| path == module || path == module.join("pom.xml"));
    let texts = texts_in(folder);
    let listed: Vec<_> = texts.iter().filter(|(tag, _)| tag == "module" || tag == "subproject").collect();
    // From model 4.1.0 on, a parent that lists none has all the projects directly below it.
    let says = |name: &str, is_so: fn(&str) -> bool| texts.iter().any(|(tag, text)| tag == name && is_so(text));
    let finds_its_own = says("modelVersion", |it| it != "4.0.0") && says("packaging", |it| it == "pom");
    listed.iter().any(|(_, text)| names_module(folder.join(text)))
        || listed.is_empty() && finds_its_own && module.parent() == Some(folder)
}

/// Whether a module's tests are those of TestNG's suite files.
pub fn has_suite_files(root: &Path, module: &Path) -> bool {
    within(root, module).flat_map(texts_in).any(|(tag, _)| tag == "suiteXmlFile" || tag == "suiteXmlFiles")
}

/// Whether a chain of poms leads from the root's to this module.
pub fn is_in_reactor(root: &Path, module: &Path) -> bool {
    within(root, module).fold(module, |top, folder| if aggregates(folder, top) { folder } else { top }) == root
}

/// Naming a test overrides the poms' exclusions, so whoever chooses tests for the user must honour them.
pub fn unit_tests(project: &Project, sources: &Sources, is_wanted: impl Fn(&Path) -> bool) -> Vec<TestClass> {
    let mut excluded = HashMap::new();
    let is_run = |class: &TestClass| {
        let Some(module) = project.module_of(&sources.repo.join(&class.path)).filter(|it| is_wanted(it)) else {
            return false;
        };
        let globs = excluded.entry(module).or_insert_with_key(|module| excluded_tests(&project.root, module));
        !globs.is_match(class.name.replace('.', "/"))
    };
    sources.unit_tests().filter(is_run).collect()
}

/// The classes that the poms keep from Surefire, as paths without extension.
fn excluded_tests(root: &Path, module: &Path) -> GlobSet {
    let mut globs = GlobSetBuilder::new();
    for folder in module.ancestors().take_while(|folder| folder.starts_with(root)) {
        let mut plugin = String::new();
        for (tag, text) in texts_in(folder) {
            if tag == "artifactId" && text.ends_with("-plugin") {
                plugin = text;
            } else if tag == "exclude" && plugin == "maven-surefire-plugin" {
                for glob in text.split(',').flat_map(|pattern| Glob::new(&as_class_glob(pattern))) {
                    globs.add(glob);
                }
            }
        }
    }
    globs.build().unwrap_or_default()
}

fn as_class_glob(pattern: &str) -> String {
    let pattern = pattern.trim().trim_start_matches("**/");
    let class = [".java", ".class", ".*"].iter().find_map(|ending| pattern.strip_suffix(ending)).unwrap_or(pattern);
    format!("**/{}", class.replace('.', "/"))
}

/// Each text of the folder's pom, with the element that holds it.
fn texts_in(folder: &Path) -> Vec<(String, String)> {
    read(folder).into_iter().map(|text| (text.tag().to_owned(), text.value)).collect()
}

pub fn read(folder: &Path) -> Vec<autofl::pom::Text> {
    autofl::pom::texts(&text_of(folder.join("pom.xml")))
}
