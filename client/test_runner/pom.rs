//! The little that must be read from a pom to drive Maven.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobSet, GlobSetBuilder};

/// Whether the pom in `folder` lists the one in `module`.
pub fn aggregates(folder: &Path, module: &Path) -> bool {
    let names_module =
        |listed: PathBuf| listed.canonicalize().is_ok_and(|path| path == module || path == module.join("pom.xml"));
    texts_in(folder)
        .iter()
        .any(|(tag, text)| (tag == "module" || tag == "subproject") && names_module(folder.join(text)))
}

/// The classes that the poms keep from Surefire, as paths without extension. Naming a test overrides these
/// exclusions, so whoever chooses tests for the user must honour them.
pub fn excluded_tests(root: &Path, module: &Path) -> GlobSet {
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
    let pom = autofl::text::decode(&std::fs::read(folder.join("pom.xml")).unwrap_or_default());
    autofl::pom::texts(&pom).into_iter().map(|text| (text.tag().to_owned(), text.value)).collect()
}
