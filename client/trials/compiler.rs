//! Brings the snapshot's build output up to date with some edits, in a warm javac and with no build.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Duration;

use anyhow::{Result, bail};
use autofl::folders::{is_build_file, is_build_output};
use autofl::v1::SourceFile;

use super::classes::{Classes, joined};
use super::copy::Copy;
use super::files::{Entry, read_file, walk};
use super::output::Output;
use super::snapshot::Snapshot;
use crate::builds::{Layout, compile_errors};
use crate::conditions::Effect;
use crate::daemon::Workspace;
use crate::jvm::{Reply, Worker};
use crate::proof::{Action, CompileError, Edit, File};
use crate::terminal::excerpt;

const LIMIT: Duration = Duration::from_secs(300);
/// Each round compiles the users of what the last one changed.
const MOST_ROUNDS: usize = 20;

pub struct Compiler {
    pub classes: Classes,
    snapshot: Rc<Snapshot>,
    /// The build of the snapshot as it is.
    output: Rc<Output>,
    /// The files that it compiled, each with the place of its compilation and its classes.
    compiled: HashMap<String, (usize, Vec<String>)>,
    /// The files of the compilations that failed, which have no classes. They are compiled in every trial.
    broken: Vec<(usize, String)>,
    /// Whether each resource is copied as it is, once that has been looked up.
    is_copied: RefCell<HashMap<String, bool>>,
    worker: Option<Worker>,
    log: PathBuf,
}

impl Compiler {
    /// The copy holds this output now. `None` if the tests need source that javac does not compile: Kotlin's classes
    /// may have inlined a Java constant.
    pub fn new(
        snapshot: &Rc<Snapshot>,
        output: &Rc<Output>,
        copy: &Copy,
        layout: Layout,
        sources: &[SourceFile],
        log: PathBuf,
    ) -> Option<Self> {
        let classes = Classes::new(&copy.root, layout, output);
        let sources = Vec::from_iter(sources.iter().filter(|it| !is_resource(&it.path)));
        let is_needed = |path: &str| classes.needs_module_of(path) || classes.compilation_for(path).is_some();
        if classes.compilations.is_empty() || sources.iter().any(|it| !is_java(&it.path) && is_needed(&it.path)) {
            return None;
        }
        let place = |file: &&SourceFile| {
            let at = classes.compilation_with(&file.path, file.classes.first()?, output)?;
            Some((file.path.clone(), (at, file.classes.clone())))
        };
        let compiled: HashMap<_, _> = sources.iter().filter_map(place).collect();
        let unbuilt = sources
            .iter()
            .filter(|it| output.jvms.is_empty() && !it.classes.is_empty() && !compiled.contains_key(&it.path));
        let broken = unbuilt.filter_map(|it| Some((classes.compilation_for(&it.path)?, it.path.clone()))).collect();
        let (snapshot, output) = (snapshot.clone(), output.clone());
        Some(Self { classes, snapshot, output, compiled, broken, is_copied: RefCell::default(), worker: None, log })
    }

    /// Only Java source, resources that the build copies as they are, and files of its output. The build may make
    /// anything of any other file.
    pub fn can_make(&self, edit: &Edit) -> bool {
        let can_make = |path: &str| {
            !is_build_file(path) && !path.ends_with("module-info.java") && (is_java(path) || self.is_copied(path))
        };
        let is_output = matches!(edit.action, Action::Write(_))
            && self.snapshot.file(&edit.path).is_none()
            && is_build_output(Path::new(&edit.path));
        is_output || can_make(&edit.path) && !matches!(&edit.action, Action::MoveTo(other) if !can_make(other))
    }

    fn is_copied(&self, path: &str) -> bool {
        *self.is_copied.borrow_mut().entry(path.into()).or_insert_with(|| {
            let Some(copy) = self.classes.copy_of(path, &self.output) else { return false };
            let content = |file: Option<File>| file.map(|file| file.content);
            content(self.output.entry(&copy).and_then(Entry::read)) == content(self.snapshot.file(path))
        })
    }

    /// The copy has the edited files already. Gives the compiler's errors.
    pub async fn update(
        &mut self,
        copy: &mut Copy,
        edited: &BTreeMap<String, Option<File>>,
        effect: &Effect,
        workspace: &Workspace,
    ) -> Result<Vec<CompileError>> {
        let (mut pending, mut gone) = (vec![BTreeSet::new(); self.classes.compilations.len()], Vec::new());
        for (path, file) in edited {
            match (self.compiled.get(path), file) {
                (Some((at, _)), Some(_)) => drop(pending[*at].insert(path.clone())),
                (Some((at, classes)), None) => {
                    classes
                        .iter()
                        .try_for_each(|class| delete_classes(&self.classes.compilations[*at].output, class))?;
                    gone.push(path.clone());
                }
                (None, Some(_)) if is_java(path) => {
                    if let Some(at) = self.classes.compilation_for(path).filter(|_| self.snapshot.file(path).is_none())
                    {
                        pending[at].insert(path.clone());
                    }
                }
                (None, file) => self.copy_resource(copy, path, file.as_ref())?,
            }
        }
        for (at, path) in self.broken.iter().filter(|(_, path)| edited.get(path) != Some(&None)) {
            pending[*at].insert(path.clone());
        }
        self.add_users(gone, &mut pending, edited, workspace).await?;
        for at in 0..pending.len() {
            for _ in 0..MOST_ROUNDS {
                let files = std::mem::take(&mut pending[at]);
                if files.is_empty() {
                    break;
                }
                match self.compile(copy, at, &files, effect).await? {
                    Ok(changed) => self.add_users(changed, &mut pending, edited, workspace).await?,
                    Err(errors) => return Ok(errors),
                }
                pending[at].retain(|file| !files.contains(file));
            }
        }
        Ok(Vec::new())
    }

    fn copy_resource(&self, copy: &mut Copy, path: &str, file: Option<&File>) -> Result<()> {
        let Some(target) = self.classes.copy_of(path, &self.output) else { return Ok(()) };
        match file {
            Some(file) => copy.put(target.strip_prefix(copy.root.clone())?, &Entry::Held(file.clone())),
            None => Ok(fs::remove_file(target)?),
        }
    }

    /// The files that name these files' classes may have inlined their constants, or may no longer compile.
    async fn add_users(
        &self,
        changed: Vec<String>,
        pending: &mut [BTreeSet<String>],
        edited: &BTreeMap<String, Option<File>>,
        workspace: &Workspace,
    ) -> Result<()> {
        if !changed.is_empty() {
            let all = self.compiled.keys().filter(|path| edited.get(*path) != Some(&None)).cloned();
            for user in workspace.nearby_tests(changed, all.collect()).await? {
                pending[self.compiled[&user].0].insert(user);
            }
        }
        Ok(())
    }

    /// Gives the source files whose signatures or constants have changed, or else the errors.
    async fn compile(
        &mut self,
        copy: &mut Copy,
        at: usize,
        files: &BTreeSet<String>,
        effect: &Effect,
    ) -> Result<Result<Vec<String>, Vec<CompileError>>> {
        let (folder, compilation) = (self.snapshot.guard.subfolder()?, &self.classes.compilations[at]);
        let [log, classes, generated] = ["errors", "classes", "generated"].map(|name| folder.path().join(name));
        [&classes, &generated].into_iter().try_for_each(fs::create_dir)?;
        let head = [Path::new("compile"), &log, &classes, &compilation.output, Path::new("-s"), &generated];
        let paths = head.map(Path::to_owned).into_iter().chain(files.iter().map(|path| copy.root.join(path)));
        // What a failed compilation had generated is found as source.
        let is_broken = self.broken.iter().any(|(own, _)| *own == at);
        let (sources, classes_used) = (
            if is_broken { &*compilation.source_path } else { "" },
            joined(&effect.class_path(&compilation.class_path)),
        );
        let own = ["-implicit:none", "-nowarn", "-sourcepath", sources, "-cp", &classes_used].map(String::from);
        let words: Vec<_> =
            paths.map(|path| path.display().to_string()).chain(compilation.options.clone()).chain(own).collect();
        let start = || Worker::compiler(&self.output.jdk, &copy.root, &self.snapshot.guard, &self.log);
        let mut worker = self.worker.take().map_or_else(start, Ok)?;
        let reply = worker.ask(&words, LIMIT).await;
        let said = autofl::text::decode(&fs::read(&log).unwrap_or_default());
        let errors = compile_errors(&said, &[], &copy.root, &copy.root);
        let answer = match reply {
            Reply::Answer(answer) if answer.starts_with("done") || answer == "errors" && !errors.is_empty() => answer,
            _ => bail!("the warm compiler failed: {}", excerpt(&said, 200)),
        };
        self.worker = Some(worker);
        if answer == "errors" {
            return Ok(Err(errors));
        }
        let output = compilation.output.strip_prefix(&copy.root)?.to_owned();
        for entry in walk(&classes, |_| true).filter(|entry| entry.path().is_file()) {
            copy.put(&output.join(entry.path().strip_prefix(&classes)?), &Entry::Held(read_file(entry.path())?))?;
        }
        let class_of = |file: &str| Some(file.split(['$', '.']).next()?.replace('/', "."));
        let changed = BTreeSet::from_iter(answer.split('\t').skip(1).filter_map(class_of));
        let has_changed =
            |(own, classes): &(usize, Vec<String>)| *own == at && classes.iter().any(|it| changed.contains(it));
        Ok(Ok(self.compiled.iter().filter(|(_, it)| has_changed(it)).map(|(path, _)| path.clone()).collect()))
    }
}

fn is_java(path: &str) -> bool {
    path.ends_with(".java") && !is_resource(path)
}

/// A package may have that name too, but lies deeper.
fn is_resource(path: &str) -> bool {
    path.split('/').skip_while(|folder| *folder != "src").nth(2) == Some("resources")
}

/// A top-level class, and those nested in it.
fn delete_classes(output: &Path, class: &str) -> std::io::Result<()> {
    let (package, name) = class.rsplit_once('.').unwrap_or(("", class));
    for entry in output.join(package.replace('.', "/")).read_dir()? {
        let entry = entry?;
        let file_name = entry.file_name();
        if file_name.to_string_lossy().strip_prefix(name).is_some_and(|rest| rest == ".class" || rest.starts_with('$'))
        {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}
