//! What is known of this machine, of the one where a test failed, and of what the test reads.

use std::collections::HashMap;

use jiff::Timestamp;

use crate::proof::{Kind, Read, Run};

#[derive(Clone, Default)]
pub struct Machine {
    /// Those of its test JVM.
    pub properties: HashMap<String, String>,
    pub variables: HashMap<String, String>,
    pub time: Option<Timestamp>,
}

/// What does not change from one run to the next.
#[derive(Clone, Default)]
pub struct Facts {
    pub here: Machine,
    /// As far as the test's report records it.
    pub there: Machine,
    /// When the base was committed.
    pub base_time: Option<Timestamp>,
    /// The test's own source files.
    pub test_files: Vec<String>,
}

pub struct Surroundings<'a> {
    pub facts: &'a Facts,
    pub observed: &'a Run,
}

impl std::ops::Deref for Surroundings<'_> {
    type Target = Facts;

    fn deref(&self) -> &Facts {
        self.facts
    }
}

impl Machine {
    /// It has no properties.
    pub fn of_this_process() -> Self {
        let all = std::env::vars_os().filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self { variables: all.collect(), time: Some(Timestamp::now()), properties: HashMap::new() }
    }

    pub fn property(&self, name: &str) -> Option<String> {
        self.properties.get(name).filter(|value| !value.is_empty()).cloned()
    }

    pub fn variable(&self, name: &str) -> Option<String> {
        self.variables.get(name).filter(|value| !value.is_empty()).cloned()
    }
}

impl Surroundings<'_> {
    pub fn reads(&self, kind: Kind) -> impl Iterator<Item = &Read> {
        self.observed.reads.iter().filter(move |read| read.kind == kind)
    }

    /// In order, each once.
    pub fn names_read(&self, kind: Kind) -> Vec<&str> {
        let mut seen = std::collections::HashSet::new();
        self.reads(kind).map(|read| &*read.name).filter(|name| seen.insert(*name)).collect()
    }
}
