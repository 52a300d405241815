//! Which build tool runs the tests, and from which folder.

use std::fmt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use autofl::text::some_of;
use ignore::WalkBuilder;

use super::pom;
use crate::test_reports::{WORKSPACE_FILES, in_testlogs};

/// How deep to look for a build when the repository's root has none.
const SEARCH_DEPTH: usize = 4;
const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tool {
    Maven,
    Gradle,
    Bazel,
}

impl Tool {
    fn build_files(self) -> &'static [&'static str] {
        match self {
            Self::Maven => &["pom.xml"],
            Self::Gradle => &["build.gradle", "build.gradle.kts", GRADLE_SETTINGS[0], GRADLE_SETTINGS[1]],
            Self::Bazel => &["BUILD", "BUILD.bazel"],
        }
    }

    fn program(self) -> &'static str {
        match self {
            Self::Maven => "mvn",
            Self::Gradle => "gradle",
            Self::Bazel => "bazel",
        }
    }

    fn wrapper(self) -> String {
        format!("{}w", self.program())
    }

    fn last_used(self, folder: &Path) -> Option<SystemTime> {
        let results = match self {
            Self::Maven => "target/surefire-reports",
            Self::Gradle => "build/test-results",
            Self::Bazel => return in_testlogs(&folder.join("bazel-testlogs")).iter().map(|it| it.written).max(),
        };
        folder.join(results).metadata().and_then(|results| results.modified()).ok()
    }

    /// Where a folder has several builds, the one in use has left results, or at least has a wrapper.
    fn of(folder: &Path) -> Option<Self> {
        let is_here =
            |tool: &Self| has_any(folder, if *tool == Self::Bazel { WORKSPACE_FILES } else { tool.build_files() });
        let tools = [Self::Bazel, Self::Gradle, Self::Maven].into_iter().filter(is_here);
        tools.max_by_key(|tool| (tool.last_used(folder), folder.join(tool.wrapper()).is_file()))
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
            Tool::Bazel => module,
        };
        let wrapper = within(repo, root).map(|folder| folder.join(tool.wrapper())).find(|wrapper| wrapper.is_file());
        let launcher = || which::which("bazelisk").ok().filter(|_| tool == Tool::Bazel);
        let program = wrapper.or_else(|| which::which(tool.program()).ok()).or_else(launcher).with_context(|| {
            let (wrapper, program) = (tool.wrapper(), tool.program());
            format!("{} has no {wrapper} and {program} is not on PATH; install {tool:?}", root.display())
        })?;
        Ok(Self { tool, root: root.to_owned(), program })
    }

    /// The same build in a copy of the repository, which lacks the results that tell what tool is in use.
    pub fn in_copy(self, repo: &Path, copy: &Path) -> Self {
        let moved = |path: PathBuf| {
            path.strip_prefix(repo).map_or(path.clone(), |inside| copy.join(inside).components().collect())
        };
        let program = if self.program.ends_with(self.tool.wrapper()) { moved(self.program) } else { self.program };
        Self { tool: self.tool, root: moved(self.root), program }
    }

    /// The module's or Bazel package's folder for a file or folder, if that is part of this build.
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
    let (module, tool) = within(repo, place).find_map(|folder| Some((folder, Tool::of(folder)?)))?;
    // A Bazel workspace may keep poms for publishing, or for an IDE.
    let workspace = within(repo, module).find(|folder| has_any(folder, WORKSPACE_FILES));
    let is_in_use = |workspace: &&Path| {
        let has_package = within(workspace, place).any(|folder| has_any(folder, Tool::Bazel.build_files()));
        tool != Tool::Bazel && has_package && Tool::Bazel.last_used(workspace) > tool.last_used(module)
    };
    Some(workspace.filter(is_in_use).map_or((module, tool), |workspace| (workspace, Tool::Bazel)))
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
    format!("no Maven, Gradle or Bazel build holds {}; say how to run the tests with --test-command", place.display())
}

/// The place and its ancestors, as far as the top.
fn within<'a>(top: &Path, place: &'a Path) -> impl Iterator<Item = &'a Path> {
    place.ancestors().take_while(move |folder| folder.starts_with(top))
}

fn has_any(folder: &Path, files: &[&str]) -> bool {
    files.iter().any(|file| folder.join(file).is_file())
}
