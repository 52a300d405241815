//! Which build tool runs the tests, and from which folder.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};
use autofl::text::some_of;
use ignore::WalkBuilder;

use super::pom;

/// How deep to look for a build when the repository's root has none.
const SEARCH_DEPTH: usize = 4;
const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Maven,
    Gradle,
}

impl Tool {
    fn build_files(self) -> &'static [&'static str] {
        match self {
            Self::Maven => &["pom.xml"],
            Self::Gradle => &["build.gradle", "build.gradle.kts", GRADLE_SETTINGS[0], GRADLE_SETTINGS[1]],
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::Maven => "mvn",
            Self::Gradle => "gradle",
        }
    }

    fn wrapper(self) -> String {
        format!("{}w", self.program())
    }

    /// Where a folder has both builds, the one in use has left results, or at least has a wrapper.
    fn of(folder: &Path) -> Option<Self> {
        let last_used = |tool: &Self| {
            let results = if *tool == Self::Maven { "target/surefire-reports" } else { "build/test-results" };
            let written = folder.join(results).metadata().and_then(|results| results.modified()).ok();
            (written, folder.join(tool.wrapper()).is_file())
        };
        [Self::Gradle, Self::Maven].into_iter().filter(|tool| has_any(folder, tool.build_files())).max_by_key(last_used)
    }
}

pub struct Project {
    pub tool: Tool,
    /// The folder of the outermost build file.
    pub root: PathBuf,
    program: PathBuf,
}

impl Project {
    /// The build around the current directory; failing that, the repository's only one.
    pub fn find(repo: &Path) -> Result<Self> {
        let here = std::env::current_dir().ok().filter(|here| here.starts_with(repo));
        match nearest_module(repo, here.as_deref().unwrap_or(repo)) {
            Some(_) => Self::around(repo, here.as_deref().unwrap_or(repo)),
            None => Self::around(repo, &only_build(repo)?),
        }
    }

    /// The build that a file or folder of the repository belongs to.
    pub fn around(repo: &Path, place: &Path) -> Result<Self> {
        let (module, tool) = nearest_module(repo, place).with_context(|| no_build(place))?;
        let root = match tool {
            Tool::Maven => within(repo, module)
                .fold(module, |root, folder| if pom::aggregates(folder, root) { folder } else { root }),
            Tool::Gradle => within(repo, module).find(|folder| has_any(folder, &GRADLE_SETTINGS)).unwrap_or(module),
        };
        let wrapper = within(repo, root).map(|folder| folder.join(tool.wrapper())).find(|wrapper| wrapper.is_file());
        let program = wrapper.or_else(|| which::which(tool.program()).ok()).with_context(|| {
            let (wrapper, program) = (tool.wrapper(), tool.program());
            format!("{} has no {wrapper} and {program} is not on PATH; install {tool:?}", root.display())
        })?;
        Ok(Self { tool, root: root.to_owned(), program })
    }

    /// The module's folder for a file or folder, if that is part of this build.
    pub fn module_of(&self, place: &Path) -> Option<PathBuf> {
        // A Gradle project needs no build file of its own.
        let has_sources = |folder: &Path| self.tool == Tool::Gradle && folder.join("src").is_dir();
        let is_module = |folder: &&Path| has_any(folder, self.tool.build_files()) || has_sources(folder);
        within(&self.root, place).find(is_module).map(Path::to_owned)
    }

    pub(super) fn command(&self) -> Command {
        // Archives and checkouts from Windows lose a wrapper's permission to run.
        let mut command = Command::new(&self.program);
        if which::which(&self.program).is_err() {
            command = Command::new("sh");
            command.arg(&self.program);
        }
        command.current_dir(&self.root);
        command
    }
}

impl fmt::Display for Project {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "{:?} ({}) in {}", self.tool, self.program.display(), self.root.display())
    }
}

fn nearest_module<'a>(repo: &Path, place: &'a Path) -> Option<(&'a Path, Tool)> {
    within(repo, place).find_map(|folder| Some((folder, Tool::of(folder)?)))
}

fn only_build(repo: &Path) -> Result<PathBuf> {
    let mut walk = WalkBuilder::new(repo);
    walk.max_depth(Some(SEARCH_DEPTH)).sort_by_file_name(Ord::cmp);
    let mut builds: Vec<PathBuf> = Vec::new();
    for folder in walk.build().flatten().map(|entry| entry.into_path()).filter(|path| path.is_dir()) {
        if Tool::of(&folder).is_some() && !builds.iter().any(|outer| folder.starts_with(outer)) {
            builds.push(folder);
        }
    }
    if builds.len() > 1 {
        let names: Vec<_> = builds.iter().flat_map(|path| path.strip_prefix(repo)).map(Path::display).collect();
        bail!("{} holds several builds ({}); choose one with --module DIR", repo.display(), some_of(&names));
    }
    builds.pop().with_context(|| no_build(repo))
}

fn no_build(place: &Path) -> String {
    format!("no Maven or Gradle build holds {}; say how to run the tests with --test-command", place.display())
}

/// The place and its ancestors, as far as the top.
fn within<'a>(top: &Path, place: &'a Path) -> impl Iterator<Item = &'a Path> {
    place.ancestors().take_while(move |folder| folder.starts_with(top))
}

fn has_any(folder: &Path, files: &[&str]) -> bool {
    files.iter().any(|file| folder.join(file).is_file())
}
