//! The repository's Java files, known by their paths alone.

use std::path::{Path, PathBuf};

use globset::Glob;
use ignore::WalkBuilder;

pub struct Sources {
    pub repo: PathBuf,
    /// Relative to the repository, and sorted.
    pub paths: Vec<String>,
}

impl Sources {
    pub fn list(repo: &Path) -> Self {
        let files = WalkBuilder::new(repo).require_git(false).parents(false).build().flatten();
        let relative = files.filter_map(|file| Some(file.path().strip_prefix(repo).ok()?.to_str()?.to_owned()));
        let mut paths: Vec<_> = relative.filter(|path| path.ends_with(".java") && !path.contains('\n')).collect();
        paths.sort();
        Self { repo: repo.to_owned(), paths }
    }

    /// The files of the classes that a pattern such as `CartTest`, `com.acme.*Test` or `Cart$Inner#total` names.
    pub fn matching(&self, pattern: &str) -> Vec<&str> {
        let class = pattern.split(['#', '$']).next().unwrap_or_default();
        let Ok(glob) = Glob::new(&format!("**/{}.java", class.replace('.', "/"))) else { return Vec::new() };
        let glob = glob.compile_matcher();
        // The glob alone is too slow for hundreds of classes in a monorepo.
        let ending = class.rsplit(|letter: char| !letter.is_alphanumeric()).next().unwrap_or_default();
        let paths = self.paths.iter().map(String::as_str);
        paths.filter(|path| path.trim_end_matches(".java").ends_with(ending) && glob.is_match(path)).collect()
    }

    /// The files that Surefire would take for unit tests, each with its class.
    pub fn unit_tests(&self) -> impl Iterator<Item = (&str, String)> {
        self.paths.iter().filter_map(|path| {
            let name = simple_name(path);
            let is_test =
                name.starts_with("Test") || ["Test", "Tests", "TestCase"].iter().any(|end| name.ends_with(end));
            let in_package = path.split_once("src/test/java/").filter(|_| is_test)?.1;
            Some((path.as_str(), in_package.strip_suffix(".java")?.replace('/', ".")))
        })
    }
}

pub fn simple_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path).trim_end_matches(".java")
}

/// The `test` of `src/test/java`.
pub fn source_set(path: &str) -> Option<&str> {
    path.split('/').skip_while(|folder| *folder != "src").nth(1)
}
