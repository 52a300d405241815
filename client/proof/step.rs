//! A part of a build that can fail without any test: a compilation, a check, or any other goal or task.

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub nature: Nature,
    /// The build tool's name for it. Empty if the build failed before any.
    pub name: String,
    /// The modules, tasks or targets that it failed in, as the tool names them. With none, the whole build is meant.
    pub targets: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Nature {
    Compile,
    /// It reads only source and build files, and so ends alike every time.
    Rule,
    /// It reads what the tests ran.
    Coverage,
    Other,
}

/// Something outside the repository that was missing or exhausted.
#[derive(Clone, Debug, PartialEq)]
pub struct Outage {
    /// Such as "a download failed".
    pub what: &'static str,
    /// The line that shows it.
    pub line: String,
    /// Whether an experiment may show that the change brought it about.
    pub may_be_the_change: bool,
}

impl Step {
    pub fn is_steady(&self) -> bool {
        matches!(self.nature, Nature::Compile | Nature::Rule)
    }

    /// For a person.
    pub fn title(&self) -> String {
        match self.nature {
            Nature::Compile => "The compilation".into(),
            _ if self.name.is_empty() => "The build".into(),
            _ => self.name.clone(),
        }
    }
}
