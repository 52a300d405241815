//! How Maven words a goal that failed, and how far to build to reach it again.

use std::path::Path;

use regex::Captures;

use super::reactor::Reactor;
use crate::proof::{Nature, Step};

pub const FAILED: &str = concat!(
    r"^\[ERROR\] (?:Failed to execute goal (?:(?<goal>\S+) \(\S+\) )?on project (?<project>[^\s:]+): ?",
    r"|The build could not read \d+ projects?|Plugin \S+ or one of its dependencies |Unresolveable build extension: )",
);
pub const END: &str = r"^\[ERROR\] (-> \[Help|To see the full stack|Re-run Maven)|^\[INFO\]";
/// The log does not tell which phase a goal is bound to, so these are tried in turn. None installs or deploys.
const REACHES: [&[&str]; 4] =
    [&["process-resources"], &["process-test-classes"], &["verify", "-DskipTests"], &["verify"]];

/// A goal goes by its plugin's artifact and its own name, whatever the plugin's version.
pub fn name(found: &Captures, _: &str) -> (String, Option<String>) {
    let parts = Vec::from_iter(found.name("goal").into_iter().flat_map(|goal| goal.as_str().split(':')));
    let name = if let [_, plugin, .., goal] = parts[..] { format!("{plugin}:{goal}") } else { String::new() };
    (name, found.name("project").map(|project| project.as_str().into()))
}

/// `further` says how often it has proved too little.
pub fn reach(step: &Step, further: usize) -> Option<&'static [&'static str]> {
    let first = match step.nature {
        Nature::Compile => return (further == 0).then_some(REACHES[1]),
        Nature::Coverage => 3,
        // Dependencies are resolved for the first goal that needs them.
        Nature::Other if step.name.is_empty() => 1,
        Nature::Rule | Nature::Other => 0,
    };
    REACHES.get(first + further).copied()
}

pub fn arguments(step: &Step, further: usize, root: &Path) -> Vec<String> {
    let mut arguments = vec!["--fail-at-end".to_owned()];
    let reactor = Reactor::read(root);
    // An undo must not break the modules that come later, and older code may lack this one.
    if step.nature != Nature::Compile && !step.targets.is_empty() && step.targets.iter().all(|name| reactor.has(name)) {
        let projects = Vec::from_iter(step.targets.iter().map(|name| format!(":{name}"))).join(",");
        arguments.extend(["--projects".into(), projects, "--also-make".into()]);
    }
    arguments.extend(reach(step, further).unwrap_or_default().iter().map(|word| word.to_string()));
    arguments
}

/// From 3.9 on, Maven logs a plugin by its prefix.
pub fn has_run(step: &Step, log: &str) -> bool {
    let Some((plugin, goal)) = step.name.split_once(':') else { return true };
    let prefix = plugin.replace("maven-", "").replace("-plugin", "");
    log.lines().any(|line| line.contains("--- ") && line.contains(&prefix) && line.contains(&format!(":{goal} (")))
}
