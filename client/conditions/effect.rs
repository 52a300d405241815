//! What it takes to run a JVM under some conditions.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::proof::{Condition, Kind, Test};

#[derive(Clone, Default)]
pub struct Effect {
    /// Whether the JVM is running already, so that the agent must do all.
    pub(super) is_warm: bool,
    pub options: Vec<String>,
    /// `None` takes one away.
    pub variables: Vec<(String, Option<String>)>,
    pub java_home: Option<PathBuf>,
    /// The agent's file of conditions.
    pub for_agent: String,
    /// The tests that run first.
    pub earlier: Vec<Test>,
    /// Entries of the class path, each with what takes its place.
    swaps: Vec<(String, String)>,
}

impl Effect {
    pub(super) fn new(is_warm: bool) -> Self {
        Self { is_warm, ..Self::default() }
    }

    /// For the kinds that only a proof itself uses.
    pub(super) fn add_plain(&mut self, condition: &Condition) {
        match condition.kind {
            Kind::After => self.earlier.push(Test::named(&condition.value)),
            Kind::Library => self.swaps.push((condition.name.clone(), condition.value.clone())),
            _ => self.tell_agent(condition),
        }
    }

    pub(super) fn tell_agent(&mut self, condition: &Condition) {
        let sites = condition.sites.iter().map(|it| format!("{}:{}:{}", it.path, it.lines.start(), it.lines.end()));
        let fields =
            [name_of(condition.kind), condition.name.clone(), condition.value.clone()].into_iter().chain(sites);
        self.for_agent +=
            &(Vec::from_iter(fields.map(|field| field.replace(['\t', '\n', '\r'], " "))).join("\t") + "\n");
    }

    pub fn set_variables(&self, command: &mut Command) {
        for (name, value) in &self.variables {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command.envs(self.java_home.iter().map(|home| ("JAVA_HOME", home)));
    }

    /// What comes before a build's command in a shell. `None` if it takes the agent.
    pub fn shell_prefix(&self) -> Option<String> {
        let quoted = |text: &str| shlex::try_quote(text).ok().map(|it| it.into_owned());
        let mut words = Vec::new();
        for (name, _) in self.variables.iter().filter(|(_, value)| value.is_none()) {
            words.push(format!("env -u {}", quoted(name)?));
        }
        let home = self.java_home.as_ref().map(|home| ("JAVA_HOME".into(), Some(home.display().to_string())));
        for (name, value) in self.variables.iter().cloned().chain(home).filter_map(|(name, value)| Some((name, value?)))
        {
            let is_plain = name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
            words.push(if is_plain {
                format!("{name}={}", quoted(&value)?)
            } else {
                format!("env {}", quoted(&format!("{name}={value}"))?)
            });
        }
        if !self.options.is_empty() {
            let options = self.options.join(" ");
            let is_plain = |option: &String| !option.contains(['"', '\'', '$', '`', '\\', '!', ' ', '\n']);
            words.push(
                self.options
                    .iter()
                    .all(is_plain)
                    .then(|| format!("JAVA_TOOL_OPTIONS=\"$JAVA_TOOL_OPTIONS {options}\""))?,
            );
        }
        (self.for_agent.is_empty() && self.earlier.is_empty())
            .then(|| words.into_iter().map(|word| word + " ").collect())
    }

    /// What is added comes first among the libraries, so that a folder of classes hides those of a jar.
    pub fn class_path(&self, entries: &[PathBuf]) -> Vec<PathBuf> {
        let swapped = |entry: &PathBuf| {
            let other =
                self.swaps.iter().find(|(own, _)| Path::new(own) == entry).map(|(_, other)| PathBuf::from(other));
            Some(other.unwrap_or_else(|| entry.clone())).filter(|it| !it.as_os_str().is_empty())
        };
        let mut entries: Vec<_> = entries.iter().filter_map(swapped).collect();
        let first_jar = entries.iter().position(|entry| entry.is_file()).unwrap_or(entries.len());
        entries
            .splice(first_jar..first_jar, self.swaps.iter().filter(|(own, _)| own.is_empty()).map(|it| (&it.1).into()));
        entries
    }
}

pub fn name_of(kind: Kind) -> String {
    serde_json::to_value(kind).ok().and_then(|name| Some(name.as_str()?.into())).unwrap_or_default()
}
