//! Which dependency or plugin an edit of a build file changes, and from which version to which.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::LazyLock;

use autofl::pom;
use autofl::text::pattern;
use regex::Regex;

/// Words of an artifact's name that its packages need not have.
const FILLER: [&str; 12] =
    ["core", "api", "java", "jvm", "all", "starter", "boot", "bom", "parent", "plugin", "maven", "version"];

pub struct Bump {
    /// Such as `org.jsoup:jsoup`. For a version that nothing here is seen to use, its own name.
    pub library: String,
    /// `None` if it was not there, and empty if it had no version of its own.
    pub from: Option<String>,
    pub to: Option<String>,
}

impl Bump {
    pub fn is_downgrade(&self) -> bool {
        let numbers = |version: &Option<String>| -> Vec<u64> {
            version.iter().flat_map(|it| it.split(['.', '-'])).map_while(|part| part.parse().ok()).collect()
        };
        !numbers(&self.to).is_empty() && numbers(&self.to) < numbers(&self.from)
    }

    /// Not a plugin, nor a version's name.
    pub fn removes_a_library(&self) -> bool {
        self.to.is_none() && self.library.contains(':') && !self.library.ends_with("plugin")
    }

    /// Whether a class or package seems to be the library's, by their names alone.
    pub fn holds(&self, class: &str) -> bool {
        let (group, artifact) = self.library.split_once(':').unwrap_or(("", &self.library));
        let package = class.split(char::is_uppercase).next().unwrap_or(class);
        let words = crate::words::split(artifact).map(str::to_lowercase);
        let own: Vec<_> =
            words.filter(|word| word.starts_with(char::is_alphabetic) && !FILLER.contains(&&**word)).collect();
        let has = |word: &String| package.split('.').any(|part| part.starts_with(word));
        // A group such as org.apache.commons has many libraries. One such as org.commonmark is a library.
        let is_its_group = group.rsplit('.').next().is_some_and(|last| own.first().is_some_and(|it| it == last));
        !own.is_empty() && own.iter().all(has)
            || is_its_group && group.matches('.').count() == 1 && package.starts_with(group)
    }
}

impl fmt::Display for Bump {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let shown = |version: &str| if version.is_empty() { "the managed version".into() } else { version.to_owned() };
        match (&self.from, &self.to) {
            (Some(from), Some(to)) => write!(out, "{} went from {} to {}", self.library, shown(from), shown(to)),
            (None, Some(to)) => write!(out, "{} was added, at {}", self.library, shown(to)),
            _ => write!(out, "{} was removed", self.library),
        }
    }
}

/// What differs between two texts of a build file. `users` are the build's other poms.
pub fn bumps<'a>(path: &str, old: &str, new: &str, users: impl Iterator<Item = &'a Vec<pom::Text>>) -> Vec<Bump> {
    let [old, new] = if path.ends_with("pom.xml") {
        let used: Vec<_> =
            users.flat_map(|texts| declared(texts)).filter(|(_, version)| version.contains("${")).collect();
        [old, new].map(|text| of_pom(&pom::texts(text), &used))
    } else {
        [old, new].map(of_gradle)
    };
    let libraries = BTreeSet::from_iter(old.keys().chain(new.keys()));
    let version = |all: &Versions, library: &str| {
        Some(Vec::from_iter(all.get(library)?.iter().map(String::as_str)).join(" and "))
    };
    let bump =
        |library: &String| Bump { library: library.clone(), from: version(&old, library), to: version(&new, library) };
    libraries.into_iter().map(bump).filter(|bump| bump.from != bump.to).collect()
}

type Versions = BTreeMap<String, BTreeSet<String>>;

/// Each library's version, with the names in it replaced. A name that no library uses stands for one itself.
fn resolved(libraries: Vec<(String, String)>, names: &BTreeMap<String, String>) -> Versions {
    let (mut versions, mut used) = (Versions::new(), BTreeSet::new());
    for (library, written) in libraries {
        let name = written.trim_matches(['$', '{', '}']);
        let version = names.get(name).unwrap_or(&written).clone();
        versions.entry(library).or_default().insert(version);
        used.insert(name.to_owned());
    }
    let is_version = |value: &str| value.starts_with(|first: char| first.is_ascii_digit()) && value.contains('.');
    let unused = names.iter().filter(|(name, value)| !used.contains(*name) && is_version(value));
    versions.extend(unused.map(|(name, value)| (name.clone(), BTreeSet::from([value.clone()]))));
    versions.values_mut().filter(|all| all.len() > 1).for_each(|all| all.retain(|version| !version.is_empty()));
    versions
}

fn of_pom(texts: &[pom::Text], used_elsewhere: &[(String, String)]) -> Versions {
    let properties = texts.iter().filter(|text| text.path.rsplit('/').nth(1) == Some("properties"));
    let names: BTreeMap<_, _> = properties.map(|text| (text.tag().to_owned(), text.value.clone())).collect();
    let elsewhere =
        used_elsewhere.iter().filter(|(_, version)| names.contains_key(version.trim_matches(['$', '{', '}'])));
    resolved(declared(texts).into_iter().chain(elsewhere.cloned()).collect(), &names)
}

/// A pom's parent, dependencies and plugins, each with its version as written.
fn declared(texts: &[pom::Text]) -> Vec<(String, String)> {
    let mut elements = BTreeMap::<usize, BTreeMap<&str, &str>>::new();
    for text in texts.iter().filter(|text| text.path.matches('/').count() > 1 && !text.path.contains("/exclusion/")) {
        elements.entry(text.parent).or_default().insert(text.tag(), &text.value);
    }
    let library = |element: &BTreeMap<&str, &str>| {
        let group = element.get("groupId").unwrap_or(&"org.apache.maven.plugins");
        Some((format!("{group}:{}", element.get("artifactId")?), element.get("version").unwrap_or(&"").to_string()))
    };
    elements.values().filter_map(library).collect()
}

/// Of a script, `gradle.properties` or a version catalog.
fn of_gradle(text: &str) -> Versions {
    static LIBRARIES: LazyLock<[Regex; 4]> = LazyLock::new(|| {
        [
            r#"\bgroup\s*[:=]\s*["']([\w.\-]+)["'],\s*name\s*[:=]\s*["']([\w.\-]+)["'](?:,\s*version(?:\.ref)?\s*[:=]\s*["']?([^"'\s)]+))?"#,
            r#"\b(?:id|kotlin|module)\s*[(=]?\s*["']([\w.\-]+)(?::([\w.\-]+))?["']\)?,?\s*version(?:\.ref)?\s*[(=]?\s*["']([^"']+)"#,
            r#"["']([\w.\-]+):([\w.\-]+)(?::([^"':@]+))?[^"']*["']"#,
            r"distributions/(gradle)()-([\d.]+)",
        ]
        .map(pattern)
    });
    static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r#"([\w.\-]+)["'\]]*\s*[=,]\s*["']?(\d[\w.\-]*)"#));
    let (mut libraries, mut names) = (Vec::new(), BTreeMap::new());
    for line in text.lines().filter(|line| !line.trim_start().starts_with(['#', '/'])) {
        if let Some(found) = LIBRARIES.iter().find_map(|form| form.captures(line)) {
            let [group, artifact, version] = [1, 2, 3].map(|part| found.get(part).map_or("", |it| it.as_str()));
            libraries.push((format!("{group}:{artifact}").trim_end_matches(':').into(), version.into()));
        } else if let Some(found) = NAME.captures(line) {
            names.insert(found[1].trim_start_matches("ext.").to_owned(), found[2].to_owned());
        }
    }
    resolved(libraries, &names)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_way_to_write_a_version_gives_the_library_and_both_versions() {
        let dependency = "<dependency><groupId>a.b</groupId><artifactId>c</artifactId><version>";
        for (path, text) in [
            ("pom.xml", format!("<project><dependencies>{dependency}1.5</version></dependency>")),
            ("pom.xml", format!("<project><properties><v>1.5</v></properties>{dependency}${{v}}</version>")),
            ("build.gradle", "implementation 'a.b:c:1.5'".into()),
            ("build.gradle", "api group: 'a.b', name: 'c', version: '1.5'".into()),
            ("build.gradle.kts", "val v = \"1.5\"\napi(\"a.b:c:$v\")".into()),
            ("libs.versions.toml", "v = \"1.5\"\nc = { module = \"a.b:c\", version.ref = \"v\" }".into()),
        ] {
            let found = bumps(path, &text, &text.replace("1.5", "1.4"), std::iter::empty());
            assert_eq!(Vec::from_iter(found.iter().map(Bump::to_string)), ["a.b:c went from 1.5 to 1.4"], "{text}");
            assert!(found[0].is_downgrade());
        }
    }
}
