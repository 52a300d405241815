//! The published versions of a library, and what differs between two of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use autofl::folders::has_extension;
use autofl::text::{decode, pattern};
use version_compare::Version;

use super::oracle::RealOracle;
use crate::builds::Wanted;
use crate::history;
use crate::jvm::Jdk;
use crate::proof::{Dependency, Edit, Library, Releases, Test, top_level};
use crate::trials::walk;

const MOST_CLASSES_SHOWN: usize = 3;
const MOST_LINES_SHOWN: usize = 80;
const PREVIEW: &str = r"(?i)alpha|beta|rc|cr\d|[.-]m\d|[.-]b\d|snapshot|preview|pr\d|-ea\b";

impl Releases for RealOracle<'_> {
    fn libraries(&self, edits: &[Edit]) -> Vec<Library> {
        let jars = self.trials.output_with(edits).into_iter().flat_map(|output| output.class_path());
        jars.filter_map(|jar| self.trials.real.build.tool.library_at(&jar)).collect()
    }

    async fn versions_between(&mut self, from: &Library, to: &Library) -> Result<Vec<String>> {
        let all = self.budget.bound(self.trials.fetch(&from.name, Wanted::Versions)).await?;
        Ok(between(&all, &from.version, &to.version))
    }

    async fn fetch(&mut self, name: &str, version: &str) -> Result<Library> {
        Ok(Library { name: name.into(), version: version.into(), jar: self.jar(name, version, false).await? })
    }

    async fn changed_classes(&mut self, old: &Library, new: &Library) -> Result<Vec<(String, String)>> {
        let (old, new, mut by_class) =
            (self.unpacked(&old.jar)?, self.unpacked(&new.jar)?, BTreeMap::<_, Vec<_>>::new());
        for file in walk(&old, |_| true).map(ignore::DirEntry::into_path).filter(|it| has_extension(it, &["class"])) {
            let path = file.strip_prefix(&old)?.to_owned();
            let class = path.with_extension("").to_string_lossy().replace('/', ".");
            by_class.entry(top_level(&class).to_owned()).or_default().push(path);
        }
        let differs = |path: &PathBuf| fs::read(old.join(path)).ok() != fs::read(new.join(path)).ok();
        by_class.retain(|class, files| !class.contains('-') && files.iter().any(differs));
        let (apart, mut folders) = (self.trials.snapshot.guard.subfolder()?.keep(), Vec::new());
        for (number, (class, files)) in by_class.into_iter().enumerate() {
            let folder = apart.join(number.to_string());
            files.iter().try_for_each(|file| move_to(&old.join(file), &folder.join(file)))?;
            folders.push((class, folder.display().to_string()));
        }
        Ok(folders)
    }
}

impl RealOracle<'_> {
    async fn jar(&mut self, name: &str, version: &str, sources: bool) -> Result<String> {
        self.budget
            .bound(self.trials.fetch(name, Wanted::Jar { version, sources }))
            .await?
            .pop()
            .context("it has no jar")
    }

    fn unpacked(&self, jar: &str) -> Result<PathBuf> {
        let folder = self.trials.snapshot.guard.subfolder()?.keep();
        Jdk::find()?.unpack(Path::new(jar), &folder).map(|()| folder)
    }

    /// Of its classes, from the `sources` jars. Changes of comments are left out.
    pub async fn source_diff(&mut self, Dependency { narrowed, classes, .. }: &Dependency) -> Result<String> {
        let sides = self.trials.snapshot.guard.subfolder()?;
        for (side, library) in [("a", &narrowed.passes), ("b", &narrowed.fails)] {
            let library = library.as_ref().context("one build lacks it")?;
            let jar = self.jar(&library.name, &library.version, true).await?;
            let sources = self.unpacked(&jar)?;
            fs::create_dir(sides.path().join(side))?;
            for file in classes.iter().take(MOST_CLASSES_SHOWN).map(|class| class.replace('.', "/") + ".java") {
                let _ = move_to(&sources.join(&file), &sides.path().join(side).join(&file));
            }
        }
        let (diff, comment) = (decode(&history::diff_of_sides(sides.path())?), pattern(r"^[-+]\s*(?:/?\*|//|$)"));
        let is_code = |line: &str| line.starts_with(['-', '+']) && !line.starts_with("---") && !comment.is_match(line);
        let all = Vec::from_iter(
            diff.lines().filter(|it| !it.starts_with("diff ") && !it.starts_with("index ") && !it.starts_with("--- ")),
        );
        let hunks = all.chunk_by(|_, next| !next.starts_with("@@") && !next.starts_with("+++"));
        let lines = Vec::from_iter(
            hunks.filter(|hunk| hunk.iter().any(|it| is_code(it))).flatten().filter(|it| !comment.is_match(it)),
        );
        let rest =
            (lines.len() > MOST_LINES_SHOWN).then(|| format!("… {} more lines\n", lines.len() - MOST_LINES_SHOWN));
        Ok(lines.iter().take(MOST_LINES_SHOWN).map(|line| format!("{line}\n")).chain(rest).collect())
    }

    /// The library of today's build that has the class which a linkage error names.
    pub fn holder_of(&self, message: &str) -> Option<String> {
        let class = pattern(r"(?:[a-z]\w*[./])+[A-Z][\w$]*").find_iter(message.split('(').next()?).last()?.as_str();
        // A jar lists its entries by their plain names.
        let entry = regex::bytes::Regex::new(&regex::escape(&(class.replace('.', "/") + ".class"))).ok()?;
        let holds_it = |library: &Library| fs::read(&library.jar).is_ok_and(|jar| entry.is_match(&jar));
        self.libraries(&[]).into_iter().find(holds_it).map(|library| library.name)
    }

    /// Who asks for which version of it, in the module of this test.
    pub async fn paths_to(&mut self, name: &str, test: &Test) -> Result<Vec<String>> {
        let real = &self.trials.real;
        let file = real.sources.files_of(top_level(&test.class)).first().map(|it| real.sources.repo.join(it));
        let module = file.and_then(|file| real.build.project.module_of(&file)).context("its module is not known")?;
        self.budget.bound(self.trials.fetch(name, Wanted::Paths { module: &module })).await
    }
}

fn move_to(from: &Path, to: &Path) -> std::io::Result<()> {
    fs::create_dir_all(to.parent().unwrap_or(to))?;
    fs::rename(from, to)
}

/// From the first towards the second, without previews and other flavours, such as `-android` beside `-jre`.
fn between(all: &[String], from: &str, to: &str) -> Vec<String> {
    let (Some(start), Some(end), preview) = (Version::from(from), Version::from(to), pattern(PREVIEW)) else {
        return Vec::new();
    };
    let flavour = |version: &str| String::from_iter(version.chars().filter(char::is_ascii_alphabetic));
    let is_alike = |it: &&String| !preview.is_match(it) && [from, to, ""].map(flavour).contains(&flavour(it));
    let mut versions =
        Vec::from_iter(BTreeSet::from_iter(all).into_iter().filter(is_alike).filter_map(|it| Version::from(it)));
    versions.retain(|it| start < *it && *it < end || end < *it && *it < start);
    versions.sort_by(|a, b| a.partial_cmp(b).unwrap_or(std::cmp::Ordering::Equal));
    if end < start {
        versions.reverse();
    }
    versions.iter().map(|it| it.as_str().into()).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn releases_are_in_order_and_of_one_flavour() {
        let between = |all: &str, from, to| super::between(&Vec::from_iter(all.split(' ').map(String::from)), from, to);
        assert_eq!(
            between("2.10.0 2.9.0 2.9.10 2.9.2 2.10.0-rc1 2.11.0", "2.9.0", "2.11.0"),
            ["2.9.2", "2.9.10", "2.10.0"]
        );
        assert_eq!(
            between("30.0-jre 30.0-android 31.0-jre 29.0-jre", "32.0-jre", "29.0-jre"),
            ["31.0-jre", "30.0-jre"]
        );
    }
}
