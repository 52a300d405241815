//! The repository's source files, as the daemon lists them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use autofl::v1::{Failure, SourceFile};
use globset::Glob;

use crate::jvm::agent;
use crate::proof::top_level;

#[derive(Clone)]
pub struct Sources {
    pub repo: PathBuf,
    pub files: Vec<SourceFile>,
    /// The files that the failing classes' tests are declared in, by class.
    declared_in: BTreeMap<String, BTreeSet<String>>,
}

/// A top-level test class.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestClass {
    pub name: String,
    /// Relative to the repository.
    pub path: String,
}

impl Sources {
    pub fn new(repo: PathBuf, files: Vec<SourceFile>, failures: &[Failure]) -> Self {
        let mut declared_in = BTreeMap::<_, BTreeSet<_>>::new();
        for (class, test) in failures.iter().filter_map(|it| it.class_name.as_ref().zip(it.test.as_ref())) {
            declared_in.entry(top_level(class).to_owned()).or_default().insert(test.path.clone());
        }
        Self { repo, files, declared_in }
    }

    pub fn brief_agent(&self, folder: &Path, conditions: Option<&str>) -> Result<()> {
        agent::brief(folder, &self.repo, self.files.iter().map(|file| &*file.path), conditions)
    }

    pub fn has(&self, path: &str) -> bool {
        self.files.iter().any(|file| file.path == path)
    }

    /// The files of a top-level class. Of namesakes in several modules, those that failed are meant.
    pub fn files_of(&self, class: &str) -> Vec<&str> {
        let all = self.matching(class);
        // An inherited test is declared in another file, perhaps of another module.
        let declared = self.declared_in.get(class).into_iter().flatten().map(String::as_str);
        let failed: Vec<_> = declared.filter(|path| all.is_empty() || all.contains(path)).collect();
        if failed.is_empty() { all } else { failed }
    }

    /// The files of the classes that a pattern such as `CartTest`, `com.acme.*Test` or `Cart$Inner#total` names.
    pub fn matching(&self, pattern: &str) -> Vec<&str> {
        let mut files: Vec<_> = self.classes_matching(pattern).into_iter().map(|(_, file)| file).collect();
        files.dedup();
        files
    }

    /// Those top-level classes themselves, each with its file.
    pub fn classes_matching(&self, pattern: &str) -> Vec<(&str, &str)> {
        let class = top_level(pattern);
        let Ok(glob) = Glob::new(&format!("*.{}", class.replace('/', "."))) else { return Vec::new() };
        let glob = glob.compile_matcher();
        // The glob alone is too slow for hundreds of classes in a monorepo.
        let ending = class.rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
        let all = self.files.iter().flat_map(|file| file.classes.iter().map(|name| (&**name, &*file.path)));
        all.filter(|(name, _)| name.ends_with(ending) && glob.is_match(format!(".{name}"))).collect()
    }

    /// The classes that are named as unit tests are, and Kotest's specs.
    pub fn unit_tests(&self) -> impl Iterator<Item = TestClass> {
        let is_named_so = |class: &&String| {
            let name = class.rsplit('.').next().unwrap_or(class);
            name.starts_with("Test") || ["Test", "Tests", "TestCase"].iter().any(|end| name.ends_with(end))
        };
        self.files.iter().filter(|file| file.test).flat_map(move |file| {
            file.classes
                .iter()
                .filter(move |class| is_named_so(class) || file.path.ends_with(".kt") && class.ends_with("Spec"))
                .map(|name| TestClass { name: name.clone(), path: file.path.clone() })
        })
    }
}

/// The `test` of `src/test/java`.
pub fn source_set(path: &str) -> Option<&str> {
    path.split('/').skip_while(|folder| *folder != "src").nth(1)
}
