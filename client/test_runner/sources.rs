//! The repository's source files, as the daemon lists them.

use std::path::PathBuf;

use anyhow::Result;
use autofl::v1::SourceFile;
use globset::Glob;

use crate::daemon::Workspace;

pub struct Sources {
    pub repo: PathBuf,
    pub files: Vec<SourceFile>,
}

/// A top-level test class.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct TestClass {
    pub name: String,
    /// Relative to the repository.
    pub path: String,
}

impl Sources {
    pub async fn list(workspace: &Workspace) -> Result<Self> {
        Ok(Self { repo: workspace.root().into(), files: workspace.sources().await? })
    }

    /// The files of the classes that a pattern such as `CartTest`, `com.acme.*Test` or `Cart$Inner#total` names.
    pub fn matching(&self, pattern: &str) -> Vec<&str> {
        let class = pattern.split(['#', '$']).next().unwrap_or_default();
        let Ok(glob) = Glob::new(&format!("*.{}", class.replace('/', "."))) else { return Vec::new() };
        let glob = glob.compile_matcher();
        // The glob alone is too slow for hundreds of classes in a monorepo.
        let ending = class.rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
        let fits = |name: &String| name.ends_with(ending) && glob.is_match(format!(".{name}"));
        self.files.iter().filter(|file| file.classes.iter().any(fits)).map(|file| file.path.as_str()).collect()
    }

    /// The test classes that Surefire would run, by their names, and Kotest's specs.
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
