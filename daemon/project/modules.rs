//! Which module a file belongs to, and which modules another depends on, as far as build files say it plainly.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;
use std::sync::LazyLock;

use autofl::pom;
use autofl::text::pattern;
use parking_lot::Mutex;
use regex::Regex;

use super::{joined, read};

const GRADLE_FILES: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const MOST_MODULES: usize = 5000;

/// A module is known by its folder in the repository.
pub struct Modules<'a> {
    repo: &'a Path,
    is_module: Mutex<HashMap<String, bool>>,
}

impl<'a> Modules<'a> {
    pub fn of(repo: &'a Path) -> Self {
        Self { repo, is_module: Mutex::default() }
    }

    /// The nearest folder with a build file. Failing that, the root.
    pub fn holding<'p>(&self, path: &'p str) -> &'p str {
        let outside_sources = path.find("/src/").map_or(path, |at| &path[..=at]);
        let has_build = |folder: &&str| {
            let check =
                || GRADLE_FILES.iter().chain(&["pom.xml"]).any(|name| self.repo.join(folder).join(name).is_file());
            *self.is_module.lock().entry((*folder).into()).or_insert_with(check)
        };
        if path.starts_with("src/") { "" } else { folders_of(outside_sources).find(has_build).unwrap_or_default() }
    }

    /// The module and all that it depends on. `None` if the build files do not tell.
    pub fn needed_by(&self, module: &str) -> Option<BTreeSet<String>> {
        let poms = self.poms_around(module);
        let (mut needed, mut next) = (BTreeSet::new(), vec![module.to_owned()]);
        while let Some(module) = next.pop() {
            if needed.insert(module.clone()) {
                next.extend(if poms.is_empty() { self.of_gradle(&module)? } else { of_maven(&poms, &module)? });
            }
        }
        Some(needed)
    }

    /// The poms of the build that holds a module, by folder.
    pub fn poms_around(&self, module: &str) -> HashMap<String, Vec<pom::Text>> {
        let mut poms = HashMap::new();
        let mut next: Vec<_> = folders_of(&format!("{module}/")).map(String::from).collect();
        while let Some(folder) = next.pop().filter(|_| poms.len() < MOST_MODULES) {
            if let Some(text) = read(self.repo, &joined(&folder, "pom.xml")).filter(|_| !poms.contains_key(&folder)) {
                let texts = pom::texts(&text);
                let listed = texts.iter().filter(|text| matches!(text.tag(), "module" | "subproject"));
                next.extend(listed.map(|text| joined(&folder, text.value.trim_end_matches("pom.xml"))));
                poms.insert(folder, texts);
            }
        }
        poms
    }

    fn of_gradle(&self, module: &str) -> Option<Vec<String>> {
        static PROJECT: LazyLock<Regex> = LazyLock::new(|| {
            pattern(r#"\bproject\s*\(\s*(?:path\s*[:=]\s*)?(?:["']([^"']*)["'])?|\bprojects\.([\w.]+)"#)
        });
        let script = |folder: &str| GRADLE_FILES.iter().find_map(|name| read(self.repo, &joined(folder, name)));
        let below = format!("{module}/");
        let settings = |folder| {
            ["", ".kts"].iter().find_map(|end| read(self.repo, &joined(folder, &format!("settings.gradle{end}"))))
        };
        let (root, settings) = folders_of(&below).find_map(|folder| Some((folder, settings(folder)?)))?;
        // Plugins and other builds may add dependencies that no script here names.
        if settings.contains("includeBuild") || self.repo.join(root).join("buildSrc").is_dir() {
            return None;
        }
        let scripts = script(module)? + &script(root).filter(|_| root != module).unwrap_or_default();
        let folder = |found: regex::Captures| {
            let dashed = |name: &str| Vec::from_iter(crate::words::split(name)).join("-").to_lowercase();
            let name = match (found.get(1), found.get(2)) {
                (Some(path), _) => path.as_str().replace(':', "/"),
                (_, accessor) => Vec::from_iter(accessor?.as_str().split('.').map(dashed)).join("/"),
            };
            Some(joined(root, &name)).filter(|folder| self.repo.join(folder).is_dir())
        };
        PROJECT.captures_iter(&scripts).map(folder).collect()
    }
}

/// The modules that a pom names as its parent, its dependencies or its plugins.
fn of_maven(poms: &HashMap<String, Vec<pom::Text>>, module: &str) -> Option<Vec<String>> {
    let is_used = |text: &&pom::Text| {
        let only_managed = text.path.contains("Management/");
        text.tag() == "artifactId" && text.path != "project/artifactId" && !only_managed
    };
    let named: Vec<_> = poms.get(module)?.iter().filter(is_used).map(|text| text.value.as_str()).collect();
    if named.iter().any(|name| name.contains("${")) {
        return None;
    }
    let is_named = |texts: &[pom::Text]| {
        texts.iter().find(|text| text.path == "project/artifactId").is_some_and(|own| named.contains(&&*own.value))
    };
    Some(poms.iter().filter(|(_, texts)| is_named(texts)).map(|(folder, _)| folder.clone()).collect())
}

/// The folders above a path, nearest first, ending with the root.
fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..at]).chain([""])
}
