//! Who owns a file, by the repository's CODEOWNERS.

use std::path::Path;

use ignore::gitignore::{Gitignore, GitignoreBuilder};

const PLACES: [&str; 4] = [".github/CODEOWNERS", "CODEOWNERS", "docs/CODEOWNERS", ".gitlab/CODEOWNERS"];

pub struct Owners {
    /// From the checkout's root to the repository, which may be a folder of it.
    prefix: std::path::PathBuf,
    /// Each pattern with its owners.
    rules: Vec<(String, Vec<String>)>,
}

impl Owners {
    pub fn of(repo: &Path) -> Self {
        let root = autofl::folders::checkout_of(repo).unwrap_or(repo);
        let text = PLACES.iter().find_map(|place| super::read(root, place)).unwrap_or_default();
        // GitLab's sections name owners for the patterns below them that name none.
        let (mut rules, mut of_section) = (Vec::new(), Vec::new());
        for line in text.lines().map(|line| line.trim().replace("\\ ", "?")) {
            let mut words = line.split_whitespace().take_while(|word| !word.starts_with('#'));
            let Some(pattern) = words.next() else { continue };
            let owners: Vec<_> = words.filter(|word| word.contains('@')).map(String::from).collect();
            if pattern.starts_with('[') || pattern.starts_with("^[") {
                of_section = owners;
            } else {
                rules.push((pattern.into(), if owners.is_empty() { of_section.clone() } else { owners }));
            }
        }
        Self { prefix: repo.strip_prefix(root).unwrap_or(repo).into(), rules }
    }

    /// The last pattern that matches decides.
    pub fn of_file(&self, path: &str) -> Vec<String> {
        let path = self.prefix.join(path.trim_start_matches('/'));
        // Compiling a pattern is slow, and most name a folder that the path lacks.
        let may_match = |pattern: &str| {
            let mut plain = pattern.split('/').filter(|part| !part.is_empty() && !part.contains(['*', '?', '[', '\\']));
            plain.all(|part| path.iter().any(|own| own == part))
        };
        let matches = |pattern: &str| {
            let glob = GitignoreBuilder::new("").add_line(None, pattern).and_then(|globs| globs.build());
            let glob = glob.unwrap_or_else(|_| Gitignore::empty());
            // Unlike in .gitignore, `docs/*` does not reach into the folders of docs.
            let is_flat = pattern.ends_with("/*");
            if is_flat { glob.matched(&path, false) } else { glob.matched_path_or_any_parents(&path, false) }
                .is_ignore()
        };
        let rule = self.rules.iter().rev().find(|(pattern, _)| may_match(pattern) && matches(pattern));
        rule.map(|(_, owners)| owners.clone()).unwrap_or_default()
    }
}
