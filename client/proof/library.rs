//! The libraries that a build resolves, and what may be asked about them.

use anyhow::Result;

use super::edit::Edit;

/// A jar that a build has resolved.
#[derive(Clone, Debug, PartialEq)]
pub struct Library {
    /// As `group:artifact`.
    pub name: String,
    pub version: String,
    pub jar: String,
}

/// One library in the passing and in the failing build. Either may lack it.
#[derive(Clone, Debug)]
pub struct Update {
    pub name: String,
    pub passes: Option<Library>,
    pub fails: Option<Library>,
}

pub struct Dependency {
    /// As the two builds have it.
    pub resolved: Update,
    /// The last release that passes and the first that fails, as far as they were bisected.
    pub narrowed: Update,
    pub is_bisected: bool,
    /// Those that must go back together with it.
    pub others: Vec<String>,
    /// With their old versions it passes.
    pub classes: Vec<String>,
}

/// What only the build tool and the jars can tell.
pub trait Releases {
    /// Those that were compiled and run against, in the last build with these edits.
    fn libraries(&self, edits: &[Edit]) -> Vec<Library>;

    /// The published versions that lie between these two, from the first towards the second.
    async fn versions_between(&mut self, from: &Library, to: &Library) -> Result<Vec<String>>;

    async fn fetch(&mut self, name: &str, version: &str) -> Result<Library>;

    /// The top-level classes that differ, each with a folder of the class path that holds its old version alone.
    async fn changed_classes(&mut self, old: &Library, new: &Library) -> Result<Vec<(String, String)>>;
}
