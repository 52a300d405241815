//! Where a build put its classes and resources, and how it compiled them, as learnt from one run.

use std::path::{Path, PathBuf};

use autofl::folders::is_build_output;

use super::output::Output;
use crate::builds::{Layout, source_set};

const PATH_OPTIONS: [&str; 4] = ["-classpath", "-cp", "--class-path", "--module-path"];
/// Those with a value that a trial sets itself, or that only a named module takes.
const DROPPED_PAIRS: [&str; 8] =
    ["-d", "-s", "-h", "-sourcepath", "--source-path", "--patch-module", "--add-reads", "--module-version"];

pub struct Compilation {
    pub output: PathBuf,
    /// Without the files, the output folders and the two paths.
    pub options: Vec<String>,
    pub class_path: Vec<PathBuf>,
    /// As the build gave it.
    pub source_path: String,
}

pub struct Classes {
    root: PathBuf,
    layout: Layout,
    /// That of each of the build's JVMs, with the project's jars unpacked.
    pub class_paths: Vec<Vec<PathBuf>>,
    /// A module comes after those that it needs.
    pub compilations: Vec<Compilation>,
}

impl Classes {
    /// The copy holds this output now.
    pub fn new(root: &Path, layout: Layout, output: &Output) -> Self {
        let mut classes = Self { root: root.into(), layout, class_paths: Vec::new(), compilations: Vec::new() };
        for jvm in &output.jvms {
            classes.class_paths.push(classes.unpacked(jvm.class_path.iter().map(|entry| jvm.folder.join(entry))));
        }
        let mut all = Vec::from_iter(output.compilations.iter().filter_map(|options| classes.compilation(options)));
        // A javac that runs in a process of its own, or that of Java 8, is not seen.
        if all.is_empty() {
            for class_path in &classes.class_paths {
                let options = Vec::from(["-g", "-parameters"].map(String::from));
                let folders = class_path.iter().rev().filter(|entry| classes.is_own(entry) && entry.is_dir());
                all.extend(folders.map(|output| Compilation {
                    output: output.clone(),
                    options: options.clone(),
                    class_path: class_path.clone(),
                    source_path: String::new(),
                }));
            }
        }
        for compilation in all {
            if classes.compilations.iter().all(|known| known.output != compilation.output) {
                classes.compilations.push(compilation);
            }
        }
        classes
    }

    /// Whether an entry of a class path is the project's.
    pub fn is_own(&self, entry: &Path) -> bool {
        self.module_of(entry).is_some()
    }

    fn own(&self) -> impl Iterator<Item = &PathBuf> {
        self.class_paths.iter().flatten().filter(|entry| self.is_own(entry))
    }

    /// The place of the compilation that holds a source file of the snapshot, by one of its classes.
    pub fn compilation_with(&self, path: &str, class: &str, output: &Output) -> Option<usize> {
        let class_file = class.replace('.', "/") + ".class";
        self.compilations.iter().position(|it| {
            self.module_of(&it.output).is_some_and(|module| Path::new(path).starts_with(module))
                && output.entry(&it.output.join(&class_file)).is_some()
        })
    }

    /// The same for a file that the snapshot lacks.
    pub fn compilation_for(&self, path: &str) -> Option<usize> {
        self.compilations.iter().position(|it| self.is_output_for(&it.output, path))
    }

    /// Where the build copies a resource to, if that is on a class path.
    pub fn copy_of(&self, resource: &str, output: &Output) -> Option<PathBuf> {
        let name = resource.split_once("/resources/")?.1;
        let folders = self.own().filter(|folder| self.is_output_for(folder, resource));
        let rank =
            |folder: &&PathBuf| (output.entry(&folder.join(name)).is_some(), folder.iter().any(|it| it == "resources"));
        Some(folders.max_by_key(rank)?.join(name))
    }

    /// Whether a class path has anything of the module that a file of some source set belongs to.
    pub fn needs_module_of(&self, path: &str) -> bool {
        self.own()
            .filter_map(|entry| self.module_of(entry))
            .any(|module| Path::new(path).starts_with(module.join("src")))
    }

    fn is_output_for(&self, folder: &Path, path: &str) -> bool {
        self.module_of(folder).is_some_and(|it| Path::new(path).starts_with(it.join("src")))
            && source_set(path).is_some_and(|set| (self.layout.is_output_for)(folder, set))
    }

    /// Relative to the repository.
    fn module_of<'a>(&self, output: &'a Path) -> Option<&'a Path> {
        let relative = output.strip_prefix(&self.root).ok().filter(|it| is_build_output(it))?;
        relative.ancestors().find(|folder| !is_build_output(folder))
    }

    fn unpacked(&self, entries: impl Iterator<Item = PathBuf>) -> Vec<PathBuf> {
        let unpack = |entry: PathBuf| {
            let is_main_jar = entry.extension().is_some_and(|it| it == "jar") && (self.layout.is_main_jar)(&entry);
            let Some(module) = self.module_of(&entry).filter(|_| is_main_jar) else { return vec![entry] };
            let folders = self.layout.jar_contents.iter().map(|folder| self.root.join(module).join(folder));
            let folders: Vec<_> = folders.filter(|folder| folder.is_dir()).collect();
            if folders.is_empty() { vec![entry] } else { folders }
        };
        entries
            .flat_map(unpack)
            .filter(|entry| entry.exists() || self.is_own(entry) && entry.extension().is_none())
            .collect()
    }

    fn compilation(&self, given: &[String]) -> Option<Compilation> {
        let output = PathBuf::from(given.iter().skip_while(|option| *option != "-d").nth(1)?);
        self.module_of(&output)?;
        let source_path =
            given.iter().skip_while(|option| *option != "-sourcepath").nth(1).cloned().unwrap_or_default();
        let (mut options, mut class_path, mut given) = (Vec::new(), vec![output.clone()], given.iter());
        while let Some(option) = given.next() {
            match option.as_str() {
                name if PATH_OPTIONS.contains(&name) => {
                    class_path.extend(std::env::split_paths(given.next()?).filter(|it| it.is_absolute()))
                }
                name if DROPPED_PAIRS.contains(&name) => drop(given.next()),
                other if other == "-Werror" || other.starts_with("-Xplugin") || other.ends_with(".java") => {}
                _ => options.push(option.clone()),
            }
        }
        let class_path = self.unpacked(class_path.into_iter());
        Some(Compilation { output, options, class_path, source_path })
    }
}

pub fn joined<'a>(entries: impl IntoIterator<Item = &'a PathBuf>) -> String {
    Vec::from_iter(entries.into_iter().map(|entry| entry.to_string_lossy())).join(":")
}
