//! Which modules an edit cannot reach, as far as the poms say it plainly.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use autofl::folders::has_extension;
use autofl::pom::Text;

use super::pom;

/// By their folders.
pub struct Reactor(BTreeMap<PathBuf, Module>);

struct Module {
    name: String,
    /// Its parent, dependencies and plugins, by name.
    uses: BTreeSet<String>,
    /// Whether it may read what its pom does not name as a module.
    reaches_out: bool,
}

impl Reactor {
    pub fn read(root: &Path) -> Self {
        let (mut modules, mut next) = (BTreeMap::new(), vec![root.to_owned()]);
        while let Some(folder) = next.pop() {
            if let Entry::Vacant(place) = modules.entry(folder.clone()) {
                let texts = pom::read(&folder);
                let listed = texts.iter().filter(|text| is_listing(text));
                next.extend(listed.flat_map(|it| folder.join(it.value.trim_end_matches("pom.xml")).canonicalize()));
                place.insert(Module::of(&texts));
            }
        }
        Self(modules)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.values().any(|module| module.name == name)
    }

    /// Those that hold none of these files, and need no module that does.
    pub fn unaffected_by(&self, files: &[PathBuf]) -> Vec<PathBuf> {
        let mut touched = BTreeSet::new();
        for file in files.iter().filter(|file| !has_extension(file, &["md"])) {
            let Some(folder) = file.ancestors().find(|folder| self.0.contains_key(*folder)) else { return Vec::new() };
            touched.insert(folder);
        }
        let mut rest: Vec<_> = self.0.iter().collect();
        let mut names = BTreeSet::new();
        loop {
            let is_affected = |(folder, module): &mut (&PathBuf, &Module)| {
                module.reaches_out
                    || folder.ancestors().any(|it| touched.contains(it))
                    || module.uses.iter().any(|name| names.contains(name))
            };
            let affected: Vec<_> = rest.extract_if(.., is_affected).collect();
            if affected.is_empty() {
                return rest.into_iter().map(|(folder, _)| folder.clone()).collect();
            }
            names.extend(affected.into_iter().map(|(_, module)| &module.name));
        }
    }
}

impl Module {
    fn of(texts: &[Text]) -> Self {
        let (own, others): (Vec<_>, Vec<_>) =
            texts.iter().filter(|text| text.tag() == "artifactId").partition(|text| text.path == "project/artifactId");
        let is_import = |id: &Text| texts.iter().any(|it| it.parent == id.parent && it.value == "import");
        let used = others.into_iter().filter(|id| !id.path.contains("/dependencyManagement/") || is_import(id));
        let uses: BTreeSet<_> = used.map(|text| text.value.clone()).collect();
        let leads_out = |text: &Text| text.value.contains("../") && !is_listing(text) && text.tag() != "relativePath";
        let reaches_out = texts.iter().any(leads_out) || uses.iter().any(|name| name.contains("${"));
        Self { name: own.first().map(|text| text.value.clone()).unwrap_or_default(), uses, reaches_out }
    }
}

fn is_listing(text: &Text) -> bool {
    matches!(text.tag(), "module" | "subproject")
}
