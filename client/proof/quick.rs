//! Trials without the build: the touched files are compiled into the build's own output, and a worker runs the tests.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, bail};
use autofl::folders::is_build_file;
use autofl::v1::SourceFile;
use tempfile::TempDir;

use super::classes::{Classes, joined};
use super::outcome::{DIED, HUNG, Outcome, Test, Trial};
use super::scratch::{Scratch, copy_tree};
use super::undo::Undo;
use crate::daemon::Workspace;
use crate::test_runner::guard::Guard;
use crate::test_runner::recording::{Jvm, Keep, Recording};
use crate::test_runner::sources::source_set;
use crate::test_runner::worker::{Reply, Worker};

const COMPILE_LIMIT: Duration = Duration::from_secs(300);
/// Libraries keep hold of some of each trial's classes.
const TRIALS_PER_WORKER: usize = 200;

pub struct Quick<'a> {
    workspace: &'a Workspace,
    guard: &'a Guard,
    /// Where the workers' output goes.
    logs: [PathBuf; 2],
    jvm: Jvm,
    classes: Classes,
    /// The source files that the build compiled, each with its compilation.
    compiled: HashMap<&'a str, (usize, &'a SourceFile)>,
    extensions: BTreeSet<&'a str>,
    /// Whether a module on the class path has source that javac does not compile.
    has_other_language: bool,
    compiler: Option<Worker<'a>>,
    tester: Option<(Worker<'a>, usize)>,
    /// What the last trial wrote over in the output. `None` if there was no such file.
    overwritten: BTreeMap<PathBuf, Option<Vec<u8>>>,
    /// A copy of the output, taken before the real build ran again.
    saved: Option<TempDir>,
}

impl<'a> Quick<'a> {
    pub fn new(
        workspace: &'a Workspace,
        guard: &'a Guard,
        logs: [PathBuf; 2],
        jvm: Jvm,
        classes: Classes,
        sources: &'a [SourceFile],
    ) -> Self {
        let is_java = |file: &SourceFile| file.path.ends_with(".java");
        let place = |file: &'a SourceFile| {
            Some((&*file.path, (classes.compilation_of(&file.path, Some(file.classes.first()?))?, file)))
        };
        let compiled: HashMap<_, _> = sources.iter().filter(|file| is_java(file)).filter_map(place).collect();
        let has_other_language = sources.iter().any(|file| !is_java(file) && classes.needs_module_of(&file.path));
        let extensions = compiled.keys().filter_map(|path| path.rsplit('.').next()).collect();
        let (compiler, tester, overwritten, saved) = Default::default();
        Self {
            workspace,
            guard,
            logs,
            jvm,
            classes,
            compiled,
            extensions,
            has_other_language,
            compiler,
            tester,
            overwritten,
            saved,
        }
    }

    /// Not if it takes the build to make something of a file: a build file, a filtered resource, another language.
    pub fn can_try(&self, undo: &Undo, scratch: &Scratch) -> bool {
        let is_plain = |path: &String| match self.classes.copy_of(path) {
            _ if is_build_file(path) || path.ends_with("module-info.java") => false,
            // Kotlin's classes may have inlined a Java constant, and no warm compiler would compile them again.
            _ if self.is_source(path) && self.has_other_language => false,
            _ if self.is_source(path) || !self.classes.needs_module_of(path) => true,
            Some(copy) => self.original(&copy) == scratch.today(path),
            None => {
                source_set(path).is_some_and(|set| set != "main") && path.contains("/resources/")
                    || path.ends_with(".md")
            }
        };
        undo.0.keys().all(is_plain)
    }

    fn is_source(&self, path: &str) -> bool {
        !path.contains("/resources/")
            && path.rsplit('.').next().is_some_and(|extension| self.extensions.contains(extension))
    }

    /// An output file as the first build left it.
    fn original(&self, file: &Path) -> Option<Vec<u8>> {
        let saved = self.saved.as_ref().map(|folder| within(folder.path(), file));
        self.overwritten.get(file).cloned().unwrap_or_else(|| fs::read(saved.as_deref().unwrap_or(file)).ok())
    }

    /// The scratch copy has the undone files already. With `is_fresh`, a new JVM loads the libraries too.
    pub async fn run(
        &mut self,
        scratch: &Scratch,
        undo: &Undo,
        tests: &[Test],
        is_fresh: bool,
        limit: Duration,
    ) -> Result<Trial> {
        self.restore()?;
        if let Some(errors) = self.build(scratch, undo).await? {
            return Ok(Trial { trouble: Some(Outcome::Broken(errors)), ..Trial::default() });
        }
        let (libraries, own) = match is_fresh {
            true => (self.classes.class_path.clone(), String::new()),
            false => (self.classes.libraries(), joined(self.classes.own())),
        };
        let (mut tester, trials) = match self.tester.take().filter(|_| !is_fresh) {
            Some(warm) => warm,
            None => (Worker::tester(&self.jvm, &libraries, self.guard, &self.logs[0]).await?, 0),
        };
        let folder = self.guard.subfolder()?;
        let head = ["test".into(), folder.path().display().to_string(), own, self.jvm.framework.clone()];
        let reply = tester.ask(&Vec::from_iter(head.into_iter().chain(tests.iter().map(Test::to_string))), limit).await;
        let recording = Recording::read(folder.path(), Keep::All)?;
        let is_spent =
            recording.tests.iter().any(|test| test.thrown.contains("OutOfMemory")) || trials >= TRIALS_PER_WORKER;
        self.tester = (matches!(reply, Reply::Answer(_)) && !is_fresh && !is_spent).then_some((tester, trials + 1));
        let trouble = match reply {
            Reply::Answer(_) => None,
            Reply::TimedOut => Some(Outcome::Failed(HUNG.into())),
            Reply::Died => Some(Outcome::Failed(DIED.into())),
        };
        Ok(Trial { recording, trouble })
    }

    /// Call it before the real build, which then finds the output as it left it.
    pub fn make_way(&mut self) -> Result<()> {
        self.put_back()?;
        if self.saved.is_none() {
            let folder = self.guard.subfolder()?;
            self.outputs().iter().try_for_each(|output| copy_tree(output, &within(folder.path(), output), |_| true))?;
            self.saved = Some(folder);
        }
        Ok(())
    }

    fn restore(&mut self) -> Result<()> {
        if let Some(folder) = self.saved.take() {
            for output in self.outputs() {
                let _ = fs::remove_dir_all(&output);
                copy_tree(&within(folder.path(), &output), &output, |_| true)?;
            }
        }
        self.put_back()
    }

    fn outputs(&self) -> BTreeSet<PathBuf> {
        self.classes.own().chain(self.classes.compilations.iter().map(|it| &it.output)).cloned().collect()
    }

    /// What is put back looks old, so that the build takes a source file that a trial touched for newer.
    fn put_back(&mut self) -> Result<()> {
        for (file, content) in std::mem::take(&mut self.overwritten) {
            let _ = fs::remove_file(&file);
            if let Some(content) = content {
                fs::write(&file, content)?;
                fs::File::open(&file)?.set_modified(std::time::UNIX_EPOCH + Duration::from_secs(1 << 30))?;
            }
        }
        Ok(())
    }

    fn overwrite(&mut self, file: PathBuf, content: Option<&[u8]>) -> Result<()> {
        self.overwritten.entry(file.clone()).or_insert_with(|| fs::read(&file).ok());
        let _ = fs::remove_file(&file);
        fs::create_dir_all(file.parent().unwrap_or(&file))?;
        Ok(content.map_or(Ok(()), |content| fs::write(file, content))?)
    }

    /// Gives the compiler's errors, if there are any.
    async fn build(&mut self, scratch: &Scratch, undo: &Undo) -> Result<Option<String>> {
        let (mut pending, mut gone) = (vec![BTreeSet::new(); self.classes.compilations.len()], Vec::new());
        for (path, content) in &undo.0 {
            match (self.compiled.get(path.as_str()).copied(), content) {
                (Some((at, _)), Some(_)) => drop(pending[at].insert(path.clone())),
                (Some((at, file)), None) => {
                    self.delete_classes(at, file)?;
                    gone.push(path.clone());
                }
                (None, Some(_)) if self.is_source(path) => {
                    let at = self.classes.compilation_of(path, None).filter(|_| scratch.today(path).is_none());
                    at.into_iter().for_each(|at| _ = pending[at].insert(path.clone()));
                }
                _ => self.classes.copy_of(path).map_or(Ok(()), |copy| self.overwrite(copy, content.as_deref()))?,
            }
        }
        self.add_users(gone, &mut pending, undo).await?;
        for at in 0..pending.len() {
            let mut done = 0;
            while pending[at].len() > done {
                done = pending[at].len();
                match self.compile(at, pending[at].iter().map(|path| scratch.root.join(path))).await? {
                    Ok(changed) => self.add_users(changed, &mut pending, undo).await?,
                    Err(errors) => return Ok(Some(errors)),
                }
            }
        }
        Ok(None)
    }

    fn delete_classes(&mut self, at: usize, file: &SourceFile) -> Result<()> {
        for class in &file.classes {
            let stem = self.classes.compilations[at].output.join(class.replace('.', "/"));
            let is_its = |other: &PathBuf| {
                other
                    .to_string_lossy()
                    .strip_prefix(&*stem.to_string_lossy())
                    .is_some_and(|rest| rest == ".class" || rest.starts_with('$'))
            };
            let siblings = stem.parent().unwrap_or(&stem).read_dir()?.flatten().map(|entry| entry.path());
            Vec::from_iter(siblings.filter(is_its)).into_iter().try_for_each(|class| self.overwrite(class, None))?;
        }
        Ok(())
    }

    /// The files that name these files' classes may have inlined their constants, or may no longer compile.
    async fn add_users(&self, changed: Vec<String>, pending: &mut [BTreeSet<String>], undo: &Undo) -> Result<()> {
        if !changed.is_empty() {
            let all =
                self.compiled.keys().filter(|path| undo.0.get(**path) != Some(&None)).map(|&path| path.to_owned());
            for user in self.workspace.nearby_tests(changed, all.collect()).await? {
                pending[self.compiled[user.as_str()].0].insert(user);
            }
        }
        Ok(())
    }

    /// Gives the source files whose signatures or constants have changed, or else the errors.
    async fn compile(
        &mut self,
        at: usize,
        files: impl Iterator<Item = PathBuf>,
    ) -> Result<Result<Vec<String>, String>> {
        let (folder, compilation) = (self.guard.subfolder()?, &self.classes.compilations[at]);
        let [log, classes, generated] = ["errors", "classes", "generated"].map(|name| folder.path().join(name));
        [&classes, &generated].into_iter().try_for_each(fs::create_dir)?;
        let output = compilation.output.clone();
        let paths = [&log, &classes, &output, Path::new("-s"), &generated].map(Path::to_owned).into_iter().chain(files);
        let words = ["compile".into()]
            .into_iter()
            .chain(paths.map(|path| path.display().to_string()))
            .chain(compilation.options.clone());
        let mut compiler =
            self.compiler.take().map_or_else(|| Worker::compiler(&self.jvm, self.guard, &self.logs[1]), Ok)?;
        let reply = compiler.ask(&Vec::from_iter(words), COMPILE_LIMIT).await;
        let said = || autofl::text::decode(&fs::read(&log).unwrap_or_default());
        let answer = match reply {
            Reply::Answer(answer) if answer != "failed" => answer,
            _ => bail!("its compiler failed: {}", crate::terminal::excerpt(&said(), 200)),
        };
        self.compiler = Some(compiler);
        if answer == "errors" {
            return Ok(Err(said()));
        }
        for entry in ignore::WalkBuilder::new(&classes).standard_filters(false).build().flatten() {
            if entry.path().extension().is_some_and(|extension| extension == "class") {
                self.overwrite(output.join(entry.path().strip_prefix(&classes)?), Some(&fs::read(entry.path())?))?;
            }
        }
        let changed = BTreeSet::from_iter(
            answer.split('\t').skip(1).filter_map(|file| Some(file.split(['$', '.']).next()?.replace('/', "."))),
        );
        let sources = self
            .compiled
            .values()
            .filter(|(own, file)| *own == at && file.classes.iter().any(|class| changed.contains(class)));
        Ok(Ok(sources.map(|(_, file)| file.path.clone()).collect()))
    }
}

/// Where the copy of an absolute path lies in a folder.
fn within(folder: &Path, path: &Path) -> PathBuf {
    folder.join(path.strip_prefix("/").unwrap_or(path))
}
