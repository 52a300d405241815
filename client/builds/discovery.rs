//! Which build tool runs the tests, and from which folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use autofl::text::some_of;
use ignore::WalkBuilder;

use super::command::Shell;
use super::launch::Settings;
use super::project::{Project, has_any, within};
use super::selection::Chosen;
use super::sources::Sources;
use super::tool::Tool;
use super::tools::tools;
use crate::proof::Test;
use crate::terminal::shell_words;

/// How deep to look for a build when the repository's root has none.
const SEARCH_DEPTH: usize = 4;

pub struct Build {
    pub tool: Box<dyn Tool>,
    pub project: Project,
}

impl Build {
    /// The build around the current directory; failing that, the repository's only one.
    pub fn find(repo: &Path, used: Option<&str>) -> Result<Self> {
        let here = std::env::current_dir().ok().filter(|here| here.starts_with(repo)).unwrap_or(repo.into());
        match nearest_module(repo, &here, used) {
            Some(_) => Self::around(repo, &here, used),
            None => Self::around(repo, &only_build(repo)?, used),
        }
    }

    /// The build that a file or folder of the repository belongs to. `used` is the tool that the failures come from.
    pub fn around(repo: &Path, place: &Path, used: Option<&str>) -> Result<Self> {
        let (module, tool) = nearest_module(repo, place, used).with_context(|| no_build(place))?;
        let (root, name, wrapper) = (tool.root_around(repo, module), tool.name(), wrapper_of(&*tool));
        let own = within(repo, root).map(|folder| folder.join(&wrapper)).find(|wrapper| wrapper.is_file());
        let program =
            own.or_else(|| tool.programs().iter().find_map(|it| which::which(it).ok())).with_context(|| {
                format!("{} has no {wrapper} and {} is not on PATH; install {name}", root.display(), tool.programs()[0])
            })?;
        Ok(Self { project: Project { name, root: root.into(), program, is_module: tool.module_test() }, tool })
    }

    /// The same build in a copy of the repository, with a tool that has learnt nothing yet. `None` for a command.
    pub fn anew_in(&self, repo: &Path, copy: &Path) -> Option<Self> {
        let tool = tools().into_iter().find(|tool| tool.name() == self.tool.name())?;
        Some(Self { tool, project: self.project.clone().in_copy(repo, copy) })
    }

    /// The line with which a person runs one test, from the repository's folder. `prefix` comes before the tool's program.
    pub fn plain_command(&self, test: &Test, prefix: &str, sources: &Sources, settings: &Settings) -> Option<String> {
        let (project, chosen) = (&self.project, Chosen::test(test, &self.project, sources, settings));
        let module = project.module_of(&sources.repo.join(chosen.files.first()?))?;
        let mut words = self.tool.plain_arguments(project, &chosen, module.strip_prefix(&project.root).ok()?)?;
        words.extend_from_slice(&settings.build_args);
        let name = project.program.file_name()?.to_str()?;
        let ups =
            project.root.strip_prefix(project.program.parent()?).ok().map(|below| "../".repeat(below.iter().count()));
        let runner = if which::which(&project.program).is_err() { "sh " } else { "" };
        let program = ups.map_or(name.into(), |ups| format!("{runner}./{ups}{name}"));
        let folder = project.root.strip_prefix(&sources.repo).ok()?.to_str()?;
        let change =
            if folder.is_empty() { String::new() } else { format!("cd {} && ", shlex::try_quote(folder).ok()?) };
        Some(format!("{change}{prefix}{program} {}", shell_words(&words)?))
    }

    /// A command of the user's own, in place of any tool.
    pub fn of_command(repo: &Path, line: &str) -> Self {
        let tool = Box::new(Shell::new(line, tools()));
        let project =
            Project { name: tool.name(), root: repo.into(), program: "sh".into(), is_module: tool.module_test() };
        Self { tool, project }
    }
}

/// What trials need of a command of the user's, if its program is a build tool. Else `None`.
pub fn build_args_of(words: &[String]) -> Option<Vec<String>> {
    let program = Path::new(words.first()?).file_name()?.to_str()?;
    let tool = tools().into_iter().find(|it| it.programs().contains(&program) || wrapper_of(&**it) == program)?;
    Some(tool.options_in(&words[1..]))
}

/// Whether a folder has the files of any tool.
pub fn holds_a_build(folder: &Path) -> bool {
    tools().iter().any(|tool| has_any(folder, tool.build_files()))
}

fn wrapper_of(tool: &dyn Tool) -> String {
    format!("{}w", tool.programs()[0])
}

/// Where a folder has several builds, the one in use has failed or left results, or at least has a wrapper.
fn tool_of(folder: &Path, used: Option<&str>) -> Option<Box<dyn Tool>> {
    let here = tools().into_iter().filter(|tool| has_any(folder, tool.build_files()));
    let has_wrapper = |tool: &dyn Tool| folder.join(wrapper_of(tool)).is_file();
    here.max_by_key(|tool| (used == Some(tool.name()), tool.last_used(folder), has_wrapper(&**tool)))
}

fn nearest_module<'a>(repo: &Path, place: &'a Path, used: Option<&str>) -> Option<(&'a Path, Box<dyn Tool>)> {
    let (module, inner) = within(repo, place).find_map(|folder| Some((folder, tool_of(folder, used)?)))?;
    for outer in tools().into_iter().filter(|it| it.may_enclose_other_builds() && it.name() != inner.name()) {
        if let Some(root) = within(repo, module).find(|folder| has_any(folder, outer.build_files()))
            && within(root, place).any(outer.module_test())
            && used != Some(inner.name())
            && outer.last_used(root) > inner.last_used(module)
        {
            return Some((root, outer));
        }
    }
    Some((module, inner))
}

fn only_build(repo: &Path) -> Result<PathBuf> {
    let mut walk = WalkBuilder::new(repo);
    walk.max_depth(Some(SEARCH_DEPTH)).sort_by_file_name(Ord::cmp);
    let mut builds: Vec<PathBuf> = Vec::new();
    for folder in walk.build().flatten().map(|entry| entry.into_path()).filter(|path| path.is_dir()) {
        if holds_a_build(&folder) && !builds.iter().any(|outer| folder.starts_with(outer)) {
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
    let mut names: Vec<_> = tools().iter().rev().map(|tool| tool.name()).collect();
    let last = names.pop().unwrap_or_default();
    let (others, place) = (names.join(", "), place.display());
    format!("no {others} or {last} build holds {place}; say how to run the tests with --test-command")
}
