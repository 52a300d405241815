//! The JDK that runs the tests. A value is its folder.

use std::path::{Path, PathBuf};

use super::rules::Rules;
use super::surroundings::{Machine, Surroundings};
use crate::proof::{Condition, Kind};

pub const VERSION: &str = "java.specification.version";
/// Where packages, version managers, IDEs and CI images put theirs, side by side.
const SHELVES: [&str; 7] = [
    "/usr/lib/jvm",
    "/opt/java",
    "/Library/Java/JavaVirtualMachines",
    "~/.sdkman/candidates/java",
    "~/.jdks",
    "~/.asdf/installs/java",
    "~/.local/share/mise/installs/java",
];

pub const RULES: Rules = Rules {
    kind: Kind::Jdk,
    reported: |around| Vec::from_iter(installed(around).map(|home| Condition::new(Kind::Jdk, "", home.display()))),
    usual: |around| {
        if around.there.property(VERSION).is_some() {
            Vec::new()
        } else {
            others(around).into_iter().map(|it| vec![it]).collect()
        }
    },
    relief: others,
    here: |machine, _| home_of(machine).display().to_string(),
    accepts: |home| Path::new(home).join("bin/java").is_file(),
    apply: |condition, effect| effect.java_home = Some(condition.value.clone().into()),
    shown: |_, home| (VERSION.into(), version_in(Path::new(home)).unwrap_or(home.into())),
    phrase: |_, version| format!("the JDK is {version}"),
    dependence: "gives another value on that JDK",
};

/// That of the report, if it is not this machine's.
pub fn other_version(around: &Surroundings) -> Option<String> {
    let there = major(&around.there.property(VERSION)?);
    version_in(&home_of(&around.here)).is_some_and(|here| here != there).then_some(there)
}

pub fn missing(around: &Surroundings) -> Option<String> {
    other_version(around).filter(|_| installed(around).is_none())
}

fn installed(around: &Surroundings) -> Option<PathBuf> {
    let wanted = other_version(around);
    all(&around.here).into_iter().find(|home| wanted.is_some() && version_in(home) == wanted)
}

/// One of each other version.
fn others(around: &Surroundings) -> Vec<Condition> {
    let mut seen = std::collections::HashSet::from([version_in(&home_of(&around.here)), None]);
    let homes = all(&around.here).into_iter().filter(|home| seen.insert(version_in(home)));
    homes.map(|home| Condition::new(Kind::Jdk, "", home.display())).collect()
}

fn home_of(machine: &Machine) -> PathBuf {
    let on_path = || Some(which::which("java").ok()?.canonicalize().ok()?.ancestors().nth(2)?.to_owned());
    let named = machine.property("java.home").or_else(|| machine.variable("JAVA_HOME")).map(PathBuf::from);
    let home = named.or_else(on_path).unwrap_or_default();
    if home.ends_with("jre") { home.with_file_name("").components().collect() } else { home }
}

fn all(machine: &Machine) -> Vec<PathBuf> {
    let user = dirs::home_dir().unwrap_or_default();
    let shelves = SHELVES.map(|shelf| shelf.strip_prefix("~/").map_or(shelf.into(), |own| user.join(own)));
    let shelved =
        shelves.into_iter().flat_map(|shelf| shelf.read_dir().into_iter().flatten().flatten().map(|it| it.path()));
    let named =
        machine.variables.iter().filter(|(name, _)| name.starts_with("JAVA_HOME_")).map(|(_, home)| home.into());
    let mut homes: Vec<_> = named.chain(shelved).flat_map(|home: PathBuf| [home.join("Contents/Home"), home]).collect();
    homes.retain(|home| home.join("bin/javac").is_file());
    homes.sort_by_key(|home| (home.is_symlink(), home.clone()));
    homes
}

fn version_in(home: &Path) -> Option<String> {
    let release = std::fs::read_to_string(home.join("release")).ok()?;
    release.lines().find_map(|line| line.strip_prefix("JAVA_VERSION=")).map(|version| major(version.trim_matches('"')))
}

fn major(version: &str) -> String {
    version.trim_start_matches("1.").chars().take_while(char::is_ascii_digit).collect()
}
